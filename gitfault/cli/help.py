"""Describes each command from its Typer definition, and writes the help from that."""

import inspect
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args, get_origin, get_type_hints

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from gitfault.cli import catalog, parsing

_WIDTH = 80
_WIDEST_TERM = 24
_VERBATIM = "\b\n"  # Starts a paragraph of a docstring whose lines must stay as they are


@dataclass(frozen=True, slots=True)
class ParameterHelp:
    flags: tuple[str, ...]  # An argument has none.
    term: str  # Such as "-o, --output FILE"
    text: str
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    verbatim: bool


@dataclass(frozen=True, slots=True)
class CommandHelp:
    name: str  # Such as "rank" or "hook install"
    usage: str  # What follows the name
    summary: str
    details: tuple[Paragraph, ...]
    arguments: tuple[ParameterHelp, ...]
    options: tuple[ParameterHelp, ...]
    subcommands: dict[str, "CommandHelp"]


def describe(name: str, *words: str) -> CommandHelp:
    """Describe a command, or the subcommand that the first of `words` names."""
    command = _describe_command(name, parsing.load(name))
    return command.subcommands.get(words[0], command) if words else command


def overview() -> str:
    lines = ["Usage: git fault COMMAND [OPTIONS]", "", f"{catalog.PURPOSE}."]
    for title, names in catalog.SECTIONS.items():
        lines += _section(title, [(name.ljust(10), describe(name).summary) for name in names])
    lines += ["", "Start with `git fault rank`. For a command's options: git fault help COMMAND"]
    return "\n".join(lines) + "\n"


def command_help(command: CommandHelp) -> str:
    lines = [f"Usage: git fault {command.name} {command.usage}", "", *textwrap.wrap(f"{command.summary}.", _WIDTH)]
    for paragraph in command.details:
        lines += ["", textwrap.indent(paragraph.text, "  ") if paragraph.verbatim else _wrap(paragraph.text)]
    lines += _section("Commands", [(name, subcommand.summary) for name, subcommand in command.subcommands.items()])
    lines += _section("Arguments", [(argument.term, argument.text) for argument in command.arguments])
    lines += _section("Options", [(option.term, option.text) for option in command.options])
    return "\n".join(lines) + "\n"


def _section(title: str, entries: list[tuple[str, str]]) -> Iterator[str]:
    if not entries:
        return
    yield f"\n{title}:"
    indent = " " * (max((len(term) for term, _ in entries if len(term) <= _WIDEST_TERM), default=0) + 4)
    for term, text in entries:
        if len(term) > _WIDEST_TERM:
            yield f"  {term}"
            yield _wrap(text, indent, indent)
        else:
            yield _wrap(text, f"  {term}".ljust(len(indent)), indent) or f"  {term}"


def _wrap(text: str, first_indent: str = "", indent: str = "") -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=first_indent, subsequent_indent=indent, break_on_hyphens=False)


def _describe_command(name: str, command: TyperCommand | TyperGroup) -> CommandHelp:
    summary, *details = inspect.cleandoc(command.help or "").split("\n\n")
    types = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    shown = [each for each in command.params if isinstance(each, TyperArgument | TyperOption) and not each.hidden]
    parameters = [_describe_parameter(each, tuple(_choices([types[str(each.name)]]))) for each in shown]
    subcommands = {
        word: _describe_command(f"{name} {word}", subcommand)
        for word, subcommand in (command.commands.items() if isinstance(command, TyperGroup) else ())
        if isinstance(subcommand, TyperCommand) and not subcommand.hidden
    }
    arguments = tuple(parameter for parameter in parameters if not parameter.flags)
    options = tuple(parameter for parameter in parameters if parameter.flags)
    usage = ["COMMAND"] * bool(subcommands) + ["[OPTIONS]"] * bool(options) + [each.term for each in arguments]
    return CommandHelp(
        name=name,
        usage=" ".join(usage),
        summary=" ".join(summary.split()).removesuffix("."),
        details=tuple(Paragraph(text.removeprefix(_VERBATIM), text.startswith(_VERBATIM)) for text in details),
        arguments=arguments,
        options=options,
        subcommands=subcommands,
    )


def _describe_parameter(parameter: TyperArgument | TyperOption, choices: tuple[str, ...]) -> ParameterHelp:
    value = parameter.metavar or "|".join(choices) or str(parameter.name).upper()
    text = parameter.help or ""
    if isinstance(parameter, TyperArgument):
        return ParameterHelp((), value if parameter.required or "[" in value else f"[{value}]", text, choices)
    flags = ", ".join(sorted(parameter.opts, key=lambda flag: flag.startswith("--")))
    if parameter.is_flag:
        return ParameterHelp(tuple(parameter.opts), flags, text, ())
    if parameter.default is not None:
        text += f" The default is {parameter.default}."
    return ParameterHelp(tuple(parameter.opts), f"{flags} {value}", text, choices)


def _choices(annotations: Iterable[object]) -> Iterator[str]:
    """Find the values of a `Literal`, also inside a union or a list."""
    for annotation in annotations:
        arguments = get_args(annotation)
        yield from arguments if get_origin(annotation) is Literal else _choices(arguments)
