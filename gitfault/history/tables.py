"""The mined history: tables that only ever grow, and whose rows refer to each other by position.

Positions depend on the order in which branches were mined, so no result may. Text is a position in `strings`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from itertools import chain
from typing import Generic, TypeVar, cast

import numpy as np

from gitfault.history.columns import Column, Ints, Mask, Table
from gitfault.languages.measures import Measures

NONE = -1
DAY = 86_400
UNCOMMITTED = "uncommitted"  # the id of the working tree or index, which is mined like a commit but never stored
BEFORE_THE_CUT = "before-the-cut"  # the id of the first commit on the mainline of a pruned history
LINE_HALF_LIVES_DAYS = (120, 730)

_Table = TypeVar("_Table", bound=Table)


class OlderHistoryNeededError(Exception):
    """A pruned history lacks what was asked of it. See `pruning.py`."""


class ChangeKind(IntFlag):
    INTRODUCED = 1
    BODY = 2
    DECLARATION = 4
    RENAMED = 8
    MOVED = 16  # to another class
    CLASS_MOVED = 32  # with its class or file, which may also have been renamed
    REMOVED = 64
    LAYOUT = 128  # or comments

    CONVERTED = CLASS_MOVED | LAYOUT  # to another language. No other change has both.
    CODE = INTRODUCED | BODY | DECLARATION


class BlameKind(IntEnum):
    """How a change touched a clause that was there before."""

    REMOVED = 0  # or replaced
    BEFORE_INSERTION = 1
    AFTER_INSERTION = 2
    REORDERED = 3  # within its method
    MODIFIERS = 4  # replaced by a clause that differs only in modifiers, annotations or declared exceptions


class Commits(Table):
    parent = Column(np.int32)  # the first
    time = Column(np.int64)  # repaired: see `mining/dates.py`
    odd_dates = Column(np.uint8)
    author = Column(np.int32)
    boundary = Column(np.bool_)  # of a shallow clone: what it seems to add is nobody's change
    # Files that differ from the first parent's. A merge counts only those that no parent has.
    production_files = Column(np.int32)
    test_files = Column(np.int32)
    tests_added = Column(np.int32)
    other_files = Column(np.int32)
    changelog = Column(np.bool_)


class MergeParents(Table):
    """The parents of each merge, besides the first."""

    commit = Column(np.int32)
    parent = Column(np.int32)


class Files(Table):
    """A row for each production file that differs from the first parent's."""

    commit = Column(np.int32)
    path = Column(np.int32)
    blob = Column(np.int32)  # NONE once deleted
    readable = Column(np.int32)  # the last blob that could be read, whose methods the file keeps
    skipped = Column(np.int32)  # why it could not be read, or NONE
    generated = Column(np.bool_)
    file = Column(np.int32)  # its identity through moves: the `method` of its code outside methods
    made = Column(np.int32)  # the commit that made this version; a merge only brings it in


class Versions(Table):
    """A row for each version of a method, and for its removal.

    An empty signature stands for all the code of a file that is outside its methods.
    """

    commit = Column(np.int32)
    method = Column(np.int32)  # its identity: the row of its first version
    id = Column(np.uint64)  # the same, but derived from where it was introduced, and so alike in every clone
    previous = Column(np.int32)
    file = Column(np.int32)
    path = Column(np.int32)
    owner = Column(np.int32)
    signature = Column(np.int32)
    digest = Column(np.uint64)
    change = Column(np.uint8)  # a `ChangeKind`
    added = Column(np.int32)  # clauses of the body
    deleted = Column(np.int32)
    written = Column(np.int32)  # clauses of body and declaration, without those only moved or renamed
    erased = Column(np.int32)
    conditions_changed = Column(np.int32)
    elses_added = Column(np.int32)
    elses_deleted = Column(np.int32)
    page = Column(np.int32)  # where each clause's fingerprint and origin are
    page_offset = Column(np.int32)
    clauses = Column(np.int32)
    callees_offset = Column(np.int32)
    callees = Column(np.int32)


class VersionMeasures(Table):
    """A row for each row of `Versions`. The ages are those of its clauses, at the version's own time."""

    counts = Column(np.int32, width=len(Measures._fields))
    mean_age_days = Column(np.float32)
    fresh_share = Column(np.float32, width=len(LINE_HALF_LIVES_DAYS))


class Events(Table):
    """Versions that enter (1) or leave (-1) the tree, against the first parent's."""

    commit = Column(np.int32)
    version = Column(np.int32)
    sign = Column(np.int8)


class Origins(Table):
    """The commit that wrote a clause, and the origin of the clause that it replaced."""

    commit = Column(np.int32)
    earlier = Column(np.int32)


class Blames(Table):
    """How many old clauses of one origin a version touched, and how."""

    version = Column(np.int32)
    origin = Column(np.int32)
    role = Column(np.uint8)  # a `BlameKind`
    clauses = Column(np.int32)


class LayoutChanges(Table):
    """Changes to comments or layout in which no measure changed, so that they made no new version."""

    commit = Column(np.int32)
    version = Column(np.int32)


class Callees(Table):
    key = Column(np.uint32)  # see `call_key`


class Lines(Table):
    """Where the methods stand, only in blobs that were asked about.

    Each blob has a row with an empty signature, so that one without methods shows too.
    """

    blob = Column(np.int32)
    owner = Column(np.int32)
    signature = Column(np.int32)
    first = Column(np.int32)
    last = Column(np.int32)


TABLES = (
    Commits,
    MergeParents,
    Files,
    Versions,
    VersionMeasures,
    Events,
    Origins,
    Blames,
    LayoutChanges,
    Callees,
    Lines,
)


@dataclass(frozen=True, slots=True)
class Segment:
    """What one batch of mining adds."""

    ids: list[str]
    strings: list[str]
    pages: list[bytes | memoryview]
    tables: Mapping[type[Table], Table]

    def table(self, kind: type[_Table]) -> _Table:
        return cast(_Table, self.tables[kind])


class _Joined(Generic[_Table]):
    """A table of the whole history. Its segments are joined when it is first read."""

    def __init__(self, kind: type[_Table]) -> None:
        self._kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, history: "History", owner: type) -> _Table:
        table = vars(history)[self._name] = history.joined(self._kind)
        return table


class History:
    """All commits mined so far, on any branch, parents first."""

    commits = _Joined(Commits)
    merge_parents = _Joined(MergeParents)
    files = _Joined(Files)
    versions = _Joined(Versions)
    measures = _Joined(VersionMeasures)
    events = _Joined(Events)
    origins = _Joined(Origins)
    blames = _Joined(Blames)
    layout_changes = _Joined(LayoutChanges)
    callees = _Joined(Callees)
    lines = _Joined(Lines)

    def __init__(self, segments: Sequence[Segment] = ()) -> None:
        self.segments = tuple(segments)

    def joined(self, kind: type[_Table]) -> _Table:
        return kind.joined([segment.table(kind) for segment in self.segments])

    def count(self, kind: type[Table]) -> int:
        return sum(len(segment.table(kind)) for segment in self.segments)

    def measures_of(self, versions: Ints) -> Measures[Ints]:
        return Measures(*self.measures.take(versions).counts.T)

    @cached_property
    def ids(self) -> list[str]:
        return list(chain.from_iterable(segment.ids for segment in self.segments))

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def older_commits(self) -> int:
        """In a pruned history, the number of commits up to the cut, which come first. In a whole one, 0."""
        return self.index[BEFORE_THE_CUT] + 2 if BEFORE_THE_CUT in self.index else 0

    @cached_property
    def strings(self) -> list[str]:
        """The first is always the empty one."""
        return ["", *chain.from_iterable(segment.strings for segment in self.segments)]

    @cached_property
    def string_index(self) -> dict[str, int]:
        return dict(zip(self.strings, range(len(self.strings)), strict=True))

    @cached_property
    def pages(self) -> list[bytes | memoryview]:
        return [page for segment in self.segments for page in segment.pages]

    @cached_property
    def changes_code(self) -> Mask:
        """For each commit, whether its production files differ from its first parent's."""
        return np.bincount(self.files.commit, minlength=len(self.commits)) > 0

    @cached_property
    def first_parents(self) -> list[int]:
        return self.commits.parent.tolist()

    @cached_property
    def other_parents(self) -> dict[int, list[int]]:
        parents: dict[int, list[int]] = {}
        for commit, parent in zip(self.merge_parents.commit.tolist(), self.merge_parents.parent.tolist(), strict=True):
            parents.setdefault(commit, []).append(parent)
        return parents

    def require_tree(self, commit: int) -> None:
        """Of the commits up to the cut, a pruned history knows the files of the last one alone."""
        if NONE < commit < self.older_commits - 1:
            raise OlderHistoryNeededError

    def parents(self, commit: int) -> list[int]:
        first = self.first_parents[commit]
        return [] if first == NONE else [first, *self.other_parents.get(commit, ())]

    def texts(self, positions: Ints) -> list[str]:
        return list(map(self.strings.__getitem__, positions.tolist()))


def method_id(number: int) -> str:
    return f"{number:016x}"


def id_numbers(ids: Iterable[str]) -> Ints:
    """The reverse of `method_id`, for the ids or the digests of many methods."""
    return np.array([int(text, 16) for text in ids], np.uint64)
