"""`git fault check`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import failures, lists
from gitfault.cli.options import AllowShallow, At, Jobs, Output, working

Range = Annotated[
    str | None,
    typer.Argument(metavar="RANGE", help="Such as origin/main...topic. The default is what a push would send."),
]


def check(
    range: Range = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there are warnings.")] = False,
    at: At = None,
    form: lists.ListFormatOption = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Warn if a change touches risky methods.

    Methods are judged as they stood before the change, and by the settings from before it.
    """
    with working(jobs, allow_shallow) as options:
        warnings = gitfault.check(".", range, at=at, **options)
    lists.write(warnings, form, output)
    if strict and warnings.methods:
        raise typer.Exit(failures.WARNINGS)
