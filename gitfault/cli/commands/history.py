"""`git fault fixes`, `szz` and `log`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, Target, one_target, working
from gitfault.output import history


def fixes(
    range: Annotated[str | None, typer.Argument(metavar="RANGE", help="Only these commits, as in v1.0..")] = None,
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the commits that count as bug fixes, and why.

    If a commit is judged wrongly, set fault.fix or fault.notFix to the commit's id.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.fixes(".", range, at=at, **options)
    streams.show(found, form, output, table=history.fixes_table, json=history.fixes_json)


def szz(
    commits: Annotated[list[str], typer.Argument(metavar="COMMIT...", help="Bug fixes, on any branch.")],
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Find the commits that brought in the bug that a commit fixes.

    Each given commit counts as a bug fix, whatever its message says. The name is that of the SZZ algorithm.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.szz(".", commits, at=at, **options)
    streams.show(found, form, output, table=history.szz_table, json=history.fixes_json)


def log(
    target: Target,
    all: Annotated[bool, typer.Option("--all", help="List changes of comments or layout too.")] = False,
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the commits that changed a method, through renames and moves."""
    with working(jobs, allow_shallow) as options:
        found = gitfault.log(".", one_target(target), at=at, all=all, **options)
    streams.show(found, form, output, table=history.log_table, json=history.log_json)
