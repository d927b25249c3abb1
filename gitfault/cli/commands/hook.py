"""`git fault hook`. What the hook itself runs is in `pre_push`."""

from pathlib import Path
from typing import Annotated

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import Jobs, working
from gitfault.errors import InputError
from gitfault.git.repository import Repository
from gitfault.output.text import printable
from gitfault.review import hook as hook_file

hook = typer.Typer(help="Install or remove the warning before each push.")


@hook.command()
def install(jobs: Jobs = None) -> None:
    """Warn before each push that touches risky methods.

    A hook that is already there keeps running. The push is never stopped, unless you set fault.strict.
    """
    repo = Repository.discover(Path.cwd())
    file = hook_file.install(repo)
    streams.emit(f"Installed the hook in {printable(str(file))}\n")
    streams.note(*(f"note: {line}" for line in hook_file.advice(repo, file)))
    try:
        with working(jobs, allow_shallow=False) as options:
            gitfault.update(".", **options)
    except InputError as error:  # A project may get its hook before its first code.
        streams.note(f"note: there is nothing to warn of yet: {error}", f"hint: {error.hint}")


@hook.command()
def uninstall() -> None:
    """Stop the warnings, and leave any other hook as it was."""
    file = hook_file.uninstall(Repository.discover(Path.cwd()))
    streams.emit(f"Removed the hook from {printable(str(file))}\n" if file else "The hook is not installed\n")


@hook.command()
def run(
    pre_commit: Annotated[
        bool, typer.Option("--pre-commit", help="Take the push from pre-commit's variables.")
    ] = False,
) -> None:
    """Check a push, given git's pre-push input. Hooks call this."""
    from gitfault.cli import pre_push

    raise typer.Exit(pre_push.run(from_pre_commit=pre_commit))
