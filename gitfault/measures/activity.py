"""How much each method, file and package has lately been changed, fixed and newly written."""

from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gitfault.history.faults import exact
from gitfault.history.tables import Floats, Mask, Table
from gitfault.measures.snapshot import Snapshot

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
        self.commits: Table = snapshot.changed("commit")
        self.days: Floats = snapshot.days[self.commits]
        self.likelihood: Floats = snapshot.past.fixes.likelihoods(snapshot.moment)[self.commits]
        # Code that was only moved or renamed is no riskier than it was.
        self.writes: Mask = (snapshot.changed("written") + snapshot.changed("erased") > 0) & (
            snapshot.changed("signature") > 0
        )
        self.edits: Mask = self.writes & ~snapshot.is_birth
        self.commit_size: Floats = self._per_commit(self.writes)
        edit_share = self.edits / self._per_commit(self.edits)
        self.amounts = {
            Kind.CHANGES: edit_share,
            Kind.FIXES: edit_share * self.likelihood,
            Kind.WRITING: self.writes * np.sqrt(snapshot.changed("written") / self.commit_size),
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

    def by_file(self, amounts: Table) -> Floats:
        files = len(self._snapshot.first_of_file)
        return np.bincount(self._snapshot.file_of_change, exact(amounts), files + 1).astype(float)[:files]

    def days_since(self, happened: Mask, *, never: float) -> Floats:
        return -self._snapshot.most_by_method(np.where(happened, -self.days, -np.inf), default=-never)

    @cached_property
    def file_statements(self) -> Table:
        return np.bincount(self._snapshot.file_of_method, self._snapshot.statements)

    def _per_commit(self, counted: Mask) -> Floats:
        return np.maximum(np.bincount(self.commits, counted), 1).astype(float)[self.commits]
