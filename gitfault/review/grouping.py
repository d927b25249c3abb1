"""Puts a list in reading order: by file or module, the riskiest group first, and each file from top to bottom."""

import re
from collections.abc import Sequence
from typing import TypeVar

from gitfault.review.results import Grouping, RankedClass, RankedMethod

_Entry = TypeVar("_Entry", RankedMethod, RankedClass)
_SOURCES_OF_MODULE = re.compile(r"(?:^|/)(?:src(?:/.*)?|java/|sources?/)$")


def group_of(path: str, grouping: Grouping) -> str:
    """Return the path itself, or the folder of its module: the one above the sources."""
    if grouping == "file":
        return path
    from gitfault.languages.production import source_root

    return _SOURCES_OF_MODULE.sub("", source_root(path)).rstrip("/") or "."


def in_reading_order(ranked: Sequence[_Entry], grouping: Grouping) -> tuple[_Entry, ...]:
    best_of_group: dict[str, int] = {}
    best_of_file: dict[str, tuple[int, int]] = {}
    for row in ranked:
        if row.path not in best_of_file:
            best_of_file[row.path] = best_of_group.setdefault(group_of(row.path, grouping), row.rank), row.rank
    return tuple(sorted(ranked, key=lambda row: (best_of_file[row.path], row.start_line)))
