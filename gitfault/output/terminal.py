"""What a terminal can show, and rows laid out for it. Rich's tables would take seconds over a long list."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TextIO

from gitfault.output.text import printable

GAP = "  "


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

    def table(self, columns: Sequence["Column"], rows: Iterable[Sequence[str]]) -> list[list[str]]:
        """Return the lines of each row, after those of the heading if the columns have titles.

        The last column wraps if it is aligned to the left.
        """
        heading = [[column.title for column in columns]] if any(column.title for column in columns) else []
        texts = heading + [[printable(cell) for cell in row] for row in rows]
        widths = [max(map(cells, column)) for column in zip(*texts, strict=True)]
        styles = [column.style for column in columns]
        return [
            self._row(row, columns, widths, ["bold"] * len(columns) if heading and not number else styles)
            for number, row in enumerate(texts)
        ]

    def pairs(self, pairs: Iterable[tuple[str, str]], style: str = "bold") -> list[str]:
        """Lay out labels, each with its text beside it."""
        return [line for row in self.table([Column(style=style), Column()], pairs) for line in row]

    def _row(self, row: list[str], columns: Sequence["Column"], widths: list[int], styles: list[str]) -> list[str]:
        indent = sum(widths[:-1]) + len(GAP) * (len(widths) - 1)
        last, *overflow = [row[-1]] if columns[-1].right else self.wrap(row[-1], indent)
        parts = []
        for text, column, width, style in zip([*row[:-1], last], columns, widths, styles, strict=True):
            padding, painted = " " * (width - cells(text)), self.paint(text, style)
            parts.append(padding + painted if column.right else painted + padding)
        return [GAP.join(parts).rstrip(), *(" " * indent + self.paint(line, styles[-1]) for line in overflow)]


@dataclass(frozen=True, slots=True)
class Column:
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
