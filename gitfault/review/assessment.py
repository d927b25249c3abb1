"""The verdict on one change. `rank`, `check`, the hook, the list of commits and the backtest all read it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gitfault.features.change import ChangeFeatures
from gitfault.features.feature import Topic
from gitfault.history.columns import Floats, Mask, Rows, exact
from gitfault.history.edits import Edits
from gitfault.history.inventory import Inventory
from gitfault.model.change.checkpoint import Checkpoint
from gitfault.model.change.facts import ChangeFacts
from gitfault.model.change.prior import FAULTS_OF_ANY_COMMIT, rest_of_commit
from gitfault.model.forecast import Forecast
from gitfault.model.reasons import Factor, by_topic, choose_reasons
from gitfault.model.scoring import score_of_edits
from gitfault.review.results import NO_RISK, ChangeRisk

_NAMED_SHARE = 0.6  # of a commit's risk in methods
_MOST_NAMED = 5
_USUAL_EXPOSURE = 1.5  # an edit of a single clause
_ACTIONS = (Topic.NEW_BRANCHES, Topic.REWRITING, Topic.NEW_CALLS)
_NO_REASON = "nothing stands out"


class Assessment:
    """A range is judged by its net change. Each edit belongs to the commit that wrote most of it.

    Its chance of a fault grows with every commit. Its percentile, which decides on a warning, is that of its riskiest
    commit, so that many harmless commits get no warning, and can't hide a risky one either.
    """

    def __init__(self, edits: Edits, checkpoint: Checkpoint, is_fix: Mask) -> None:
        self.edits, self._model, self._training = edits, checkpoint.model, checkpoint.training
        self._features = ChangeFeatures(edits, checkpoint.background, is_fix)
        self._commits, self._commit_of_edit = np.unique(edits.table.commit, return_inverse=True)
        # These have a value for each edit.
        self.expected = self._model.expected(self._features.matrix, self._features.exposure)
        self.score = np.zeros(len(edits))
        methods = np.flatnonzero(edits.is_method)
        self.score[methods] = score_of_edits(self.expected[methods], self._features.changed_lines[methods])
        self.order: Rows = methods[np.argsort(-self.score[methods], kind="stable")]  # in which to read the methods

    @property
    def versions(self) -> Rows:
        """Of the methods, in `order`."""
        return self.edits.table.version[self.order].astype(np.intp)

    @property
    def edited_paths(self) -> set[int]:
        return set(self.edits.versions.path[self.order].tolist())

    @cached_property
    def probability(self) -> Floats:
        """For each edit, the chance that it brings in a fault that is fixed within a year."""
        others = rest_of_commit(self.expected, self._commit_of_edit)
        own = self._model.prior.method_odds.probability(self.expected, others)
        return np.minimum(own, self._probability_of_commit[self._commit_of_edit])

    @cached_property
    def risk(self) -> ChangeRisk:
        if not len(self.edits):
            return NO_RISK
        riskiest = self.edits.table.commit[np.lexsort((self.expected, self._expected_of_commit[self._commit_of_edit]))]
        return ChangeRisk(
            probability=float(1 - np.prod(np.sort(1 - self._probability_of_commit))),
            percentile=float(self._percentile_of_commit.max()),
            expected_faults=float(exact(self.expected).sum()),
            reasons=tuple(self._reasons(self.order)),
            riskiest_commit=self.edits.history.ids[riskiest[-1]] if len(self._commits) > 1 else None,
        )

    def forecast(self, commit: str, inventory: Inventory) -> Forecast:
        """`inventory` has the methods of `versions`."""
        expected, probability, score = (column[self.order] for column in (self.expected, self.probability, self.score))
        return Forecast(commit, inventory, self.order, expected, probability, score, self._training, [], [])

    def scores_for(self, expected: Floats) -> Floats:
        """Score the methods, given in `order`, by other expected faults."""
        return score_of_edits(expected, self._features.changed_lines[self.order])

    def reasons(self, ranks: Sequence[int]) -> list[list[str]]:
        """Ranks count from 0, in `order`."""
        return [self._reasons(np.array([row])) for row in self.order[list(ranks)].tolist()]

    def to_warn_about(self, warn_share: float) -> Rows:
        """Return the few edits of methods that hold most of the risk, or none if the change is not risky enough."""
        is_risky = (self._percentile_of_commit >= 100 * (1 - warn_share) - 1e-9) & (warn_share > 0)
        rows = self.order[is_risky[self._commit_of_edit[self.order]]]
        rows = rows[np.argsort(-self.expected[rows], kind="stable")]
        faults_before = np.cumsum(self.expected[rows]) - self.expected[rows]
        return rows[faults_before < _NAMED_SHARE * self.expected[rows].sum()][:_MOST_NAMED]

    def _reasons(self, rows: Rows) -> list[str]:
        """For one edit or for several, of which the riskier count more."""
        factors = []
        for topic, contributions in self._by_topic.items():
            if fact := self._facts.about(rows, topic):
                times = np.average(np.exp(contributions[rows]), weights=self.expected[rows])
                factors.append(Factor.of(topic, float(times * (len(rows) if topic == Topic.AMOUNT else 1)), fact))
        return [factor.text for factor in choose_reasons(factors)] or [_NO_REASON]

    @cached_property
    def _expected_of_commit(self) -> Floats:
        return np.bincount(self._commit_of_edit, self.expected).astype(float)

    @cached_property
    def _probability_of_commit(self) -> Floats:
        expected = self._expected_of_commit + FAULTS_OF_ANY_COMMIT
        return self._model.prior.commit_odds.probability(expected, np.zeros(len(expected)))

    @cached_property
    def _percentile_of_commit(self) -> Floats:
        return self._model.percentile(self._expected_of_commit)

    @cached_property
    def _by_topic(self) -> dict[str, Floats]:
        """What each topic adds to the log of each edit's expected faults, against an average edit.

        What an edit does is compared with not doing it, since an author can choose that.
        """
        features, topics = self._features, [feature.topic for feature in self._features.all]
        doing_nothing = np.zeros((1, len(topics)), np.float32)
        contributions = self._model.contributions(np.concatenate([features.matrix, doing_nothing]))
        sums = by_topic(contributions[:-1] - contributions[-1] * np.isin(topics, _ACTIONS), topics)
        # The new branches are among the written clauses, and so get their part of what the size adds.
        by_branches = np.log(features.exposure) * np.minimum(features.added_branches / (features.written + 1), 1)
        sums[Topic.NEW_BRANCHES] += by_branches
        sums[Topic.AMOUNT] += np.log(features.exposure / _USUAL_EXPOSURE) - by_branches
        return sums

    @cached_property
    def _facts(self) -> ChangeFacts:
        return ChangeFacts(self._features)
