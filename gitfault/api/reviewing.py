"""Take me through the list, one method at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.ranking import rank_code
from gitfault.pipeline.candidates import LAST_RELEASE, CodeToRank
from gitfault.pipeline.changes import at_changed_lines, method_sources
from gitfault.pipeline.copies import with_copies
from gitfault.pipeline.marks import add_marks, marks_for
from gitfault.pipeline.project import Pending
from gitfault.review.budget import EVERYTHING, BudgetSpec, ReviewerShare
from gitfault.review.listing import ListOptions
from gitfault.review.marks import Mark, covered, owners_of, writable_marks_file
from gitfault.review.results import Grouping, Order
from gitfault.review.session import Batch, BatchFile, BatchInCode, ReviewSession
from gitfault.storage.cache import fingerprint


def start_review(
    path: Location = ".",
    range: str | None = None,
    *,
    staged: bool = False,
    paths: Sequence[str] = (),
    at: str | None = None,
    budget: str | int | None = None,
    top: int | None = None,
    order: Order = "score",
    share: str | None = None,
    since: str | None = None,
    group_by: Grouping | None = None,
    new: bool = False,
    **options: Unpack[Options],
) -> ReviewSession:
    """Start a review of the list that `rank` gives, or resume the one that was started with the same arguments.

    Even a finished batch is kept, so that the review has an end. With `new`, the current list replaces it.
    """

    def read_code() -> CodeToRank:
        project, _ = open_at(path, at, options)
        writable_marks_file(project.repo)
        code = CodeToRank.of(project, range, staged=staged, at=at, since=since)
        return replace(code, marks=marks_for(project, code.source, None))  # With `at`, the new marks count too.

    list_options = ListOptions(
        budget=None if budget is None else BudgetSpec.parse(budget),
        share=None if share is None else ReviewerShare.parse(share),
        top=top,
        order=order,
        group_by=group_by,
    )
    code = read_code()
    project, paths = code.project, [*each(paths)]
    ranking = rank_code(code, list_options, paths)
    folder = project.repo.prefix if paths else ""
    file = BatchFile(
        project.repo, fingerprint(range, staged, folder, paths, at, since, list_options, project.settings.budget)
    )
    purpose = _purpose(code, since)

    def session(batch: Batch, *, resumed: bool) -> ReviewSession:
        found = _look_up(batch, code, paths)
        return ReviewSession(ranking, batch, file, found, lambda: _look_up(batch, read_code(), paths), resumed=resumed)

    if not new and (stored := file.load()) and stored.purpose == purpose:
        resumed = session(stored, resumed=True)
        if resumed.summary().gone < len(stored.methods):
            return resumed
    return session(Batch(purpose, [*map(Mark.of, ranking.methods)], skipped=set()), resumed=False)


def _purpose(code: CodeToRank, since: str | None) -> str:
    """The same arguments get a new batch after a release, or once a change touches other methods."""
    if code.is_change:
        inventory = code.project.inventory(code.source)
        return fingerprint(sorted(inventory.table.id[code.candidates(inventory, ()).chosen].tolist()))
    return (code.since or "") if since == LAST_RELEASE else ""


def _look_up(batch: Batch, code: CodeToRank, paths: Sequence[str]) -> BatchInCode:
    """Find the batch's methods in the code as it is now, with their figures and reasons."""
    project, inventory = code.project, code.project.inventory(code.source)
    owners = owners_of(set(batch.methods), inventory)
    ids = {position: owners[mark][0].id for position, mark in enumerate(batch.methods) if mark in owners}
    only_the_batch = replace(code, marks=set(), only=frozenset(ids.values()))
    ranking = rank_code(only_the_batch, ListOptions(budget=EVERYTHING), paths)
    methods = ranking.methods
    if not code.is_change:
        methods = with_copies(project, code.source, methods, only_clearest=False)
    if code.since and code.bases:
        methods = at_changed_lines(project, code.source, methods, code.bases[0])
    by_id = {method.id: method for method in methods}
    marked = {method.id for method in inventory.methods(np.flatnonzero(covered(inventory, code.marks)))}
    share = None if code.is_change else ranking.expected_share
    return BatchInCode(
        methods={position: by_id[name] for position, name in ids.items() if name in by_id},
        reviewed={position for position, name in ids.items() if name in by_id and name in marked},
        faults_in_all=ranking.expected_faults / share if share else None,
        is_working_tree=code.source is Pending.WORKING_TREE,
        add_source=method_sources(project, code.source, methods).added_to,
        add_mark=lambda method: add_marks(project, code.source, [method]),
    )
