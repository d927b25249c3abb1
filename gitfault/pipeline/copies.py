"""Searches for the copies that fixes missed, and keeps what it found."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gitfault.git.objects import BlobReader
from gitfault.git.pathspecs import matching
from gitfault.git.ranges import Change, commits_of
from gitfault.history.columns import Floats, among
from gitfault.history.method import Method
from gitfault.history.tables import id_numbers
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.marks import marks_for
from gitfault.pipeline.project import Project, Source
from gitfault.review.marks import Mark, Marks, committed_marks
from gitfault.review.results import RankedMethod
from gitfault.storage.cache import Entry
from gitfault.unfixed_copies.findings import UnfixedCopy

if TYPE_CHECKING:
    from gitfault.unfixed_copies.search import CopySearch

_KEPT_RESULTS = 6


def missed_by_fixes(project: Project, source: Source) -> list[UnfixedCopy]:
    """Search all the code for what all past fixes missed."""
    key = Forecaster(project, source).key
    if entry := project.cache.read("unfixed", key):
        return [UnfixedCopy.unpack(values) for values in entry.values]
    Forecaster(project, source).require_methods()
    with _search(project, source, _past_fixes(project, source), keep_comparisons=True) as search:
        copies = search.everywhere()
    project.cache.write("unfixed", key, Entry([copy.pack() for copy in copies]), keep=_KEPT_RESULTS)
    return copies


def missed_by_change(project: Project, change: Change) -> list[UnfixedCopy]:
    """Take each commit of a change for a fix. This needs only their own versions, and the code at the tip."""
    history = project.past(change.tip).history
    in_change = np.zeros(len(history.commits))
    in_change[[history.index[commit] for commit in commits_of(project.repo, change)]] = 1
    with _search(project, change.tip, in_change) as search:
        return search.everywhere()


def copies_to_warn_about(
    project: Project, change: Change, at: str | None, paths: Sequence[str] = ()
) -> tuple[tuple[UnfixedCopy, ...], tuple[UnfixedCopy, ...]]:
    """Return what a change missed, and apart from that what its own marks clear, which its reviewers should see."""
    if not (copies := in_paths(project, missed_by_change(project, change), paths)):
        return (), ()
    added = Marks(committed_marks(project.repo, change.tip))
    earlier = {mark for base in change.bases for mark in committed_marks(project.repo, base)}
    cleared = [copy for copy in without_reviewed(copies, earlier) if added.cover(copy.method)]
    return tuple(without_reviewed(copies, marks_for(project, change.tip, at))), tuple(cleared)


def with_copies(
    project: Project, source: Source, methods: Sequence[RankedMethod], *, only_clearest: bool
) -> tuple[RankedMethod, ...]:
    """Give each method its findings of `missed_by_fixes`, with the likeliest as its first reason.

    A list must not wait, so with `only_clearest` it gets only those findings that are quick to confirm.
    """
    by_id = _by_method(_in_methods(project, source, methods, only_clearest=only_clearest))

    def filled(method: RankedMethod, own: list[UnfixedCopy]) -> RankedMethod:
        place = int(bool(method.reading and method.reading.fault))  # A model's suspicion stays first.
        reasons = (*method.reasons[:place], own[0].reason, *method.reasons[place:])
        return replace(method, unfixed=tuple(own), reasons=reasons)

    return tuple(filled(method, own) if (own := by_id.get(method.id)) else method for method in methods)


def in_paths(project: Project, copies: list[UnfixedCopy], pathspecs: Sequence[str]) -> list[UnfixedCopy]:
    if not pathspecs:
        return copies
    chosen = set(matching(project.repo, sorted({copy.method.path for copy in copies}), pathspecs))
    return [copy for copy in copies if copy.method.path in chosen]


def without_reviewed(copies: Sequence[UnfixedCopy], marks: set[Mark]) -> list[UnfixedCopy]:
    index = Marks(marks)
    return [copy for copy in copies if not index.cover(copy.method)]


def _in_methods(
    project: Project, source: Source, methods: Sequence[Method], *, only_clearest: bool
) -> list[UnfixedCopy]:
    """The cache holds the findings of each method that was asked about."""
    kind, key = "unfixed-in-list" if only_clearest else "unfixed-in-method", Forecaster(project, source).key
    entry = project.cache.read(kind, key) if methods else None
    known = entry.values if entry else {}
    if lacking := [method for method in methods if method.id not in known]:
        past = project.past(source)
        live = past.methods(past.moment)
        digests = id_numbers(method.digest for method in lacking)
        rows = live[among(past.history.versions.digest[live], digests)]
        with _search(project, source, _past_fixes(project, source)) as search:
            found = _by_method(search.clearest_in_methods(rows) if only_clearest else search.in_methods(rows))
        known |= {method.id: [copy.pack() for copy in found.get(method.id, ())] for method in lacking}
        project.cache.write(kind, key, Entry(known), keep=_KEPT_RESULTS)
    return [UnfixedCopy.unpack(values) for method in methods for values in known[method.id]]


def _by_method(copies: Iterable[UnfixedCopy]) -> dict[str, list[UnfixedCopy]]:
    by_id: dict[str, list[UnfixedCopy]] = {}
    for copy in copies:
        by_id.setdefault(copy.method.id, []).append(copy)
    return by_id


def _past_fixes(project: Project, source: Source) -> Floats:
    from gitfault.labels.fixes import THRESHOLD

    past = project.past(source)
    likelihoods = past.fixes.likelihoods(past.moment)
    return likelihoods * (likelihoods >= THRESHOLD)


@contextmanager
def _search(
    project: Project, source: Source, fix_likelihoods: Floats, *, keep_comparisons: bool = False
) -> Iterator["CopySearch"]:
    from gitfault.unfixed_copies.search import CopySearch
    from gitfault.unfixed_copies.sources import Memo, VersionReader

    past, memo = project.past(source), Memo(project.cache if keep_comparisons else None)
    with BlobReader(project.repo) as blobs:
        sources = VersionReader(past.moment, blobs, project.resolve(source).contents)
        yield CopySearch(past, fix_likelihoods, sources, memo, project.progress)
    memo.save()
