"""Sets, removes and lists reviewed marks."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Literal, Unpack

import numpy as np

from gitfault.api.changes import read_sources
from gitfault.api.opening import Location, Options, each, find_methods, open_at
from gitfault.api.project import Pending, Project, Source
from gitfault.git.ranges import Change
from gitfault.history.columns import Mask, among
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.history.tables import method_id
from gitfault.review.marks import Mark, Marks, committed_marks, current_marks, edit_marks
from gitfault.review.targets import unquoted
from gitfault.storage.cache import Entry, fingerprint


@dataclass(frozen=True, slots=True)
class MarkedMethod:
    mark: Mark
    state: Literal["reviewed", "changed", "gone"]  # Only the first hides the method.
    method: Method | None


def mark_reviewed(
    path: Location, targets: Sequence[str], *, at: str | None = None, **options: Unpack[Options]
) -> list[MarkedMethod]:
    """Hide methods, classes or files until their code changes. If one target is wrong, nothing is marked.

    With `at`, the code that was read is that commit's. The marks still go into the working tree.
    """
    project, source = open_at(path, at, options)
    inventory = project.inventory(source)
    chosen = {Mark.of(found): found for target in each(targets) for found in find_methods(target, inventory, project)}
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
            chosen = set(find_methods(target, inventory, project))
            removed |= {mark for mark, methods in owners.items() if chosen.intersection(methods)}
    edit_marks(project.repo, lambda marks: {mark for mark in marks if translated.get(mark, mark) not in removed})
    return _states(removed, inventory)


def reviewed(path: Location = ".", *, at: str | None = None, **options: Unpack[Options]) -> list[MarkedMethod]:
    """List the marks, and whether each holds for the working tree, or for the code at `at`."""
    project, source = open_at(path, at, options)
    marks = marks_for(project, source, None)
    states = _states(marks, project.inventory(source)) if marks else []
    # A method that is reviewed as it stands may also have marks for its versions on other branches.
    holding = {marked.method for marked in states if marked.state == "reviewed"}
    return [marked for marked in states if marked.state == "reviewed" or marked.method not in holding]


def add_marks(project: Project, source: Source, methods: list[Method]) -> None:
    # A mark of the code that is checked out must not be lost to one of another commit's.
    is_pending = isinstance(source, Pending)
    outdated = _outdated(project, source, project.inventory(source), methods) if is_pending else set()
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


def covered(inventory: Inventory, marks: set[Mark]) -> Mask:
    """For each row, whether it has been reviewed as it stands."""
    mask = np.zeros(len(inventory), bool)
    if marks:
        digests = np.array([int(mark.digest, 16) for mark in marks], np.uint64)
        rows = np.flatnonzero(among(inventory.table.digest, digests))
        methods = [*inventory.methods(rows)]
        owners = Marks(marks).owners(methods)
        read = {method for mark, owning in owners.items() for method in owning if mark.holds_for(method)}
        mask[rows] = [method in read for method in methods]
    return mask


def marked_within(project: Project, change: Change, inventory: Inventory) -> Mask:
    """For each row, whether a mark that the change itself commits covers it."""
    added = committed_marks(project.repo, change.tip)
    earlier = {mark for base in change.bases for mark in committed_marks(project.repo, base)} if added else set()
    return covered(inventory, added) & ~covered(inventory, earlier)


def _outdated(project: Project, source: Source, inventory: Inventory, methods: list[Method]) -> set[Mark]:
    """Find the marks of these methods' earlier versions. A mark of code that is unknown here may hold elsewhere."""
    chosen = set(methods)
    lapsed = {
        mark: owning[0]
        for mark, owning in owners_of(current_marks(project.repo), inventory).items()
        if chosen.issuperset(owning) and not mark.holds_for(owning[0])
    }
    if not lapsed:
        return set()
    moment = project.past(source).moment
    versions = moment.history.versions
    ids = np.array([int(method.id, 16) for method in lapsed.values()], np.uint64)
    earlier = versions.where(among(versions.id, ids) & moment.known[versions.commit])
    known = {*zip(map(method_id, earlier.id.tolist()), map(method_id, earlier.digest.tolist()), strict=True)}
    return {mark for mark, method in lapsed.items() if (method.id, mark.digest) in known}


def owners_of(marks: set[Mark], inventory: Inventory) -> dict[Mark, list[Method]]:
    signatures = {mark.target.rpartition("#")[2] for mark in marks}
    by_name = np.array([text.partition("#")[0] in signatures for text in inventory.strings], bool)
    by_id = among(inventory.table.id, np.array([int(mark.id, 16) for mark in marks], np.uint64))
    return Marks(marks).owners(inventory.methods(np.flatnonzero(by_id | by_name[inventory.table.signature])))


def _states(marks: set[Mark], inventory: Inventory) -> list[MarkedMethod]:
    found = {mark: MarkedMethod(mark, "gone", None) for mark in sorted(marks)}
    for mark, (method, *_) in owners_of(marks, inventory).items():
        found[mark] = MarkedMethod(mark, "reviewed" if mark.holds_for(method) else "changed", method)
    return [*found.values()]
