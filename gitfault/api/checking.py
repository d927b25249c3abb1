"""Does this change touch risky methods?"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Unpack

import numpy as np

from gitfault.api import notes
from gitfault.api.changes import at_changed_lines, has_any, rows_of, touched
from gitfault.api.forecasting import Forecaster
from gitfault.api.marking import is_checked_out, marks_for
from gitfault.api.opening import Location, Options
from gitfault.api.project import Project
from gitfault.git.ranges import Change, changed_paths, read_range, unpushed
from gitfault.git.repository import Repository
from gitfault.history.method import Method
from gitfault.review.budget import BudgetSpec
from gitfault.review.listing import Listing
from gitfault.review.marks import Marks, committed_marks
from gitfault.review.push import SOURCE_FILES
from gitfault.review.results import RankedMethod, Warnings
from gitfault.review.warning import threshold_of, warned_about


def check(
    path: Location = ".", range: str | None = None, *, at: str | None = None, **options: Unpack[Options]
) -> Warnings:
    """List the risky methods that a range touches, or with none, the commits that a push would send."""
    repo = Repository.discover(Path(path))
    change = unpushed(repo, repo.commit(at or "HEAD")) if range is None else read_range(repo, range, at=at)
    project = open_before(path, change, **options)
    if not any(project.scope.is_mined(file.path) for file in project.files(change.tip)):
        Forecaster(project, change.tip).require_methods()
    warnings = check_change(project, change, at)
    if range is None and (change.is_empty or not change.bases):
        why = "every commit is on a remote already" if change.bases else "no remote has any of these commits"
        return replace(warnings, notes=(f"{why}, so there is nothing to compare. Give a range, such as HEAD~3..",))
    return replace(warnings, notes=(notes.EMPTY_RANGE,)) if change.is_empty else warnings


def open_before(path: Location, change: Change, **options: Unpack[Options]) -> Project:
    """Take the team's settings and attributes from the base, so that a change can't loosen its own check."""
    return Project.open(path, settings_at=change.base, conventions_at=change.base, **options)


def check_change(project: Project, change: Change, at: str | None = None) -> Warnings:
    """Judge the touched methods as they stood at the base, so that the change is never its own reason."""
    base = change.base
    quiet = Warnings(change.tip, base, strict=project.settings.strict)
    if not base or not any(map(project.scope.is_mined, changed_paths(project.repo, change, SOURCE_FILES))):
        return quiet
    methods = touched(project, change.tip, change.bases)
    if not has_any(project, base, methods):
        return quiet

    forecaster = Forecaster(project, base)
    risky = _risky(forecaster, [*methods.methods()], BudgetSpec.from_setting(project.settings.budget))
    marks = Marks(marks_for(project, change.tip, at))
    unread = {position: method for position, method in risky.items() if not marks.cover(method)}
    hidden = [method for method in risky.values() if marks.cover(method)]
    return replace(
        quiet,
        methods=at_changed_lines(project, change.tip, _rows(forecaster, unread), base, forecaster.forecast.inventory),
        checked_out=is_checked_out(project, change.tip),
        newly_reviewed=_marked_within(project, change, hidden),
        notes=tuple(notes.on_forecast(project, forecaster.forecast)),
    )


def _risky(forecaster: Forecaster, methods: list[Method], budget_spec: BudgetSpec) -> dict[int, Method]:
    """Return the methods to warn about, riskiest first, by their positions in the base's forecast."""
    forecast, by_id = forecaster.forecast, {method.id: method for method in methods}
    positions = rows_of(forecast.inventory, methods)
    warned = positions[warned_about(forecast.score[positions].tolist(), threshold_of(forecast, budget_spec))]
    before = forecast.inventory.methods(warned)
    return {position: by_id[method.id] for position, method in zip(warned.tolist(), before, strict=True)}


def _rows(forecaster: Forecaster, methods: dict[int, Method]) -> list[RankedMethod]:
    listing = Listing.of(forecaster.forecast, np.array([*methods], np.intp))
    before = listing.methods(range(1, len(methods) + 1), forecaster.reasons([*methods]))
    return [replace(row, **asdict(now)) for row, now in zip(before, methods.values(), strict=True)]


def _marked_within(project: Project, change: Change, hidden: list[Method]) -> tuple[Method, ...]:
    if not hidden:
        return ()
    earlier = (mark for base in change.bases for mark in committed_marks(project.repo, base))
    added = Marks(committed_marks(project.repo, change.tip) - {*earlier})
    return tuple(filter(added.cover, hidden))
