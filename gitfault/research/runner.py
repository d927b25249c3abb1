"""Runs a study's tasks through joblib, and keeps each result, so that an interrupted study resumes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from zlib import crc32

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from gitfault.progress import Progress, no_progress
from gitfault.storage.cache import Cache, Entry

_Result = TypeVar("_Result")

_KIND = "study"
_KEPT_RESULTS = 5000


@dataclass(frozen=True, slots=True)
class StudyTask(Generic[_Result]):
    """A pure function of its arguments, which returns plain JSON values."""

    cache: Cache
    function: Callable[..., _Result]
    arguments: tuple[object, ...]

    def key(self) -> str:
        return str(joblib.hash((self.function.__name__, self.arguments)))


@dataclass(frozen=True, slots=True)
class TaskRunner:
    processes: int | None = None  # one a core
    progress: Progress = no_progress

    def run(self, stage: str, tasks: Sequence[StudyTask[_Result]]) -> list[_Result]:
        """Return the results in the order of the tasks."""
        keys = [task.key() for task in tasks]
        stored = (task.cache.read(_KIND, key) for task, key in zip(tasks, keys, strict=True))
        results = {number: entry.values for number, entry in enumerate(stored) if entry}
        calls = [
            joblib.delayed(_call)(n, task.function, task.arguments) for n, task in enumerate(tasks) if n not in results
        ]
        self.progress(stage, len(results), len(tasks))
        for number, result in joblib.Parallel(self.processes or -1, return_as="generator_unordered")(calls):
            tasks[number].cache.write(_KIND, keys[number], Entry(result), keep=_KEPT_RESULTS)
            results[number] = result
            self.progress(stage, len(results), len(tasks))
        return [results[number] for number in range(len(tasks))]


def seeded(seed: int, *names: str) -> np.random.Generator:
    """Give each task its own stream, so that neither the order of tasks nor their number changes a result."""
    return np.random.default_rng([seed, crc32(ascii(names).encode())])


def _call(number: int, function: Callable[..., Any], arguments: tuple[object, ...]) -> tuple[int, Any]:
    # Threads would change the order of sums, and JSON makes a fresh result equal to a stored one.
    with threadpool_limits(1):
        return number, json.loads(json.dumps(function(*arguments)))
