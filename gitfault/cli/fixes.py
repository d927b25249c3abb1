"""`git fault fixes`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.output import history


def fixes(
    range: Annotated[str | None, typer.Argument(metavar="RANGE", help="Only these commits, as in v1.0..")] = None,
    at: At = None,
    form: Format = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the commits that count as fixes, and why.

    To overrule a verdict, set fault.fix or fault.notFix to the commit's id.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.fixes(".", range, at=at, **options)
    streams.show(found, form, output, table=history.fixes_table, json=history.fixes_json)
