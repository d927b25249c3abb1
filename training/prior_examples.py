"""Makes, and keeps, the yearly snapshots of the training projects that the prior of methods learns from."""

import pickle
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.labels.past import LabelledPast
from gitfault.model.examples import Examples
from gitfault.model.prior import root_commits
from gitfault.pipeline.project import Project
from gitfault.storage.files import replace_file

FIRST_YEAR = 2008
FEWEST_METHODS = 100


class TrainingProject(NamedTuple):
    years: list[Examples]  # oldest first
    root_commits: list[str]


def project_names() -> list[str]:
    return Path(__file__).with_name("projects.txt").read_text().split()


def load_project(clone: Path, work: Path) -> TrainingProject:
    """`work` keeps each project's examples. Empty it when a feature or the labels change."""
    file = work / f"{clone.name}.pickle"
    if not file.exists():
        past = Project.open(clone).past("HEAD")
        replace_file(file, pickle.dumps(TrainingProject(list(yearly_examples(past)), root_commits(past.moment))))
    project: TrainingProject = pickle.loads(file.read_bytes())
    return project


def yearly_examples(past: LabelledPast) -> Iterator[Examples]:
    """Sample the methods on each first of January whose whole year is known."""
    latest, labels = past.moment, FaultLabels(past)
    for year in range(FIRST_YEAR, datetime.fromtimestamp(latest.time, UTC).year):
        position = int(np.searchsorted(latest.calendar, datetime(year, 1, 1, tzinfo=UTC).timestamp())) - 1
        if position < 0 or latest.time - latest.calendar[position] < HORIZON:
            continue
        snapshot = Snapshot(past, latest.back_at(position))
        if len(snapshot) >= FEWEST_METHODS:
            outcome = labels.outcome(snapshot.moment, snapshot.rows, as_of=latest)
            yield Examples.sample(MethodFeatures(snapshot), outcome)
