"""The public studies. Each takes one repository or several, and needs the `study` extra."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from gitfault.api.datasets import counting, require_extra
from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.project import Project
from gitfault.errors import UsageError
from gitfault.history.tables import DAY
from gitfault.labels.faults import HORIZON
from gitfault.labels.past import LabelledPast
from gitfault.model.local import prior_saw
from gitfault.model.prior import shipped_prior
from gitfault.progress import no_progress
from gitfault.research.failed_tests import read_test_failures
from gitfault.research.releases import Milestone, choose_releases, name_of
from gitfault.research.report import StudyReport

if TYPE_CHECKING:
    from gitfault.research.jobs import Runner

_LEAST = {"trials": 1, "last": 3, "max_rows": 20, "seed": 0}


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
    from gitfault.research.ogino.models import Search
    from gitfault.research.ogino.subject import Subject, release_rows

    protocols: Sequence[experiment.Protocol] = ("paper", "closed") if protocol == "both" else (protocol,)
    subjects = []
    for name, past, chosen in _histories(paths, releases, 2, at, options, notes):
        rows = list(counting(release_rows(past, chosen), len(chosen), f"Measuring {name}", runner.progress))
        subjects.append(replace(Subject.of(past, rows), name=name))
        if young := [release.name for release in rows if release.days_observed < HORIZON // DAY]:
            notes.append(f"{name} has been observed for under a year since {', '.join(young)}, so faults are missing.")
    results = []
    for subject in subjects:
        found, left_out = experiment.run(subject, protocols, Search(trials, max_rows, seed), runner)
        results += found
        notes += left_out
    return tables.report(subjects, results, protocols, notes)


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
    from gitfault.research.arisholm.subject import Subject, release_rows

    # One release to train on, two to test on, and one more that labels the last of those.
    histories = list(_histories(paths, releases, 4, at, options, notes))
    commits = list(dict.fromkeys(commit for _, past, _ in histories for commit in past.history.ids))
    failures = read_test_failures(Path(test_failures) if test_failures else None, commits)
    divided = []
    for name, past, chosen in histories:
        wanted = range(len(chosen) - 1)[-last:]
        rows = counting(release_rows(past, chosen, wanted, failures), len(wanted), f"Measuring {name}", runner.progress)
        subject = replace(Subject.of(past, list(rows)), name=name)
        sets = experiment.divide(subject, max_rows, seed)
        divided.append((subject, sets))
        notes.append(
            f"{name} is measured at {len(wanted)} releases, from {subject.releases[0]} to {subject.releases[-1]}."
        )
        notes += [f"{name}, {test}: no class is faulty, so it tests nothing." for test in sets.faultless]
    return tables.report([experiment.run(subject, sets, seed, runner) for subject, sets in divided], notes)


def _prepare(options: Options, **settings: int | None) -> tuple["Runner", list[str]]:
    for name, value in settings.items():
        if value is not None and value < _LEAST[name]:
            raise UsageError(f"{name} is {value}", hint=f"It must be at least {_LEAST[name]}.")
    require_extra("a study", "joblib", "matplotlib", "scipy", "sklearn")
    from gitfault.research.jobs import Runner

    shown = ", ".join(f"{name.replace('_', '-')} {value}" for name, value in settings.items() if value is not None)
    return Runner(options.get("jobs"), options.get("progress", no_progress)), [f"Settings: {shown}."]


def _histories(
    paths: Location | Sequence[Location],
    releases: Sequence[str],
    at_least: int,
    at: str | None,
    options: Options,
    notes: list[str],
) -> Iterator[tuple[str, LabelledPast, list[Milestone]]]:
    for name, project in _projects(paths, at, options).items():
        past = project.past(at or "HEAD")
        source = "its tracker's export" if project.settings.issues else "the classifier"
        notes.append(f"{name} is read up to {past.moment.commit_id[:12]}, with fixes from {source}.")
        if prior_saw(past.moment, shipped_prior()):
            notes.append(f"{name} is among the projects that gitfault's prior learned from, which flatters its row.")
        yield name, past, choose_releases(past, project.tags, each(releases), at_least=at_least)


def _projects(paths: Location | Sequence[Location], at: str | None, options: Options) -> dict[str, Project]:
    """Open all before any long work. Each is named by its folder, or by its whole path where folders are alike."""
    opened = (open_at(path, at, options)[0] for path in ([paths] if isinstance(paths, Location) else paths))
    projects = list({project.repo.root: project for project in opened}.values())
    if not projects:
        raise UsageError("no repository was given", hint="Name the folder of at least one.")
    names = [name_of(project.repo) for project in projects]
    return {name if names.count(name) == 1 else str(p.repo.root): p for name, p in zip(names, projects, strict=True)}
