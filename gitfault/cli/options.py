"""The options that several commands share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gitfault.cli.lists import ListFormat
from gitfault.errors import UsageError
from gitfault.git.repository import Repository
from gitfault.output.progress import progress_bar

if TYPE_CHECKING:
    from gitfault.api.opening import Options

At = Annotated[
    str | None, typer.Option("--at", metavar="REV", help="Work on that commit, and ignore all that came after it.")
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Use N processes. The default is one per core.")
]
AllowShallow = Annotated[
    bool, typer.Option("--allow-shallow", help="Accept a shallow clone, although the result is worse.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to FILE, as UTF-8.")]
Format = Annotated[
    Literal["table", "json"] | None,
    typer.Option("--format", help="The default is table, or json if --output ends in .json."),
]
ListFormatOption = Annotated[
    ListFormat | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="table, json, csv or markdown; quickfix for editors; sarif, github or gitlab for pull requests. "
        "The default is table, or what the name of --output implies.",
    ),
]
RangeAndPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[RANGE] [-- PATH...]",
        help="With a RANGE, such as main.., the list holds all the methods that it changes. "
        "Each PATH is a pathspec. It narrows the list, and the code that the budget is a share of.",
    ),
]
Staged = Annotated[bool, typer.Option("--staged", "--cached", help="List the methods that the staged changes touch.")]
BudgetOption = Annotated[
    str | None,
    typer.Option(
        "--budget",
        metavar="SHARE|COUNT",
        help="How many statements you have time to read: a share such as 5%, or a count such as 400. "
        "The default is fault.budget, or 5%.",
    ),
]
Top = Annotated[int | None, typer.Option("--top", min=1, metavar="N", help="List at most N.")]
Since = Annotated[
    str | None,
    typer.Option(
        "--since",
        metavar="WHEN",
        help="Only the methods that changed since a revision, since the last `release`, or since a date such as "
        "2026-03-01. '3 months ago' counts back from the last commit.",
    ),
]
OrderOption = Annotated[
    Literal["score", "risk"],
    typer.Option("--order", help="score is expected faults for each statement read. risk is Risk, whatever the size."),
]
GroupBy = Annotated[
    Literal["file", "module"] | None,
    typer.Option("--group-by", help="Keep the methods of a file or module together, each file from top to bottom."),
]
ShareOption = Annotated[
    str | None,
    typer.Option(
        "--share",
        metavar="K/N",
        help="Split the list among N reviewers, and take part K. The parts have about as many statements each, "
        "no file is split, and everyone who has the same code gets the same parts.",
    ),
]
TARGET_FORMS = "PATH:LINE, Class.method, pkg.Class#method(int, String) or a stack frame."
Target = Annotated[list[str], typer.Argument(metavar="TARGET", help=TARGET_FORMS)]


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


def range_and_paths(context: typer.Context, words: list[str] | None) -> tuple[str | None, list[str]]:
    """Split the words of `[RANGE] [-- PATH...]`. As in git, `--` may be left out before paths that exist."""
    arguments, paths = words or [], context.obj
    if paths is None:
        paths = arguments if arguments and _is_path(arguments[0]) else arguments[1:]
        extra = [word for word in paths if not _is_path(word)]
    else:
        extra = arguments[1 : len(arguments) - len(paths)]
    if extra:
        raise UsageError(f"{extra[0]!r} is one word too many", hint=f"Write: {context.info_name} [RANGE] [-- PATH...]")
    return arguments[0] if len(arguments) > len(paths) else None, paths


def _is_path(word: str) -> bool:
    if "*" in word or word.startswith((":!", ":(", ":^")):
        return True
    is_range = ".." in word and ".." not in Path(word).parts  # Windows finds a folder `main` for "main..".
    return not is_range and os.path.lexists(word) and not Repository.discover(Path.cwd()).find_commit(word)
