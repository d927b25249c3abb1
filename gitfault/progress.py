"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # the task, the steps done, all its steps


def no_progress(task: str, done: int, total: int) -> None:
    pass
