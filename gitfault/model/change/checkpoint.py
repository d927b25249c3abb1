"""All that judging a change needs from the project's past. It is made once a quarter, and refers to no row of it."""

from dataclasses import asdict, dataclass

import numpy as np

from gitfault.features.change import Background
from gitfault.features.change.background import REMEMBERED, Places
from gitfault.history.columns import Floats, Matrix, exact
from gitfault.history.moment import Moment
from gitfault.labels.faults import HORIZON
from gitfault.labels.induced import InducedFaults
from gitfault.labels.past import LabelledPast
from gitfault.model.change.examples import ChangeExamples, StandingRisk, background_at, examples_between
from gitfault.model.change.prior import ChangePrior, shipped_change_prior
from gitfault.model.forecast import TrainingSummary
from gitfault.model.learner import FEWEST_FIXES_TO_ADAPT, quarter_starts
from gitfault.model.prior import shipped_prior
from gitfault.model.trees import NO_TREES, Trees
from gitfault.storage.cache import Entry

_QUARTERS_LEARNED_FROM = 8
_QUARTERS_IN_A_PERIOD = 2  # The examples of a period share one background.
_FAULTS_FOR_HALF_THE_WEIGHT = 6  # of the project's own rate of faults, against that of other projects
_RECENT_COMMITS = 300
_COMMITS_TO_STAND_ALONE = 80  # With fewer, other projects' commits help to say what is usual.


@dataclass(frozen=True, slots=True)
class ChangeModel:
    """The prior, adapted to one project."""

    prior: ChangePrior
    trees: Trees
    level: float  # the project's faults, over those that the prior expects of its changes
    recent_scores: Floats  # the expected faults of its latest commits, in rising order

    @classmethod
    def unadapted(cls, prior: ChangePrior) -> "ChangeModel":
        return cls(prior, NO_TREES, 1, np.zeros(0))

    @classmethod
    def adapted(cls, prior: ChangePrior, examples: ChangeExamples) -> "ChangeModel":
        expected, trees = prior.expected(examples.features, examples.exposure), NO_TREES
        if examples.faults.sum() >= FEWEST_FIXES_TO_ADAPT:
            trees = prior.regressor.corrections(examples.training_rows(expected))
        weights = np.exp2((examples.time - examples.time.max()) / HORIZON)
        found, foreseen = (exact(weights * faults).sum() for faults in (examples.faults, expected * examples.observed))
        level = float((found + _FAULTS_FOR_HALF_THE_WEIGHT) / (foreseen + _FAULTS_FOR_HALF_THE_WEIGHT))
        first, commit = examples.commits()
        scores = np.bincount(commit, exact(level * expected * np.exp(trees.predict(examples.features))))
        latest = np.lexsort((scores, examples.time[first]))[-_RECENT_COMMITS:]
        return cls(prior, trees, level, np.sort(scores[latest]))

    def expected(self, features: Matrix, exposure: Floats) -> Floats:
        """The faults that each edit is expected to bring in, and that are fixed within a year."""
        return self.level * self.prior.expected(features, exposure) * np.exp(self.trees.predict(features))

    def contributions(self, features: Matrix) -> Floats:
        return self.prior.regressor.contributions(features) + self.trees.contributions(features)

    def percentile(self, scores: Floats) -> Floats:
        """For the expected faults of each commit, the percentage of the project's commits that have fewer."""
        own, others = self.recent_scores, self.prior.commit_scores
        weight_of_others = max(_COMMITS_TO_STAND_ALONE - len(own), 0)
        share_of_others = np.searchsorted(others, scores / self.level) / len(others)
        below = np.searchsorted(own, scores * (1 - 1e-6)) + weight_of_others * share_of_others
        return np.round(100 * below / (len(own) + weight_of_others), 10)


def standing_risk(past: LabelledPast, moment: Moment) -> Floats:
    """By the prior of methods alone. A project's own trees would add little here, and cost a training for each."""
    from gitfault.features.method import MethodFeatures
    from gitfault.features.snapshot import Snapshot

    return shipped_prior().regressor.predict(MethodFeatures(Snapshot(past, moment)).matrix())


@dataclass(frozen=True, slots=True)
class Checkpoint:
    background: Background
    model: ChangeModel
    training: TrainingSummary

    @classmethod
    def empty(cls) -> "Checkpoint":
        return cls(
            Background.empty(), ChangeModel.unadapted(shipped_change_prior()), TrainingSummary("", 0, 0, 0, False)
        )

    @classmethod
    def at(cls, past: LabelledPast, standing: StandingRisk) -> "Checkpoint":
        """`past` ends at the first commit of a quarter."""
        now, prior = past.moment, shipped_change_prior()
        earlier = quarter_starts(now)[:-1][-_QUARTERS_LEARNED_FROM:]
        moments = [*map(now.back_at, earlier[::_QUARTERS_IN_A_PERIOD]), now]
        induced = InducedFaults(past, since=moments[0].time - REMEMBERED)
        periods = list(examples_between(past, moments, standing, induced))
        model = ChangeModel.adapted(prior, ChangeExamples.joined(periods)) if periods else ChangeModel.unadapted(prior)
        training = TrainingSummary(
            trained_at=now.commit_id,
            snapshots=len(periods) if model.trees else 0,
            fixes=round(sum(period.faults.sum() for period in periods)) if model.trees else 0,
            held_out_fixes=0,
            prior_saw_project=shipped_prior().saw_project(now),
        )
        return cls(background_at(past, now, standing, induced), model, training)

    def pack(self) -> Entry:
        values = [
            self.model.trees.as_lists(),
            self.model.level,
            self.model.recent_scores.tolist(),
            asdict(self.training),
        ]
        return Entry(values, [places.to_bytes() for places in self.background])

    @classmethod
    def unpack(cls, entry: Entry) -> "Checkpoint":
        trees, level, scores, training = entry.values
        model = ChangeModel(shipped_change_prior(), Trees.from_lists(trees), level, np.array(scores))
        return cls(Background(*map(Places.from_bytes, entry.buffers)), model, TrainingSummary(**training))
