"""`git fault report`"""

from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Jobs, working

_DEFAULT_FILE = Path("gitfault-report.html")

Budget = Annotated[
    str | None,
    typer.Option("--budget", metavar="AMOUNT", help="Where the slider starts: a share such as 5%, or a count."),
]
File = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help=f"The default is {_DEFAULT_FILE}. - is stdout.")
]


def report(
    output: File = None, budget: Budget = None, at: At = None, jobs: Jobs = None, allow_shallow: AllowShallow = False
) -> None:
    """Write the list, a map of the risk and the backtest as one HTML file.

    The page works offline, and names no author.
    """
    with working(jobs, allow_shallow) as options:
        result = gitfault.report(".", at=at, budget=budget, **options)
    page = gitfault.report_html(result)
    if output is None:
        _DEFAULT_FILE.unlink(missing_ok=True)  # The repository may have put a link there, to any file of the user's.
    streams.note(*(f"note: {note}" for note in result.notes))
    streams.emit(page, output or _DEFAULT_FILE, for_people=False)
    if str(output) != "-":
        streams.note(f"Wrote {output or _DEFAULT_FILE}. Open it in a browser.")
