"""Loads one command's definition, and runs it through Typer, which parses its options."""

from collections.abc import Callable
from importlib import import_module

import typer
from typer.core import TyperCommand, TyperGroup

from gitfault.cli import catalog
from gitfault.errors import UsageError


def load(name: str) -> TyperCommand | TyperGroup:
    """Import only the module that defines this command."""
    definition: typer.Typer | Callable[..., None]
    definition = getattr(import_module(f"gitfault.cli.commands.{catalog.COMMANDS[name]}"), name)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    if isinstance(definition, typer.Typer):
        app.add_typer(definition, name=name)
    else:
        app.command(name)(definition)
    command = typer.main.get_group(app).commands[name]
    assert isinstance(command, TyperCommand | TyperGroup)
    return command


def run(name: str, words: list[str]) -> int:
    """Run a command and return its exit code. A command sets one by raising `typer.Exit`."""
    command = load(name)
    # Typer drops `--`, so a command that takes paths finds the words after it in `context.obj`.
    after_dashes = words[words.index("--") + 1 :] if "--" in words else None
    try:
        with command.make_context(f"git fault {name}", [*words], help_option_names=[], obj=after_dashes) as context:
            command.invoke(context)
    except typer.Exit as leaving:
        return leaving.exit_code
    except typer.TyperException as error:
        hint = "Write: --format json" if "--json" in words else f"See: git fault help {name}"
        raise UsageError(" ".join(error.format_message().split()), hint=hint) from error
    return 0
