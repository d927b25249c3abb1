"""What every public function takes, and how it opens a repository."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict, TypeVar

import numpy as np

from gitfault.api.project import Pending, Project, Source
from gitfault.errors import InputError
from gitfault.git.repository import Repository
from gitfault.history.columns import Rows
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.languages import SUFFIXES, suffix_of
from gitfault.progress import Progress
from gitfault.review.targets import find_all, find_one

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


def find_row(target: str, inventory: Inventory, project: Project) -> int:
    """Return the row of the one method that is meant."""
    rows, method = _search(find_one, target, inventory, project)
    return rows[method]


def find_methods(target: str, inventory: Inventory, project: Project) -> list[Method]:
    """Return the method that is meant, or all those of a class or a file."""
    return _search(find_all, target, inventory, project)[1]


def _search(
    find: Callable[[str, Sequence[Method], Repository], _Item], target: str, inventory: Inventory, project: Project
) -> tuple[dict[Method, int], _Item]:
    """Try the few methods whose own name, class or file the target mentions. Only a hint needs to see all."""

    def among(rows: Rows) -> tuple[dict[Method, int], _Item]:
        row_of = dict(zip(inventory.methods(rows), rows.tolist(), strict=True))
        return row_of, find(target, [*row_of], project.repo)

    table = inventory.table
    mentioned = np.array([_last_name(text) in target for text in inventory.strings], bool)
    try:
        return among(np.flatnonzero(sum(mentioned[texts] for texts in (table.path, table.owner, table.signature))))
    except InputError:
        return among(np.arange(len(inventory)))


def _last_name(text: str) -> str:
    """Shorten a path, a qualified class or a signature."""
    stem = text.removesuffix(suffix_of(text)) if text.endswith(SUFFIXES) else text
    return stem.partition("(")[0].replace("/", ".").rpartition(".")[2]
