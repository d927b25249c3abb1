"""`git fault dataset`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Jobs, Output, working
from gitfault.errors import UsageError

Releases = Annotated[
    str,
    typer.Option(
        "--releases",
        metavar="WHICH",
        help="all, major, snapshots, or names and globs of tags with commas between them.",
    ),
]
TestFailures = Annotated[
    Path | None, typer.Option("--test-failures", metavar="FILE", help="CSV with the columns commit and failures.")
]


def dataset(
    level: Annotated[Literal["method", "class"], typer.Option("--level", help="What a row stands for.")] = "method",
    releases: Releases = "all",
    test_failures: TestFailures = None,
    at: At = None,
    form: Annotated[
        Literal["csv", "parquet"] | None, typer.Option("--format", help="The default is csv, unless FILE is *.parquet.")
    ] = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Write the measures and labels of every method or class at each release.

    A label that is not yet closed is empty. Parquet needs the `study` extra.
    """
    from gitfault.api.datasets import require_extra
    from gitfault.output.dataset import csv_chunks, write_parquet

    file = None if str(output) == "-" else output
    as_parquet = form == "parquet" or (not form and file is not None and file.suffix.lower() == ".parquet")
    if as_parquet and not file:
        raise UsageError("Parquet is binary, and needs a file", hint="Add: -o dataset.parquet")
    if as_parquet:
        require_extra("Parquet", "pyarrow")
    with working(jobs, allow_shallow) as options:
        result = gitfault.dataset(
            ".", level=level, releases=listed(releases), test_failures=test_failures, at=at, **options
        )
    if file and as_parquet:
        write_parquet(result, file)
    elif file:
        with file.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(csv_chunks(result))
    else:
        for chunk in csv_chunks(result):
            streams.emit(chunk, for_people=False)


def listed(releases: str) -> list[str]:
    return releases.replace(",", " ").split()
