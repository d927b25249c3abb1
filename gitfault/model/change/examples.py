"""What the model of changes learns from: past edits as they looked when they were made, and the faults they held."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from gitfault.features.change import Background, ChangeFeatures
from gitfault.history.columns import Floats, Ints, Mask, Matrix, Rows, draws, exact
from gitfault.history.edits import Edits, commits_since, edited_versions
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.faults import HORIZON
from gitfault.labels.induced import InducedFaults, fixes_among
from gitfault.labels.past import LabelledPast
from gitfault.model.boosting import TrainingRows

# Many faults are fixed within days. After a share s of the year, about s to this power of the year's fixes have come.
_FIX_DELAY_EXPONENT = 0.3
_SAMPLED_EDITS_OF_A_COMMIT = 4

StandingRisk = Callable[[Moment], Floats]  # the log density of faults in each production method at a moment


@dataclass(frozen=True, slots=True)
class ChangeExamples:
    """Each column has a value for each edit."""

    features: Matrix
    exposure: Floats
    commit: Ints
    time: Ints
    is_method: Mask
    changed_lines: Floats
    draws: Floats  # from 0 to 1, for sampling
    faults: Floats
    commit_is_faulty: Mask
    observed: Floats  # the share of the year's faults that have had time to be found

    @classmethod
    def joined(cls, parts: Sequence["ChangeExamples"]) -> "ChangeExamples":
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    def __len__(self) -> int:
        return len(self.faults)

    def commits(self) -> tuple[Rows, Rows]:
        """Return the first edit of each commit, and for each edit the number of its commit."""
        _, first, number = np.unique(self.commit, return_index=True, return_inverse=True)
        return first, number

    def training_rows(self, expected: Floats) -> TrainingRows:
        """Sample the edits, to fit a correction of `expected` that learns where faults lie, not how many there are."""
        _, commit = self.commits()
        chance = np.clip(_SAMPLED_EDITS_OF_A_COMMIT / np.bincount(commit)[commit], 0.03, 0.5)
        # A commit that took ten fixes says little more about its kind than one that took two.
        targets = exact(self.faults / np.maximum(np.bincount(commit, self.faults)[commit], 1) ** 0.7)
        chance[targets > 0] = 1
        rows, guess = np.flatnonzero(self.draws < chance), exact(expected * self.observed) + 1e-9
        offsets = np.log(guess[rows] * targets.sum() / guess.sum())
        return TrainingRows(self.features[rows], targets[rows], 1 / chance[rows], offsets)


def background_at(past: LabelledPast, moment: Moment, standing: StandingRisk, induced: InducedFaults) -> Background:
    return Background.at(past, moment, standing(moment), induced) if len(past.methods(moment)) else Background.empty()


def examples_between(
    past: LabelledPast, moments: Sequence[Moment], standing: StandingRisk, induced: InducedFaults
) -> Iterator[ChangeExamples]:
    """Yield the edits between each two moments. Their features know only the earlier one, and their labels all."""
    now, faults = past.moment, induced.faults(past.moment)
    periods = [(start, edits) for start, end in pairwise(moments) if len(edits := _edits_between(past, start, end))]
    if not periods:
        return
    is_fix = fixes_among(past, np.concatenate([edits.related_commits for _, edits in periods]))
    for start, edits in periods:
        features = ChangeFeatures(edits, background_at(past, start, standing, induced), is_fix)
        times = now.times[edits.table.commit]
        yield ChangeExamples(
            features=features.matrix,
            exposure=features.exposure,
            commit=edits.table.commit,
            time=times,
            is_method=edits.is_method,
            changed_lines=features.changed_lines,
            draws=draws(edits.versions.digest),
            faults=faults[edits.table.version],
            commit_is_faulty=induced.faulty(edits.table.commit),
            observed=np.clip((now.time - times) / HORIZON, 1e-3, 1) ** _FIX_DELAY_EXPONENT,
        )


def _edits_between(past: LabelledPast, start: Moment, end: Moment) -> Edits:
    history = past.history
    counts = commits_since(end, [start]) & (history.commits.parent != NONE) & ~past.ignored
    counts[history.merge_parents.commit] = False
    rows = edited_versions(history, counts)
    paths = np.concatenate([past.production_files(moment).path for moment in (start, end)])
    return Edits.of_commits(history, rows[np.isin(history.versions.path[rows], paths)])
