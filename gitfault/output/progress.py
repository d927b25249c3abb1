"""A bar with the time left, for work that keeps a person waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from gitfault.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_PATIENCE_SECONDS = 0.4  # Quicker work needs no bar, and should not wait for Rich to load.


@contextmanager
def progress_bar(stream: TextIO) -> Iterator[Progress]:
    """Draw on `stream` if it is a terminal, and leave no trace."""
    bar = _Bar(stream)
    try:
        yield bar.show if stream.isatty() else lambda *_: None
    finally:
        bar.close()


class _Bar:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._display: rich.progress.Progress | None = None

    def show(self, stage: str, done: int, total: int) -> None:
        if self._display is None:
            if time.monotonic() < self._due or done >= total > 0:
                return
            self._display = _open_display(self._stream)
        if [task.description for task in self._display.tasks] != [stage]:
            for task_id in self._display.task_ids:
                self._display.remove_task(task_id)
            self._display.add_task(stage, total=total or None, completed=done)
        self._display.update(self._display.task_ids[0], completed=done, total=total or None)

    def close(self) -> None:
        if self._display:
            self._display.stop()


def _open_display(stream: TextIO) -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=30),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True),
        "left",
        console=Console(file=stream),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.start()
    return display
