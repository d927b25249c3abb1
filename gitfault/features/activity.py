"""How much each method and file has lately been changed, fixed and newly written."""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Ints, Mask, Numbers, Rows, exact

HALF_LIVES_DAYS = (60, 365, 1500)


class ActivityKind(StrEnum):
    CHANGES = "changes"
    FIXES = "fixes"
    WRITING = "writing"


class RecentActivity(NamedTuple):
    """Activity in which older changes count less, scaled so that the project's total is its number of statements.

    That makes a busy project and a quiet one comparable, which a model shared between them needs.
    """

    of_method: Floats
    of_file: Floats  # with that of its methods that are gone


class Activity:
    """Its columns have a value for each row of `snapshot.changes`.

    A commit is one unit, shared among the methods that it touches, so a large commit counts little for each method.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        changes = snapshot.changes
        self.commits: Ints = changes.commit.astype(np.intp)
        self.days: Floats = snapshot.days[self.commits]
        self.fix_likelihood: Floats = snapshot.past.fixes.likelihoods(snapshot.moment)[self.commits]
        # Code that was only moved or renamed is no riskier than it was.
        self.writes: Mask = (changes.written + changes.erased > 0) & (changes.signature > 0)
        self.edits: Mask = self.writes & ~snapshot.is_introduction
        self.commit_size: Floats = self._count_in_commit(self.writes)
        edit_share = self.edits / self._count_in_commit(self.edits)
        self.amounts = {
            ActivityKind.CHANGES: edit_share,
            ActivityKind.FIXES: edit_share * self.fix_likelihood,
            ActivityKind.WRITING: self.writes * np.sqrt(changes.written / self.commit_size),
        }
        self.decay = {half_life: np.exp2(-snapshot.days / half_life)[self.commits] for half_life in HALF_LIVES_DAYS}
        self._recent: dict[tuple[ActivityKind, int], RecentActivity] = {}

    def recent(self, kind: ActivityKind, half_life_days: int) -> RecentActivity:
        if (kind, half_life_days) not in self._recent:
            amounts = self.amounts[kind] * self.decay[half_life_days]
            of_method, of_file = self._snapshot.by_method(amounts), self.by_file(amounts)
            unit = (of_file.sum() + 1e-3) / self._snapshot.statements.sum()
            self._recent[kind, half_life_days] = RecentActivity(of_method / unit, of_file / unit)
        return self._recent[kind, half_life_days]

    def by_file(self, amounts: Numbers) -> Floats:
        files = len(self._snapshot.first_of_file)
        return np.bincount(self._snapshot.file_of_change, exact(amounts), files + 1).astype(float)[:files]

    def days_since(self, happened: Mask, *, never: float) -> Floats:
        return -self._snapshot.most_by_method(np.where(happened, -self.days, -np.inf), default=-never)

    @cached_property
    def busy_months(self) -> RecentActivity:
        """Counts a month once, however many commits it had. Work that keeps coming back tells more than a burst."""
        snapshot = self._snapshot
        amounts = (self.decay[365] / np.sqrt(self.commit_size))[self.writes]
        months = (self.days[self.writes] // 30).astype(np.int64)

        def summed(group_of_change: Rows, groups: int) -> Floats:
            # A group and a month, as one number
            pairs, pair = np.unique(group_of_change[self.writes] << 16 | months, return_inverse=True)
            most = np.zeros(len(pairs))
            np.maximum.at(most, pair, amounts)
            totals = np.bincount(pairs >> 16, most, groups + 1)[:groups]
            return totals * (snapshot.statements.sum() / (totals.sum() + 1e-3))

        of_method = summed(snapshot.method_of_change, len(snapshot))[snapshot.position_of_identity]
        return RecentActivity(of_method, summed(snapshot.file_of_change, len(snapshot.first_of_file)))

    @property
    def fixes_per_year(self) -> float:
        """The bug fixes to today's files in a year, at the recent rate."""
        observed_years = (1 - 2 ** (-max(self._snapshot.moment.age_days, 90) / 365)) / np.log(2)
        return float(self.by_file(self.amounts[ActivityKind.FIXES] * self.decay[365]).sum() / observed_years)

    def _count_in_commit(self, counted: Mask) -> Floats:
        return np.maximum(np.bincount(self.commits, counted), 1).astype(float)[self.commits]
