"""The release-by-release data sets of section V-B, and the models that are built and tested on them."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from gitfault.errors import InputError
from gitfault.research.jobs import Job, Runner
from gitfault.research.learners import Flags
from gitfault.research.ogino.models import FEWEST_FAULTY, LEARNERS, Instances, Search, searched_model
from gitfault.research.ogino.own_model import own_model
from gitfault.research.ogino.subject import Subject
from gitfault.research.report import OWN_MODEL

Protocol = Literal["paper", "closed"]


class Model(NamedTuple):
    project: str
    release: str  # the one that it is tested on
    number: int  # of that release, from 1
    label: str
    protocol: Protocol
    learner: str


class Result(NamedTuple):
    model: Model
    figures: dict[str, list[float]]  # precision, recall and F at each threshold
    roc_area: float
    settings: dict[str, Any]


def run(
    subject: Subject, protocols: Sequence[Protocol], search: Search, runner: Runner
) -> tuple[list[Result], list[str]]:
    """Return the results, and a note on each data set that had too few faults."""
    jobs, notes = {}, []
    for tested in range(1, len(subject.releases)):
        name = subject.releases[tested].name
        for label, protocol, known, truth in _labellings(subject, tested, protocols):
            if lacking := _lacking(np.concatenate(known), truth):
                notes.append(f"{subject.name} {name} is not tested on {label} ({protocol} protocol): {lacking}.")
                continue
            for learner in (*LEARNERS, OWN_MODEL) if label == "isBuggy" else ("RF",):
                model = Model(subject.name, name, tested + 1, label, protocol, learner)
                jobs[model] = _job(subject, learner, known, truth, search)
    if not any(model.label == "isBuggy" for model in jobs):
        raise InputError(
            "\n".join([f"{subject.name} has too few faults for the study", *notes]),
            hint="Choose other releases with --releases, and check the fixes with: git fault fixes",
        )
    answers = runner.run(f"Fitting models of {subject.name}", list(jobs.values()))
    return [Result(model, **answer) for model, answer in zip(jobs, answers, strict=True)], notes


def _labellings(
    subject: Subject, tested: int, protocols: Sequence[Protocol]
) -> Iterator[tuple[str, Protocol, list[Flags], Flags]]:
    """Yield each label and protocol, with the labels of the training releases and those of the test release."""
    earlier, test = subject.releases[:tested], subject.releases[tested]
    yield "hasBeenFixed", "paper", [rows.has_been_fixed for rows in earlier], test.has_been_fixed
    for protocol in protocols:
        known = [rows.is_buggy if protocol == "paper" else rows.known_buggy[tested] for rows in earlier]
        yield "isBuggy", protocol, known, test.is_buggy


def _lacking(train: Flags, test: Flags) -> str | None:
    if min(train.sum(), (~train).sum()) < FEWEST_FAULTY:
        return f"training has {train.sum()} such methods and {(~train).sum()} others, and needs {FEWEST_FAULTY} of each"
    return None if test.any() else "it has no such method"


def _job(subject: Subject, learner: str, known: list[Flags], truth: Flags, search: Search) -> Job:
    releases = subject.releases[: len(known) + 1]
    *earlier, tested = (rows.own_measures if learner == OWN_MODEL else rows.measures for rows in releases)
    *times, now = (np.full(len(rows.is_buggy), rows.time) for rows in releases)
    # Stacked only inside the job, or every waiting job would hold a copy of all its releases.
    train, test = list(map(Instances, earlier, known, times)), Instances(tested, truth, now)
    if learner == OWN_MODEL:
        return Job(subject.cache, own_model, (train, test))
    return Job(subject.cache, searched_model, (learner, train, test, search))
