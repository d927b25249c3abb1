"""What is reported about a copy that a fix missed."""

import datetime
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from gitfault.history.method import Method

# What the fix did in the method that it fixed
EditKind = Literal["changed condition", "changed statement", "removed statement", "added guard", "added statement"]
_EXCERPTS = ("lines", "removed", "added", "context")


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
    context: tuple[SourceLine, ...] = ()  # beside an insertion, the lines of the fixed method that the twin has too

    @property
    def names(self) -> tuple[str, str]:
        """The names of the fixed method and of the missed one, long enough to tell the two apart."""
        fixed, missed = self.fixed, self.method
        if fixed.short_name != missed.short_name:
            return fixed.short_name, missed.short_name
        if fixed.short_signature != missed.short_signature:
            return fixed.short_signature, missed.short_signature
        return f"{fixed.short_name} ({fixed.path})", f"{missed.short_name} ({missed.path})"

    @property
    def reason(self) -> str:
        """The finding as one of its method's reasons."""
        verb = "lacks what" if self.kind.startswith("added") else "still has what"
        return f"line {self.line} {verb} fix {self.fix[:7]} {self.kind.split()[0]} in {self.names[0]}"

    def pack(self) -> dict[str, Any]:
        return asdict(self) | {"date": self.date.isoformat()}

    @classmethod
    def unpack(cls, values: dict[str, Any]) -> "UnfixedCopy":
        lines = {name: tuple(SourceLine(*line) for line in values[name]) for name in _EXCERPTS}
        methods = {name: Method(**values[name]) for name in ("method", "fixed")}
        fields: dict[str, Any] = values | lines | methods | {"date": datetime.date.fromisoformat(values["date"])}
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class UnfixedCopies:
    """The result of `unfixed`."""

    commit: str
    unfixed: tuple[UnfixedCopy, ...]  # the likeliest first
    found: int  # before `top` cut the list
    reviewed: int  # findings that are left out for their marks
    of_change: bool  # The commits are those of a range, and not all past fixes.
    notes: tuple[str, ...] = ()
