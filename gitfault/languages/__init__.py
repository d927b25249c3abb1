"""The languages on the JVM, and the reader of each that is ranked."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitfault.languages.outline import Outline

NAMES = {".java": "Java", ".kt": "Kotlin", ".scala": "Scala", ".groovy": "Groovy"}
# Modules with a `read_outline`. They are named, not imported, since most commands need no parser.
_READERS = {".java": "gitfault.languages.java.outline"}
SUFFIXES = tuple(_READERS)


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def read_outline(path: str, source: bytes, earlier: "Outline | None") -> "Outline":
    """`earlier` is a similar file's outline, which only saves time."""
    return import_module(_READERS[suffix_of(path)]).read_outline(source, earlier)
