"""What is reported about a copy that a fix missed."""

import datetime
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gitfault.history.method import Method

# What the fix did in the method that it fixed
EditKind = Literal["changed condition", "changed statement", "removed statement", "added guard", "added statement"]


class SourceLine(NamedTuple):
    number: int  # counted from 1
    text: str


@dataclass(frozen=True, slots=True)
class UnfixedCopy:
    """A place that still holds what a fix replaced in another method, or lacks what the fix added there."""

    method: Method  # that the fix missed
    line: int
    lines: tuple[SourceLine, ...]  # the code at `line`
    confidence: float
    kind: EditKind
    fix: str  # the commit
    subject: str
    date: datetime.date
    fixed: Method  # as the fix left it
    removed: tuple[SourceLine, ...]  # by the fix
    added: tuple[SourceLine, ...]

    @property
    def reason(self) -> str:
        """The finding as one of its method's reasons."""
        verb = "lacks what" if self.kind.startswith("added") else "still has what"
        return f"line {self.line} {verb} fix {self.fix[:7]} {self.kind.split()[0]} in {self.fixed.short_name}"
