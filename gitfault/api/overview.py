"""What has been read, and bringing that up to date."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Unpack

from gitfault.api.opening import Location, Options, open_at
from gitfault.errors import InputError
from gitfault.git.ranges import unpushed
from gitfault.history.method import UnreadFile
from gitfault.history.moment import day_of
from gitfault.model.forecast import TrainingSummary
from gitfault.pipeline.assessing import checkpoint_for
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.notes import SourceRoot, source_roots
from gitfault.pipeline.project import Project
from gitfault.pipeline.recent import store_recent_history
from gitfault.review.hook import installed_hook
from gitfault.settings import path_matcher


@dataclass(frozen=True, slots=True)
class ReleaseSummary:
    name: str
    commit: str
    date: date


@dataclass(frozen=True, slots=True)
class Status:
    commit: str
    commits: int
    fixes: int
    releases: tuple[ReleaseSummary, ...]  # oldest first
    roots: tuple[SourceRoot, ...]
    methods: int
    statements: int
    skipped: tuple[UnreadFile, ...]
    model: TrainingSummary | None  # None where there is nothing to rank
    cache: Path
    cache_bytes: int
    hook: Path | None
    idle_settings: tuple[str, ...]  # that match nothing


def status(path: Location = ".", *, at: str | None = None, **options: Unpack[Options]) -> Status:
    """Say what has been read. It works without production code too, since it shows why there is none."""
    project, source = open_at(path, at, options)
    past = project.past(source)
    forecast = Forecaster(project, source).forecast if len(past.methods(past.moment)) else None
    moment = past.moment.committed
    return Status(
        commit=moment.commit_id,
        commits=int(moment.known.sum()),
        fixes=len(past.product_fixes()),
        releases=tuple(
            ReleaseSummary(release.name, release.commit, day_of(release.time)) for release in project.releases(moment)
        ),
        roots=source_roots(project, source),
        methods=len(forecast) if forecast else 0,
        statements=int(forecast.inventory.table.statements.sum()) if forecast else 0,
        skipped=tuple(past.skipped_files()),
        model=forecast.training if forecast else None,
        cache=project.cache.folder,
        cache_bytes=project.cache.size(),
        hook=installed_hook(project.repo),
        idle_settings=(*_idle_settings(project, moment.commit_id),),
    )


def update(path: Location = ".", *, rebuild: bool = False, at: str | None = None, **options: Unpack[Options]) -> int:
    """Bring the cache up to date for `rank` and for the next push. Return the number of commits in the history."""
    project, source = open_at(path, at, options)
    head = project.resolve(source).base
    if rebuild:
        project.cache.clear()
    Forecaster(project, source).store()
    # The hook judges the commits that are still to be pushed, and later ones.
    bases = dict.fromkeys([unpushed(project.repo, head).base or head, head])
    for base in bases:
        checkpoint_for(project, project.moment(base))
    store_recent_history(project, head, [*bases])
    if project.cache.write_failure:
        raise InputError(
            f"can't write the cache in {project.cache.folder}: {project.cache.write_failure}",
            hint="Make room there, or set GITFAULT_CACHE to another folder.",
        )
    return int(project.past(head).moment.known.sum())


def _idle_settings(project: Project, commit: str) -> Iterator[str]:
    settings = project.settings
    for key, patterns in (("include", settings.include), ("exclude", settings.exclude)):
        for pattern in patterns:
            if not any(map(path_matcher((pattern,)), (file.path for file in project.files(commit)))):
                yield f"fault.{key} = {pattern}"
    for glob in settings.release_tags:
        if not any(fnmatchcase(tag.name, glob) for tag in project.tags):
            yield f"fault.releaseTags = {glob}"
