"""Collects the rows that the replay produces, and turns them into segments."""

from array import array
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from gitfault.git.repository import encode
from gitfault.history.columns import Ints, Table
from gitfault.history.mining.dates import RepairedDate
from gitfault.history.mining.origins import MethodChange, blames
from gitfault.history.mining.trees import FileState, Version
from gitfault.history.pages import ClauseData, pack_pages
from gitfault.history.tables import (
    DAY,
    LINE_HALF_LIVES_DAYS,
    NONE,
    Blames,
    Callees,
    ChangeKind,
    Commits,
    Events,
    Files,
    History,
    LayoutChanges,
    Lines,
    MergeParents,
    Origins,
    Segment,
    VersionMeasures,
    Versions,
)
from gitfault.languages.measures import NO_MEASURES, Measures, name_of
from gitfault.languages.outline import OUTSIDE_METHODS, Key

# Plain numbers, as arithmetic on flags is slow.
_INTRODUCED, _BODY, _DECLARATION, _RENAMED, _MOVED, _CLASS_MOVED, _REMOVED, _LAYOUT = map(int, ChangeKind)
_ROW = attrgetter("row")


class FileCounts(NamedTuple):
    """The files that a commit changed, as in `Commits`."""

    production_files: int
    test_files: int
    tests_added: int
    other_files: int
    changelog: bool


class _Strings(dict[str | None, int]):
    def __init__(self, history: History) -> None:
        super().__init__(history.string_index.items())
        self[None] = NONE
        self.fresh: list[str] = []

    def __missing__(self, text: str) -> int:
        self.fresh.append(text)
        self[text] = position = len(self) - 1
        return position


class Recorder:
    def __init__(self, history: History) -> None:
        self.index = dict(history.index)
        self.commit = NONE
        self._times: list[int] = history.commits.time.tolist()
        self._odd_dates: list[int] = history.commits.odd_dates.tolist()
        self._strings = _Strings(history)
        self._origin_times = array("q", history.commits.time[history.origins.commit].tobytes())
        self._version_count = history.count(Versions)
        self._callee_count = history.count(Callees)
        self._page_count = len(history.pages)
        self._located = set(np.flatnonzero(np.bincount(history.lines.blob)).tolist())
        self._commit_id = ""
        self._is_boundary = False
        self._own_origins: dict[int, int] = {}
        self._start_segment()

    def _start_segment(self) -> None:
        self._ids: list[str] = []
        self._rows: dict[type[Table], list[Mapping[str, object]]] = {
            kind: [] for kind in (Commits, MergeParents, Files, Versions, Events, Origins, Blames, LayoutChanges, Lines)
        }
        self._measures: list[Measures[int]] = []
        self._callees: list[bytes] = []
        self._versions: list[Version] = []
        self._strings.fresh = []

    def dates(self, commits: Sequence[int]) -> list[RepairedDate]:
        return [RepairedDate(self._times[commit], self._odd_dates[commit]) for commit in commits]

    def begin_commit(
        self,
        commit_id: str,
        parents: Sequence[int],
        date: RepairedDate,
        author: str,
        boundary: bool,
        counts: FileCounts,
    ) -> None:
        self.commit = self.index[commit_id] = len(self._times)
        self._commit_id, self._is_boundary, self._own_origins = commit_id, boundary, {}
        self._ids.append(commit_id)
        self._times.append(date.time)
        self._odd_dates.append(date.odd_dates)
        first_parent = parents[0] if parents else NONE
        self._rows[Commits].append(
            {
                "parent": first_parent,
                "author": self._strings[author],
                "boundary": boundary,
                **date._asdict(),
                **counts._asdict(),
            }
        )
        self._rows[MergeParents] += [{"commit": self.commit, "parent": parent} for parent in parents[1:]]

    def origin_replacing(self, earlier: int) -> int:
        if earlier not in self._own_origins:
            self._own_origins[earlier] = len(self._origin_times)
            self._origin_times.append(self._times[-1])
            self._rows[Origins].append({"commit": self.commit, "earlier": earlier})
        return self._own_origins[earlier]

    def add_version(self, change: MethodChange, file: int) -> Version:
        """`file` is NONE for a new file's code outside the methods, whose own row then becomes the file's identity."""
        old, new, comparison, row = change.old, change.new, change.comparison, self._version_count
        self._version_count += 1
        key = new.key if new else old.key if old else OUTSIDE_METHODS
        if old:
            method, number, paths = old.method, old.id, old.former_paths
            if old.path != change.path:
                paths = tuple(path for path in dict.fromkeys((old.path, *paths)) if path != change.path)
        else:
            first_seen = encode("\0".join((self._commit_id, change.path, *key)))
            method, number, paths = row, int.from_bytes(blake2b(first_seen, digest_size=8).digest()), ()
        digest, fingerprints, callees = (new.digest, new.fingerprints, new.callees) if new else (0, b"", b"")
        version = Version(row, method, number, change.path, key, digest, fingerprints, change.origins, callees, paths)
        added, deleted = _body_clauses(change)
        strings, rows = self._strings, self._rows
        owner, signature = key
        rows[Versions].append(
            {
                "commit": self.commit,
                "method": method,
                "id": number,
                "previous": old.row if old else NONE,
                "file": method if file == NONE else file,
                "path": strings[change.path],
                "owner": strings[owner],
                "signature": strings[signature],
                "digest": digest,
                "change": 0 if self._is_boundary else _change_kind(change, added or deleted),
                "added": added,
                "deleted": deleted,
                "written": len(change.added),
                "erased": len(change.removed),
                "conditions_changed": comparison.conditions_changed,
                "elses_added": comparison.elses_added,
                "elses_deleted": comparison.elses_deleted,
                "page": 0,  # Both are set when the segment is finished.
                "page_offset": 0,
                "clauses": len(change.origins),
                "callees_offset": self._callee_count,
                "callees": len(callees) // 4,
            }
        )
        self._measures.append(new.measures if new else NO_MEASURES)
        self._callees.append(callees)
        self._callee_count += len(callees) // 4
        if old and comparison.edits:
            rows[Blames] += [
                {"version": row, "origin": origin, "role": role, "clauses": count}
                for (origin, role), count in blames(change).items()
            ]
        self._versions.append(version)
        return version

    def add_layout_change(self, version: Version) -> None:
        self._rows[LayoutChanges].append({"commit": self.commit, "version": version.row})

    def add_file(self, path: str, before: Mapping[Key, Version], after: FileState) -> None:
        strings = self._strings
        self._rows[Files].append(
            {
                "commit": self.commit,
                "path": strings[path],
                "blob": strings[after.blob],
                "readable": strings[after.readable],
                "skipped": strings[after.skipped],
                "generated": after.generated,
                "file": after.identity,
                "made": after.made,
            }
        )
        old_rows, new_rows = ({*map(_ROW, versions.values())} for versions in (before, after.methods))
        for sign, rows in ((-1, old_rows - new_rows), (1, new_rows - old_rows)):
            self._rows[Events] += [{"commit": self.commit, "version": row, "sign": sign} for row in sorted(rows)]

    def add_lines(self, blob: str, lines: Sequence[tuple[Key, int, int]]) -> None:
        strings = self._strings
        if (position := strings[blob]) not in self._located:
            self._located.add(position)
            self._rows[Lines] += [
                {
                    "blob": position,
                    "owner": strings[owner],
                    "signature": strings[signature],
                    "first": first,
                    "last": last,
                }
                for (owner, signature), first, last in [(OUTSIDE_METHODS, 0, 0), *lines]
            ]

    def finish_segment(self) -> Segment:
        tables = {kind: kind.from_rows(rows) for kind, rows in self._rows.items()}
        versions = Versions(tables[Versions].records)
        origins = np.fromiter(chain.from_iterable(version.origins for version in self._versions), np.int32)
        tables[Callees] = Callees.from_bytes(b"".join(self._callees))
        tables[VersionMeasures] = self._version_measures(versions, origins)
        fingerprints = np.frombuffer(b"".join(version.fingerprints for version in self._versions), np.uint32)
        pages = pack_pages(versions, ClauseData(fingerprints, origins), first_page=self._page_count)
        self._page_count += len(pages)
        segment = Segment(self._ids, self._strings.fresh, pages, tables)
        self._start_segment()
        return segment

    def _version_measures(self, versions: Versions, origins: Ints) -> VersionMeasures:
        """`origins` holds one origin for each clause of each version."""
        measures = VersionMeasures.zeros(len(versions))
        measures.counts = np.fromiter(chain.from_iterable(self._measures), np.int32).reshape(measures.counts.shape)
        if len(origins):
            counts, filled = versions.clauses, versions.clauses > 0
            starts = (np.cumsum(counts) - counts)[filled]
            written = np.frombuffer(self._origin_times, np.int64)[origins]
            now = np.repeat([self._times[commit] for commit in versions.commit.tolist()], counts)
            days = np.where(written > 0, np.maximum(now - written, 0), 0) / DAY
            measures.mean_age_days[filled] = np.add.reduceat(days, starts) / counts[filled]
            for column, half_life in enumerate(LINE_HALF_LIVES_DAYS):
                fresh = np.add.reduceat(np.exp2(-days / half_life), starts)
                measures.fresh_share[filled, column] = fresh / counts[filled]
        return measures


def _body_clauses(change: MethodChange) -> tuple[int, int]:
    if change.others:
        return len(change.added.keys() - {0}), len(change.removed - {0})
    added = deleted = 0
    for old_start, removed, new_start, inserted in change.comparison.edits:
        added += inserted - (inserted and not new_start)
        deleted += removed - (removed and not old_start)
    return added, deleted


def _change_kind(change: MethodChange, body_edited: int) -> int:
    old, new = change.old, change.new
    if change.converted_origins is not None:
        return 0 if change.others else int(ChangeKind.CONVERTED)
    if not old or not new:
        return _REMOVED if old else _INTRODUCED
    parents = (old, *change.others)
    kind = 0
    if all(parent.path != change.path or parent.owner != new.owner for parent in parents):
        kind |= _CLASS_MOVED if change.with_its_file else _MOVED
    if all(
        parent.signature != new.signature and name_of(parent.signature) != name_of(new.signature) for parent in parents
    ):
        kind |= _RENAMED
    if any(parent.digest == new.digest for parent in parents):
        return kind or (0 if change.others else _LAYOUT)
    if all(parent.fingerprints[:4] != new.fingerprints[:4] for parent in parents):
        kind |= _DECLARATION
    # With the same clauses, only braces or `final` differ.
    return kind | _BODY if body_edited or not (kind & _DECLARATION or change.others) else kind
