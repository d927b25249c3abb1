"""Is this change among the riskiest?"""

from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Unpack

import numpy as np

from gitfault.api.opening import Location, Options
from gitfault.git.ranges import Change, changed_paths, read_range, unpushed
from gitfault.git.repository import Repository
from gitfault.pipeline import notes
from gitfault.pipeline.assessing import ChangeForecaster
from gitfault.pipeline.changes import at_changed_lines
from gitfault.pipeline.copies import copies_to_warn_about
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.marks import is_checked_out, marks_for
from gitfault.pipeline.notes import unread_files
from gitfault.pipeline.project import Project
from gitfault.pipeline.readings import AuditedForecaster
from gitfault.pipeline.recent import ask_recent_history
from gitfault.review.listing import Listing
from gitfault.review.marks import covered, marked_within
from gitfault.review.push import SOURCE_FILES
from gitfault.review.results import NO_RISK, Warnings


def check(
    path: Location = ".", range: str | None = None, *, at: str | None = None, **options: Unpack[Options]
) -> Warnings:
    """Judge a range, or with none, the commits that a push would send. If it is risky, list the methods to read."""
    repo = Repository.discover(Path(path))
    change = unpushed(repo, repo.commit(at or "HEAD")) if range is None else read_range(repo, range, at=at)
    project = open_before(repo, change, **options)
    warnings = check_change(project, change, at)
    judged_nothing = warnings.change in (None, NO_RISK)
    if judged_nothing and not any(project.scope.is_mined(file.path) for file in project.files(change.tip)):
        Forecaster(project, change.tip).require_methods()
    if range is None and (change.is_empty or not change.bases):
        why = "every commit is on a remote already" if change.bases else "no remote has any of these commits"
        return replace(warnings, notes=(f"{why}, so there is nothing to compare. Give a range, such as HEAD~3..",))
    if change.is_empty:
        return replace(warnings, notes=(notes.EMPTY_RANGE,))
    if not change.bases:
        return replace(warnings, notes=("this range starts with the first commit, so there is nothing to compare",))
    return warnings


def open_before(repo: Repository, change: Change, **options: Unpack[Options]) -> Project:
    """Take the team's settings and attributes from the base, so that a change can't loosen its own check."""
    return Project.open(repo, settings_at=change.base, conventions_at=change.base, **options)


def check_change(project: Project, change: Change, at: str | None = None) -> Warnings:
    return ask_recent_history(project, change.tip, change.bases, partial(_check_change, change=change, at=at))


def _check_change(project: Project, change: Change, at: str | None) -> Warnings:
    base, settings = change.base, project.settings
    quiet = Warnings(change.tip, base, warn_share=settings.warn, strict=settings.strict)
    if not base:
        return quiet
    quiet = replace(quiet, unread=unread_files(project, change.tip, change.bases))
    if not any(map(project.scope.is_mined, changed_paths(project.repo, change, SOURCE_FILES))):
        return replace(quiet, change=NO_RISK)
    of_change = ChangeForecaster(project, change.tip, change.bases)
    assessment, forecaster = of_change.assessment, AuditedForecaster(project, change.tip, at, of_change)
    copies, cleared_copies = copies_to_warn_about(project, change, at)
    quiet = replace(quiet, change=forecaster.change_risk, unfixed=copies, newly_reviewed_copies=cleared_copies)
    if not len(risky := assessment.to_warn_about(settings.warn)):
        checked_out = not copies or is_checked_out(project, change.tip)
        return replace(quiet, checked_out=checked_out, notes=(*notes.on_project(project),))

    forecast = forecaster.forecast
    listing = Listing.of(forecast, np.flatnonzero(np.isin(forecast.rows, risky))).by_risk()
    rows = listing.methods(range(1, len(risky) + 1), forecaster.reasons(listing.positions.tolist()))
    methods = forecaster.readings.added_to(at_changed_lines(project, change.tip, rows, base))
    is_reviewed = covered(forecast.inventory, marks_for(project, change.tip, at))[listing.positions]
    is_newly_reviewed = marked_within(project.repo, change, forecast.inventory)[listing.positions]
    return replace(
        quiet,
        methods=tuple(compress(methods, ~is_reviewed)),
        newly_reviewed=tuple(compress(methods, is_reviewed & is_newly_reviewed)),
        all_reviewed=bool(is_reviewed.all()),
        checked_out=is_checked_out(project, change.tip),
        notes=(*notes.on_forecast(project, forecast), *forecaster.readings.notes),
    )
