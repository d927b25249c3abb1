"""How long work tells its caller how far it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")

Progress = Callable[[str, int, int], None]  # the task, the steps done, all its steps


def no_progress(task: str, done: int, total: int) -> None:
    pass


def with_progress(items: Iterable[_Item], total: int, task: str, progress: Progress) -> Iterator[_Item]:
    progress(task, 0, total)
    for done, item in enumerate(items, 1):
        progress(task, done, total)
        yield item
