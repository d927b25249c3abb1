"""For each topic of the model, one plain fact about a method, with its real values.

Facts are counted from the history and the code, not read from the features, whose values mean little to a reader.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gitfault.features.feature import Topic
from gitfault.features.method import MethodFeatures
from gitfault.history.columns import Floats, Mask, Rows, UntypedArray, distinct
from gitfault.history.tables import DAY, ChangeKind
from gitfault.labels.faults import FaultLabels
from gitfault.labels.fixes import THRESHOLD
from gitfault.languages.measures import name_of

# The locale must not change a cached result.
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


class Fact(NamedTuple):
    text: str
    raises: bool  # whether a reader would expect it to raise the score
    tells: float = 0  # how much of a reason to look it is by itself: 0 is none, and 1 is ordinary
    shared: bool = False  # It holds for the method's neighbours too.


class _Period(NamedTuple):
    days: float
    name: str


class Facts:
    def __init__(self, features: MethodFeatures) -> None:
        self._features, self._snapshot, self._activity = features, features.snapshot, features.activity
        # Changes as `log` lists them and fixes as `explain` does, so that a reader who looks finds the same number.
        in_code = self._snapshot.changes.change & (ChangeKind.BODY | ChangeKind.DECLARATION) > 0
        self._is_edit: Mask = in_code & ~self._snapshot.is_introduction
        mending = np.isin(self._snapshot.change_rows, FaultLabels(self._snapshot.past).versions, kind="table")
        self._is_fix: Mask = mending & (self._activity.fix_likelihood >= THRESHOLD)
        self._year, self._two_years = self._whole_months(365), self._whole_months(730)
        # Each topic's fact, and what to say in its place where the topic's other measures outweigh it
        self._on_topic: dict[Topic, tuple[Callable[[int], Fact | None], str]] = {
            Topic.OWN_FIXES: (self._own_fixes, "how often and how lately it may have been fixed, for its size"),
            Topic.OWN_CHANGES: (self._own_changes, "how often, how lately and how it was changed"),
            Topic.AGE: (self._age, "when and how its lines were written"),
            Topic.FILE_FIXES: (self._file_fixes, "all the fixes in its file, for the file's size"),
            Topic.FILE_CHANGES: (self._file_changes, "all the changes in its file, for the file's size"),
            Topic.PACKAGE: (self._package, "changes and fixes in its package and module, for their size"),
            Topic.BRANCHING: (self._branching, "branches, conditions and catches, for its size"),
            Topic.CONTENT: (self._content, "its size, calls, literals and arithmetic"),
            Topic.COMMENTS: (self._comments, "its comments, and the TODOs in its file"),
            Topic.UNIQUENESS: (self._uniqueness, "how rare its calls are, and how varied its file is"),
            Topic.RESEMBLANCE: (self._resemblance, "how methods with a like name, parameters or calls have fared"),
            Topic.NEIGHBOURS: (self._neighbours, "changes and fixes in its callers, callees and related files"),
        }

    def about(self, row: int, topic: Topic, *, raises: bool) -> Fact:
        """A fact that points against the model would only puzzle, and is never given."""
        tell, subject = self._on_topic[topic]
        fact = tell(row)
        return fact if fact and fact.raises == raises else Fact(subject, raises)

    def _own_fixes(self, row: int) -> Fact:
        count, days = (column[row] for column in self._fixes)
        if not count:
            return Fact("never fixed", False)
        month = self._month(days)
        return Fact(f"fixed in {month}" if count == 1 else f"{count:.0f} fixes, the last in {month}", True, 4)

    def _own_changes(self, row: int) -> Fact:
        recent, count, days = (column[row] for column in self._changes)
        tells = 2 * (count > self._fixes[0][row])  # Its fixes have a fact of their own.
        if not count:
            return Fact("unchanged since it was written", False)
        if count == 1:
            is_recent = days <= self._two_years.days
            return Fact(f"changed in {self._month(days)}", is_recent, tells * is_recent)
        if recent > 1:
            return Fact(f"{recent:.0f} changes {self._year.name}", True, tells)
        return Fact(f"{count:.0f} changes, the last in {self._month(days)}", True, tells)

    def _age(self, row: int) -> Fact:
        age, line_age = (column[row] for column in self._ages)
        if age <= self._two_years.days:
            return Fact(f"new in {self._month(age)}{', partly from older code' * int(line_age > age + 31)}", True, 1.5)
        is_recent = line_age <= self._two_years.days
        return Fact(f"its lines date from {self._month(line_age)} on average", is_recent, is_recent)

    def _file_fixes(self, row: int) -> Fact:
        count = self._file_commits[0][self._snapshot.file_of_method[row]]
        text = f"{_counted(count, 'fix', 'fixes')} in its file {self._two_years.name}"
        return Fact(text, count > 0, min(count, 4) / 2, shared=True)

    def _file_changes(self, row: int) -> Fact:
        count = self._file_commits[1][self._snapshot.file_of_method[row]]
        return Fact(f"{_counted(count, 'change')} in its file {self._year.name}", count > 2, count > 2, shared=True)

    def _package(self, row: int) -> Fact:
        package = self._snapshot.package_of_file[self._snapshot.file_of_method[row]]
        fixes, changes = (column[package] for column in self._package_commits)
        told = _counted(fixes, "fix", "fixes") if fixes > 2 else _counted(changes, "change")
        return Fact(f"{told} in its package {self._year.name}", changes > 2, 0.3 * (changes > 2), shared=True)

    def _branching(self, row: int) -> Fact:
        branches, nesting = self._snapshot.own.complexity[row] - 1, self._snapshot.own.nesting[row]
        depth = f", nested {nesting} deep" if nesting > 1 else ""
        return Fact(_counted(branches, "branch", "branches") + depth, branches > 1, 1.5 * (branches > 1))

    def _content(self, row: int) -> Fact:
        calls, statements = self._snapshot.own.call_sites[row], self._snapshot.statements[row]
        deprecated = "deprecated, with " if self._snapshot.own.deprecations[row] else ""
        text = f"{deprecated}{_counted(calls, 'call')} in {_counted(statements, 'statement')}"
        return Fact(text, calls > statements and not deprecated, calls > max(1.5 * statements, 4))

    def _comments(self, row: int) -> Fact:
        lines, todo_comments = self._snapshot.own.comment_lines[row], self._snapshot.own.todo_comments[row]
        if todo_comments:
            return Fact(f"{_counted(todo_comments, 'comment')} with a TODO or a workaround", True, 2)
        return Fact(f"{_counted(lines, 'line')} of comments" if lines else "no comments", lines > 0)

    def _uniqueness(self, row: int) -> Fact:
        others = self._features.columns["same_shape"][row] - 1
        return Fact(f"{_counted(others, 'other method')} of the same shape and calls", others == 0)

    def _resemblance(self, row: int) -> Fact | None:
        lift = np.exp(self._features.columns["fixes_of_same_calls"][row])
        if 0.85 < lift < 1.15 or not self._is_fix.any():
            return None
        text = f"code with the same calls is fixed {lift:.1f} times as often as the rest"
        return Fact(text, lift > 1, 0.5 * (lift >= 1.3))

    def _neighbours(self, row: int) -> Fact | None:
        """Calls have no types, so a callee is named only if it is in the same package and has no namesake."""
        snapshot, calls = self._snapshot, self._features.calls
        package, days = snapshot.package_of_file[snapshot.file_of_method], self._fixes[1]
        called = calls.called[slice(*np.searchsorted(calls.caller, [row, row + 1]))]
        callees = self._lately_fixed[np.isin(calls.own[self._lately_fixed], called)]
        callees = callees[(package[callees] == package[row]) & (callees != row)]
        if not len(callees):
            return None
        last = callees[np.argmin(days[callees])]
        return Fact(f"calls {name_of(snapshot.signatures[last])}(), fixed in {self._month(days[last])}", True, 2)

    @cached_property
    def _fixes(self) -> tuple[Floats, Floats]:
        return self._snapshot.by_method(self._is_fix), self._activity.days_since(self._is_fix, never=np.inf)

    @cached_property
    def _changes(self) -> tuple[Floats, Floats, Floats]:
        edits, count = self._is_edit, self._snapshot.by_method
        return count(edits & self._within(self._year)), count(edits), self._activity.days_since(edits, never=np.inf)

    @cached_property
    def _ages(self) -> tuple[Floats, Floats]:
        """The days since each method, and since its average line, was written."""
        snapshot = self._snapshot
        at_last_change = snapshot.past.history.measures.mean_age_days[snapshot.rows]
        born = snapshot.most_by_method(self._activity.days, default=np.inf)
        return born, at_last_change + snapshot.days[snapshot.versions.commit]

    @cached_property
    def _file_commits(self) -> tuple[UntypedArray, UntypedArray]:
        return self._fixes_and_changes(np.arange(len(self._snapshot.first_of_file)), self._two_years)

    @cached_property
    def _package_commits(self) -> tuple[UntypedArray, UntypedArray]:
        return self._fixes_and_changes(self._snapshot.package_of_file, self._year)

    @cached_property
    def _lately_fixed(self) -> Rows:
        calls = self._features.calls
        return np.flatnonzero((self._fixes[1] <= self._two_years.days) & (calls.namesakes[calls.own] == 1))

    def _fixes_and_changes(self, group_of_file: Rows, of_fixes: _Period) -> tuple[UntypedArray, UntypedArray]:
        def commits(counted: Mask) -> UntypedArray:
            counted = counted & (self._snapshot.file_of_change < len(group_of_file))
            groups = group_of_file[self._snapshot.file_of_change[counted]]
            pairs = distinct(groups << 32 | self._activity.commits[counted])
            return np.bincount(pairs >> 32, minlength=len(group_of_file))

        changes = (self._is_edit | self._snapshot.is_introduction) & self._within(self._year)
        return commits(self._is_fix & self._within(of_fixes)), commits(changes)

    def _within(self, period: _Period) -> Mask:
        return self._activity.days <= period.days

    def _whole_months(self, days: int) -> _Period:
        """A count "since May" must hold all of May."""
        start = self._date(days).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        return _Period((self._snapshot.moment.time - start.timestamp()) / DAY, f"since {self._month(days)}")

    def _month(self, days_ago: float) -> str:
        """A date stays true however long the repository then lies still, as "3 weeks ago" would not."""
        date = self._date(days_ago)
        return f"{_MONTHS[date.month - 1]} {date.year}"

    def _date(self, days_ago: float) -> datetime:
        return datetime.fromtimestamp(max(self._snapshot.moment.time - days_ago * DAY, 0), UTC)


def _counted(count: float, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{int(count) or 'no'} {many or one + 's'}"
