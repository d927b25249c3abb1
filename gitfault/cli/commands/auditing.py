"""`git fault audit`"""

import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.auditing import BATCH_TOKENS, CALLS, DEFAULT_BUDGET, TIMEOUT_SECONDS
from gitfault.cli import lists, streams
from gitfault.cli.options import (
    AllowShallow,
    At,
    Jobs,
    ListFormatOption,
    Output,
    RangeAndPaths,
    Since,
    range_and_paths,
    working,
)
from gitfault.errors import UsageError

Budget = Annotated[
    str | None,
    typer.Option(
        metavar="SHARE|COUNT",
        help=f"How much of the list the model reads. The default is {DEFAULT_BUDGET}, and all of a change.",
    ),
]
ExportFolder = Annotated[
    Path | None, typer.Option("--export", metavar="DIR", help="Run no command, and write the prompts as DIR/N.txt.")
]
ImportFolder = Annotated[
    Path | None, typer.Option("--import", metavar="DIR", help="Read the answer to each DIR/N.txt from DIR/N.json.")
]


def audit(
    context: typer.Context,
    arguments: RangeAndPaths = None,
    staged: Annotated[bool, typer.Option("--staged", "--cached", help="Read what the staged changes touch.")] = False,
    budget: Budget = None,
    since: Since = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Send without asking.")] = False,
    export_to: ExportFolder = None,
    import_from: ImportFolder = None,
    calls: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Run the reader N times at once.")] = CALLS,
    timeout: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="The time limit for one call of the reader.")
    ] = TIMEOUT_SECONDS,
    batch_tokens: Annotated[
        int,
        typer.Option(min=1500, metavar="N", help="The size of a prompt. Lower it for a small model."),
    ] = BATCH_TOKENS,
    all: Annotated[bool, typer.Option("--all", help="Then list every method, in rank order.")] = False,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Then list at most N.")] = None,
    at: At = None,
    form: ListFormatOption = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Have a language model read the top of the list.

    The methods' source goes to the command in fault.reader, which gets a prompt on stdin and answers on stdout. Methods
    from before past fixes are mixed in, and the model's success on them decides how much its ratings count. The
    readings are kept, and rank, explain and report use them from then on.

    \b
    git config fault.reader 'llm -m MODEL'
    git fault audit                 the top 20% of the list
    git fault audit --budget 50%    costs more, and gains far more
    git fault audit main..          what this branch changes
    git fault audit --export DIR    and, with the answers: --import DIR
    """
    from gitfault.api.auditing import Auditor
    from gitfault.auditing.store import IMPORTED_READER
    from gitfault.output.audit import outcome_lines, plan_lines

    range, paths = range_and_paths(context, arguments)
    uses_folder = Auditor.uses_folder(export_to, import_from)
    with working(jobs, allow_shallow) as options:
        auditor = Auditor(".", range, staged=staged, paths=paths, at=at, since=since, **options)
        reader = IMPORTED_READER if uses_folder else auditor.command
        plan = None if import_from else auditor.plan(reader, budget, batch_tokens)

    if import_from:
        streams.note(*outcome_lines(auditor.import_answers(import_from)))
    elif plan and export_to:
        streams.note(*plan_lines(plan, str(export_to)))
        auditor.export(plan, export_to)
        if plan.batches:
            next_step = f"git fault audit --import {shlex.quote(str(export_to))}"
            streams.note(f"Give each N.txt to a fresh session, save its answer as N.json, and then run: {next_step}")
        if not (form or output):
            return
    elif plan:
        streams.note(*plan_lines(plan, reader))
        if plan.batches and not yes:
            _ask_to_send()
        _treat_termination_as_ctrl_c()
        with working(jobs, allow_shallow) as options:
            outcome = auditor.send(plan, calls, timeout, options["progress"])
        streams.note(*outcome_lines(outcome))

    with working(jobs, allow_shallow) as options:
        ranking = gitfault.rank(".", range, staged=staged, paths=paths, at=at, since=since, all=all, top=top, **options)
    lists.write(ranking, form, output)


def _treat_termination_as_ctrl_c() -> None:
    """The reader's calls must also end when a CI job is cancelled, or the terminal is closed."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _ask_to_send() -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise UsageError("nothing was sent, because there is no terminal to ask on", hint="To send it, add --yes.")
    streams.emit_aside("Send it? [y/N] ")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UsageError("nothing was sent", hint="A lower --budget sends less, and --export DIR shows the prompts.")
