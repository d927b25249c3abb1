"""The mined history: tables that only ever grow, and whose rows refer to each other by position.

Positions depend on the order in which branches were mined, so no result may. Text is a position in `strings`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gitfault.languages.measures import MEASURES

Table = NDArray[Any]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]

NONE = -1
DAY = 86_400
UNCOMMITTED = "uncommitted"  # the id of the working tree or index, which is mined like a commit but never stored
LINE_HALF_LIVES_DAYS = (120, 730)


class Change(IntFlag):
    INTRODUCED = 1
    BODY = 2
    DECLARATION = 4
    RENAMED = 8
    MOVED = 16  # to another class
    CLASS_MOVED = 32  # with its class or file, which may also have been renamed
    REMOVED = 64
    LAYOUT = 128  # or comments

    CODE = INTRODUCED | BODY | DECLARATION


class Blame(IntEnum):
    """How a change touched a clause that was there before."""

    REMOVED = 0  # or replaced
    BEFORE_INSERTION = 1
    AFTER_INSERTION = 2
    REORDERED = 3  # within its method


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()))


SCHEMA: dict[str, np.dtype[Any]] = {
    "commits": _record(
        parent="<i4",  # the first
        time="<i8",  # repaired: see `clock`
        doubts="u1",
        author="<i4",
        boundary="?",  # of a shallow clone: what it seems to add is nobody's change
        # Files that differ from the first parent's. A merge counts only those that no parent has.
        production_files="<i4",
        test_files="<i4",
        tests_added="<i4",
        other_files="<i4",
        changelog="?",
    ),
    "other_parents": _record(commit="<i4", parent="<i4"),
    # A row for each production file that differs from the first parent's.
    "files": _record(
        commit="<i4",
        path="<i4",
        blob="<i4",  # NONE once deleted
        readable="<i4",  # the last blob that could be read, whose methods the file keeps
        skipped="<i4",
        generated="?",
        file="<i4",  # its identity through moves: the `method` of its rest
        made="<i4",  # the commit that made this version; a merge only brings it in
    ),
    # A row for each version of a method, and for its removal. An empty signature stands for the rest of a file.
    "versions": _record(
        commit="<i4",
        method="<i4",  # its identity: the row of its first version
        id="<u8",  # the same, but derived from where it was born, and so alike in every clone
        previous="<i4",
        file="<i4",
        path="<i4",
        owner="<i4",
        signature="<i4",
        digest="<u8",
        change="u1",
        added="<i4",  # clauses of the body
        deleted="<i4",
        written="<i4",  # clauses of body and declaration, without those only moved or renamed
        erased="<i4",
        conditions_changed="<i4",
        elses_added="<i4",
        elses_deleted="<i4",
        page="<i4",  # where each clause's fingerprint and origin are
        page_offset="<i4",
        clauses="<i4",
        callees_offset="<i4",
        callees="<i4",
    ),
    # These two run parallel to `versions`. Ages are those of its clauses, at the version's own time.
    "measures": np.dtype(("<i4", (len(MEASURES),))),
    "ages": _record(mean_days="<f4", fresh=("<f4", (len(LINE_HALF_LIVES_DAYS),))),
    # Versions that enter (1) or leave (-1) the tree, against the first parent's.
    "events": _record(commit="<i4", version="<i4", sign="i1"),
    # Who wrote a clause, and the origin of the clause that it replaced.
    "origins": _record(commit="<i4", earlier="<i4"),
    "blames": _record(version="<i4", origin="<i4", role="u1", clauses="<i4"),
    "retouches": _record(commit="<i4", version="<i4"),  # of comments or layout, where no measure changed
    "callees": np.dtype("<u4"),
    # Only for blobs that were asked about. Each has a row for its rest, so that one without methods shows too.
    "lines": _record(blob="<i4", owner="<i4", signature="<i4", first="<i4", last="<i4"),
}


@dataclass(frozen=True, slots=True)
class Segment:
    """What one batch of mining adds."""

    ids: list[str]
    strings: list[str]
    pages: list[bytes | memoryview]
    tables: dict[str, Table]


class History:
    """All commits mined so far, on any branch, parents first."""

    def __init__(self, segments: Sequence[Segment] = ()) -> None:
        self.segments = tuple(segments)
        self._tables: dict[str, Table] = {}

    def table(self, name: str) -> Table:
        if name not in self._tables:
            parts = [np.empty(0, SCHEMA[name]), *(segment.tables[name] for segment in self.segments)]
            # Joined as bytes, because numpy would copy records field by field.
            joined = np.concatenate([part.reshape(-1).view(np.uint8) for part in parts])
            self._tables[name] = np.frombuffer(joined, SCHEMA[name])
        return self._tables[name]

    def count(self, name: str) -> int:
        return sum(len(segment.tables[name]) for segment in self.segments)

    @property
    def commits(self) -> Table:
        return self.table("commits")

    @property
    def files(self) -> Table:
        return self.table("files")

    @property
    def versions(self) -> Table:
        return self.table("versions")

    @cached_property
    def ids(self) -> list[str]:
        return [commit for segment in self.segments for commit in segment.ids]

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def strings(self) -> list[str]:
        """The first is always the empty one."""
        return ["", *(string for segment in self.segments for string in segment.strings)]

    @cached_property
    def string_index(self) -> dict[str, int]:
        return dict(zip(self.strings, range(len(self.strings)), strict=True))

    @cached_property
    def pages(self) -> list[bytes | memoryview]:
        return [page for segment in self.segments for page in segment.pages]

    @cached_property
    def first_parents(self) -> list[int]:
        parents: list[int] = self.commits["parent"].tolist()
        return parents

    @cached_property
    def other_parents(self) -> dict[int, list[int]]:
        parents: dict[int, list[int]] = {}
        for commit, parent in self.table("other_parents").tolist():
            parents.setdefault(commit, []).append(parent)
        return parents

    def parents(self, commit: int) -> list[int]:
        first = self.first_parents[commit]
        return [] if first == NONE else [first, *self.other_parents.get(commit, ())]

    def texts(self, positions: Table) -> list[str]:
        return list(map(self.strings.__getitem__, positions.tolist()))


def method_id(number: int) -> str:
    return f"{number:016x}"
