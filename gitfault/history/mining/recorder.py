"""Collects the rows that the replay produces, and turns them into segments."""

from array import array
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any

import numpy as np
import zstandard

from gitfault.git.repository import encode
from gitfault.history.mining.clock import Reading
from gitfault.history.mining.origins import Step, blames
from gitfault.history.mining.trees import FileState, Version
from gitfault.history.tables import DAY, LINE_HALF_LIVES_DAYS, NONE, SCHEMA, Change, History, Segment, Table
from gitfault.languages.measures import MEASURES, name_of
from gitfault.languages.outline import REST, Key

_PAGE_BYTES = 65_536
_NO_MEASURES = (0,) * len(MEASURES)
# Plain numbers, as arithmetic on flags is slow.
_INTRODUCED, _BODY, _DECLARATION, _RENAMED, _MOVED, _CLASS_MOVED, _REMOVED, _LAYOUT = map(int, Change)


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
        self._readings = list(map(Reading._make, history.commits[["time", "doubts"]].tolist()))
        self._strings = _Strings(history)
        self._origin_times = array("q", history.commits["time"][history.table("origins")["commit"]].tobytes())
        self._version_count = history.count("versions")
        self._callee_count = history.count("callees")
        self._page_count = len(history.pages)
        self._located = set(np.flatnonzero(np.bincount(history.table("lines")["blob"])).tolist())
        self._commit_id = ""
        self._is_boundary = False
        self._own_origins: dict[int, int] = {}
        self._start_segment()

    def _start_segment(self) -> None:
        self._ids: list[str] = []
        self._rows: dict[str, list[Any]] = {name: [] for name in SCHEMA}
        self._versions: list[Version] = []
        self._strings.fresh = []

    def readings(self, commits: Sequence[int]) -> list[Reading]:
        return [self._readings[commit] for commit in commits]

    def begin_commit(
        self,
        commit_id: str,
        parents: Sequence[int],
        reading: Reading,
        author: str,
        boundary: bool,
        shape: Sequence[int],
    ) -> None:
        self.commit = self.index[commit_id] = len(self._readings)
        self._commit_id, self._is_boundary, self._own_origins = commit_id, boundary, {}
        self._ids.append(commit_id)
        self._readings.append(reading)
        self._rows["commits"].append(
            (parents[0] if parents else NONE, *reading, self._strings[author], boundary, *shape)
        )
        self._rows["other_parents"] += [(self.commit, parent) for parent in parents[1:]]

    def origin_replacing(self, earlier: int) -> int:
        if earlier not in self._own_origins:
            self._own_origins[earlier] = len(self._origin_times)
            self._origin_times.append(self._readings[-1].time)
            self._rows["origins"].append((self.commit, earlier))
        return self._own_origins[earlier]

    def add_version(self, step: Step, file: int) -> Version:
        """Record a step. `file` is NONE for the rest of a new file, whose own row then becomes the file's identity."""
        old, new, comparison, row = step.old, step.new, step.comparison, self._version_count
        self._version_count += 1
        key = new[:2] if new else old.key if old else REST
        if old:
            method, number, paths = old.method, old.id, old.former_paths
            if old.path != step.path:
                paths = tuple(path for path in dict.fromkeys((old.path, *paths)) if path != step.path)
        else:
            birth = encode("\0".join((self._commit_id, step.path, *key)))
            method, number, paths = row, int.from_bytes(blake2b(birth, digest_size=8).digest()), ()
        digest, prints, callees = (new.digest, new.fingerprints, new.callees) if new else (0, b"", b"")
        version = Version(row, method, number, step.path, key, digest, prints, step.origins, paths)
        added, deleted = _body_clauses(step)
        strings, rows = self._strings, self._rows
        rows["versions"].append((
            self.commit, method, number, old.row if old else NONE, method if file == NONE else file,
            strings[step.path], strings[key[0]], strings[key[1]], digest,
            0 if self._is_boundary else _change(step, added or deleted), added, deleted,
            len(step.added), len(step.removed), *comparison[1:4],
            0, 0, len(step.origins), self._callee_count, len(callees) // 4,
        ))  # fmt: skip
        rows["measures"].append(new.measures if new else _NO_MEASURES)
        rows["callees"].append(callees)
        self._callee_count += len(callees) // 4
        if old and comparison.edits:
            rows["blames"] += [(row, *blamed, count) for blamed, count in blames(step).items()]
        self._versions.append(version)
        return version

    def add_retouch(self, version: Version) -> None:
        self._rows["retouches"].append((self.commit, version.row))

    def add_file(self, path: str, before: Mapping[Key, Version], after: FileState) -> None:
        texts = (self._strings[text] for text in (path, after.blob, after.readable, after.skipped))
        self._rows["files"].append((self.commit, *texts, after.generated, after.identity, after.made))
        old_rows, new_rows = ({version[0] for version in versions.values()} for versions in (before, after.methods))
        self._rows["events"] += [(self.commit, row, -1) for row in sorted(old_rows - new_rows)]
        self._rows["events"] += [(self.commit, row, 1) for row in sorted(new_rows - old_rows)]

    def add_lines(self, blob: str, lines: Sequence[tuple[Key, int, int]]) -> None:
        strings = self._strings
        if (position := strings[blob]) not in self._located:
            self._located.add(position)
            self._rows["lines"] += [
                (position, strings[owner], strings[signature], first, last)
                for (owner, signature), first, last in [(REST, 0, 0), *lines]
            ]

    def finish_segment(self) -> Segment:
        rows = self._rows
        tables: dict[str, Table] = {name: np.array(rows[name], SCHEMA[name]) for name in SCHEMA if SCHEMA[name].names}
        tables["callees"] = np.frombuffer(b"".join(rows["callees"]), SCHEMA["callees"])
        tables["measures"] = np.fromiter(chain.from_iterable(rows["measures"]), "<i4").reshape(-1, len(MEASURES))
        origins = np.fromiter(chain.from_iterable(version.origins for version in self._versions), "<i4")
        first_commit = len(self._readings) - len(self._ids)
        times = tables["commits"]["time"][tables["versions"]["commit"] - first_commit]
        tables["ages"] = _ages(
            origins, tables["versions"]["clauses"], times, np.frombuffer(self._origin_times, np.int64)
        )
        segment = Segment(self._ids, self._strings.fresh, self._pack_pages(tables["versions"], origins), tables)
        self._start_segment()
        return segment

    def _pack_pages(self, versions: Table, origins: Table) -> list[bytes | memoryview]:
        """A file's versions lie side by side, where they compress well and are found together."""
        pages: list[bytes | memoryview] = []
        page, places = bytearray(), [(0, 0)] * len(versions)
        packed, ends = origins.tobytes(), (np.cumsum(versions["clauses"]) * 4).tolist()
        compress = zstandard.ZstdCompressor(level=1).compress
        for row in np.lexsort((versions["method"], versions["path"])).tolist():
            if len(page) > _PAGE_BYTES:
                pages.append(compress(page))
                page = bytearray()
            prints = self._versions[row].fingerprints
            places[row] = self._page_count + len(pages), len(page)
            page += prints + packed[ends[row] - len(prints) : ends[row]]
        if len(versions):
            pages.append(compress(page))
            versions["page"], versions["page_offset"] = np.array(places).T
        self._page_count += len(pages)
        return pages


def _body_clauses(step: Step) -> tuple[int, int]:
    if step.others:
        return len(step.added.keys() - {0}), len(step.removed - {0})
    added = deleted = 0
    for old_start, removed, new_start, inserted in step.comparison.edits:
        added += inserted - (inserted and not new_start)
        deleted += removed - (removed and not old_start)
    return added, deleted


def _change(step: Step, body_edited: int) -> int:
    old, new = step.old, step.new
    if not old or not new:
        return _REMOVED if old else _INTRODUCED
    parents = (old, *step.others)
    change = 0
    if all(parent.path != step.path or parent.key[0] != new.owner for parent in parents):
        change |= _CLASS_MOVED if step.with_its_file else _MOVED
    if all(parent.key[1] != new.signature and name_of(parent.key[1]) != name_of(new.signature) for parent in parents):
        change |= _RENAMED
    if any(parent.digest == new.digest for parent in parents):
        return change or (0 if step.others else _LAYOUT)
    if all(parent.fingerprints[:4] != new.fingerprints[:4] for parent in parents):
        change |= _DECLARATION
    # With the same clauses, only braces or `final` differ.
    return change | _BODY if body_edited or not (change & _DECLARATION or step.others) else change


def _ages(origins: Table, counts: Table, times: Table, origin_times: Table) -> Table:
    ages = np.zeros(len(counts), SCHEMA["ages"])
    if len(origins):
        filled = counts > 0
        starts = (np.cumsum(counts) - counts)[filled]
        written, now = origin_times[origins], np.repeat(times, counts)
        days = np.where(written > 0, np.maximum(now - written, 0), 0) / DAY
        ages["mean_days"][filled] = np.add.reduceat(days, starts) / counts[filled]
        for column, half_life in enumerate(LINE_HALF_LIVES_DAYS):
            ages["fresh"][filled, column] = np.add.reduceat(np.exp2(-days / half_life), starts) / counts[filled]
    return ages
