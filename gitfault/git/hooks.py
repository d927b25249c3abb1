"""Where git looks for hooks, and what it tells the pre-push hook."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gitfault.git.repository import Repository


@dataclass(frozen=True, slots=True)
class RefUpdate:
    """One ref of a push. None stands for a ref that is new, or deleted."""

    remote_ref: str
    new: str | None
    old: str | None


def hooks_folder(repo: Repository) -> Path:
    """Follow core.hooksPath, and a linked worktree to its repository."""
    return Path(repo.text("rev-parse", "--path-format=absolute", "--git-path", "hooks").removesuffix("\n"))


def is_shared(repo: Repository) -> bool:
    """Return whether other repositories may take their hooks from the same folder."""
    folder = hooks_folder(repo)
    if folder.is_relative_to(repo.common_dir):
        return False
    scope = repo.attempt("config", "--show-scope", "core.hooksPath").stdout
    return scope.startswith((b"global", b"system")) or not folder.is_relative_to(repo.root)


def ref_updates(hook_input: str) -> Iterator[RefUpdate]:
    for line in filter(str.strip, hook_input.split("\n")):
        # The first field is as typed, so it may hold spaces.
        _, new, remote_ref, old = line.rsplit(" ", 3)
        yield RefUpdate(remote_ref, _unless_zero(new), _unless_zero(old.strip()))


def _unless_zero(object_id: str) -> str | None:
    return object_id if object_id.strip("0") else None
