"""`git fault status` and `update`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.output import status as writers
from gitfault.output.text import counted


def status(
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Show what has been read, and what was skipped.

    To overrule the verdict on a source root, set fault.include or fault.exclude.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.status(".", at=at, **options)
    streams.show(found, form, output, table=writers.table, json=writers.json)


def update(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Delete the cache first.")] = False,
    at: At = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Bring the cache up to date.

    Every command does so by itself. Run this where you would rather wait now than later, as after a large fetch.
    """
    with working(jobs, allow_shallow) as options:
        commits = gitfault.update(".", rebuild=rebuild, at=at, **options)
    streams.note(f"The cache is up to date with {counted(commits, 'commit')}")
