"""Atomic, versioned and checksummed storage. Nothing in it runs when it is loaded, and losing it costs only time."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import zstandard

from gitfault.git.repository import Repository
from gitfault.storage.files import replace_file

_FOLDER_SUFFIX = ".shelf"


@dataclass(frozen=True, slots=True)
class Entry:
    """Plain JSON values, and the bulk data that goes with them."""

    values: Any
    buffers: Sequence[bytes | memoryview] = ()


def fingerprint(*parts: object) -> str:
    """Make a key from values whose repr is complete and stable."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


@cache
def code_version() -> str:
    """A checksum of gitfault's own code and models. What other code has cached is never used."""
    package, checksum = Path(__file__).parents[1], hashlib.sha1(usedforsecurity=False)
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith((".py", ".json")):
                checksum.update(Path(folder, name).read_bytes())
    return checksum.hexdigest()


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
            packed = (self._folder_of(kind) / name).read_bytes()
            if not packed.startswith(first_line := self._first_line(kind)):
                return None
            body = zstandard.ZstdDecompressor().decompress(memoryview(packed)[len(first_line) :])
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
        folder = self._folder_of(kind)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            replace_file(folder / name, self._first_line(kind) + packed, durable=False)
        except OSError as error:
            self.write_failure = error.strerror or str(error)
        if keep:
            _prune(folder, keep)

    def drop(self, kind: str, name: str) -> None:
        with suppress(OSError):
            (self._folder_of(kind) / name).unlink()

    def keep_newest_kinds(self, prefix: str, keep: int) -> None:
        with suppress(OSError):
            for folder in _oldest_first(self.folder.glob(f"{prefix}*{_FOLDER_SUFFIX}"))[:-keep]:
                shutil.rmtree(folder)

    def clear(self) -> None:
        """Remove our own folders only: $GITFAULT_CACHE may name one that holds other things."""
        for folder in self.folder.glob(f"*{_FOLDER_SUFFIX}"):
            shutil.rmtree(folder, ignore_errors=True)

    def size(self) -> int:
        total = 0
        for file in self.folder.glob(f"*{_FOLDER_SUFFIX}/*"):
            with suppress(OSError):  # Another process may have pruned it.
                total += file.stat().st_size
        return total

    def _first_line(self, kind: str) -> bytes:
        return f"gitfault {kind} {code_version()}\n".encode()

    def _folder_of(self, kind: str) -> Path:
        return self.folder / f"{kind}{_FOLDER_SUFFIX}"


def _oldest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns)


def _prune(folder: Path, keep: int) -> None:
    with suppress(OSError):
        for file in _oldest_first(folder.iterdir())[:-keep]:
            file.unlink()
