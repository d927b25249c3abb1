"""`git fault rank`"""

import os
from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.cli import lists
from gitfault.cli.options import AllowShallow, At, Jobs, Output, working
from gitfault.cli.parsing import after_dashes
from gitfault.errors import UsageError
from gitfault.git.repository import Repository
from gitfault.review.results import Grouping, Level

Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[RANGE] [-- PATH...]",
        help="RANGE, such as main.., ranks all the methods that it touches. "
        "PATH is a pathspec, and narrows the list and the total that the budget is a share of.",
    ),
]
Budget = Annotated[
    str | None,
    typer.Option(metavar="SHARE|COUNT", help="Statements to read, as 5% or 400. The default is fault.budget, or 5%."),
]
Since = Annotated[
    str | None,
    typer.Option(
        metavar="REV|release", help="Only methods whose code differs from that commit's or the last release's."
    ),
]
Coverage = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A JaCoCo XML report: order by expected faults in untested code. Repeatable."),
]


def rank(
    context: typer.Context,
    arguments: Arguments = None,
    staged: Annotated[bool, typer.Option("--staged", "--cached", help="Rank what the staged changes touch.")] = False,
    budget: Budget = None,
    all: Annotated[bool, typer.Option("--all", help="List every method, in rank order.")] = False,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="List at most N.")] = None,
    since: Since = None,
    coverage: Coverage = None,
    level: Annotated[Level, typer.Option(help="A class sums its methods' expected faults and statements.")] = "method",
    group_by: Annotated[Grouping | None, typer.Option(help="Put the same selection in reading order.")] = None,
    at: At = None,
    form: lists.ListFormatOption = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the methods to review first.

    Risk is the chance that a fix mends the method within a year. The order is by expected faults for each statement
    read, so it need not follow Risk.

    \b
    git fault rank                  the working tree, within 5% of its statements
    git fault rank main..           all that this branch touches
    git fault rank --since release --group-by module
    """
    if level == "class" and form in lists.ANNOTATIONS:
        raise UsageError(f"--format {form} is for methods", hint="Leave out --level class, or choose another format.")
    range, paths = _range_and_paths(arguments or [], after_dashes(context))
    with working(jobs, allow_shallow) as options:
        ranking = gitfault.rank(
            ".",
            range,
            staged=staged,
            paths=paths,
            at=at,
            budget=budget,
            all=all,
            top=top,
            since=since,
            coverage=coverage or (),
            level=level,
            group_by=group_by,
            **options,
        )
    lists.write(ranking, form, output)


def _range_and_paths(arguments: list[str], paths: list[str] | None) -> tuple[str | None, list[str]]:
    """As in git, `--` may be left out before paths that exist."""
    if paths is None:
        paths = arguments if arguments and _is_path(arguments[0]) else arguments[1:]
        strays = [word for word in paths if not _is_path(word)]
    else:
        strays = arguments[1 : len(arguments) - len(paths)]
    if strays:
        raise UsageError(f"{strays[0]!r} is one word too many", hint="Write: git fault rank [RANGE] [-- PATH...]")
    return arguments[0] if len(arguments) > len(paths) else None, paths


def _is_path(word: str) -> bool:
    if "*" in word or word.startswith((":!", ":(", ":^")):
        return True
    is_range = ".." in word and ".." not in Path(word).parts  # Windows finds a folder `main` for "main..".
    return not is_range and os.path.lexists(word) and not Repository.discover(Path.cwd()).find_commit(word)
