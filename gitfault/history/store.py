"""Keeps the history in the cache as a chain of segments.

Each names the one before it, and every prefix of the chain is a whole history. So a damaged file, an interrupted run
or a second writer only shortens the chain, and no lock is needed.
"""

from hashlib import blake2b
from itertools import count

from gitfault.git.objects import Absent, sizes
from gitfault.git.repository import Repository
from gitfault.history.tables import NONE, TABLES, Files, History, Segment, Versions
from gitfault.storage.cache import Cache, Entry

_MISSING_BLOBS = "missing", "blobs"
_SMALL_SEGMENT_VERSIONS = 2000
_MOST_SMALL_SEGMENTS = 16


def clear_if_blobs_arrived(cache: Cache, repo: Repository) -> None:
    """Empty the cache if a partial clone has got blobs that the cached results were computed without."""
    missing = cache.read(*_MISSING_BLOBS)
    if missing is None:
        # In a partial clone the list may have been lost, and with it all that says whether the rest is still true.
        is_outdated = bool(repo.promised_packs())
    else:
        is_outdated = bool(missing.values) and max(sizes(repo, missing.values)) >= 0
    if is_outdated:
        cache.clear()
        cache.write(*_MISSING_BLOBS, Entry([]))


class HistoryStore:
    def __init__(self, cache: Cache, name: str, key: str, *, afresh: bool = False) -> None:
        """`key` stands for all that the rows depend on. With `afresh`, the first segment added replaces all."""
        self._cache, self._name = cache, name
        self._kind = f"{name}-{key}"
        self._links = [""]  # the checksum of each prefix
        self._segments: list[Segment] = []
        for number in () if afresh else count():
            entry = cache.read(self._kind, str(number))
            if not entry or entry.values["after"] != self._links[-1]:
                break
            self._segments.append(_unpack(entry))
            self._links.append(entry.values["link"])
        self.history = History(self._segments)

    @property
    def first_checksum(self) -> str:
        """That of the first segment, which is never joined with later ones."""
        return self._links[1]

    def append(self, segment: Segment) -> None:
        if not self._segments:
            self._cache.keep_newest_kinds(f"{self._name}-", keep=1)
        self._segments.append(segment)
        small = 0
        for later in reversed(self._segments[1:]):
            if len(later.table(Versions)) >= _SMALL_SEGMENT_VERSIONS:
                break
            small += 1
        superseded = range(len(self._segments) - small + 1, len(self._segments)) if small > _MOST_SMALL_SEGMENTS else ()
        if superseded:
            self._segments[-small:] = [_joined(self._segments[-small:])]
            del self._links[len(self._segments) :]
        self.history = History(self._segments)
        self._note_missing_blobs(segment.table(Files))
        self._write_last()
        for number in superseded:
            self._cache.drop(self._kind, str(number))

    def _note_missing_blobs(self, files: Files) -> None:
        if skipped := files.where(files.skipped != NONE):
            whys = zip(self.history.texts(skipped.blob), self.history.texts(skipped.skipped), strict=True)
            if missing := {blob for blob, why in whys if why == Absent.MISSING.value}:
                known = self._cache.read(*_MISSING_BLOBS)
                self._cache.write(*_MISSING_BLOBS, Entry(sorted(missing.union(known.values if known else ()))))

    def _write_last(self) -> None:
        segment = self._segments[-1]
        buffers = [*(segment.table(kind).to_bytes() for kind in TABLES), *segment.pages]
        link = blake2b(ascii((self._links[-1], segment.ids, segment.strings)).encode(), digest_size=12)
        for buffer in buffers:
            link.update(buffer)
        values = {"after": self._links[-1], "link": link.hexdigest()}
        self._links.append(link.hexdigest())
        entry = Entry(values | {"ids": segment.ids, "strings": segment.strings}, buffers)
        self._cache.write(self._kind, str(len(self._segments) - 1), entry)


def _unpack(entry: Entry) -> Segment:
    tables = {kind: kind.from_bytes(buffer) for kind, buffer in zip(TABLES, entry.buffers, strict=False)}
    return Segment(entry.values["ids"], entry.values["strings"], list(entry.buffers[len(TABLES) :]), tables)


def _joined(segments: list[Segment]) -> Segment:
    whole = History(segments)
    return Segment(whole.ids, whole.strings[1:], whole.pages, {kind: whole.joined(kind) for kind in TABLES})
