"""The production methods at a moment, with their names and places."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from gitfault.git.objects import TreeFile
from gitfault.history.columns import Column, Ints, Mask, Rows, Table, distinct
from gitfault.history.method import Method
from gitfault.history.moment import Moment
from gitfault.history.past import Past
from gitfault.history.tables import NONE, Files, History, Lines, Versions, method_id
from gitfault.languages import language_of
from gitfault.languages.language import FILE_CLASS
from gitfault.languages.measures import name_of, unnumbered


class MethodTable(Table):
    id = Column(np.uint64)
    digest = Column(np.uint64)
    path = Column(np.int32)
    owner = Column(np.int32)
    signature = Column(np.int32)
    start_line = Column(np.int32)
    end_line = Column(np.int32)
    statements = Column(np.int32)


@dataclass(frozen=True)
class Inventory:
    """Columns, since a large project has 100,000 methods. Text is a position in `strings`."""

    table: MethodTable
    strings: Sequence[str]

    @classmethod
    def of(cls, past: Past, moment: Moment, lines: Lines) -> "Inventory":
        """Rows are in the order of `past.methods(moment)`. `lines` must cover the moment's production files."""
        return cls.of_versions(past.history, past.methods(moment), moment.live_files, lines)

    @classmethod
    def of_versions(cls, history: History, rows: Rows, files: Files, lines: Lines) -> "Inventory":
        """`files` hold these versions, and are in the order of `Files.path`. `lines` must cover their blobs."""
        versions = history.versions.take(rows)
        table = MethodTable.zeros(len(rows))
        table.id, table.digest = told_apart(versions.id), versions.digest
        table.statements = history.measures_of(rows).statements
        table.start_line, table.end_line = _lines(files, versions, lines)
        used, positions = np.unique([versions.path, versions.owner, versions.signature], return_inverse=True)
        table.path, table.owner, table.signature = positions.reshape(3, -1)
        return cls(table, history.texts(used))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, row: int) -> Method:
        return next(self.methods([row]))

    def methods(self, rows: Rows | Sequence[int] | None = None) -> Iterator[Method]:
        strings = self.strings
        chosen = self.table if rows is None else self.table.take(rows)
        for number, digest, path, owner, signature, start_line, end_line, statements in zip(
            chosen.id.tolist(),
            chosen.digest.tolist(),
            chosen.path.tolist(),
            chosen.owner.tolist(),
            chosen.signature.tolist(),
            chosen.start_line.tolist(),
            chosen.end_line.tolist(),
            chosen.statements.tolist(),
            strict=True,
        ):
            shown = unnumbered(strings[signature])
            yield Method(
                id=method_id(number),
                path=strings[path],
                class_name=class_of(strings[owner], strings[path]),
                name=name_of(shown),
                signature=shown,
                start_line=start_line,
                end_line=end_line,
                statements=statements,
                digest=method_id(digest),
            )

    def take(self, rows: Rows) -> "Inventory":
        return Inventory(self.table.take(rows), self.strings)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self.strings[position] for position in np.unique(self.table.path).tolist())

    def in_files(self, paths: Iterable[str]) -> Mask:
        wanted = set(paths)
        return np.array([text in wanted for text in self.strings], bool)[self.table.path]


def class_of(owner: str, path: str) -> str:
    """A compact Java file, and a Kotlin file with top-level functions, declare a class by their name alone."""
    if owner and FILE_CLASS not in owner:
        return owner
    return (owner or FILE_CLASS).replace(FILE_CLASS, language_of(path).file_class(PurePosixPath(path).stem))


def unlocated_files(past: Past, moments: Iterable[Moment]) -> list[TreeFile]:
    """List the production files for which the history does not hold the lines of their methods."""
    history = past.history
    located = np.zeros(len(history.strings), bool)
    located[history.lines.blob] = True
    lacking: dict[str, str] = {}
    for moment in moments:
        if not located[moment.live_files.blob].all():
            files = past.production_files(moment)
            files = files.where((files.skipped == NONE) & ~located[files.blob])
            lacking |= zip(history.texts(files.blob), history.texts(files.path), strict=True)
    return [TreeFile(blob, path) for blob, path in lacking.items()]


def _lines(files: Files, versions: Versions, lines: Lines) -> tuple[Ints, Ints]:
    lines = lines.take(np.flatnonzero(np.isin(lines.blob, files.blob)))
    blobs = files.blob[np.searchsorted(files.path, versions.path)]
    # A method's name and its blob, as one number
    names = np.concatenate([table.owner.astype(np.int64) << 32 | table.signature for table in (lines, versions)])
    keys = np.unique(names, return_inverse=True)[1] << 32 | np.concatenate([lines.blob, blobs])
    known, wanted = np.split(keys, [len(lines)])
    order = np.argsort(known)
    rows = order[np.searchsorted(known[order], wanted)]
    return lines.first[rows], lines.last[rows]


def told_apart(ids: Ints) -> Ints:
    """Two branches can carry one method to two places, and a merge keep both. The later path's id then counts up."""
    if len(distinct(ids)) == len(ids):
        return ids
    seen: Counter[int] = Counter()
    distinct_ids = []
    for number in ids.tolist():
        distinct_ids.append(number ^ seen[number])
        seen[number] += 1
    return np.array(distinct_ids, np.uint64)
