"""Sets, removes and lists reviewed marks."""

from collections.abc import Sequence
from typing import Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.pipeline.marks import add_marks, marks_for, translated_marks
from gitfault.review.marks import Mark, MarkedMethod, current_marks, edit_marks, owners_of, states_of
from gitfault.review.targets import find_methods, unquoted


def mark_reviewed(
    path: Location, targets: Sequence[str], *, at: str | None = None, **options: Unpack[Options]
) -> list[MarkedMethod]:
    """Hide methods, classes or files until their code changes. If one target is wrong, nothing is marked.

    With `at`, the code that was read is that commit's. The marks still go into the working tree.
    """
    project, source = open_at(path, at, options)
    inventory = project.inventory(source)
    chosen = {
        Mark.of(found): found for target in each(targets) for found in find_methods(target, inventory, project.repo)
    }
    add_marks(project, source, [*chosen.values()])
    return [MarkedMethod(mark, "reviewed", method) for mark, method in chosen.items()]


def unmark_reviewed(
    path: Location, targets: Sequence[str], *, at: str | None = None, **options: Unpack[Options]
) -> list[MarkedMethod]:
    """Remove the marks of methods, classes or files, and return them. A method that is gone goes by its mark's name."""
    project, source = open_at(path, at, options)
    inventory, stored = project.inventory(source), current_marks(project.repo)
    translated = translated_marks(project, source, stored)
    marks = {translated.get(mark, mark) for mark in stored}
    owners = owners_of(marks, inventory)
    removed: set[Mark] = set()
    for target in each(targets):
        if gone := {mark for mark in marks if mark.target == unquoted(target) and mark not in owners}:
            removed |= gone
        else:
            chosen = set(find_methods(target, inventory, project.repo))
            removed |= {mark for mark, methods in owners.items() if chosen.intersection(methods)}
    edit_marks(project.repo, lambda marks: {mark for mark in marks if translated.get(mark, mark) not in removed})
    return states_of(removed, inventory)


def reviewed(path: Location = ".", *, at: str | None = None, **options: Unpack[Options]) -> list[MarkedMethod]:
    """List the marks, and whether each holds for the working tree, or for the code at `at`."""
    project, source = open_at(path, at, options)
    marks = marks_for(project, source, None)
    states = states_of(marks, project.inventory(source)) if marks else []
    # A method that is reviewed as it stands may also have marks for its versions on other branches.
    holding = {marked.method for marked in states if marked.state == "reviewed"}
    return [marked for marked in states if marked.state == "reviewed" or marked.method not in holding]
