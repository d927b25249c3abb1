"""The public `dataset`, and what it shares with the studies."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar, Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.errors import InputError, UsageError
from gitfault.progress import Progress
from gitfault.research.dataset import Dataset, Level, class_parts, method_parts
from gitfault.research.failed_tests import read_test_failures
from gitfault.research.releases import choose_releases

_Item = TypeVar("_Item")


def dataset(
    path: Location = ".",
    *,
    level: Level = "method",
    releases: Sequence[str] = "all",
    test_failures: Location | None = None,
    at: str | None = None,
    **options: Unpack[Options],
) -> Dataset:
    """Measure and label every production method or class at each release.

    `releases` is "all", "major", "snapshots", or names and globs of tags.
    """
    if level not in ("method", "class"):
        raise UsageError(f"{level!r} is not a level", hint="The levels are method and class.")
    if test_failures and level == "method":
        raise UsageError("test failures are a measure of classes", hint="Add: --level class")
    project, _ = open_at(path, at, options)
    past = project.past(at or "HEAD")
    chosen = choose_releases(past, project.tags, each(releases), at_least=1)
    if level == "class":
        failures = read_test_failures(Path(path, test_failures) if test_failures else None, past.history.ids)
        parts = class_parts(past, chosen, failures)
    else:
        project.locate(past, [past.moment.back_at(release.position) for release in chosen])
        parts = method_parts(project.past(at or "HEAD"), chosen)
    result = Dataset(level, list(counting(parts, len(chosen), "Measuring releases", project.progress)))
    if not len(result):
        raise InputError("no release has production Java code", hint="See what was read with: git fault status")
    return result


def counting(items: Iterable[_Item], total: int, task: str, progress: Progress) -> Iterator[_Item]:
    progress(task, 0, total)
    for done, item in enumerate(items, 1):
        progress(task, done, total)
        yield item


def require_extra(purpose: str, *modules: str) -> None:
    if lacking := [module for module in modules if not find_spec(module)]:
        raise InputError(
            f"{purpose} needs the `study` extra: {', '.join(lacking)} can't be imported",
            hint="Install gitfault again as you did, with the extra. In its source folder: pip install '.[study]'",
        )
