"""The data sets of section 3.6, and the 112 models that are built and tested on them."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gitfault.errors import InputError
from gitfault.history.columns import Rows
from gitfault.research.arisholm.data import ArisholmData
from gitfault.research.arisholm.models import LEARNERS, METRIC_SETS, CriteriaValues, score_learner, score_own_model
from gitfault.research.learners.cfs import select_measures
from gitfault.research.runner import StudyTask, TaskRunner, seeded

FEWEST_FAULTY = 10


@dataclass(frozen=True, slots=True)
class DataSets:
    """Rows of one project's classes."""

    training: Rows
    balanced: Rows
    tests: dict[str, Rows]
    faultless: list[str]  # test sets on which no criterion is defined


@dataclass(frozen=True, slots=True)
class ArisholmResult:
    """One model on one test set."""

    project: str
    test_set: str
    learner: str
    metric_set: str
    cfs: bool
    scores: CriteriaValues


@dataclass(frozen=True, slots=True)
class ProjectResults:
    data: ArisholmData
    sets: DataSets
    selected: dict[str, tuple[str, ...]]  # by CFS, from each metric set
    results: list[ArisholmResult]


def divide(data: ArisholmData, max_rows: int | None, seed: int) -> DataSets:
    """Hold back the last two releases and a random third of the others, and balance the rest by dropping rows."""
    last_two, faulty = range(len(data.releases))[-2:], data.classes.faulty
    earlier = seeded(seed, "sets").permutation(np.flatnonzero(data.release < last_two.start))
    training, excluded = np.split(earlier, [2 * len(earlier) // 3])
    hits, misses = training[faulty[training]], training[~faulty[training]]
    if min(len(hits), len(misses)) < FEWEST_FAULTY:
        raise InputError(
            f"{data.name} has {len(hits)} faulty and {len(misses)} sound classes to train on, "
            f"and the study needs {FEWEST_FAULTY} of each",
            hint="Take in more releases with --last or --releases, and check the fixes with: git fault fixes",
        )
    each = min(len(hits), len(misses), max_rows // 2 if max_rows else len(hits))
    tests = {"excluded third": np.sort(excluded)}
    tests |= {data.releases[release]: np.flatnonzero(data.release == release) for release in last_two}
    scorable = {name: rows for name, rows in tests.items() if faulty[rows].any()}
    if not scorable:
        raise InputError(f"no test set of {data.name} has a faulty class", hint="Choose others with --releases.")
    balanced = np.sort(np.append(hits[:each], misses[:each]))
    return DataSets(np.sort(training), balanced, scorable, [name for name in tests if name not in scorable])


def run(data: ArisholmData, sets: DataSets, seed: int, runner: TaskRunner) -> ProjectResults:
    train = data.classes.take(sets.balanced)
    selections = [
        StudyTask(data.cache, select_measures, (train.columns(names), train.faulty)) for names in METRIC_SETS.values()
    ]
    kept = zip(METRIC_SETS.items(), runner.run("Selecting measures", selections), strict=True)
    selected = {metric_set: tuple(names[column] for column in columns) for (metric_set, names), columns in kept}

    tests = {name: data.classes.take(rows) for name, rows in sets.tests.items()}
    share = float(data.classes.faulty[sets.training].mean())
    tasks = {
        (learner, metric_set, cfs): StudyTask(
            data.cache,
            score_learner,
            (learner, (selected if cfs else METRIC_SETS)[metric_set], train, tests, share, seed),
        )
        for learner, metric_set, cfs in product(LEARNERS, METRIC_SETS, (False, True))
    }
    own = data.methods, data.class_of_method, data.classes, sets.training, sets.tests
    own_task = StudyTask(data.cache, score_own_model, own)
    (own_rows,) = runner.run(f"Fitting gitfault's model of {data.name}", [own_task])
    answers = runner.run(f"Fitting the paper's models of {data.name}", [*tasks.values()])
    models = dict(zip(tasks, answers, strict=True)) | {(row, row, False): answer for row, answer in own_rows.items()}
    results = [
        ArisholmResult(data.name, name, learner, metric_set, cfs, found)
        for (learner, metric_set, cfs), answer in models.items()
        for name, found in answer.items()
    ]
    return ProjectResults(data, sets, selected, results)
