"""Chooses what to run. The most frequent calls have no options, and are answered here without loading Typer."""

import gc
import sys
from collections.abc import Callable
from itertools import takewhile
from typing import TYPE_CHECKING

import gitfault
from gitfault.cli import catalog, failures, streams
from gitfault.errors import UsageError
from gitfault.processes import tune_process

if TYPE_CHECKING:
    from gitfault.progress import Progress
    from gitfault.review.results import Ranking, Warnings


def main() -> int:
    """Run the command in `sys.argv`, and return its exit code."""
    streams.prepare()
    tune_process()
    try:
        return _dispatch(sys.argv[1:])
    except (Exception, KeyboardInterrupt) as error:
        return failures.report(error)
    finally:
        gc.freeze()  # Nor is there any use in searching them on the way out.


def _dispatch(arguments: list[str]) -> int:
    match arguments:
        case ["hook", "run"] | ["hook", "run", "--pre-commit"]:
            from gitfault.cli import pre_push

            return pre_push.run(from_pre_commit="--pre-commit" in arguments)
        case ["rank"]:
            _list(lambda progress: gitfault.rank(".", progress=progress))
        case ["check"]:
            _list(lambda progress: gitfault.check(".", progress=progress))
        case ["check", range] if not range.startswith("-"):
            _list(lambda progress: gitfault.check(".", range, progress=progress))
        case ["--version" | "-V" | "version"]:
            streams.emit(f"gitfault {gitfault.__version__}\n")
        case [] | ["help"] | ["-h" | "--help", *_] | ["help", "help" | "-h" | "--help"]:
            from gitfault.cli import help

            streams.emit(help.overview())
        case ["help", name, *words]:
            return _dispatch([name, *words, "--help"])
        case [name, *_] if name not in catalog.COMMANDS:
            raise _unknown(name)
        case [name, *words] if {"-h", "--help"} & {*takewhile(lambda word: word != "--", words)}:
            from gitfault.cli import help

            streams.emit(help.command_help(help.describe(name, *words)))
        case [name, *words]:
            from gitfault.cli import parsing

            return parsing.run(name, words)
    return 0


def _list(compute: "Callable[[Progress], Ranking | Warnings]") -> None:
    """Typer takes half as long to load and parse as a repeated `rank` takes to run, and here it has nothing to do."""
    from gitfault.cli import lists
    from gitfault.output.progress import progress_bar

    with progress_bar(sys.stderr) as progress:
        result = compute(progress)
    lists.write(result)


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    if name.startswith("-"):
        return UsageError(f"{name} is not a command", hint=f"Options follow the command: git fault rank {name}")
    similar = get_close_matches(name, catalog.COMMANDS, n=1)
    hint = f"Did you mean: git fault {similar[0]}" if similar else "List the commands with: git fault -h"
    return UsageError(f"{name!r} is not a command", hint=hint)
