"""Makes, and keeps, the yearly snapshots of the training projects that the prior learns from."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from gitfault.api.project import Project
from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.tables import NONE
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.model.examples import Examples

FIRST_YEAR = 2008
FEWEST_METHODS = 100


@dataclass(frozen=True)
class Corpus:
    features: list[str]
    topics: list[str]
    root_commits: list[str]
    years: dict[str, list[Examples]]  # by project, oldest first


def gather(clones: Path, projects: list[str], work: Path) -> Corpus:
    """`work` keeps each project's history and examples. Delete its .npz files when a measure or the labels change."""
    years, roots = {}, []
    for name in projects:
        file = work / f"{name.partition('/')[2]}.npz"
        if not file.exists():
            os.environ["GITFAULT_CACHE"] = str(file.with_suffix(""))
            np.savez(file, **dict(_measure(Project.open(clones / name))))
        with np.load(file) as stored:
            fields = list(Examples.__dataclass_fields__)
            years[name] = [
                Examples(*(stored[f"{year}.{field}"][()] for field in fields)) for year in stored["years"].tolist()
            ]
            roots += stored["roots"].tolist()
            features, topics = stored["features"].tolist(), stored["topics"].tolist()
    return Corpus(features, topics, sorted(roots), years)


def _measure(project: Project) -> Iterator[tuple[str, object]]:
    past = project.past("HEAD")
    latest, fault_labels, years = past.moment, FaultLabels(past), []
    for year in range(FIRST_YEAR, datetime.fromtimestamp(latest.time, UTC).year):
        position = int(np.searchsorted(latest.calendar, datetime(year, 1, 1, tzinfo=UTC).timestamp())) - 1
        if position < 0 or latest.time - latest.calendar[position] < HORIZON:
            continue
        snapshot = Snapshot(past, latest.back_at(position))
        if len(snapshot) >= FEWEST_METHODS:
            features = MethodFeatures(snapshot)
            examples = Examples.sample(features, fault_labels.outcome(snapshot.moment, snapshot.rows, as_of=latest))
            years.append(year)
            yield from ((f"{year}.{field}", value) for field, value in asdict(examples).items())
    yield from {
        "years": years,
        "features": list(features.columns),
        "topics": list(map(str, features.topics)),
    }.items()
    yield (
        "roots",
        [past.history.ids[root] for root in np.flatnonzero(latest.known & (past.history.commits.parent == NONE))],
    )
