"""Sets, removes and lists reviewed marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Unpack

import numpy as np

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.project import Pending, Project, Source
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.history.tables import Mask
from gitfault.review.marks import Mark, Marks, committed_marks, current_marks, edit_marks
from gitfault.review.targets import find_all, unquoted


@dataclass(frozen=True, slots=True)
class MarkedMethod:
    mark: Mark
    state: Literal["reviewed", "changed", "gone"]  # Only the first hides the method.
    method: Method | None


def mark_reviewed(path: Location, targets: Sequence[str], **options: Unpack[Options]) -> list[MarkedMethod]:
    """Hide methods, classes or files until their code changes. If one target is wrong, nothing is marked."""
    project, source = open_at(path, None, options)
    methods = [*project.inventory(source).methods()]
    chosen = {Mark.of(found): found for target in each(targets) for found in find_all(target, methods, project.repo)}
    edit_marks(project.repo, lambda marks: marks - Marks(marks).of(chosen.values()) | {*chosen})
    return [MarkedMethod(mark, "reviewed", method) for mark, method in chosen.items()]


def unmark_reviewed(path: Location, targets: Sequence[str], **options: Unpack[Options]) -> list[MarkedMethod]:
    """Remove the marks of methods, classes or files, and return them. A method that is gone goes by its mark's name."""
    project, source = open_at(path, None, options)
    methods, marks = [*project.inventory(source).methods()], Marks(current_marks(project.repo))
    removed: set[Mark] = set()
    for target in each(targets):
        by_name = {mark for mark in marks.all if mark.target == unquoted(target)}
        removed |= by_name or marks.of(find_all(target, methods, project.repo))
    edit_marks(project.repo, lambda marks: marks - removed)
    return _states(removed, methods)


def reviewed(path: Location = ".", **options: Unpack[Options]) -> list[MarkedMethod]:
    """List the marks, and whether each still holds."""
    project, source = open_at(path, None, options)
    marks = current_marks(project.repo)
    return _states(marks, [*project.inventory(source).methods()]) if marks else []


def marks_for(project: Project, source: Source, at: str | None) -> set[Mark]:
    """Return the marks that count for a version of the code: the user's own, and those committed on its branch."""
    repo, commit = project.repo, project.resolve(source).base
    if at is not None:
        return committed_marks(repo, commit)
    is_checked_out = isinstance(source, Pending) or commit == repo.find_commit("HEAD")
    return current_marks(repo) | (set() if is_checked_out else committed_marks(repo, commit))


def covered(inventory: Inventory, marks: set[Mark]) -> Mask:
    """For each row, whether it has been reviewed as it stands."""
    mask = np.zeros(len(inventory), bool)
    if marks:
        digests = np.array([int(mark.digest, 16) for mark in marks], np.uint64)
        rows = np.flatnonzero(np.isin(inventory.table["digest"], digests))
        mask[rows] = [*map(Marks(marks).cover, inventory.methods(rows))]
    return mask


def _states(marks: set[Mark], methods: Sequence[Method]) -> list[MarkedMethod]:
    index, found = Marks(marks), {mark: MarkedMethod(mark, "gone", None) for mark in sorted(marks)}
    for method in methods:
        for mark in index.of([method]):
            if found[mark].state != "reviewed":
                found[mark] = MarkedMethod(mark, "reviewed" if mark.digest == method.digest else "changed", method)
    return [*found.values()]
