"""`git fault status`, `update`, `completion` and `manual`"""

from typing import Annotated, Literal

import typer

import gitfault
from gitfault.cli import streams
from gitfault.cli.options import AllowShallow, At, Format, Jobs, Output, working
from gitfault.output import status as writers
from gitfault.output.text import counted


def status(
    at: At = None,
    form: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Show what has been read, and what was skipped.

    If a folder is wrongly counted as production code, or wrongly left out, set fault.exclude or fault.include.
    """
    with working(jobs, allow_shallow) as options:
        found = gitfault.status(".", at=at, **options)
    streams.show(found, form, output, table=writers.table, json=writers.json)


def update(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Delete the cache first.")] = False,
    at: At = None,
    jobs: Jobs = None,
    allow_shallow: AllowShallow = False,
) -> None:
    """Bring the cache up to date.

    Every command does this by itself. Run it after a large fetch, so that the next command or push need not wait.
    """
    with working(jobs, allow_shallow) as options:
        commits = gitfault.update(".", rebuild=rebuild, at=at, **options)
    streams.note(f"The cache is up to date with {counted(commits, 'commit')}")


def completion(
    shell: Annotated[Literal["bash", "zsh", "fish"], typer.Argument(metavar="SHELL", help="bash, zsh or fish.")],
    typed: Annotated[list[str] | None, typer.Argument(hidden=True)] = None,
) -> None:
    """Print the script that completes these commands in a shell.

    \b
    bash:  git fault completion bash >> ~/.bashrc
    zsh:   git fault completion zsh >> ~/.zshrc
    fish:  git fault completion fish > ~/.config/fish/conf.d/git-fault.fish
    """
    from gitfault.cli.completion import offers, script

    streams.emit("".join(f"{word}\n" for word in offers(typed)) if typed else script(shell), for_people=False)


def manual(
    install: Annotated[
        bool, typer.Option("--install", help="Link the page into share/man, beside the folder of git-fault on PATH.")
    ] = False,
    output: Output = None,
) -> None:
    """Print the man page, or install it for `git fault --help`.

    Git answers `git fault --help` by running man. pipx and an active virtual environment provide the page. After any
    other way of installing, run `git fault manual --install` once. `git fault -h` needs no man page.
    """
    from gitfault.cli.manual import install_man_page, man_page

    if install:
        streams.note(f"Installed the man page as {install_man_page()}")
    else:
        streams.emit(man_page(), output, for_people=False)
