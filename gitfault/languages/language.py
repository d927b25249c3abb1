"""What the rest of the package needs to know of one programming language."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from gitfault.languages.cutting import Located
    from gitfault.languages.outline import Outline

# Stands for the class that a file declares by its name alone. A reader does not know that name: a file may be renamed.
FILE_CLASS = "<file>"


class Reader(Protocol):
    """The module that parses a language."""

    def read_outline(self, source: bytes, earlier: "Outline | None" = None) -> "Outline":
        """Split a file into its methods and the rest. `earlier` is a similar file's outline, which only saves time."""

    def find_comments(self, source: bytes) -> "Sequence[Located]":
        """Locate the comments in the text of an outline."""


@dataclass(frozen=True)
class Language:
    name: str
    suffix: str
    lexer: str  # its name in Pygments and after a Markdown code fence
    keywords: frozenset[bytes]
    test_file_endings: tuple[str, ...]  # of files that are tests, where no source set tells
    reader_module: str  # named and not imported, because most commands need no parser
    could_be: Callable[[bytes], bool]  # judges a file's text at a glance
    file_class: Callable[[str], str] = str  # names `FILE_CLASS`, given the file's name without its suffix
    inline_function: re.Pattern[str] | None = None  # declares one whose code the compiler copies into its callers

    @cached_property
    def reader(self) -> Reader:
        return cast("Reader", import_module(self.reader_module))
