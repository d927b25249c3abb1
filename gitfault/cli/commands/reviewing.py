"""`git fault review` and `reviewed`"""

from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import (
    AllowShallow,
    At,
    BudgetOption,
    Format,
    GroupBy,
    Jobs,
    OrderOption,
    Output,
    RangeAndPaths,
    ShareOption,
    Since,
    Staged,
    Top,
    range_and_paths,
    rejoined,
    working,
)
from gitfault.errors import UsageError
from gitfault.output import marks

Targets = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TARGET...]", help="Methods, as PATH:LINE or Class.method, or whole classes or files."),
]


def review(
    context: typer.Context,
    arguments: RangeAndPaths = None,
    staged: Staged = False,
    budget: BudgetOption = None,
    top: Top = None,
    order: OrderOption = "score",
    share: ShareOption = None,
    since: Since = None,
    group_by: GroupBy = None,
    new: Annotated[
        bool, typer.Option("--new", help="Drop the stored batch, and start on the list as it is now.")
    ] = False,
    at: At = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Go through the list, one method at a time.

    The list of `git fault rank` becomes a fixed batch. For each method you see its source, the lines that past bug
    fixes or the range changed, and why it is listed. Answer with a letter and Enter, as in `git add -p`. The same
    command resumes where you stopped.

    \b
    y  mark as reviewed     e  open in git's editor     u  undo
    n  skip                 f  show past bug fixes      q  quit
    ?  help                 p  print again
    """
    from gitfault.cli import review_loop

    range, paths = range_and_paths(context, arguments)
    with working(jobs, allow_shallow) as options:
        session = gitfault.start_review(
            ".",
            range,
            staged=staged,
            paths=paths,
            at=at,
            budget=budget,
            top=top,
            order=order,
            share=share,
            since=since,
            group_by=group_by,
            new=new,
            **options,
        )
    review_loop.run(session)


def reviewed(
    targets: Targets = None,
    undo: Annotated[bool, typer.Option("--undo", help="Remove the targets' marks.")] = False,
    list_marks: Annotated[
        bool, typer.Option("--list", help="List the marks, and whether each method has changed since.")
    ] = False,
    at: Annotated[
        str | None, typer.Option(metavar="REV", help="Use the code of that commit, and not that of the working tree.")
    ] = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Hide a method that you have read, until its code changes.

    The marks are in .gitfault/reviewed. Commit that file to share them.
    """
    if list_marks and (targets or undo):
        raise UsageError("--list takes no target and no --undo", hint="See all marks with: git fault reviewed --list")
    if not (list_marks or targets):
        raise UsageError("no method is named", hint="Name one as PATH:LINE or Class.method, or pass --list.")
    with working(jobs, allow_shallow) as options:
        if not targets:
            found, table = gitfault.reviewed(".", at=at, **options), marks.listed
        elif undo:
            found, table = gitfault.unmark_reviewed(".", rejoined(targets), at=at, **options), marks.removed
        else:
            found, table = gitfault.mark_reviewed(".", rejoined(targets), at=at, **options), marks.added
    streams.show(found, form, output, table=table, json=marks.json)
