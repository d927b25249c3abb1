"""What commits did to methods: for each commit alone, or as the net effect of a range."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gitfault.history.columns import Column, Ints, Mask, Numbers, Rows, Table
from gitfault.history.moment import Moment
from gitfault.history.pages import read_clauses
from gitfault.history.tables import NONE, BlameKind, ChangeKind, History, Versions


class EditTable(Table):
    """A row for each method that a change adds or edits, and one for each file's changed code outside methods."""

    commit = Column(np.int32)  # in a range, the commit that wrote most of the edit
    version = Column(np.int32)
    previous = Column(np.int32)  # the version before the change, or NONE for a new method
    written = Column(np.int32)  # clauses, without those that were only moved or renamed
    erased = Column(np.int32)
    retyped = Column(np.int32)  # old clauses whose text differs now, even if only by a rename
    conditions_changed = Column(np.int32)
    test_files = Column(np.int32)  # that the change also adds or edits


class OldClauses(Table):
    """The clauses from before the change that an edit removed, or inserted code next to, by their commit."""

    edit = Column(np.int32)
    written_by = Column(np.int32)
    removed = Column(np.bool_)
    count = Column(np.int32)


@dataclass(frozen=True)
class Edits:
    """The rows are in the order of their paths and names, which does not depend on how the history was mined."""

    history: History
    table: EditTable
    old_clauses: OldClauses

    @classmethod
    def of_commits(cls, history: History, rows: Rows) -> "Edits":
        """Take each of these versions as an edit by its own commit."""
        rows = _in_order(history, rows)
        versions, table = history.versions.take(rows), EditTable.zeros(len(rows))
        table.commit, table.version, table.previous = versions.commit, rows, versions.previous
        table.written, table.erased = versions.written, versions.erased
        new_declaration = versions.change & ChangeKind.DECLARATION > 0
        table.retyped = np.minimum(versions.added, versions.deleted) + new_declaration
        table.conditions_changed = versions.conditions_changed
        table.test_files = history.commits.test_files[versions.commit]
        return cls(history, table, _old_clauses(history, rows, np.arange(len(rows))))

    @classmethod
    def of_range(cls, tip: Moment, bases: Sequence[Moment], rows: Rows) -> "Edits":
        """Sum what the commits since `bases` did to each of these versions of the tip.

        A clause that the range wrote and removed again does not count, and neither does one that it restored.
        """
        history, versions = tip.history, tip.history.versions
        in_range = commits_since(tip, bases)
        rows = _in_order(history, rows)
        edit_of_method = np.full(len(versions), NONE)
        edit_of_method[versions.method[rows]] = np.arange(len(rows))
        changed = np.flatnonzero(in_range[versions.commit] & (edit_of_method[versions.method] != NONE))
        changes, edit = versions.take(changed), edit_of_method[versions.method[changed]]

        def summed(edit: Ints, amounts: Numbers) -> Ints:
            return np.bincount(edit, amounts, len(rows)).astype(int)

        touched = _old_clauses(history, changed, edit)
        own = in_range[touched.written_by]
        undone = summed(touched.edit, touched.count * (own & touched.removed))
        table = EditTable.zeros(len(rows))
        table.version, table.previous = rows, _versions_at(bases, versions.method[rows], len(versions))
        table.commit = versions.commit[rows]
        by_size = np.lexsort((*_age_keys(history, changes.commit), changes.written))
        table.commit[edit[by_size]] = changes.commit[by_size]  # Of several values for a row, the last stays.
        only_new, only_old = _differing_clauses(history, table)
        table.written = np.clip(summed(edit, changes.written) - undone, 0, only_new)
        table.erased = np.clip(summed(edit, changes.erased) - undone, 0, only_old)
        table.retyped = np.minimum(only_new, only_old)
        replaced = np.minimum(table.written, table.erased)
        table.conditions_changed = np.minimum(summed(edit, changes.conditions_changed), replaced)
        table.test_files = history.commits.test_files[in_range].max(initial=0)
        return cls(history, table, touched.where(~own & (~touched.removed | (table.erased[touched.edit] > 0))))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def versions(self) -> Versions:
        return self.history.versions.take(self.table.version)

    @cached_property
    def is_new(self) -> Mask:
        return self.table.previous == NONE

    @cached_property
    def before(self) -> Versions:
        """A new method has no earlier version, so its own stands in."""
        return self.history.versions.take(np.where(self.is_new, self.table.version, self.table.previous))

    @cached_property
    def is_method(self) -> Mask:
        return self.versions.signature > 0

    @property
    def related_commits(self) -> Ints:
        """The commits of the edits, and those that wrote the code which they touch."""
        return np.concatenate([self.table.commit, self.before.commit, self.old_clauses.written_by])


def commits_since(tip: Moment, bases: Sequence[Moment]) -> Mask:
    """For each commit, whether the tip has it and no base does. The tip alone may have an uncommitted one."""
    since = tip.known.copy()
    for base in bases:
        since[: len(base.known)] &= ~base.known
    return since


def edited_versions(history: History, commits: Mask) -> Rows:
    """The versions in which these commits introduced or changed code."""
    versions = history.versions
    return np.flatnonzero(commits[versions.commit] & (versions.change & ChangeKind.CODE > 0))


def _in_order(history: History, rows: Rows) -> Rows:
    versions = history.versions.take(rows)
    names = (_alphabetical(history.strings, column) for column in (versions.signature, versions.owner, versions.path))
    return rows[np.lexsort((*_age_keys(history, versions.commit), *names))]


def _age_keys(history: History, commits: Ints) -> tuple[Ints, Ints]:
    """Keys for `np.lexsort` that put older commits first."""
    return _alphabetical(history.ids, commits), history.commits.time[commits]


def _alphabetical(texts: Sequence[str], positions: Ints) -> Rows:
    """Number some positions in the order of the texts that they stand for."""
    used, inverse = np.unique(positions, return_inverse=True)
    return np.argsort(np.argsort(np.array([texts[position] for position in used.tolist()], object)))[inverse]


def _versions_at(bases: Sequence[Moment], methods: Ints, count: int) -> Rows:
    """Find each method's version in the first base that has one."""
    version_of_method = np.full(count, NONE)
    for base in reversed(bases):
        version_of_method[base.history.versions.method[base.live_versions]] = base.live_versions
    return version_of_method[methods]


def _differing_clauses(history: History, table: EditTable) -> tuple[Ints, Ints]:
    """Count the clauses that only the new version of each edit has, and those that only the old one has."""
    has_old = np.flatnonzero(table.previous != NONE)
    versions = history.versions.take(np.concatenate([table.version, table.previous[has_old]]))
    edit = np.repeat(np.concatenate([np.arange(len(table)), has_old]), versions.clauses)
    sign = np.repeat(np.where(np.arange(len(versions)) < len(table), 1, -1), versions.clauses)
    clauses, clause = np.unique(edit << 32 | read_clauses(history, versions).fingerprints, return_inverse=True)
    surplus = np.bincount(clause, sign)
    only_new, only_old = (np.bincount(clauses >> 32, side.clip(0), len(table)) for side in (surplus, -surplus))
    return only_new.astype(int), only_old.astype(int)


def _old_clauses(history: History, rows: Rows, edit_of_row: Rows) -> OldClauses:
    edit_of_version = np.full(len(history.versions), NONE)
    edit_of_version[rows] = edit_of_row
    blames = history.blames.where(edit_of_version[history.blames.version] != NONE)
    clauses = OldClauses.zeros(len(blames))
    clauses.edit, clauses.written_by = edit_of_version[blames.version], history.origins.commit[blames.origin]
    clauses.removed = np.isin(blames.role, (BlameKind.REMOVED, BlameKind.MODIFIERS))
    clauses.count = blames.clauses
    return clauses
