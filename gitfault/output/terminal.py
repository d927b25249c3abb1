"""What a terminal can show, and text laid out for it. Rich is loaded only when it is needed, as that takes time."""

import io
import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, TextIO

from gitfault.output.text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

GAP = "  "
_UNLIMITED = 100_000


@dataclass(frozen=True, slots=True)
class Terminal:
    """The default is a pipe or a file, read from the repository's root."""

    width: int | None = None
    colour: bool = False
    folder: str = ""  # The current folder, from the root

    @classmethod
    def of(cls, stream: TextIO, folder: str) -> "Terminal":
        if not stream.isatty():
            return cls(folder=folder)
        return cls(size_of(stream)[0], _shows_colour(), folder)

    def paint(self, text: str, style: str = "") -> str:
        """Return text that is safe to print, in one of Rich's styles."""
        text = printable(text)
        if not (self.colour and style):
            return text
        from rich.style import Style

        return Style.parse(style).render(text)

    def path(self, path: str) -> str:
        """Return a path as it is typed in the current folder."""
        return _relative(path, self.folder) if self.folder else path

    def place(self, path: str, line: int) -> str:
        return f"{self.path(path)}:{line}"

    def wrap(self, text: str, indent: int = 0) -> list[str]:
        """Break text to fit beside an indent, at best before a clause or a command. A word is never broken."""
        if self.width is None:
            return [printable(text)]
        room = self.width - indent
        clauses = re.split("(?<=;) |(?<=:) (?=git )", printable(text))
        return _filled([piece for clause in clauses for piece in _filled(clause.split(" "), room)], room)

    def paragraph(self, text: str, style: str = "", indent: int = 0) -> list[str]:
        return [" " * indent + self.paint(line, style) for line in self.wrap(text, indent)]

    def render(self, renderable: "RenderableType") -> list[str]:
        """Return the lines that Rich draws. Any repository text in `renderable` must be `printable` already."""
        from rich.console import Console

        text = io.StringIO()
        colours: Literal["standard"] | None = "standard" if self.colour else None
        Console(file=text, width=self.width or _UNLIMITED, height=_UNLIMITED, color_system=colours).print(renderable)
        return [line.rstrip() for line in text.getvalue().splitlines()]

    def table(self, columns: Sequence["TextColumn"], rows: Iterable[Sequence[str]]) -> list[str]:
        """Lay out a short table, with a heading if the columns have titles. A last column of text wraps."""
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, len(GAP)))
        for column in columns:
            wraps = column is columns[-1] and not column.right
            table.add_column(justify="right" if column.right else "left", no_wrap=not wraps, overflow="fold")
        if any(column.title for column in columns):
            table.add_row(*(Text.styled(column.title, "bold") for column in columns))
        for row in rows:
            pairs = zip(row, columns, strict=True)
            table.add_row(*(Text.styled(printable(cell), column.style) for cell, column in pairs))
        return self.render(table)

    def pairs(self, pairs: Iterable[tuple[str, str]], style: str = "bold") -> list[str]:
        """Lay out labels, each with its text beside it."""
        return self.table([TextColumn(style=style), TextColumn()], pairs)


@dataclass(frozen=True, slots=True)
class TextColumn:
    title: str = ""
    style: str = ""
    right: bool = False


def size_of(terminal: TextIO) -> tuple[int, int]:
    """Return the columns, and the lines or 0."""
    try:
        columns, lines = os.get_terminal_size(terminal.fileno())
    except OSError:  # Windows takes NUL for a terminal.
        columns = lines = 0
    chosen = os.environ.get("COLUMNS", "")
    return (int(chosen) if chosen.isdecimal() else 0) or columns or 80, lines


def height(text: str, columns: int) -> int:
    """Count the lines that text takes on a terminal, which breaks the long ones."""
    return sum(max(-(-len(line) // columns), 1) for line in re.sub(r"\x1b\[[\d;]*m", "", text).splitlines())


def cells(text: str) -> int:
    """Return how many columns printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def page(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _filled(pieces: list[str], room: int) -> list[str]:
    lines = pieces[:1]
    for piece in pieces[1:]:
        if cells(lines[-1]) + 1 + cells(piece) > room:
            lines.append(piece)
        else:
            lines[-1] += f" {piece}"
    return lines


def _shows_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if os.name != "nt":
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


@lru_cache(maxsize=4096)
def _relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")
