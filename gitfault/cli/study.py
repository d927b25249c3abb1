"""`git fault study`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.dataset import Releases, TestFailures, listed
from gitfault.cli.options import AllowShallow, At, Format, Jobs, working
from gitfault.output import study as writers
from gitfault.output.terminal import Terminal
from gitfault.research.report import StudyReport

app = typer.Typer(help="Run a paper's experiment on this or several repositories. Needs the `study` extra.")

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


@app.command()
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
    form: Format = "table",
    folder: Folder = Path("study-ogino"),
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Predict buggy methods release by release (Ogino et al. 2021).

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


@app.command()
def arisholm(
    repositories: Repositories = None,
    releases: Releases = "snapshots",
    last: Annotated[int, typer.Option("--last", min=3, metavar="N", help="Use the last N labelled releases.")] = 13,
    test_failures: TestFailures = None,
    max_rows: MaxRows = None,
    seed: Seed = 0,
    at: At = None,
    form: Format = "table",
    folder: Folder = Path("study-arisholm"),
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Compare 112 models of faulty classes (Arisholm et al. 2010).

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


def _show(report: StudyReport, form: str, folder: Path) -> None:
    page = writers.write_folder(report, folder)
    streams.note(*(f"note: {note}" for note in report.notes), f"All tables and figures: {page}")
    text = writers.as_json(report) if form == "json" else writers.as_tables(report, Terminal.of(sys.stdout, ""))
    streams.emit(text, for_people=form != "json")
