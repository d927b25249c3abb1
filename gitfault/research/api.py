"""The public functions for research: `dataset`, and the two studies, which need the `study` extra."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.errors import InputError, UsageError
from gitfault.history.tables import DAY
from gitfault.labels.faults import HORIZON
from gitfault.labels.past import LabelledPast
from gitfault.languages import SUFFIXES
from gitfault.model.prior import shipped_prior
from gitfault.pipeline.project import Project
from gitfault.progress import no_progress, with_progress
from gitfault.research.dataset import Dataset, DatasetLevel, class_parts, method_parts
from gitfault.research.metrics.failed_tests import read_test_failures
from gitfault.research.metrics.methods import PaperPast
from gitfault.research.releases import Milestone, choose_releases, repo_name
from gitfault.research.report import StudyReport

if TYPE_CHECKING:
    from gitfault.research.runner import TaskRunner

_JAVA_ONLY = "The study measures only Java code, as the paper does."
_LEAST = {"trials": 1, "last": 3, "max_rows": 20, "seed": 0}


def dataset(
    path: Location = ".",
    *,
    level: DatasetLevel = "method",
    releases: Sequence[str] = "all",
    test_failures: Location | None = None,
    at: str | None = None,
    **options: Unpack[Options],
) -> Dataset:
    """Measure and label every production method, or every Java class, at each release.

    `releases` is "all", "major", "snapshots", or names and globs of tags.
    """
    if level not in ("method", "class"):
        raise UsageError(f"{level!r} is not a level", hint="The levels are method and class.")
    if test_failures and level == "method":
        raise UsageError("test failures are a measure of classes", hint="Add: --level class")
    project, _ = open_at(path, at, options)
    if level == "class":
        project = _java_only(project)
    past = PaperPast.of(project.past(at or "HEAD"))
    chosen = choose_releases(past, project.tags, each(releases), at_least=1)
    if level == "class":
        failures = read_test_failures(Path(path, test_failures) if test_failures else None, past.history.ids)
        parts = class_parts(past, chosen, failures)
    else:
        lines = project.lines(past, [past.moment.back_at(release.position) for release in chosen])
        parts = method_parts(past, chosen, lines)
    result = Dataset(level, list(with_progress(parts, len(chosen), "Measuring releases", project.progress)))
    if not len(result):
        raise InputError(
            f"no release has production {'Java classes' if level == 'class' else 'code'}",
            hint="See what was read with: git fault status",
        )
    return result


def study_ogino(
    paths: Location | Sequence[Location] = ".",
    *,
    releases: Sequence[str] = "major",
    protocol: Literal["paper", "closed", "both"] = "both",
    trials: int = 10,
    max_rows: int | None = None,
    seed: int = 0,
    at: str | None = None,
    **options: Unpack[Options],
) -> StudyReport:
    """Rerun Ogino et al. (2021): predict buggy methods release by release."""
    if protocol not in ("paper", "closed", "both"):
        raise UsageError(f"{protocol!r} is not a protocol", hint="The protocols are paper, closed and both.")
    runner, notes = _prepare(options, trials=trials, max_rows=max_rows, seed=seed)
    from gitfault.research.ogino import experiment, tables
    from gitfault.research.ogino.data import OginoData, release_rows
    from gitfault.research.ogino.models import RandomSearch

    protocols: Sequence[experiment.TrainingProtocol] = ("paper", "closed") if protocol == "both" else (protocol,)
    projects = []
    for name, past, chosen in _histories(paths, releases, 2, at, options, notes):
        rows = list(with_progress(release_rows(past, chosen), len(chosen), f"Measuring {name}", runner.progress))
        projects.append(OginoData.of(name, past, rows))
        if young := [release.name for release in rows if release.days_observed < HORIZON // DAY]:
            notes.append(f"{name} has been observed for under a year since {', '.join(young)}, so faults are missing.")
    results = []
    for data in projects:
        found, left_out = experiment.run(data, protocols, RandomSearch(trials, max_rows, seed), runner)
        results += found
        notes += left_out
    return tables.report(projects, results, protocols, notes)


def study_arisholm(
    paths: Location | Sequence[Location] = ".",
    *,
    releases: Sequence[str] = "snapshots",
    last: int = 13,
    test_failures: Location | None = None,
    max_rows: int | None = None,
    seed: int = 0,
    at: str | None = None,
    **options: Unpack[Options],
) -> StudyReport:
    """Rerun Arisholm et al. (2010): compare 112 models of the classes that the next release has to correct."""
    runner, notes = _prepare(options, last=last, max_rows=max_rows, seed=seed)
    from gitfault.research.arisholm import experiment, tables
    from gitfault.research.arisholm.data import ArisholmData, release_rows

    # One release to train on, two to test on, and one more that labels the last of those.
    histories = list(_histories(paths, releases, 4, at, options, notes))
    commits = list(dict.fromkeys(commit for _, past, _ in histories for commit in past.history.ids))
    failures = read_test_failures(Path(test_failures) if test_failures else None, commits)
    divided = []
    for name, past, chosen in histories:
        wanted = range(len(chosen) - 1)[-last:]
        rows = with_progress(
            release_rows(past, chosen, wanted, failures), len(wanted), f"Measuring {name}", runner.progress
        )
        data = ArisholmData.of(name, past, list(rows))
        sets = experiment.divide(data, max_rows, seed)
        divided.append((data, sets))
        notes.append(f"{name} is measured at {len(wanted)} releases, from {data.releases[0]} to {data.releases[-1]}.")
        notes += [f"{name}, {test}: no class is faulty, so it tests nothing." for test in sets.faultless]
    return tables.report([experiment.run(data, sets, seed, runner) for data, sets in divided], notes)


def _prepare(options: Options, **settings: int | None) -> tuple["TaskRunner", list[str]]:
    for name, value in settings.items():
        if value is not None and value < _LEAST[name]:
            raise UsageError(f"{name} is {value}", hint=f"It must be at least {_LEAST[name]}.")
    require_extra("a study", "joblib", "matplotlib", "scipy", "sklearn")
    from gitfault.research.runner import TaskRunner

    shown = ", ".join(f"{name.replace('_', '-')} {value}" for name, value in settings.items() if value is not None)
    return TaskRunner(options.get("jobs"), options.get("progress", no_progress)), [f"Settings: {shown}.", _JAVA_ONLY]


def _histories(
    paths: Location | Sequence[Location],
    releases: Sequence[str],
    at_least: int,
    at: str | None,
    options: Options,
    notes: list[str],
) -> Iterator[tuple[str, LabelledPast, list[Milestone]]]:
    for name, project in _projects(paths, at, options).items():
        past = PaperPast.of(project.past(at or "HEAD"))
        source = "its tracker's export" if project.settings.issues else "the classifier"
        notes.append(f"{name} is read up to {past.moment.commit_id[:12]}, with fixes from {source}.")
        if shipped_prior().saw_project(past.moment):
            notes.append(
                f"{name} is among the projects that gitfault's prior learned from, so gitfault's row may be too good."
            )
        yield name, past, choose_releases(past, project.tags, each(releases), at_least=at_least)


def _projects(paths: Location | Sequence[Location], at: str | None, options: Options) -> dict[str, Project]:
    """Open all before any long work. Each is named by its folder, or by its whole path where folders are alike."""
    opened = (_java_only(open_at(path, at, options)[0]) for path in ([paths] if isinstance(paths, Location) else paths))
    projects = list({project.repo.root: project for project in opened}.values())
    if not projects:
        raise UsageError("no repository was given", hint="Name the folder of at least one.")
    names = [repo_name(project.repo) for project in projects]
    return {name if names.count(name) == 1 else str(p.repo.root): p for name, p in zip(names, projects, strict=True)}


def _java_only(project: Project) -> Project:
    """The papers define their measures for Java, so no other language counts as production code."""
    others = tuple(f"*{suffix}" for suffix in SUFFIXES if suffix != ".java")
    settings = replace(project.settings, exclude=(*project.settings.exclude, *others))
    return Project(project.repo, settings, project.jobs, project.progress)


def require_extra(purpose: str, *modules: str) -> None:
    if lacking := [module for module in modules if not find_spec(module)]:
        raise InputError(
            f"{purpose} needs the `study` extra: {', '.join(lacking)} can't be imported",
            hint="Install gitfault again as you did, with the extra. In its source folder: pip install '.[study]'",
        )
