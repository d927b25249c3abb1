"""`git fault log`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, Target, one_target, working
from gitfault.output import history


def log(
    target: Target,
    all: Annotated[bool, typer.Option("--all", help="List changes of comments or layout too.")] = False,
    at: At = None,
    form: Format = "table",
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the commits that changed a method, through renames and moves."""
    with working(jobs, allow_shallow) as options:
        found = gitfault.log(".", one_target(target), at=at, all=all, **options)
    streams.show(found, form, output, table=history.log_table, json=history.log_json)
