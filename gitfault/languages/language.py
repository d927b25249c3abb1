"""What the rest of the package needs to know of one programming language."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from gitfault.languages.outline import Outline


class Reader(Protocol):
    """The module that parses a language."""

    def read_outline(self, source: bytes, earlier: "Outline | None" = None) -> "Outline":
        """Split a file into its methods and the rest. `earlier` is a similar file's outline, which only saves time."""

    def find_comments(self, source: bytes) -> list[tuple[int, int]]:
        """Return the byte range of each comment in the text of an outline."""


@dataclass(frozen=True, slots=True)
class Language:
    name: str
    suffix: str
    lexer: str  # its name in Pygments and after a Markdown code fence
    keywords: frozenset[bytes]
    test_file_endings: tuple[str, ...]  # of files that are tests, where no source set tells
    reader_module: str  # named and not imported, because most commands need no parser

    @property
    def reader(self) -> Reader:
        return cast("Reader", import_module(self.reader_module))
