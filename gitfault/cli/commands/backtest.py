"""`git fault backtest`"""

from functools import partial
from typing import Annotated

import typer

import gitfault
from gitfault.backtesting.schedule import PUSHES, RELEASES
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working

MostReleases = Annotated[
    int, typer.Option("--releases", min=1, metavar="N", help="Test at most N releases, of the last N years.")
]
MostPushes = Annotated[
    int, typer.Option("--pushes", min=0, metavar="N", help="Replay N commits to test the hook. 0 skips that.")
]


def backtest(
    releases: MostReleases = RELEASES,
    pushes: MostPushes = PUSHES,
    details: Annotated[bool, typer.Option("--details", help="Also show cost-effectiveness and ROC area.")] = False,
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Test the list and the hook on this repository's past.

    Each past release is ranked as `rank --at` ranks it, and compared with the bug fixes of the year that followed. The
    verdict comes first.
    """
    from gitfault.output import backtest as writers

    with working(jobs, allow_shallow) as options:
        result = gitfault.backtest(".", at=at, releases=releases, pushes=pushes, **options)
    streams.note(*(f"note: {note}" for note in result.notes))
    streams.show(result, form, output, table=partial(writers.table, details=details), json=writers.json)
