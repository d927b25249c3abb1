"""`git fault report`"""

from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Jobs, working
from gitfault.review.hosting import Hosting

_DEFAULT_FILE = Path("gitfault-report.html")

Budget = Annotated[
    str | None,
    typer.Option(
        "--budget", metavar="AMOUNT", help="The budget that the page starts with: a share such as 5%, or a count."
    ),
]
File = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help=f"Write to FILE and not to {_DEFAULT_FILE}. - is stdout."),
]
HostingOption = Annotated[
    Hosting | None,
    typer.Option("--hosting", help="The kind of site to link to, if the remote's address does not show it."),
]


def report(
    output: File = None,
    budget: Budget = None,
    hosting: HostingOption = None,
    at: At = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Write the review list as one HTML page to share.

    The page also has a map of the risk, its trend and the backtest. It links to the code and the commits on the
    remote's site. It works offline, and people's names are removed from the commit subjects in it.
    """
    with working(jobs, allow_shallow) as options:
        result = gitfault.report(".", at=at, budget=budget, hosting=hosting, **options)
    page = gitfault.report_html(result)
    if output is None:
        _DEFAULT_FILE.unlink(missing_ok=True)  # The repository may have put a link there, to any file of the user's.
    streams.note(*(f"note: {note}" for note in result.notes))
    streams.emit(page, output or _DEFAULT_FILE, for_people=False)
    if str(output) != "-":
        streams.note(f"Wrote {output or _DEFAULT_FILE}. Open it in a browser.")
