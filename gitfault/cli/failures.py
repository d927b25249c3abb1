"""The one place where an exception becomes a message and an exit code."""

import os
import shlex
from collections.abc import Sequence

from gitfault.cli import streams
from gitfault.errors import AmbiguousError, GitfaultError, UsageError

WARNINGS = 1
WRONG_USAGE = 2
UNUSABLE_INPUT = 3
INTERNAL_ERROR = 4
INTERRUPTED = 130


def report(error: BaseException) -> int:
    """Tell the user the cause and what to do, and return the exit code."""
    if os.environ.get("GITFAULT_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    match error:
        case KeyboardInterrupt():
            streams.note("Interrupted. Finished work is kept.")
            return INTERRUPTED
        case AmbiguousError():
            _tell(f"{error}:", error.hint, error.choices)
            return WRONG_USAGE
        case GitfaultError():
            _tell(str(error), error.hint)
            return WRONG_USAGE if isinstance(error, UsageError) else UNUSABLE_INPUT
        case OSError(strerror=str(cause)):
            place = f"{error.filename}: " if error.filename else ""
            _tell(place + cause, "Check the path, its permissions and the free space on its disk, then try again.")
            return UNUSABLE_INPUT
    _tell(
        f"gitfault failed with {type(error).__name__}: {error}",
        "This is a bug in gitfault. Please report it, with the output under GITFAULT_TRACEBACK=1.",
    )
    return INTERNAL_ERROR


def _tell(message: str, hint: str, choices: Sequence[str] = ()) -> None:
    """Every line gets a label, so that no text from the repository can pass for a line of ours or of a CI service."""
    streams.note(
        *(f"error: {line}" for line in message.split("\n")),
        *(f"  {shlex.quote(choice)}" for choice in choices),
        *(f"hint: {line}" for line in hint.split("\n")),
    )
