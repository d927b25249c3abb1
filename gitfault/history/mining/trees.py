"""The state that the replay carries from commit to commit: which version of which method each file holds."""

from array import array
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import zstandard
from rpds import HashTrieMap

from gitfault.history.columns import Ints, Rows
from gitfault.history.moment import chain_mask, first_parent_chain, latest_files, live_versions
from gitfault.history.tables import NONE, Files, History, OlderHistoryNeededError
from gitfault.languages.outline import OUTSIDE_METHODS, Key


class Version(NamedTuple):
    row: int
    method: int
    id: int
    path: str
    key: Key
    digest: int
    fingerprints: bytes
    origins: list[int]  # one for each clause
    callees: bytes
    former_paths: tuple[str, ...]

    @property
    def owner(self) -> str:
        owner, _ = self.key
        return owner

    @property
    def signature(self) -> str:
        _, signature = self.key
        return signature


class FileState(NamedTuple):
    blob: str | None  # None once deleted
    readable: str | None  # the blob of `last_methods`; a deleted file keeps it if none of its methods moved
    last_methods: Mapping[Key, Version]
    skipped: str | None
    generated: bool
    made: int

    @property
    def methods(self) -> Mapping[Key, Version]:
        return self.last_methods if self.blob else {}

    @property
    def identity(self) -> int:
        return self.last_methods[OUTSIDE_METHODS].method if self.last_methods else NONE


NO_FILE = FileState(None, None, {}, None, False, NONE)


class StoredTrees:
    """Rebuilds the state of any file at any stored commit, so that mining can go on from anywhere."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._listing = lru_cache(maxsize=16)(self._list)
        self._page = lru_cache(maxsize=64)(self._unpack_page)

    def file(self, commit: int, path: str) -> FileState:
        history = self._history
        position = history.string_index.get(path)
        if commit == NONE or position is None:
            return NO_FILE
        files, versions, paths = self._listing(commit)
        row = int(np.searchsorted(files.path, position))
        if row == len(files) or files.path[row] != position:
            return NO_FILE
        blob, readable, skipped = (
            None if column[row] == NONE else history.strings[column[row]]
            for column in (files.blob, files.readable, files.skipped)
        )
        made = int(files.made[row])
        if blob:
            last_methods = {
                version.key: version for version in map(self._version, versions[paths == position].tolist())
            }
        elif readable and made < history.older_commits:
            raise OlderHistoryNeededError  # The file may come back as it was when it was deleted.
        else:
            last_methods = dict(self.file(history.first_parents[made], path).last_methods) if readable else {}
        return FileState(blob, readable, last_methods, skipped, bool(files.generated[row]), made)

    def _list(self, commit: int) -> tuple[Files, Rows, Ints]:
        on_chain = chain_mask(self._history, first_parent_chain(self._history, commit))
        versions = live_versions(self._history, on_chain)
        return latest_files(self._history, on_chain), versions, self._history.versions.path[versions]

    def _version(self, row: int) -> Version:
        versions, strings = self._history.versions, self._history.strings
        start, size = int(versions.page_offset[row]), int(versions.clauses[row]) * 4
        page = self._page(int(versions.page[row]))
        paths, previous = versions.path, versions.previous
        first_callee = int(versions.callees_offset[row])
        visited: dict[int, None] = {}
        earlier = row
        while earlier != NONE:
            visited[paths[earlier]] = None
            earlier = previous[earlier]
        path, *former_paths = (strings[position] for position in visited)
        return Version(
            row,
            int(versions.method[row]),
            int(versions.id[row]),
            path,
            (strings[versions.owner[row]], strings[versions.signature[row]]),
            int(versions.digest[row]),
            page[start : start + size],
            array("i", page[start + size : start + 2 * size]).tolist(),
            self._history.callees.between(first_callee, first_callee + versions.callees[row]).to_bytes(),
            tuple(former_paths),
        )

    def _unpack_page(self, page: int) -> bytes:
        return zstandard.decompress(self._history.pages[page])


class Tree(NamedTuple):
    """A stored commit's files, and those changed since. Branches share all that they have in common."""

    stored: StoredTrees
    base: int
    changed: "HashTrieMap[str, FileState]"

    def file(self, path: str) -> FileState:
        return self.changed.get(path) or self.stored.file(self.base, path)

    def with_files(self, files: Mapping[str, FileState]) -> "Tree":
        return Tree(self.stored, self.base, self.changed.update(files)) if files else self
