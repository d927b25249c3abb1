"""What should we review first?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack, get_args

from gitfault.api import notes
from gitfault.api.candidates import Subject
from gitfault.api.changes import at_changed_lines, read_sources
from gitfault.api.forecasting import Forecaster
from gitfault.api.opening import Location, Options, each, open_at
from gitfault.errors import UsageError
from gitfault.review.budget import EVERYTHING, BudgetSpec
from gitfault.review.grouping import in_reading_order
from gitfault.review.listing import Listing, class_rows
from gitfault.review.results import Grouping, Level, Ranking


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
    since: str | None = None,
    coverage: Sequence[str | Path] = (),
    level: Level = "method",
    group_by: Grouping | None = None,
    **options: Unpack[Options],
) -> Ranking:
    """List the methods to review first. The arguments are the options of `git fault rank`."""
    _refuse_unknown(top, level, group_by)
    budget_spec = None if budget is None else BudgetSpec.parse(budget)
    project, _ = open_at(path, at, options)
    subject = Subject.of(project, range, staged=staged, at=at, since=since)
    budget_spec = budget_spec or (EVERYTHING if subject.is_change else BudgetSpec.from_setting(project.settings.budget))

    forecaster = Forecaster(project, subject.source)
    forecast = forecaster.forecast
    candidates = subject.candidates(forecast.inventory, each(paths))
    listing = Listing.of(forecast, candidates.positions)
    remarks = [
        *notes.on_forecast(project, forecast),
        *notes.on_subject(subject),
        *notes.on_paths(each(paths), candidates),
    ]
    if coverage:
        listing, on_reports = _by_coverage(listing, [Path(path, report) for report in each(coverage)], subject)
        remarks += on_reports

    ranking = Ranking(
        forecast.commit,
        budget_spec.of(candidates.total_statements),
        level=level,
        group_by=group_by,
        of_change=subject.is_change,
        since=subject.since,
        with_coverage=bool(coverage),
        reviewed=len(candidates.reviewed),
        reviewed_in_change=(*forecast.inventory.methods(candidates.reviewed),) if subject.is_change else (),
    )
    expected_in_all = float(forecast.expected[candidates.in_paths].sum())
    ranking = _filled(ranking, listing, forecaster, expected_in_all, beyond_budget=all, top=top)
    if subject.is_change and subject.bases and ranking.methods:
        base = subject.bases[0]
        located = at_changed_lines(project, subject.source, ranking.methods, base, project.inventory(base))
        ranking = replace(ranking, methods=located)
    if group_by:
        methods, classes = in_reading_order(ranking.methods, group_by), in_reading_order(ranking.classes, group_by)
        ranking = replace(ranking, methods=methods, classes=classes)
    return replace(ranking, notes=(*remarks, *notes.on_budget(ranking)))


def _refuse_unknown(top: int | None, level: str, group_by: str | None) -> None:
    if top is not None and top < 1:
        raise UsageError(f"top is {top}", hint="Ask for one row at least.")
    for value, choices in ((level, get_args(Level)), (group_by or "file", get_args(Grouping))):
        if value not in choices:
            raise UsageError(f"{value!r} is not known here", hint=f"Choose {' or '.join(choices)}.")


def _by_coverage(listing: Listing, reports: list[Path], subject: Subject) -> tuple[Listing, list[str]]:
    from gitfault.review.coverage import join

    methods = [*listing.forecast.inventory.methods()]
    coverage = join(reports, methods, partial(read_sources, subject.project, subject.source))
    listed = [methods[position] for position in listing.positions.tolist()]
    return listing.by_untested_code(coverage.tested), [*notes.on_coverage(coverage, listed)]


def _filled(
    ranking: Ranking,
    listing: Listing,
    forecaster: Forecaster,
    expected_in_all: float,
    *,
    beyond_budget: bool,
    top: int | None,
) -> Ranking:
    classes = listing.classes() if ranking.level == "class" else None
    sizes = listing.sizes if classes is None else [members.statements for members in classes]
    fitting = ranking.budget.reach(sizes)
    count = min(len(sizes) if beyond_budget else fitting, top or len(sizes))
    if classes is None:
        ranking = replace(ranking, methods=tuple(listing.methods(count, forecaster.reasons, fitting)))
        expected = listing.expected_faults(fitting)
    else:
        ranking = replace(ranking, classes=tuple(class_rows(classes[:count], forecaster.reasons, fitting)))
        expected = sum(members.expected_faults for members in classes[:fitting])
    share = min(expected / expected_in_all, 1) if expected_in_all else None
    return replace(ranking, candidates=len(sizes), within_budget=fitting, expected_share=share)
