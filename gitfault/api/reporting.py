"""The whole picture: every method with its risk, reasons and fixes, and the backtest."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Unpack

import numpy as np

from gitfault.api import notes
from gitfault.api.backtests import backtest_list
from gitfault.api.candidates import CodeToRank
from gitfault.api.forecasting import Forecaster
from gitfault.api.inspect import CommitSummary, past_fixes
from gitfault.api.opening import Location, Options, open_at
from gitfault.api.project import Project, Source
from gitfault.backtesting.results import Backtest
from gitfault.git.repository import Repository
from gitfault.history.columns import Rows
from gitfault.history.moment import day_of
from gitfault.review.anonymity import Anonymiser
from gitfault.review.budget import Budget, BudgetSpec
from gitfault.review.listing import Listing
from gitfault.review.results import RankedMethod

_WIDEST_BUDGET = BudgetSpec.parse("20%")


@dataclass(frozen=True, slots=True)
class Report:
    name: str  # of the repository's folder
    commit: str
    date: date
    with_uncommitted: bool
    budget: Budget
    widest_budget: Budget  # Reasons are costly, so only the methods within it have them.
    methods: tuple[RankedMethod, ...]  # as in `rank --all`
    fixes: tuple[tuple[CommitSummary, ...], ...]  # for each method, newest first, without people's names
    expected_faults: float  # in all methods, the reviewed ones too
    reviewed: int
    backtest: Backtest
    notes: tuple[str, ...]


def report(
    path: Location = ".", *, at: str | None = None, budget: str | int | None = None, **options: Unpack[Options]
) -> Report:
    """Gather all that the HTML report shows. `report_html` turns it into the page."""
    budget_spec = None if budget is None else BudgetSpec.parse(budget)
    project, source = open_at(path, at, options)
    forecaster = Forecaster(project, source)
    forecast = forecaster.forecast
    candidates = CodeToRank.of(project, None, staged=False, at=at, since=None).candidates(forecast.inventory, ())
    positions, total = np.flatnonzero(~candidates.reviewed), int(forecast.inventory.table.statements.sum())
    listing = Listing.of(forecast, positions)
    chosen = (budget_spec or BudgetSpec.from_setting(project.settings.budget)).of(total)
    widest = max(chosen, _WIDEST_BUDGET.of(total), key=lambda budget: budget.statements)
    reasons = forecaster.reasons(positions[: widest.reach(listing.sizes)].tolist())
    backtest = backtest_list(project, forecast.commit)
    return Report(
        name=_name(project.repo),
        commit=forecast.commit,
        date=day_of(project.past(source).moment.committed.time),
        with_uncommitted=bool(project.resolve(source).changes),
        budget=chosen,
        widest_budget=widest,
        methods=tuple(listing.methods(range(1, len(positions) + 1), reasons)),
        fixes=_anonymous_fixes(project, source, forecast.rows[positions]),
        expected_faults=float(forecast.expected.sum()),
        reviewed=int(candidates.reviewed.sum()),
        backtest=backtest,
        notes=(*notes.on_forecast(project, forecast), *backtest.notes),
    )


def _anonymous_fixes(project: Project, source: Source, rows: Rows) -> tuple[tuple[CommitSummary, ...], ...]:
    past = project.past(source)
    anonymiser = Anonymiser(past.history.texts(np.unique(past.history.commits.author[past.moment.known])))
    of_method = past_fixes(project, source, rows.tolist())
    distinct = {fix for fixes in of_method for fix in fixes}
    anonymous = {fix: replace(fix, subject=anonymiser.subject(fix.subject)) for fix in distinct}
    return tuple(tuple(map(anonymous.__getitem__, fixes)) for fixes in of_method)


def _name(repo: Repository) -> str:
    """The folders above it are left out: they often hold the user's name."""
    folder = repo.common_dir.parent if repo.common_dir.name == ".git" else repo.common_dir
    return folder.name.removesuffix(".git")
