"""Reads trees and blobs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from itertools import filterfalse, islice
from subprocess import Popen
from types import TracebackType
from typing import NamedTuple, Self

from gitfault.git.repository import Repository, as_lines

MAX_FILE_BYTES = 4_000_000  # A syntax tree takes up to 80 times the size of its source.
FILE_MODES = ("100644", "100755", "100664")  # neither a symlink nor a submodule

# So few ids fit any system's pipe, and asking can't block while git waits for us to read.
_REQUESTS_AHEAD = 48
# Each worker has a git of its own. By default that keeps 96 MB of unpacked objects, and all the packs that it has read.
_WITH_LESS_MEMORY = (
    *("-c", "core.deltaBaseCacheLimit=48m"),
    *("-c", "core.packedGitWindowSize=32m"),
    *("-c", "core.packedGitLimit=96m"),
)


class Absent(Enum):
    MISSING = "not in this partial clone"
    TOO_LARGE = "larger than 4 MB"


class TreeFile(NamedTuple):
    blob: str
    path: str


class BlobReader:
    """One `git cat-file` for many reads. Unlike libgit2 it opens every kind of repository."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._is_missing = _missing_test(repo)
        self._git: Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._git:
            self._git.kill()
            self._git.communicate()
            self._git = None

    def read(self, blobs: Iterable[str]) -> Iterator[bytes | Absent]:
        git = self._git = self._git or self._repo.start(*_WITH_LESS_MEMORY, "cat-file", "--batch")
        assert git.stdin
        pending = iter(blobs)
        while asked := list(islice(pending, _REQUESTS_AHEAD)):
            missing = set(filter(self._is_missing, asked))
            with suppress(BrokenPipeError):  # If git has died, reading its answer reports that.
                git.stdin.write(as_lines(blob for blob in asked if blob not in missing))
                git.stdin.flush()
            for blob in asked:
                yield Absent.MISSING if blob in missing else self._answer(git, blob)

    def _answer(self, git: Popen[bytes], blob: str) -> bytes | Absent:
        assert git.stdout
        header = git.stdout.readline().split()
        if header[-1:] == [b"missing"]:
            return Absent.MISSING
        size = int(header[-1]) if header else -1
        if size > MAX_FILE_BYTES:
            for left in range(size + 1, 0, -MAX_FILE_BYTES):
                git.stdout.read(min(left, MAX_FILE_BYTES))
            return Absent.TOO_LARGE
        content = git.stdout.read(size)
        if not git.stdout.read(1):
            raise self._repo.failure(f"it stopped at object {blob}")
        return content


def tree_files(repo: Repository, commit: str, *paths: str, endings: tuple[str, ...] = ("",)) -> list[TreeFile]:
    """List the regular files of a commit: all, or those at or below `paths` whose names have one of the `endings`."""
    listing = repo.text("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", *paths)
    rows = (row.partition("\t") for row in listing.split("\0") if row.endswith(endings) and row.startswith(FILE_MODES))
    return [TreeFile(entry.rpartition(" ")[2], path) for entry, _, path in rows]


def read_files(repo: Repository, commit: str, *paths: str) -> dict[str, bytes]:
    """Return the content of those `paths` that are readable files in a commit."""
    return read_blobs(repo, {file.path: file.blob for file in tree_files(repo, commit, *paths) if file.path in paths})


def read_blobs(
    repo: Repository, blobs: Mapping[str, str], unstored: Mapping[str, bytes | Absent] | None = None
) -> dict[str, bytes]:
    """Read the blob of each path, and leave out the unreadable. `unstored` holds those of the working tree."""
    contents = dict(unstored or {})
    if stored := [blob for blob in blobs.values() if blob not in contents]:
        with BlobReader(repo) as reader:
            contents |= zip(stored, reader.read(stored), strict=True)
    return {path: content for path, blob in blobs.items() if isinstance(content := contents[blob], bytes)}


def read_large_file(repo: Repository, revision: str, path: str) -> bytes | None:
    """Read one file of a commit, without the limit that source files have."""
    done = repo.attempt("cat-file", "blob", f"{revision}:{path}")
    return None if done.returncode else done.stdout


def sizes(repo: Repository, objects: Iterable[str]) -> list[int]:
    """Return each object's size in bytes, or -1 if it is not here."""
    wanted = list(objects)
    present = list(filterfalse(_missing_test(repo), wanted))
    answers = repo.run("cat-file", "--batch-check=%(objectsize)", stdin=as_lines(present)).splitlines()
    size_of = {name: int(answer) for name, answer in zip(present, answers, strict=True) if answer.isdigit()}
    return [size_of.get(name, -1) for name in wanted]


def _missing_test(repo: Repository) -> Callable[[str], bool]:
    """In a partial clone, an older `cat-file` exits when asked for a blob that is missing, so we test that first."""
    if not repo.promised_packs():
        return lambda _: False
    import pygit2

    objects = pygit2.Odb(repo.common_dir / "objects")
    return lambda blob: len(blob) == pygit2.GIT_OID_HEXSZ and blob not in objects  # It can't read SHA-256.
