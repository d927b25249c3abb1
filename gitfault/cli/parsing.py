"""Runs one command through Typer, which parses its options and writes its help."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from gitfault.cli import streams
from gitfault.errors import UsageError

_HELP = ["-h", "--help"]
_AFTER_DASHES = "gitfault.after_dashes"
# What Typer adds to the help for Python programmers: an argument's type, a number's bounds, and "[required]".
_HELP_NOISE = re.compile(r" <(?:list\[str\]|str)>|  \[(?:x>=\d+|required)\]|; x>=\d+")


def run(name: str, words: list[str]) -> int:
    """Run a command and return its exit code. A command sets one by raising `typer.Exit`."""
    command = load(name)
    # An unused help option would still be converted, and that is slow: see `_converting_on_demand`.
    helps = _HELP if {*_HELP} & {*words} else []
    try:
        with command.make_context(
            f"git fault {name}", [*words], help_option_names=helps, max_content_width=100
        ) as context:
            context.meta[_AFTER_DASHES] = words[words.index("--") + 1 :] if "--" in words else None
            command.invoke(context)
    except typer.Exit as leaving:
        return leaving.exit_code
    except BrokenPipeError:  # Typer writes help itself.
        streams.emit("")
    except typer.TyperException as error:
        hint = "Write: --format json" if "--json" in words else f"See: git fault help {name}"
        raise UsageError(" ".join(error.format_message().split()), hint=hint) from error
    return 0


def load(name: str) -> TyperCommand | TyperGroup:
    """Import one command's module, and no other."""
    module = import_module(f"gitfault.cli.{name}")
    app = getattr(module, "app", None)
    if app is None:
        app = typer.Typer()
        app.command()(getattr(module, name))
    for registered in app.registered_commands:
        registered.cls = _Command
    app.rich_markup_mode = None
    app._add_completion = False
    command = typer.main.get_command(app)
    assert isinstance(command, TyperCommand | TyperGroup)
    return command


def after_dashes(context: typer.Context) -> list[str] | None:
    """Return the words after `--`, or None if there was none. Typer drops the dashes, so it can't tell."""
    words: list[str] | None = context.meta[_AFTER_DASHES]
    return words


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for parameter in self.params:
            parameter.process_value = _converting_on_demand(parameter)  # type: ignore[method-assign, assignment]
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        for kind in ("argument", "option"):
            records = [p.get_help_record(ctx) for p in self.get_params(ctx) if p.param_type_name == kind]
            if rows := [tuple(_HELP_NOISE.sub("", text) for text in record) for record in records if record]:
                with formatter.section(f"{kind.title()}s"):
                    formatter.write_dl(rows, col_max=24)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Write arguments as git does. Typer puts the required ones in braces, and shows the hidden ones."""
        shown = [argument for argument in self.params if isinstance(argument, TyperArgument) and not argument.hidden]
        names = [(argument.metavar or str(argument.name).upper(), argument.required) for argument in shown]
        return ["[OPTIONS]", *(name if required or "[" in name else f"[{name}]" for name, required in names)]


def _converting_on_demand(parameter: Any) -> Callable[[typer.Context, Any], Any]:
    """Spare a parameter Typer's conversion where that would change nothing.

    The conversion imports pydantic, which takes longer than all the rest of a repeated `rank`.
    """
    convert = parameter.process_value
    described = parameter.type_descriptor

    def is_ready(value: object) -> bool:
        if isinstance(value, list | tuple):
            return all(map(is_ready, value))
        is_choice = any(type(choice) is str and choice == value for choice in described.choices or ())
        return value is None or is_choice or (described.item_type is str and not described.parameter_info.parser)

    def process_value(context: typer.Context, value: Any) -> Any:
        if parameter.callback or (parameter.required and not value) or not is_ready(value):
            return convert(context, value)
        return list(value) if isinstance(value, tuple) else value

    return process_value
