"""What should we review first?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.errors import UsageError
from gitfault.git.ranges import Change
from gitfault.history.columns import Mask
from gitfault.history.scope import build_modules
from gitfault.model.forecast import Forecast
from gitfault.pipeline import notes
from gitfault.pipeline.candidates import CodeToRank
from gitfault.pipeline.changes import at_changed_lines, method_sources, read_sources
from gitfault.pipeline.copies import copies_to_warn_about, with_copies
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.notes import source_roots, unread_files
from gitfault.pipeline.readings import AuditedForecaster
from gitfault.progress import with_progress
from gitfault.review.budget import EVERYTHING, BudgetSpec, ReviewerShare
from gitfault.review.listing import Listing, ListOptions, Reasons, in_reading_order, list_classes, list_methods
from gitfault.review.marks import marked_within
from gitfault.review.results import Grouping, Level, Order, RankedMethod, Ranking

if TYPE_CHECKING:
    from gitfault.pipeline.assessing import ChangeForecaster


def rank(
    path: Location = ".",
    range: str | None = None,
    *,
    staged: bool = False,
    paths: Sequence[str] = (),
    at: str | None = None,
    budget: str | int | None = None,
    all: bool = False,
    top: int | None = None,
    order: Order = "score",
    share: str | None = None,
    since: str | None = None,
    coverage: Sequence[str | Path] = (),
    level: Level = "method",
    group_by: Grouping | None = None,
    with_source: bool = False,
    **options: Unpack[Options],
) -> Ranking:
    """List the methods to review first. The arguments are the options of `git fault rank`."""
    if with_source and level != "method":
        raise UsageError("--with-source is for methods", hint=f"Leave out --level {level}.")
    if level == "commit" and (budget is not None or share or coverage or group_by):
        raise UsageError(
            "--budget, --share, --coverage and --group-by are for methods and classes",
            hint="To shorten a list of commits, use --top.",
        )
    list_options = ListOptions(
        budget=None if budget is None else BudgetSpec.parse(budget),
        all=all,
        top=top,
        order=order,
        share=None if share is None else ReviewerShare.parse(share),
        level=level,
        group_by=group_by,
    )
    project, _ = open_at(path, at, options)
    code = CodeToRank.of(project, range, staged=staged, at=at, since=since)
    if level == "commit":
        from gitfault.api.commit_ranking import rank_commits

        return rank_commits(code, list_options, each(paths))
    ranking = rank_code(code, list_options, each(paths), [Path(path, report) for report in each(coverage)])
    ranking = _with_unfixed_copies(ranking, code, each(paths))
    return _with_source(ranking, code) if with_source else ranking


def rank_code(code: CodeToRank, options: ListOptions, paths: Sequence[str], coverage: Sequence[Path] = ()) -> Ranking:
    project = code.project
    of_change = _forecaster_of_change(code) if code.is_change else None
    audited = AuditedForecaster(project, code.source, code.at, of_change)
    # Another machine may have other readings, and the shares must be the same there.
    forecaster = (of_change or Forecaster(project, code.source)) if options.share else audited
    forecast = forecaster.forecast
    # The forecast of a change has only the change's own methods, so they need no comparing with the bases.
    candidates = (replace(code, bases=()) if of_change else code).candidates(forecast.inventory, paths)
    all_notes = [*notes.on_forecast(project, forecast), *notes.on_code(code)]
    all_notes += notes.on_paths(paths, candidates, of_change=code.is_change)
    all_notes += audited.readings.notes
    if not code.is_change:
        all_notes += notes.on_left_out(source_roots(project, code.source))

    if code.is_change and not options.budget:
        listed = candidates.unreviewed
        budget = EVERYTHING.of(int(forecast.inventory.table.statements[listed].sum()))
    else:
        listed = np.flatnonzero(candidates.chosen)
        budget = (options.budget or BudgetSpec.from_setting(project.settings.budget)).of(candidates.total_statements)
    listing = Listing.of(forecast, listed)
    if coverage:
        listing, on_reports = _by_coverage(listing, coverage, code)
        all_notes += on_reports

    reviewed = np.flatnonzero(candidates.reviewed)
    ranking = Ranking(
        forecast.commit,
        budget,
        level=options.level,
        order=options.order,
        group_by=options.group_by,
        share=options.share,
        of_change=code.is_change,
        change=audited.change_risk,
        since=code.since,
        with_coverage=bool(coverage),
        reviewed=len(reviewed),
        unread=unread_files(project, code.source, code.bases, paths) if code.is_change else (),
        reviewed_in_change=(*forecast.inventory.methods(reviewed),) if code.is_change else (),
    )
    fill = list_classes if options.level == "class" else list_methods
    ranking = fill(ranking, listing, candidates.reviewed, options, forecaster.reasons)
    if expected_in_all := float(forecast.expected[candidates.in_paths].sum()):
        ranking = replace(ranking, expected_share=min(ranking.expected_faults / expected_in_all, 1))
    if code.is_change:
        locate = partial(at_changed_lines, project, code.source, base=code.bases[0] if code.bases else None)
        cleared = _newly_reviewed(code, forecast, candidates.reviewed, forecaster.reasons)
        ranking = replace(
            ranking, methods=locate(ranking.methods), too_long=locate(ranking.too_long), newly_reviewed=locate(cleared)
        )
    with_readings = audited.readings.added_to
    ranking = replace(ranking, methods=with_readings(ranking.methods), too_long=with_readings(ranking.too_long))
    if grouping := options.group_by:
        methods, classes = in_reading_order(ranking.methods, grouping), in_reading_order(ranking.classes, grouping)
        ranking = replace(ranking, methods=methods, classes=classes)
    return replace(ranking, notes=(*all_notes, *notes.on_budget(ranking)))


def _forecaster_of_change(code: CodeToRank) -> "ChangeForecaster":
    from gitfault.pipeline.assessing import ChangeForecaster

    forecaster = ChangeForecaster(code.project, code.source, code.bases)
    if not len(forecaster.assessment.order):
        Forecaster(code.project, code.source).require_methods()
    return forecaster


def _newly_reviewed(code: CodeToRank, forecast: Forecast, reviewed: Mask, reasons: Reasons) -> list[RankedMethod]:
    """A change's own marks must not hide its methods from those who review it."""
    if not (isinstance(code.source, str) and reviewed.any()):
        return []
    positions = np.flatnonzero(
        reviewed & marked_within(code.project.repo, Change(code.source, code.bases), forecast.inventory)
    )
    return Listing.of(forecast, positions).methods((positions + 1).tolist(), reasons(positions.tolist()))


def _with_unfixed_copies(ranking: Ranking, code: CodeToRank, paths: Sequence[str]) -> Ranking:
    """A range gets the copies that its own commits missed. Any other list gets those that past fixes missed in it."""
    if not code.is_change:
        within_budget = [method for method in ranking.methods if method.rank <= ranking.within_budget]
        filled = {
            method.id: method for method in with_copies(code.project, code.source, within_budget, only_clearest=True)
        }
        return replace(ranking, methods=tuple(filled.get(method.id, method) for method in ranking.methods))
    if not (isinstance(code.source, str) and code.bases):
        return ranking
    copies, cleared = copies_to_warn_about(code.project, Change(code.source, code.bases), code.at, paths)
    return replace(ranking, unfixed=copies, newly_reviewed_copies=cleared)


def _with_source(ranking: Ranking, code: CodeToRank) -> Ranking:
    sources = method_sources(code.project, code.source, ranking.methods)
    methods = with_progress(ranking.methods, len(ranking.methods), "Reading past fixes", code.project.progress)
    return replace(ranking, methods=tuple(map(sources.added_to, methods)))


def _by_coverage(listing: Listing, reports: Sequence[Path], code: CodeToRank) -> tuple[Listing, list[str]]:
    from gitfault.review.coverage import CodeBase, join

    project, inventory = code.project, listing.forecast.inventory
    commit, methods, ranked = project.resolve(code.source).base, [*inventory.methods()], set(inventory.paths)
    code_base = CodeBase(
        project.repo.root,
        methods,
        [file.path for file in project.files(commit) if project.scope.is_mined(file.path) and file.path not in ranked],
        build_modules(project.repo, project.cache, commit),
        partial(read_sources, project, code.source),
    )
    coverage = join(reports, code_base)
    listed = [methods[position] for position in listing.positions.tolist()]
    return listing.by_untested_code(coverage.tested), [*notes.on_coverage(coverage, listed)]
