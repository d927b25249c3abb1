"""`git fault rank`, `check` and `explain`"""

from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.cli import failures, lists, streams
from gitfault.cli.options import (
    TARGET_FORMS,
    AllowShallow,
    At,
    BudgetOption,
    Format,
    GroupBy,
    Jobs,
    ListFormatOption,
    OrderOption,
    Output,
    RangeAndPaths,
    ShareOption,
    Since,
    Staged,
    Top,
    one_target,
    range_and_paths,
    working,
)
from gitfault.errors import UsageError
from gitfault.review.results import Level

WithSource = Annotated[
    bool,
    typer.Option("--with-source", help="Add each method's source. JSON and Markdown also get its past fixes' diffs."),
]
ListLevel = Annotated[
    Level,
    typer.Option("--level", help="A class sums its methods' expected faults. commit orders the commits of a RANGE."),
]
CoverageReports = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A JaCoCo XML report: order by expected faults in untested code. Repeatable."),
]


def rank(
    context: typer.Context,
    arguments: RangeAndPaths = None,
    staged: Staged = False,
    budget: BudgetOption = None,
    all: Annotated[bool, typer.Option("--all", help="List every method, in rank order.")] = False,
    top: Top = None,
    order: OrderOption = "score",
    share: ShareOption = None,
    since: Since = None,
    coverage: CoverageReports = None,
    level: ListLevel = "method",
    group_by: GroupBy = None,
    with_source: WithSource = False,
    at: At = None,
    form: ListFormatOption = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """List the methods to review first.

    A statement is roughly a line of code, and the budget is how many statements you have time to read.

    Risk is the chance that the method needs a bug fix within a year. For a RANGE or --staged, it is the chance that
    the change brings a fault into it. The order is by expected faults for the effort, so it need not follow Risk.

    \b
    git fault rank                  the working tree, within 5% of its statements
    git fault rank main..           all that this branch touches
    git fault rank v1.2.. --level commit
    git fault rank --since release --group-by module
    """
    form = lists.chosen_format(form, output)
    if (level != "method" and form in lists.ANNOTATIONS) or (level == "commit" and form == "quickfix"):
        raise UsageError(
            f"--format {form} is for methods", hint=f"Leave out --level {level}, or choose another format."
        )
    if with_source and form not in ("table", "json", "markdown"):
        raise UsageError(f"--format {form} has no place for source code", hint="Choose json or markdown.")
    range, paths = range_and_paths(context, arguments)
    with working(jobs, allow_shallow) as options:
        ranking = gitfault.rank(
            ".",
            range,
            staged=staged,
            paths=paths,
            at=at,
            budget=budget,
            all=all,
            top=top,
            order=order,
            share=share,
            since=since,
            coverage=coverage or (),
            level=level,
            group_by=group_by,
            with_source=with_source,
            **options,
        )
    lists.write(ranking, form, output)


CheckedRange = Annotated[
    str | None,
    typer.Argument(metavar="RANGE", help="Such as origin/main...topic. The default is what a push would send."),
]


def check(
    range: CheckedRange = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there are warnings.")] = False,
    at: At = None,
    form: ListFormatOption = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Warn if a change is among the riskiest.

    The change is judged by what it does, and by the settings from before it. fault.warn is the share of changes that
    get a warning: 10% unless you set it. Whatever its risk, it gets a warning if it edits some code and leaves a copy
    of that code as it was.
    """
    with working(jobs, allow_shallow) as options:
        warnings = gitfault.check(".", range, at=at, **options)
    lists.write(warnings, form, output)
    if strict and (warnings.methods or warnings.unfixed):
        raise typer.Exit(failures.WARNINGS)


TargetOrRank = Annotated[
    list[str],
    typer.Argument(metavar="TARGET", help=f"A rank from the # column of a plain `git fault rank`, or {TARGET_FORMS}"),
]


def explain(
    target: TargetOrRank,
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Show why a method is listed, and what went wrong in it before."""
    from gitfault.output import explanation

    with working(jobs, allow_shallow) as options:
        found = gitfault.explain(".", one_target(target), at=at, **options)
    streams.show(found, form, output, table=explanation.table, json=explanation.json)
