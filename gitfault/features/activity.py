"""How much each method, file and package has lately been changed, fixed and newly written."""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Mask, Rows, UntypedArray, exact

HALF_LIVES_DAYS = (60, 365, 1500)


class Kind(StrEnum):
    CHANGES = "changes"
    FIXES = "fixes"
    WRITING = "writing"


class Heat(NamedTuple):
    """Decayed activity, in statements' worth: the project's whole amount is its number of statements.

    That makes a busy project and a quiet one comparable, which a model shared between them needs.
    """

    of_method: Floats
    of_file: Floats  # with that of its methods that are gone


class Activity:
    """A commit is one unit, shared among the methods that it touches, so a sweeping one warms none of them much."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.commits: UntypedArray = snapshot.changes.commit
        self.days: Floats = snapshot.days[self.commits]
        self.likelihood: Floats = snapshot.past.fixes.likelihoods(snapshot.moment)[self.commits]
        # Code that was only moved or renamed is no riskier than it was.
        self.writes: Mask = (snapshot.changes.written + snapshot.changes.erased > 0) & (snapshot.changes.signature > 0)
        self.edits: Mask = self.writes & ~snapshot.is_birth
        self.commit_size: Floats = self._per_commit(self.writes)
        edit_share = self.edits / self._per_commit(self.edits)
        self.amounts = {
            Kind.CHANGES: edit_share,
            Kind.FIXES: edit_share * self.likelihood,
            Kind.WRITING: self.writes * np.sqrt(snapshot.changes.written / self.commit_size),
        }
        self.decay = {half_life: np.exp2(-snapshot.days / half_life)[self.commits] for half_life in HALF_LIVES_DAYS}
        self._heat: dict[tuple[Kind, int], Heat] = {}

    def heat(self, kind: Kind, half_life: int) -> Heat:
        if (kind, half_life) not in self._heat:
            amounts = self.amounts[kind] * self.decay[half_life]
            of_file = self.by_file(amounts)
            unit = (of_file.sum() + 1e-3) / self._snapshot.statements.sum()
            self._heat[kind, half_life] = Heat(self._snapshot.by_method(amounts) / unit, of_file / unit)
        return self._heat[kind, half_life]

    def by_file(self, amounts: UntypedArray) -> Floats:
        files = len(self._snapshot.first_of_file)
        return np.bincount(self._snapshot.file_of_change, exact(amounts), files + 1).astype(float)[:files]

    def days_since(self, happened: Mask, *, never: float) -> Floats:
        return -self._snapshot.most_by_method(np.where(happened, -self.days, -np.inf), default=-never)

    @cached_property
    def busy_months(self) -> Heat:
        """Counts a month once, however many commits it had. Work that keeps coming back tells more than a burst."""
        snapshot = self._snapshot
        amounts = (self.decay[365] / np.sqrt(self.commit_size))[self.writes]
        months = (self.days[self.writes] // 30).astype(np.int64)

        def summed(group_of_change: Rows, groups: int) -> Floats:
            pairs, pair = np.unique(group_of_change[self.writes] << 16 | months, return_inverse=True)
            most = np.zeros(len(pairs))
            np.maximum.at(most, pair, amounts)
            totals = np.bincount(pairs >> 16, most, groups + 1)[:groups]
            return totals * (snapshot.statements.sum() / (totals.sum() + 1e-3))

        of_method = summed(snapshot.place_of_change, len(snapshot))[snapshot.twin]
        return Heat(of_method, summed(snapshot.file_of_change, len(snapshot.first_of_file)))

    def _per_commit(self, counted: Mask) -> Floats:
        return np.maximum(np.bincount(self.commits, counted), 1).astype(float)[self.commits]
