"""`git fault dataset` and `study`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.errors import UsageError
from gitfault.output.terminal import Terminal
from gitfault.research import report_writers as writers
from gitfault.research.report import StudyReport
from gitfault.storage.files import replacing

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
    """Write the measures and labels of each release, as CSV or Parquet.

    There is a row for each method, or for each Java class, at each release. A label that is not yet known is empty.
    Parquet needs the `study` extra.
    """
    from gitfault.research.api import require_extra
    from gitfault.research.dataset import csv_chunks, write_parquet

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
        with replacing(file) as stream:
            stream.writelines(chunk.encode() for chunk in csv_chunks(result))
    else:
        for chunk in csv_chunks(result):
            streams.emit(chunk, for_people=False)


def listed(releases: str) -> list[str]:
    return releases.replace(",", " ").split()


study = typer.Typer(
    help="Run a paper's experiment on one or more Java repositories.\n\n"
    "The studies measure only Java code, and need the `study` extra."
)

Repositories = Annotated[
    list[str] | None, typer.Argument(metavar="[REPOSITORY...]", help="Folders of clones. The default is this one.")
]
Folder = Annotated[
    Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the CSV files and the page of figures go.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same results.")]
MaxRows = Annotated[
    int | None, typer.Option("--max-rows", min=20, metavar="N", help="Train the paper's learners on at most N rows.")
]


@study.command()
def ogino(
    repositories: Repositories = None,
    releases: Releases = "major",
    protocol: Annotated[
        Literal["paper", "closed", "both"],
        typer.Option("--protocol", help="Train on all later fixes, as the paper does, or on those known at the test."),
    ] = "both",
    trials: Annotated[int, typer.Option("--trials", min=1, metavar="N", help="Settings to try for each model.")] = 10,
    max_rows: MaxRows = None,
    seed: Seed = 0,
    at: At = None,
    form: Format = None,
    folder: Folder = Path("study-ogino"),
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Predict buggy Java methods release by release (Ogino et al. 2021).

    Finished models are kept: run the same command again to resume.
    """
    writers.check_folder(folder)
    with working(jobs, allow_shallow) as options:
        report = gitfault.study_ogino(
            repositories or ".",
            releases=listed(releases),
            protocol=protocol,
            trials=trials,
            max_rows=max_rows,
            seed=seed,
            at=at,
            **options,
        )
    _show(report, form, folder)


@study.command()
def arisholm(
    repositories: Repositories = None,
    releases: Releases = "snapshots",
    last: Annotated[int, typer.Option("--last", min=3, metavar="N", help="Use the last N labelled releases.")] = 13,
    test_failures: TestFailures = None,
    max_rows: MaxRows = None,
    seed: Seed = 0,
    at: At = None,
    form: Format = None,
    folder: Folder = Path("study-arisholm"),
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Compare 112 models of faulty Java classes (Arisholm et al. 2010).

    Finished models are kept: run the same command again to resume.
    """
    writers.check_folder(folder)
    with working(jobs, allow_shallow) as options:
        report = gitfault.study_arisholm(
            repositories or ".",
            releases=listed(releases),
            last=last,
            test_failures=test_failures,
            max_rows=max_rows,
            seed=seed,
            at=at,
            **options,
        )
    _show(report, form, folder)


def _show(report: StudyReport, form: str | None, folder: Path) -> None:
    page = writers.write_folder(report, folder)
    streams.note(*(f"note: {note}" for note in report.notes), f"All tables and figures: {page}")
    text = writers.as_json(report) if form == "json" else writers.as_tables(report, Terminal.of(sys.stdout, ""))
    streams.emit(text, for_people=form != "json")
