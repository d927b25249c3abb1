"""Reads what is not committed: the working tree and the index."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitfault.git.commits import FileChange
from gitfault.git.config import personal_entries
from gitfault.git.objects import FILE_MODES, MAX_FILE_BYTES, Absent, BlobReader, tree_files
from gitfault.git.repository import Repository


@dataclass(frozen=True, slots=True)
class Uncommitted:
    """How files differ from a commit. `contents` holds the blobs that git has not stored."""

    base: str
    changes: tuple[FileChange, ...]
    contents: dict[str, bytes | Absent]


def working_tree(repo: Repository, head: str, pathspecs: Sequence[str], wanted: Callable[[str], bool]) -> Uncommitted:
    if repo.bare:
        return Uncommitted(head, (), {})
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    listing = repo.text(*_without_filters(repo), "status", *options, "--", *pathspecs)
    paths = {row[3:] for row in listing.split("\0") if row and wanted(row[3:])}
    committed = {file.path: file.blob for file in tree_files(repo, head)} if paths else {}
    changes, contents = [], {}
    for path in sorted(paths):
        blob = None
        if (content := read_working_file(repo, path)) is not None:
            blob = _blob_id(content, like=head)
            contents[blob] = content
        if blob != committed.get(path):
            changes.append(FileChange(path, committed.get(path), blob))
    return Uncommitted(head, tuple(changes), contents)


def index(repo: Repository, head: str, pathspecs: Sequence[str], wanted: Callable[[str], bool]) -> Uncommitted:
    options = ("--cached", "-z", "--raw", "--no-renames", "--no-abbrev", "--ita-invisible-in-index")
    fields = iter(repo.text("diff-index", *options, head, "--", *pathspecs).split("\0"))
    changes = []
    for entry, path in zip(fields, fields, strict=False):
        old_mode, new_mode, old, new, status = entry[1:].split(" ")
        change = FileChange(path, old if old_mode in FILE_MODES else None, new if new_mode in FILE_MODES else None)
        if status != "U" and change.old != change.new and wanted(path):
            changes.append(change)
    return Uncommitted(head, tuple(sorted(changes)), {})


def staged_paths(repo: Repository, pathspecs: Sequence[str]) -> list[str]:
    """List the files that the index adds or changes."""
    options = ("--cached", "-z", "--name-only", "--no-renames", "--diff-filter=d", "--ita-invisible-in-index")
    return repo.text("diff-index", *options, "HEAD", "--", *pathspecs).split("\0")[:-1]


def working_file(repo: Repository, path: str) -> Path | None:
    """Return a regular file of the working tree, unless the way to it leads through a symlink."""
    file = repo.root / path
    steps = (repo.root / step for step in (Path(path), *Path(path).parents[:-1]))
    return file if not any(step.is_symlink() for step in steps) and file.is_file() else None


def read_working_file(repo: Repository, path: str) -> bytes | Absent | None:
    if not (file := working_file(repo, path)):
        return None
    return Absent.TOO_LARGE if file.stat().st_size > MAX_FILE_BYTES else file.read_bytes()


def read_despite_sparse_checkout(repo: Repository, path: str) -> bytes | Absent | None:
    """Read a file of the working tree, or the index's version if a sparse checkout has only left the file out."""
    if (content := read_working_file(repo, path)) is not None:
        return content
    match repo.text("--literal-pathspecs", "ls-files", "-t", "--stage", "--", path).split():
        case ["S", mode, blob, *_] if mode in FILE_MODES:  # "S" stands for skip-worktree.
            with BlobReader(repo) as reader:
                return next(reader.read([blob]))
    return None


def is_tracked(repo: Repository, file: Path) -> bool:
    if repo.bare or not file.is_relative_to(repo.root):
        return False
    return bool(repo.attempt("--literal-pathspecs", "ls-files", "--", file.relative_to(repo.root).as_posix()).stdout)


def _without_filters(repo: Repository) -> list[str]:
    """`git status` would run any filter of the user's that the repository's attributes name."""
    drivers = {key.rpartition(".")[0] for key, _ in personal_entries(repo, "filter")}
    # Unlike -c, this takes a driver with "=" in its name. The variable is one that we always set to nothing.
    keys = ("clean", "process", "required")
    return [f"--config-env={driver}.{key}=GIT_ALLOW_PROTOCOL" for driver in drivers for key in keys]


def _blob_id(content: bytes | Absent, like: str) -> str:
    hashed = content if isinstance(content, bytes) else content.value.encode()
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(hashed), hashed), usedforsecurity=False).hexdigest()
