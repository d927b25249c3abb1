"""The release-by-release data sets of section V-B, and the models that are built and tested on them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from gitfault.errors import InputError
from gitfault.history.columns import Mask
from gitfault.research.ogino.data import OginoData
from gitfault.research.ogino.models import (
    FEWEST_FAULTY,
    LEARNERS,
    MethodRows,
    ModelScores,
    RandomSearch,
    own_model,
    searched_model,
)
from gitfault.research.report import OWN_MODEL
from gitfault.research.runner import StudyTask, TaskRunner

TrainingProtocol = Literal["paper", "closed"]


class OginoModel(NamedTuple):
    project: str
    release: str  # the one that it is tested on
    number: int  # of that release, from 1
    label: str
    protocol: TrainingProtocol
    learner: str


class OginoResult(NamedTuple):
    model: OginoModel
    scores: ModelScores


def run(
    data: OginoData, protocols: Sequence[TrainingProtocol], search: RandomSearch, runner: TaskRunner
) -> tuple[list[OginoResult], list[str]]:
    """Return the results, and a note on each data set that had too few faults."""
    tasks, notes = {}, []
    for tested in range(1, len(data.releases)):
        name = data.releases[tested].name
        for label, protocol, known, truth in _labellings(data, tested, protocols):
            if lacking := _lacking(np.concatenate(known), truth):
                notes.append(f"{data.name} {name} is not tested on {label} ({protocol} protocol): {lacking}.")
                continue
            for learner in (*LEARNERS, OWN_MODEL) if label == "isBuggy" else ("RF",):
                model = OginoModel(data.name, name, tested + 1, label, protocol, learner)
                tasks[model] = _task(data, learner, known, truth, search)
    if not any(model.label == "isBuggy" for model in tasks):
        raise InputError(
            "\n".join([f"{data.name} has too few faults for the study", *notes]),
            hint="Choose other releases with --releases, and check the fixes with: git fault fixes",
        )
    answers = runner.run(f"Fitting models of {data.name}", list(tasks.values()))
    return [OginoResult(model, answer) for model, answer in zip(tasks, answers, strict=True)], notes


def _labellings(
    data: OginoData, tested: int, protocols: Sequence[TrainingProtocol]
) -> Iterator[tuple[str, TrainingProtocol, list[Mask], Mask]]:
    """Yield each label and protocol, with the labels of the training releases and those of the test release."""
    earlier, test = data.releases[:tested], data.releases[tested]
    yield "hasBeenFixed", "paper", [rows.has_been_fixed for rows in earlier], test.has_been_fixed
    for protocol in protocols:
        known = [rows.is_buggy if protocol == "paper" else rows.known_buggy[tested] for rows in earlier]
        yield "isBuggy", protocol, known, test.is_buggy


def _lacking(train: Mask, test: Mask) -> str | None:
    if min(train.sum(), (~train).sum()) < FEWEST_FAULTY:
        return f"training has {train.sum()} such methods and {(~train).sum()} others, and needs {FEWEST_FAULTY} of each"
    return None if test.any() else "it has no such method"


def _task(
    data: OginoData, learner: str, known: list[Mask], truth: Mask, search: RandomSearch
) -> StudyTask[ModelScores]:
    releases = data.releases[: len(known) + 1]
    *earlier, tested = (rows.own_measures if learner == OWN_MODEL else rows.measures for rows in releases)
    *times, now = (np.full(len(rows.is_buggy), rows.time) for rows in releases)
    # Stacked only inside the task, or every waiting task would hold a copy of all its releases.
    train, test = list(map(MethodRows, earlier, known, times)), MethodRows(tested, truth, now)
    if learner == OWN_MODEL:
        return StudyTask(data.cache, own_model, (train, test))
    return StudyTask(data.cache, searched_model, (learner, train, test, search))
