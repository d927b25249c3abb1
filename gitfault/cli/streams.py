"""Where text goes: results to stdout, a pager or a file, and notes to stderr."""

import errno
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

from gitfault.output.text import printable
from gitfault.storage.files import replace_file

if TYPE_CHECKING:
    from gitfault.output.terminal import Terminal

_Result = TypeVar("_Result")
_Format = TypeVar("_Format", bound=str)


def prepare() -> None:
    """Let no character stop the output, whatever the streams' encoding is."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def emit(text: str, output: Path | None = None, *, for_people: bool = True, paged: bool = True) -> None:
    """Write a result. Files and what programs read are UTF-8, and long text on a terminal goes through git's pager."""
    if output and _is_file(output):
        replace_file(output, text.encode(errors="backslashreplace"))
    elif not for_people:
        _write(sys.stdout, text.encode(errors="backslashreplace"))
    else:
        encoded = text.encode(sys.stdout.encoding, errors="backslashreplace")
        if not (paged and _overflows_terminal(text) and _page(encoded)):
            _write(sys.stdout, encoded)


def show(
    result: _Result,
    form: str | None,
    output: Path | None,
    *,
    table: Callable[[_Result, "Terminal"], str],
    json: Callable[[_Result], str],
) -> None:
    """Write a result in whichever of the two usual formats was asked for."""
    form = form or implied_format(output, ("table", "json"))
    emit(json(result) if form == "json" else table(result, terminal(output)), output, for_people=form != "json")


def implied_format(output: Path | None, formats: Sequence[_Format]) -> _Format:
    """Return the format that the file's suffix names, or else the first of `formats`."""
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    named = "markdown" if suffix == "md" else suffix
    return next((form for form in formats if form == named), formats[0])


def terminal(output: Path | None) -> "Terminal":
    """Describe where `emit` will write."""
    from gitfault.git.repository import Repository
    from gitfault.output.terminal import Terminal

    folder = Repository.discover(Path.cwd()).prefix
    return Terminal(folder=folder) if _is_file(output) else Terminal.of(sys.stdout, folder)


def note(*lines: str) -> None:
    """Write lines to stderr. Control characters in them are made visible."""
    text = "".join(f"{printable(line)}\n" for line in lines)
    emit_aside(text)


def emit_aside(text: str) -> None:
    """Write finished text to stderr."""
    _write(sys.stderr, text.encode(sys.stderr.encoding, errors="backslashreplace"))


def _is_file(output: Path | None) -> bool:
    return output is not None and str(output) != "-"


def _write(stream: TextIO, encoded: bytes) -> None:
    try:
        stream.flush()
        stream.buffer.write(encoded)
        stream.buffer.flush()
    except OSError as error:
        # Python would flush the rest once more at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A closed pipe means that the reader, such as `head`, has had enough. Windows calls that EINVAL.
        if stream is sys.stdout and error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


def _overflows_terminal(text: str) -> bool:
    if not sys.stdout.isatty():
        return False
    from gitfault.output.terminal import height, size_of

    columns, lines = size_of(sys.stdout)
    return height(text, columns) >= lines > 0


def _page(encoded: bytes) -> bool:
    """Show text in git's pager, and return whether there was one."""
    import subprocess

    from gitfault.git.user_programs import keyboard_left_to_child, pager_command

    command = pager_command()
    if command is None:
        return False
    environment = {"LESS": "FRX", "LV": "-c", **os.environ}  # Git's own defaults
    try:  # Git runs a pager through sh on Windows too, where it puts one on our PATH.
        pager = subprocess.Popen(["sh", "-c", command], stdin=subprocess.PIPE, env=environment)
    except FileNotFoundError:
        return False
    with keyboard_left_to_child(), suppress(BrokenPipeError), pager:
        pager.communicate(encoded)
    return pager.returncode != 127  # The shell's "command not found"
