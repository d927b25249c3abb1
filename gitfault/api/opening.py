"""What every public function takes, and how it opens a repository."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, TypeVar

import numpy as np

from gitfault.api.project import Pending, Project, Source
from gitfault.errors import InputError
from gitfault.history.inventory import Inventory
from gitfault.java.production import SUFFIX
from gitfault.progress import Progress
from gitfault.review.targets import find_one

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
    """Try the few methods whose own name, class or file the target mentions. Only a hint needs to see all."""
    mentioned = np.array([_last_name(text) in target for text in inventory.strings], bool)
    rows = np.flatnonzero(sum(mentioned[inventory.table[text]] for text in ("path", "owner", "signature")))
    methods = [*inventory.methods(rows)]
    try:
        return int(rows[methods.index(find_one(target, methods, project.repo))])
    except InputError:
        methods = [*inventory.methods()]
        return methods.index(find_one(target, methods, project.repo))


def _last_name(text: str) -> str:
    """Shorten a path, a qualified class or a signature."""
    return text.partition("(")[0].removesuffix(SUFFIX).replace("/", ".").rpartition(".")[2]
