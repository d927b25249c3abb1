"""What every public function takes, and how it opens a repository."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, TypeVar

from gitfault.pipeline.project import Pending, Project, Source
from gitfault.progress import Progress

_Item = TypeVar("_Item")

Location = str | Path  # any folder of a repository. Paths in other arguments are relative to it.


class Options(TypedDict, total=False):
    jobs: int | None  # processes; the default is one for each usable core
    allow_shallow: bool
    progress: Progress


def open_at(path: Location, at: str | None, options: Options) -> tuple[Project, Source]:
    """Open a repository as it was at a revision, settings and all, or else as it is now."""
    return Project.open(path, settings_at=at, **options), Pending.WORKING_TREE if at is None else at


def each(items: Sequence[_Item]) -> Sequence[_Item]:
    """A lone string or path passes for a sequence, and must not be read letter by letter."""
    return [items] if isinstance(items, str | Path) else items  # type: ignore[list-item]
