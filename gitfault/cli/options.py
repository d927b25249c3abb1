"""The options that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gitfault.errors import UsageError
from gitfault.output.progress import progress_bar

if TYPE_CHECKING:
    from gitfault.api.opening import Options

At = Annotated[str | None, typer.Option("--at", metavar="REV", help="Work on that commit and its past.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Use N processes. The default is one per core.")
]
AllowShallow = Annotated[bool, typer.Option("--allow-shallow", help="Accept a shallow clone, and a worse result.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to FILE, as UTF-8.")]
Format = Annotated[Literal["table", "json"], typer.Option("--format", help="The form of the result.")]
Target = Annotated[
    list[str],
    typer.Argument(metavar="TARGET", help="PATH:LINE, Class.method, pkg.Class#method(int, String) or a stack frame."),
]


@contextmanager
def working(jobs: int | None, allow_shallow: bool) -> Iterator["Options"]:
    """Give the API its common options, and show its progress until the block ends."""
    with progress_bar(sys.stderr) as progress:
        yield {"jobs": jobs, "allow_shallow": allow_shallow, "progress": progress}


def rejoined(words: list[str]) -> list[str]:
    """Undo the shell's splitting of a pasted stack frame or signature."""
    targets: list[str] = []
    for word in words:
        is_open = targets and (targets[-1] == "at" or targets[-1].count("(") > targets[-1].count(")"))
        if is_open or (targets and word.startswith(("~[", "["))):
            targets[-1] += f" {word}"
        else:
            targets.append(word)
    return targets


def one_target(words: list[str]) -> str:
    target, *others = rejoined(words)
    if others:
        raise UsageError(f"{others[0]!r} is a second target", hint="Name one method, and quote a path with spaces.")
    return target
