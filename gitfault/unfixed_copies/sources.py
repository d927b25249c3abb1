"""Reads the code of methods' versions from the files that hold them, and keeps what was learnt from it."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from gitfault.git.objects import Absent, BlobReader
from gitfault.history.columns import Ints
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.languages.outline import Key
from gitfault.languages.source import Clause, SourceFile
from gitfault.languages.text import UnreadableError
from gitfault.storage.cache import Cache, Entry, fingerprint
from gitfault.unfixed_copies.statements import MethodCode

_KEPT_FILES = 100
_KEPT_METHODS = 200  # Each holds the text of its file.
_KIND, _NAME = "unfixed-comparisons", "latest"


class Location(NamedTuple):
    """A version of a method, in a version of its file."""

    path: str
    blob: str
    key: Key


class VersionReader:
    """Reads the code of methods' versions. `unstored` holds the blobs of the working tree, which git does not have."""

    def __init__(self, moment: Moment, blobs: BlobReader, unstored: Mapping[str, bytes | Absent]) -> None:
        self._moment, self._history = moment, moment.history
        self._blobs, self._unstored = blobs, unstored
        self._last_read: dict[str, SourceFile] = {}  # by path
        self._file = lru_cache(_KEPT_FILES)(self._read_file)
        self.code = lru_cache(_KEPT_METHODS)(self._read_code)
        self.clauses = lru_cache(_KEPT_FILES)(self._read_clauses)

    def before(self, change: int) -> Location:
        versions = self._history.versions
        return self.at_commit(versions.previous.item(change), self._history.first_parents[versions.commit.item(change)])

    def after(self, change: int) -> Location:
        return self.at_commit(change, self._history.versions.commit.item(change))

    def live(self, version: int) -> Location:
        files = self._moment.live_files
        return self._location(
            version, files.readable[np.searchsorted(files.path, self._history.versions.path[version])]
        )

    def at_commit(self, version: int, commit: int) -> Location:
        """The commit must hold the version."""
        paths, commits, blobs = self._files_by_path
        path = self._history.versions.path.item(version)
        rows = slice(*np.searchsorted(paths, [path, path + 1]))
        # Where the file changed on other branches too, only the chain of first parents tells which version is meant.
        blob_of = dict(zip(commits[rows].tolist(), blobs[rows].tolist(), strict=True))
        while commit not in blob_of and commit >= self._history.older_commits:
            commit = self._history.first_parents[commit]
        self._history.require_tree(commit)
        return self._location(version, blob_of.get(commit, NONE))

    def name(self, version: int) -> Key:
        versions, strings = self._history.versions, self._history.strings
        return strings[versions.owner[version]], strings[versions.signature[version]]

    def file(self, location: Location) -> SourceFile | None:
        """Return None if the method can't be read, as in a partial clone."""
        file = self._file(location.path, location.blob) if location.blob else None
        return file if file and location.key in file.outline.methods else None

    def _read_clauses(self, location: Location) -> list[Clause]:
        file = self.file(location)
        return file.clauses(location.key) if file else []

    def _read_code(self, location: Location) -> MethodCode | None:
        if not (file := self.file(location)):
            return None
        text = b"".join(piece.text for piece in file.outline.pieces)
        return MethodCode.read(location.key, file.outline.methods[location.key].clauses, file.language.keywords, text)

    def _read_file(self, path: str, blob: str) -> SourceFile | None:
        (source,) = [self._unstored[blob]] if blob in self._unstored else self._blobs.read([blob])
        if isinstance(source, Absent):
            return None
        earlier = self._last_read.pop(path, None)
        try:
            self._last_read[path] = SourceFile(path, source, earlier.outline if earlier else None)
        except UnreadableError:
            return None
        if len(self._last_read) > _KEPT_FILES:
            del self._last_read[next(iter(self._last_read))]
        return self._last_read[path]

    def _location(self, version: int, blob: int) -> Location:
        strings = self._history.strings
        path = strings[self._history.versions.path[version]]
        return Location(path, "" if blob == NONE else strings[blob], self.name(version))

    @cached_property
    def _files_by_path(self) -> tuple[Ints, Ints, Ints]:
        files = self._history.files
        order = np.argsort(files.path)
        return files.path[order], files.commit[order], files.readable[order]


class Memo:
    """Keeps results, so that the next search reads only what has changed. Without a cache, nothing is kept.

    Values come back as JSON gives them, whether they were stored or not.
    """

    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        entry = cache.read(_KIND, _NAME) if cache else None
        self._stored: dict[str, Any] = entry.values if entry else {}
        self._used: dict[str, Any] = {}

    def value(self, key: object, compute: Callable[..., object], *arguments: object) -> Any:
        """The key must hold all that the value depends on."""
        name = fingerprint(key)
        if name not in self._used:
            self._used[name] = (
                self._stored[name] if name in self._stored else json.loads(json.dumps(compute(*arguments)))
            )
        return self._used[name]

    def save(self) -> None:
        """Keep only what this search used."""
        if self._cache and self._used.keys() != self._stored.keys():
            self._cache.write(_KIND, _NAME, Entry(self._used))
