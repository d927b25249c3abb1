"""The data sets of section 3.6, and the 112 models that are built and tested on them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gitfault.errors import InputError
from gitfault.research.arisholm.models import LEARNERS, METRIC_SETS, assess
from gitfault.research.arisholm.own_model import assess_own_model
from gitfault.research.arisholm.subject import Subject
from gitfault.research.jobs import Job, Runner, seeded
from gitfault.research.learners import Indices
from gitfault.research.learners.cfs import select_measures

FEWEST_FAULTY = 10


@dataclass(frozen=True, slots=True)
class DataSets:
    """Rows of a subject's classes."""

    training: Indices
    balanced: Indices
    tests: dict[str, Indices]
    faultless: list[str]  # test sets on which no criterion is defined


@dataclass(frozen=True, slots=True)
class Result:
    """One model on one test set."""

    project: str
    test_set: str
    learner: str
    metric_set: str
    cfs: bool
    criteria: dict[str, float]
    by_density: dict[str, float]  # the CEs in the order of probability for each statement
    curve: list[float]  # at CURVE_SHARES


@dataclass(frozen=True, slots=True)
class Outcome:
    subject: Subject
    sets: DataSets
    selected: dict[str, tuple[str, ...]]  # by CFS, from each metric set
    results: list[Result]


def divide(subject: Subject, max_rows: int | None, seed: int) -> DataSets:
    """Hold back the last two releases and a random third of the others, and balance the rest by dropping rows."""
    last_two, faulty = range(len(subject.releases))[-2:], subject.classes.faulty
    earlier = seeded(seed, "sets").permutation(np.flatnonzero(subject.release < last_two.start))
    training, excluded = np.split(earlier, [2 * len(earlier) // 3])
    hits, misses = training[faulty[training]], training[~faulty[training]]
    if min(len(hits), len(misses)) < FEWEST_FAULTY:
        raise InputError(
            f"{subject.name} has {len(hits)} faulty and {len(misses)} sound classes to train on, "
            f"and the study needs {FEWEST_FAULTY} of each",
            hint="Take in more releases with --last or --releases, and check the fixes with: git fault fixes",
        )
    each = min(len(hits), len(misses), max_rows // 2 if max_rows else len(hits))
    tests = {"excluded third": np.sort(excluded)}
    tests |= {subject.releases[release]: np.flatnonzero(subject.release == release) for release in last_two}
    scorable = {name: rows for name, rows in tests.items() if faulty[rows].any()}
    if not scorable:
        raise InputError(f"no test set of {subject.name} has a faulty class", hint="Choose others with --releases.")
    balanced = np.sort(np.append(hits[:each], misses[:each]))
    return DataSets(np.sort(training), balanced, scorable, [name for name in tests if name not in scorable])


def run(subject: Subject, sets: DataSets, seed: int, runner: Runner) -> Outcome:
    train = subject.classes.take(sets.balanced)
    selections = [
        Job(subject.cache, select_measures, (train.columns(names), train.faulty)) for names in METRIC_SETS.values()
    ]
    kept = zip(METRIC_SETS.items(), runner.run("Selecting measures", selections), strict=True)
    selected = {metric_set: tuple(names[column] for column in columns) for (metric_set, names), columns in kept}

    tests = {name: subject.classes.take(rows) for name, rows in sets.tests.items()}
    share = float(subject.classes.faulty[sets.training].mean())
    jobs = {
        (learner, metric_set, cfs): Job(
            subject.cache, assess, (learner, (selected if cfs else METRIC_SETS)[metric_set], train, tests, share, seed)
        )
        for learner, metric_set, cfs in product(LEARNERS, METRIC_SETS, (False, True))
    }
    own = subject.methods, subject.class_of_method, subject.classes, sets.training, sets.tests
    own_job = Job(subject.cache, assess_own_model, own)
    own_rows, *answers = runner.run(f"Fitting models of {subject.name}", [own_job, *jobs.values()])
    models = dict(zip(jobs, answers, strict=True)) | {(row, row, False): answer for row, answer in own_rows.items()}
    results = [
        Result(subject.name, name, *model, **found)
        for model, answer in models.items()
        for name, found in answer.items()
    ]
    return Outcome(subject, sets, selected, results)
