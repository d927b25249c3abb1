"""Which of these commits is the likeliest to have brought a fault in?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gitfault.errors import UsageError
from gitfault.git.commits import messages
from gitfault.git.pathspecs import matching
from gitfault.history.edits import commits_since
from gitfault.history.inventory import Inventory
from gitfault.history.moment import day_of
from gitfault.history.tables import NONE
from gitfault.pipeline import notes
from gitfault.pipeline.assessing import assess_each
from gitfault.pipeline.candidates import CodeToRank
from gitfault.pipeline.notes import unread_files
from gitfault.pipeline.readings import StoredReadings
from gitfault.review.budget import EVERYTHING
from gitfault.review.listing import Listing, ListOptions
from gitfault.review.marks import covered
from gitfault.review.results import RankedCommit, Ranking


def rank_commits(code: CodeToRank, options: ListOptions, pathspecs: Sequence[str]) -> Ranking:
    """With `pathspecs`, only commits that change such a file are listed, each with the risk of the whole commit."""
    if not (code.is_change and isinstance(code.source, str)):
        raise UsageError("--level commit needs a range", hint="Name one: git fault rank v1.2.. --level commit")
    project = code.project
    project.mine([code.source, *code.bases])
    tip = project.moment(code.source)
    history, in_range = tip.history, commits_since(tip, [*map(project.moment, code.bases)])
    assessments = dict(assess_each(project, code.source, np.flatnonzero(in_range).tolist()))
    files = history.files.where(np.isin(history.files.commit, [*assessments]))
    if pathspecs:
        wanted = set(matching(project.repo, sorted(set(history.texts(files.path))), pathspecs))
        commits = set(files.commit[[path in wanted for path in history.texts(files.path)]].tolist())
        assessments = {commit: found for commit, found in assessments.items() if commit in commits}

    def order(commit: int) -> tuple[float, int, str]:
        risk = assessments[commit].risk
        figure = risk.probability if options.order == "risk" else risk.expected_faults
        return -figure, -int(tip.times[commit]), history.ids[commit]

    listed = sorted(assessments, key=order)[: options.top]
    edited = {(commit, path) for commit in listed for path in assessments[commit].edited_paths}
    files = files.where([place in edited for place in zip(files.commit.tolist(), files.path.tolist(), strict=True)])
    files = files.take(np.argsort(files.path, kind="stable"))
    lines = project.lines_in(history, files.where(files.blob != NONE))
    texts = messages(project.repo, [history.ids[commit] for commit in listed])
    readings = StoredReadings(project, code.source, code.at)

    def row(rank: int, commit: int) -> RankedCommit:
        assessment, commit_id = assessments[commit], history.ids[commit]
        inventory = Inventory.of_versions(history, assessment.versions, files.where(files.commit == commit), lines)
        forecast, old_ranks = readings.applied_to(assessment.forecast(commit_id, inventory), assessment)
        shown = (~covered(inventory, code.marks) & (inventory.in_files(wanted) if pathspecs else True))[old_ranks]
        listing = Listing.of(forecast, np.flatnonzero(shown))
        methods = listing.methods(range(1, shown.sum() + 1), assessment.reasons(old_ranks[shown].tolist()))
        day, subject = day_of(int(tip.times[commit])), texts[commit_id].subject
        return RankedCommit(rank, commit_id, day, subject, assessment.risk, readings.at(commit_id).added_to(methods))

    rows = tuple(row(rank, commit) for rank, commit in enumerate(listed, 1))
    statements = sum(method.statements for commit in rows for method in commit.methods)
    ranking = Ranking(code.source, EVERYTHING.of(statements), commits=rows, level="commit", order=options.order)
    all_notes = (*notes.on_project(project), *notes.on_code(code))
    ranking = replace(ranking, unread=unread_files(project, code.source, code.bases, pathspecs))
    return replace(
        ranking, of_change=True, candidates=len(assessments), within_budget=len(assessments), notes=all_notes
    )
