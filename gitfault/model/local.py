"""The model for one project: the prior, corrected by trees that learn from its own releases.

The trees are held back so that they move the prior only as far as the project's fixes bear out. That is the blend.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, UntypedArray
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY, NONE
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.labels.past import LabelledPast
from gitfault.model.boosting import boost
from gitfault.model.calibration import Calibration
from gitfault.model.examples import Examples, stacked
from gitfault.model.forecast import Basis
from gitfault.model.prior import Prior
from gitfault.model.trees import NO_TREES, Trees
from gitfault.progress import Progress
from gitfault.storage.cache import Entry

_RETRAINING_STEP = 91 * DAY
_SHORTEST_OBSERVATION = 90 * DAY
_MOST_SNAPSHOTS = 8
_FEWEST_FIXES = 10
_HALF_LIFE_OF_A_LESSON = 3 * HORIZON
_TREES = {
    "num_iterations": 40,
    "learning_rate": 0.05,
    "lambda_l2": 30,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.3,
}


@dataclass(frozen=True, slots=True)
class Model:
    prior: Prior
    trees: Trees
    calibration: Calibration
    basis: Basis

    def predict(self, table: UntypedArray) -> Floats:
        return self.prior.predict(table) + self.trees.predict(table)

    def contributions(self, table: UntypedArray) -> Floats:
        return self.prior.contributions(table) + self.trees.contributions(table)

    def pack(self) -> Entry:
        return Entry([self.trees.as_lists(), asdict(self.calibration), asdict(self.basis)])

    @classmethod
    def unpack(cls, entry: Entry, prior: Prior) -> "Model":
        trees, calibration, basis = entry.values
        return cls(prior, Trees.from_lists(trees), Calibration(**calibration), Basis(**basis))


def training_moment(moment: Moment) -> Moment:
    """The mainline's first commit in the current quarter, so that most commits need no new model."""
    moment = moment.committed
    step_start = moment.calendar[-1] // _RETRAINING_STEP * _RETRAINING_STEP
    return moment.back_at(int(np.searchsorted(moment.calendar, step_start)))


def lesson_positions(as_of: Moment, snapshots: Sequence[int]) -> list[int]:
    """The latest snapshots whose sequel has been seen for long enough."""
    observed = [position for position in snapshots if as_of.time - as_of.calendar[position] >= _SHORTEST_OBSERVATION]
    return observed[-_MOST_SNAPSHOTS:]


def train(past: LabelledPast, as_of: Moment, positions: Sequence[int], prior: Prior, progress: Progress) -> Model:
    """Learn from the snapshots at `positions`, with the fixes that were known at `as_of`."""
    fault_labels = FaultLabels(past)
    moments = [as_of.back_at(position) for position in positions]
    unseen = next((moment for moment in reversed(moments) if as_of.time - moment.time >= HORIZON), None)
    targets: list[Examples] = []
    lessons_before_unseen: list[Examples] = []
    year: Examples | None = None
    for done, moment in enumerate(moments):
        progress("Learning from past fixes", done, len(moments))
        snapshot = Snapshot(past, moment)
        outcome = fault_labels.outcome(moment, snapshot.rows, as_of=as_of)
        if outcome.fixes:
            features = MethodFeatures(snapshot)
            targets.append(Examples.sample(features, outcome))
            year = targets[-1] if moment is unseen else year
            if unseen and moment.position < unseen.position:
                then = fault_labels.outcome(moment, snapshot.rows, as_of=unseen)
                lessons_before_unseen += [Examples.sample(features, then)] if then.fixes else []
    progress("Learning from past fixes", len(moments), len(moments))

    calibration, held_out_fixes = prior.calibration, 0
    if year:
        density = prior.predict(year.table) + correct(prior, lessons_before_unseen).predict(year.table)
        calibration, held_out_fixes = calibration.adapted(year, density), year.fixes
    trees = correct(prior, targets)
    fixes = fault_labels.fixes_between(moments[0], as_of) if trees else 0
    basis = Basis(as_of.commit_id, len(targets) if trees else 0, fixes, held_out_fixes, prior_saw(as_of, prior))
    return Model(prior, trees, calibration, basis)


def correct(prior: Prior, examples: Sequence[Examples]) -> Trees:
    """Fit a project's own trees to its snapshots, given oldest first."""
    if sum(one.fixes for one in examples) < _FEWEST_FIXES:
        return NO_TREES
    times = np.array([one.time for one in examples])
    # Snapshots less than a year apart share their fixes, which must not count twice.
    spacing = np.clip(np.diff(times, append=times[-1] + HORIZON) / HORIZON, 0.1, 1)
    weights = spacing * np.exp2((times - times[-1]) / _HALF_LIFE_OF_A_LESSON)
    return boost(*stacked(examples, [prior.predict(one.table) for one in examples], weights), _TREES)


def prior_saw(moment: Moment, prior: Prior) -> bool:
    roots = np.flatnonzero(moment.known & (moment.history.commits.parent == NONE))
    return any(moment.history.ids[root] in prior.root_commits for root in roots)
