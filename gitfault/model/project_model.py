"""The model of methods for one project: the prior, corrected by trees that learn from its own releases."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Matrix
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.labels.past import LabelledPast
from gitfault.model.calibration import Calibration
from gitfault.model.examples import Examples, stacked
from gitfault.model.forecast import TrainingSummary
from gitfault.model.learner import FEWEST_FIXES_TO_ADAPT, Regressor
from gitfault.model.prior import shipped_prior
from gitfault.model.trees import NO_TREES, Trees
from gitfault.progress import Progress
from gitfault.storage.cache import Entry

_SHORTEST_OBSERVATION = 90 * DAY
_MOST_SNAPSHOTS = 8
_HALF_LIFE_OF_EXAMPLES = 3 * HORIZON


@dataclass(frozen=True, slots=True)
class ProjectModel:
    trees: Trees
    calibration: Calibration
    summary: TrainingSummary

    def predict(self, features: Matrix) -> Floats:
        """The log of the faults for each statement, up to a constant."""
        return shipped_prior().regressor.predict(features) + self.trees.predict(features)

    def contributions(self, features: Matrix) -> Floats:
        return shipped_prior().regressor.contributions(features) + self.trees.contributions(features)

    def pack(self) -> Entry:
        return Entry([self.trees.as_lists(), asdict(self.calibration), asdict(self.summary)])

    @classmethod
    def unpack(cls, entry: Entry) -> "ProjectModel":
        trees, calibration, summary = entry.values
        return cls(Trees.from_lists(trees), Calibration.from_json(calibration), TrainingSummary(**summary))


def training_positions(as_of: Moment, snapshots: Sequence[int]) -> list[int]:
    """The latest snapshots after which enough time has passed to see some of their faults."""
    observed = [position for position in snapshots if as_of.time - as_of.calendar[position] >= _SHORTEST_OBSERVATION]
    return observed[-_MOST_SNAPSHOTS:]


def train(past: LabelledPast, as_of: Moment, positions: Sequence[int], progress: Progress) -> ProjectModel:
    """Learn from the snapshots at `positions`, with the fixes that were known at `as_of`.

    The last snapshot whose whole year is known is also held out from a second model, to calibrate on.
    """
    prior, labels = shipped_prior(), FaultLabels(past)
    moments = [as_of.back_at(position) for position in positions]
    held_out = next((moment for moment in reversed(moments) if as_of.time - moment.time >= HORIZON), None)
    examples: list[Examples] = []
    known_before_held_out: list[Examples] = []
    held_out_year: Examples | None = None
    for done, moment in enumerate(moments):
        progress("Learning from past fixes", done, len(moments))
        snapshot = Snapshot(past, moment)
        outcome = labels.outcome(moment, snapshot.rows, as_of=as_of)
        if outcome.fixes:
            features = MethodFeatures(snapshot)
            examples.append(Examples.sample(features, outcome))
            if moment is held_out:
                held_out_year = examples[-1]
            elif held_out and moment.position < held_out.position:
                known_then = labels.outcome(moment, snapshot.rows, as_of=held_out)
                known_before_held_out += [Examples.sample(features, known_then)] if known_then.fixes else []
    progress("Learning from past fixes", len(moments), len(moments))

    calibration = prior.calibration
    if year := held_out_year:
        earlier_trees = fit_corrections(prior.regressor, known_before_held_out)
        log_density = prior.regressor.predict(year.features) + earlier_trees.predict(year.features)
        calibration = calibration.adapted(year, log_density)
    trees = fit_corrections(prior.regressor, examples)
    summary = TrainingSummary(
        trained_at=as_of.commit_id,
        snapshots=len(examples) if trees else 0,
        fixes=labels.fixes_between(moments[0], as_of) if trees else 0,
        held_out_fixes=held_out_year.fixes if held_out_year else 0,
        prior_saw_project=prior.saw_project(as_of),
    )
    return ProjectModel(trees, calibration, summary)


def fit_corrections(prior: Regressor, examples: Sequence[Examples]) -> Trees:
    """Fit a project's own trees to its snapshots, given oldest first."""
    if sum(one.fixes for one in examples) < FEWEST_FIXES_TO_ADAPT:
        return NO_TREES
    times = np.array([one.time for one in examples])
    # Snapshots less than a year apart share their fixes, which must not count twice.
    spacing = np.clip(np.diff(times, append=times[-1] + HORIZON) / HORIZON, 0.1, 1)
    weights = spacing * np.exp2((times - times[-1]) / _HALF_LIFE_OF_EXAMPLES)
    rows = stacked(examples, [prior.predict(one.features) for one in examples], weights)
    return prior.corrections(rows)
