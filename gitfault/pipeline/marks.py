"""Which reviewed marks count for a version of the code, and how new ones are added."""

from dataclasses import astuple
from functools import partial

from gitfault.history.method import Method
from gitfault.pipeline.changes import read_sources
from gitfault.pipeline.project import Pending, Project, Source
from gitfault.review.marks import Mark, committed_marks, current_marks, edit_marks, outdated_marks, owners_of
from gitfault.storage.cache import Entry, fingerprint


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
    translated = translated_marks(project, source, marks)
    return {translated.get(mark, mark) for mark in marks}


def translated_marks(project: Project, source: Source, marks: set[Mark]) -> dict[Mark, Mark]:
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
