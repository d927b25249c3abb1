"""Atomic, versioned and checksummed storage. Nothing in it runs when it is loaded, and losing it costs only time."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zstandard

from gitfault.git.repository import Repository

# Raise it with any change to what is stored or to how it is computed.
CACHE_VERSION = 3

_MAGIC = b"gitfault cache %d\n" % CACHE_VERSION
_FOLDER_SUFFIX = ".shelf"


@dataclass(frozen=True, slots=True)
class Entry:
    """Plain JSON values, and the bulk data that goes with them."""

    values: Any
    buffers: Sequence[bytes | memoryview] = ()


def fingerprint(*parts: object) -> str:
    """Make a key from values whose repr is complete and stable."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.write_failure: str | None = None  # why nothing can be kept, as on a full disk

    @classmethod
    def of(cls, repo: Repository) -> "Cache":
        chosen = os.environ.get("GITFAULT_CACHE")
        return cls(Path(chosen).absolute() if chosen else repo.common_dir / "fault")

    def read(self, kind: str, name: str) -> Entry | None:
        """Return None for an entry that is absent, damaged or of another version."""
        try:
            packed = (self._shelf(kind) / name).read_bytes()
            if not packed.startswith(_MAGIC):
                return None
            body = zstandard.ZstdDecompressor().decompress(memoryview(packed)[len(_MAGIC) :])
            position = body.index(b"\n") + 1
            label, values, sizes = json.loads(body[:position])
        except (OSError, ValueError, MemoryError, zstandard.ZstdError):
            return None
        buffers = []
        for size in sizes:
            buffers.append(memoryview(body)[position : position + size])
            position += size
        return Entry(values, buffers) if label == [kind, name] else None

    def write(self, kind: str, name: str, entry: Entry, *, keep: int | None = None) -> None:
        """Store an entry, and drop all but the `keep` newest of its kind. A cache that can't be written is no error."""
        header = json.dumps([[kind, name], entry.values, [len(buffer) for buffer in entry.buffers]])
        body = b"".join([header.encode(), b"\n", *entry.buffers])
        packed = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(body)
        shelf, aside = self._shelf(kind), None
        try:
            shelf.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=shelf, prefix="aside-", delete=False) as file:
                aside = Path(file.name)
                file.write(_MAGIC + packed)
            aside.replace(shelf / name)
        except OSError as error:
            self.write_failure = error.strerror or str(error)
            if aside:
                self.drop(kind, aside.name)
        if keep:
            _prune(shelf, keep)

    def drop(self, kind: str, name: str) -> None:
        with suppress(OSError):
            (self._shelf(kind) / name).unlink()

    def keep_newest_kinds(self, prefix: str, keep: int) -> None:
        with suppress(OSError):
            shelves = sorted(self.folder.glob(f"{prefix}*{_FOLDER_SUFFIX}"), key=lambda shelf: shelf.stat().st_mtime_ns)
            for shelf in shelves[:-keep]:
                shutil.rmtree(shelf)

    def clear(self) -> None:
        """Remove our own folders only: $GITFAULT_CACHE may name one that holds other things."""
        for shelf in self.folder.glob(f"*{_FOLDER_SUFFIX}"):
            shutil.rmtree(shelf, ignore_errors=True)

    def size(self) -> int:
        total = 0
        for file in self.folder.glob(f"*{_FOLDER_SUFFIX}/*"):
            with suppress(OSError):  # Another process may have pruned it.
                total += file.stat().st_size
        return total

    def _shelf(self, kind: str) -> Path:
        return self.folder / f"{kind}{_FOLDER_SUFFIX}"


def _prune(shelf: Path, keep: int) -> None:
    with suppress(OSError):
        for file in sorted(shelf.iterdir(), key=lambda file: file.stat().st_mtime_ns)[:-keep]:
            file.unlink()
