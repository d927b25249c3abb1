"""Sets, removes and lists reviewed marks."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from typing import Unpack

from gitfault.api.changes import read_sources
from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.project import Pending, Project, Source
from gitfault.history.method import Method
from gitfault.review.marks import (
    Mark,
    MarkedMethod,
    committed_marks,
    current_marks,
    edit_marks,
    outdated_marks,
    owners_of,
    states_of,
)
from gitfault.review.targets import find_methods, unquoted
from gitfault.storage.cache import Entry, fingerprint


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
    translated = _translated(project, source, stored)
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


def add_marks(project: Project, source: Source, methods: list[Method]) -> None:
    # A mark of the code that is checked out must not be lost to one of another commit's.
    is_pending = isinstance(source, Pending)
    outdated = outdated_marks(project.past(source), project.inventory(source), methods) if is_pending else set()
    edit_marks(project.repo, lambda marks: marks - outdated | {*map(Mark.of, methods)})


def marks_for(project: Project, source: Source, at: str | None) -> set[Mark]:
    """Return the marks that count for a version of the code: the user's own, and those committed on its branch."""
    repo, commit = project.repo, project.resolve(source).base
    marks = current_marks(repo) if at is None else set()
    if at is not None or not is_checked_out(project, source):
        marks |= committed_marks(repo, commit)
    translated = _translated(project, source, marks)
    return {translated.get(mark, mark) for mark in marks}


def _translated(project: Project, source: Source, marks: set[Mark]) -> dict[Mark, Mark]:
    """Map the marks that an earlier gitfault made, and that still hold, to their present form."""
    if not marks:
        return {}
    pending = project.resolve(source)
    key = fingerprint(project.rules_key, pending.base, pending.changes, sorted(marks))
    if entry := project.cache.read("translated-marks", key):
        return {Mark(*former): Mark(*present) for former, present in entry.values}
    from gitfault.review.former_marks import translate_marks, unknown_marks

    past, translated = project.past(source), {}
    if unknown := unknown_marks(marks, past.moment):
        inventory = project.inventory(source)
        holding = {mark for mark, (method, *_) in owners_of({*unknown}, inventory).items() if mark.holds_for(method)}
        if doubtful := [mark for mark in unknown if mark not in holding]:
            translated = translate_marks(doubtful, past, inventory, partial(read_sources, project, source))
    pairs = [[astuple(former), astuple(present)] for former, present in translated.items()]
    project.cache.write("translated-marks", key, Entry(pairs), keep=8)
    return translated


def is_checked_out(project: Project, source: Source) -> bool:
    if isinstance(source, Pending):
        return True
    return project.resolve(source).base == project.repo.find_commit("HEAD")
