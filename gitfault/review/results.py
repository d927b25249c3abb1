"""The lists that a review starts from. Every format renders these same values."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from gitfault.auditing.reading import Reading
from gitfault.history.method import Method, UnreadFile
from gitfault.review.budget import Budget, ReviewerShare
from gitfault.unfixed_copies.findings import UnfixedCopy

Level = Literal["method", "class", "commit"]
Order = Literal["score", "risk"]
Grouping = Literal["file", "module"]


@dataclass(frozen=True, slots=True)
class Tested:
    """What the tests ran of a method or a class."""

    lines: int  # that have code
    untested_lines: tuple[int, ...]
    partly_tested_lines: tuple[int, ...]  # with a branch that no test took
    share: float  # of the lines. One that is partly tested counts by its branches.

    @classmethod
    def of_all(cls, parts: Sequence["Tested"]) -> "Tested":
        lines = sum(part.lines for part in parts)
        return cls(
            lines,
            tuple(sorted(line for part in parts for line in part.untested_lines)),
            tuple(sorted(line for part in parts for line in part.partly_tested_lines)),
            sum(part.share * part.lines for part in parts) / lines,
        )


@dataclass(frozen=True, slots=True)
class Diff:
    """What a change did to a method, in lines. White space is ignored."""

    added: int
    removed: int
    is_new: bool = False
    lines: tuple[int, ...] = ()  # those that it added or changed, in the new file
    removed_above: tuple[int, ...] = ()  # the lines that follow a pure deletion


@dataclass(frozen=True, slots=True)
class PastFix:
    """A bug fix that changed a method."""

    commit: str
    date: date
    subject: str
    diff: str  # of this method alone, in the unified format; empty if the old code can't be read
    lines: tuple[int, ...]  # those that it wrote and that still stand, in the current file


@dataclass(frozen=True, slots=True)
class ChangeRisk:
    """Of a change as a whole."""

    probability: float  # that it brings in a fault that is fixed within a year
    percentile: float  # the percentage of the project's recent commits that were less risky than its riskiest commit
    expected_faults: float
    reasons: tuple[str, ...]
    riskiest_commit: str | None = None  # if the change has several


NO_RISK = ChangeRisk(0.0, 0.0, 0.0, ("adds or edits no production code",))


@dataclass(frozen=True, slots=True)
class RankedMethod(Method):
    rank: int
    line: int  # where to look: the first changed line, or else the method's first
    probability: float  # that it needs a bug fix within a year; in a change, that the change brings a fault in
    expected_faults: float
    score: float  # expected faults for the effort of reading
    reasons: tuple[str, ...] = ()
    tested: Tested | None = None  # None: no report says
    diff: Diff | None = None  # only in the list of a change
    reading: Reading | None = None  # None: `audit` has not read this version of the method
    unfixed: tuple[UnfixedCopy, ...] = ()  # the likeliest first
    source: str | None = None  # from `start_line` to `end_line`; this and `fixes` only on request
    fixes: tuple[PastFix, ...] = ()  # newest first


@dataclass(frozen=True, slots=True)
class RankedClass:
    rank: int
    class_name: str
    short_name: str
    path: str
    line: int  # of its riskiest method
    start_line: int  # from its first listed method to its last
    end_line: int
    methods: int
    statements: int
    probability: float  # that any of its methods needs a bug fix, if they fail independently
    expected_faults: float
    score: float
    reasons: tuple[str, ...] = ()
    tested: Tested | None = None


@dataclass(frozen=True, slots=True)
class RankedCommit:
    rank: int
    commit: str
    date: date
    subject: str
    risk: ChangeRisk
    methods: tuple[RankedMethod, ...]  # in the order in which to read them


RankedEntry = RankedMethod | RankedClass


@dataclass(frozen=True, slots=True)
class Ranking:
    commit: str
    budget: Budget
    methods: tuple[RankedMethod, ...] = ()
    classes: tuple[RankedClass, ...] = ()
    commits: tuple[RankedCommit, ...] = ()
    level: Level = "method"
    order: Order = "score"
    group_by: Grouping | None = None
    share: ReviewerShare | None = None  # The rows are only this part. Ranks and counts are those of the whole list.
    of_change: bool = False  # The candidates are what a range or the index touches.
    change: ChangeRisk | None = None  # of that change
    since: str | None = None  # They are what differs from this release, revision or date.
    with_coverage: bool = False
    candidates: int = 0  # methods or classes, before the budget's cut
    within_budget: int = 0
    expected_faults: float = 0.0  # in those within the budget
    expected_share: float | None = None  # the same, as a share of next year's bug fixes
    too_long: tuple[RankedMethod, ...] = ()  # among the riskiest methods, yet beyond the budget for their size
    reviewed: int = 0  # methods left out for their marks
    reviewed_in_change: tuple[Method, ...] = ()  # A change's own author may have set the marks, so they are named.
    newly_reviewed: tuple[RankedMethod, ...] = ()  # those of them whose marks the change itself adds
    unread: tuple[UnreadFile, ...] = ()  # production files of the change that could not be read
    unfixed: tuple[UnfixedCopy, ...] = ()  # the copies that the change's commits missed
    newly_reviewed_copies: tuple[UnfixedCopy, ...] = ()  # those that a mark clears which the base lacks
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> tuple[RankedEntry, ...]:
        return self.classes if self.level == "class" else self.methods


@dataclass(frozen=True, slots=True)
class Warnings:
    """Where a change stands, and if it is risky enough for a warning, the methods that hold most of its risk."""

    commit: str
    base: str | None
    methods: tuple[RankedMethod, ...] = ()
    newly_reviewed: tuple[RankedMethod, ...] = ()  # risky, but cleared by a mark that the base lacks
    change: ChangeRisk | None = None  # None if there is no base to compare with
    warn_share: float = 0  # the setting fault.warn
    all_reviewed: bool = False  # It is risky enough, but each method to warn about has a mark.
    strict: bool = False  # the setting fault.strict
    checked_out: bool = True  # If not, the places are not those of the working tree.
    unread: tuple[UnreadFile, ...] = ()  # production files of the change that could not be read
    unfixed: tuple[UnfixedCopy, ...] = ()  # the copies that the change's commits missed
    newly_reviewed_copies: tuple[UnfixedCopy, ...] = ()  # those that a mark clears which the base lacks
    notes: tuple[str, ...] = ()
