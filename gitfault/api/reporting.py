"""Gathers what the report shows: every method with its risk, reasons and fixes, the trend, and the backtest."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Unpack, get_args

import numpy as np

from gitfault.api.backtests import backtest_list, ranking_at
from gitfault.api.opening import Location, Options, open_at
from gitfault.backtesting.results import Backtest
from gitfault.backtesting.schedule import RELEASES, releases_to_test
from gitfault.errors import InputError, UsageError
from gitfault.git.commits import FileChange
from gitfault.git.ranges import unpushed
from gitfault.git.refs import remote_urls
from gitfault.git.repository import Repository
from gitfault.history.moment import day_of
from gitfault.labels.reports import CommitSummary, past_fixes
from gitfault.model.forecast import Forecast
from gitfault.pipeline import notes
from gitfault.pipeline.candidates import CodeToRank
from gitfault.pipeline.copies import with_copies
from gitfault.pipeline.project import Project
from gitfault.pipeline.readings import AuditedForecaster
from gitfault.progress import with_progress
from gitfault.review.anonymity import anonymiser_for, with_texts_edited
from gitfault.review.budget import EVERYTHING, Budget, BudgetSpec
from gitfault.review.hosting import Hosting, HostingSite, hosting_site
from gitfault.review.listing import Listing
from gitfault.review.results import RankedMethod
from gitfault.review.trend import Trend, TrendPoint, faults_by_path, moments_of_trend, sum_by_name

# Reasons are costly, so only the methods within this budget get them, and never fewer than the count below.
_BUDGET_WITH_REASONS = BudgetSpec.parse("20%")
_FEWEST_WITH_REASONS = 300


@dataclass(frozen=True, slots=True)
class Report:
    """Its subjects, reasons, findings and notes are without people's names."""

    name: str  # of the repository
    commit: str
    date: date
    uncommitted: tuple[FileChange, ...]
    site: HostingSite | None
    budget: Budget
    methods: tuple[RankedMethod, ...]  # as in `rank --all`
    budgets_needed: tuple[int, ...]  # for each method, the fewest statements with which a budget includes it
    fixes: tuple[tuple[CommitSummary, ...], ...]  # for each method, newest first
    expected_faults: float  # in all methods, the reviewed ones too
    reviewed: int
    trend: Trend
    backtest: Backtest
    notes: tuple[str, ...]


def report(
    path: Location = ".",
    *,
    at: str | None = None,
    budget: str | int | None = None,
    hosting: Hosting | None = None,
    **options: Unpack[Options],
) -> Report:
    """Gather all that the HTML report shows. `report_html` turns it into the page."""
    if hosting not in (None, *get_args(Hosting)):
        raise UsageError(
            f"{hosting!r} is not a known kind of site", hint=f"Choose from {', '.join(get_args(Hosting))}."
        )
    budget_spec = None if budget is None else BudgetSpec.parse(budget)
    project, source = open_at(path, at, options)
    forecaster = AuditedForecaster(project, source, at)
    forecast = forecaster.forecast
    code = CodeToRank.of(project, None, staged=False, at=at, since=None)
    positions = code.candidates(forecast.inventory, ()).unreviewed
    sizes = forecast.inventory.table.statements
    # As in `rank`, the next methods take the place of reviewed ones, but the list gets no longer for that.
    budgets_needed = np.maximum(np.cumsum(sizes[positions]), np.cumsum(sizes)[: len(positions)])

    chosen = (budget_spec or BudgetSpec.from_setting(project.settings.budget)).of(int(sizes.sum()))
    if budget_spec is None and chosen.statements < sizes[0]:  # In a very small project, 5% holds no method.
        chosen = EVERYTHING.of(chosen.total_statements)
    widest = max(chosen.statements, _BUDGET_WITH_REASONS.of(chosen.total_statements).statements)
    explained = positions[: max(np.count_nonzero(budgets_needed <= widest), _FEWEST_WITH_REASONS)]

    without_people = cache(anonymiser_for(project.past(source), forecast.inventory).without_people)
    reasons = forecaster.reasons(explained.tolist(), edit_subject=without_people)
    methods = Listing.of(forecast, positions).methods(range(1, len(positions) + 1), reasons)
    methods[: len(explained)] = with_copies(project, source, methods[: len(explained)], only_clearest=True)
    fixes = past_fixes(project.past(source), forecast.rows[positions].tolist())
    site = hosting_site(remote_urls(project.repo), hosting)
    backtest = backtest_list(project, forecast.commit)
    all_notes = (
        *notes.on_forecast(project, forecast),
        *forecaster.readings.notes,
        *backtest.notes,
        *_notes_on_links(project.repo, site, forecast),
    )
    return Report(
        name=site.repository_name if site else _folder_name(project.repo),
        commit=forecast.commit,
        date=day_of(project.past(source).moment.observed_until),
        uncommitted=project.resolve(source).changes,
        site=site,
        budget=chosen,
        methods=tuple(with_texts_edited(method, without_people) for method in forecaster.readings.added_to(methods)),
        budgets_needed=tuple(budgets_needed.tolist()),
        fixes=tuple(tuple(replace(fix, subject=without_people(fix.subject)) for fix in found) for found in fixes),
        expected_faults=float(forecast.expected.sum()),
        reviewed=len(forecast) - len(positions),
        trend=_trend(project, forecast),
        backtest=backtest,
        notes=tuple(map(without_people, all_notes)),
    )


def _trend(project: Project, forecast: Forecast) -> Trend:
    now = project.past(forecast.commit).moment
    releases = project.releases(now)
    names = {release.position: release.name for release in releases}
    tested = [moment.position for moment in releases_to_test(now, releases, RELEASES)]
    moments, points = moments_of_trend(now, releases, tested), []
    for moment in with_progress(moments, len(moments), "Ranking for the trend", project.progress):
        try:
            ranking = ranking_at(project, moment.commit_id)
        except InputError:  # The settings of an old commit can't be corrected any more.
            continue
        if ranking:
            by_path = faults_by_path(moment, ranking.methods.id, ranking.methods.expected)
            points.append(TrendPoint(names.get(moment.position), day_of(moment.observed_until), by_path))
    paths = (forecast.inventory.strings[path] for path in forecast.inventory.table.path.tolist())
    return Trend.of(
        [*points, TrendPoint(None, day_of(now.observed_until), sum_by_name(paths, forecast.expected.tolist()))]
    )


def _notes_on_links(repo: Repository, site: HostingSite | None, forecast: Forecast) -> list[str]:
    if site is None:
        return []
    not_pushed = unpushed(repo, forecast.commit)
    # Without a base there is no remote-tracking branch to judge by, as in a bare clone.
    if not_pushed.base and not not_pushed.is_empty:
        return ["this commit is not pushed yet, so the links to its code will work only after a push"]
    return []


def _folder_name(repo: Repository) -> str:
    """The folders above it are left out: they often hold the user's name."""
    folder = repo.common_dir.parent if repo.common_dir.name == ".git" else repo.common_dir
    return folder.name.removesuffix(".git")
