"""`git fault unfixed`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import lists
from gitfault.cli.options import AllowShallow, At, Jobs, ListFormatOption, Output, Top, range_and_paths, working

RangeAndPaths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[RANGE] [-- PATH...]",
        help="With a RANGE, such as main.., each of its commits counts as a fix, and the code is that of its tip. "
        "Each PATH is a pathspec, which narrows the places that are listed.",
    ),
]


def unfixed(
    context: typer.Context,
    arguments: RangeAndPaths = None,
    top: Top = None,
    at: At = None,
    form: ListFormatOption = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Find the copies that a bug fix missed.

    It lists the places that still hold what a fix replaced in a similar method, or that lack what the fix added. Each
    comes with the fix's own lines, and the likeliest is first. `git fault reviewed` clears a place until its method
    changes.

    \b
    git fault unfixed               all past bug fixes, against the working tree
    git fault unfixed main..        what the commits of this branch missed
    git fault unfixed abc1234^!     what one commit missed
    """
    range, paths = range_and_paths(context, arguments)
    with working(jobs, allow_shallow) as options:
        found = gitfault.unfixed(".", range, paths=paths, at=at, top=top, **options)
    lists.write_unfixed(found, form, output)
