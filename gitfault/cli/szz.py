"""`git fault szz`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.output import history


def szz(
    commits: Annotated[list[str], typer.Argument(metavar="COMMIT...", help="Fixes, on any branch.")],
    at: At = None,
    form: Format = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Find the commits that brought in the fault that a fix mends.

    Each commit is taken for a fix, whatever its message says.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.szz(".", commits, at=at, **options)
    streams.show(found, form, output, table=history.szz_table, json=history.fixes_json)
