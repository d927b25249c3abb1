"""Line differences between two texts."""

from typing import NamedTuple

import pygit2
from pygit2.enums import DiffOption

# Without FORCE_TEXT a NUL byte would leave no hunks at all.
_AS_GIT_DIFFS = DiffOption.FORCE_TEXT | DiffOption.INDENT_HEURISTIC


class LineEdit(NamedTuple):
    old_start: int  # zero-based, like new_start
    removed: int
    new_start: int
    added: int

    @property
    def new_lines(self) -> range:
        return range(self.new_start, self.new_start + self.added)


def edits(old: bytes, new: bytes, *, ignore_white_space: bool = False) -> list[LineEdit]:
    flag = _AS_GIT_DIFFS | DiffOption.IGNORE_WHITESPACE if ignore_white_space else _AS_GIT_DIFFS
    # Git counts from 1, but numbers an empty side by the line before it.
    return [
        LineEdit(
            hunk.old_start - bool(hunk.old_lines), hunk.old_lines, hunk.new_start - bool(hunk.new_lines), hunk.new_lines
        )
        for hunk in pygit2.Patch.create_from(old, new, flag=flag, context_lines=0).hunks
    ]


def unified_diff(old: str, new: str, old_first_line: int, new_first_line: int) -> str:
    """Return the hunks that `git diff -w` shows for two excerpts, with the line numbers of their files."""
    patch = pygit2.Patch.create_from(old.encode(), new.encode(), flag=_AS_GIT_DIFFS | DiffOption.IGNORE_WHITESPACE)
    lines = []
    for hunk in patch.hunks:
        old_start, new_start = hunk.old_start + old_first_line - 1, hunk.new_start + new_first_line - 1
        lines.append(f"@@ -{old_start},{hunk.old_lines} +{new_start},{hunk.new_lines} @@\n")
        lines += [line.origin + line.content for line in hunk.lines]
    return "".join(lines)
