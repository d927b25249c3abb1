"""Says why a method scores as it does: the model's own contributions, by topic, in words with the real values."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from gitfault.history.fixes import THRESHOLD
from gitfault.history.tables import DAY, Floats, Mask, Rows, Table
from gitfault.measures.predictors import NEVER_DAYS, Predictors, Topic

_MOST_REASONS = 3
_NOTABLE = 1.04
# The locale must not change a cached result.
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
# What happened to the method itself tells a reviewer more than what holds for all its neighbours.
_TELLS_MORE = {
    Topic.OWN_FIXES: 4,
    Topic.OWN_CHANGES: 2,
    Topic.NEW_CODE: 1.5,
    Topic.FILE_FIXES: 1.5,
    Topic.BRANCHING: 1.5,
}


@dataclass(frozen=True, slots=True)
class Factor:
    topic: Topic
    text: str
    times: float  # it multiplies the expected faults for each statement by this, against the project's average code
    alarming: bool  # whether the text by itself is a reason to look


def reasons(factors: list[Factor]) -> list[str]:
    raising = [factor for factor in factors if factor.alarming and factor.times > 1]
    raising.sort(key=lambda factor: -np.log(factor.times) * _TELLS_MORE.get(factor.topic, 1))
    chosen = [factor for factor in raising if factor.times >= _NOTABLE][:_MOST_REASONS] or raising[:1] or factors[:1]
    return [factor.text for factor in chosen]


class Explainer:
    def __init__(self, predictors: Predictors, contributions: Callable[[Table], Floats]) -> None:
        self._predictors, self._contributions = predictors, contributions
        self._snapshot, self._activity = predictors.snapshot, predictors.activity
        self._is_fix: Mask = self._activity.edits & (self._activity.likelihood >= THRESHOLD)
        self._last_year: Mask = self._activity.days <= 365

    def factors(self, rows: Rows) -> list[list[Factor]]:
        """For each method, all topics from the one that raises it most to the one that lowers it most."""
        lifts = np.exp(self._by_topic(rows) - self._average).tolist()
        describers = {topic: getattr(self, f"_{topic.name.lower()}") for topic in Topic}
        explained = []
        for row, of_topic in zip(rows.tolist(), lifts, strict=True):
            told = ((topic, describers[topic](row), times) for topic, times in zip(Topic, of_topic, strict=True))
            factors = [Factor(topic, text, times, bool(alarming)) for topic, (text, alarming), times in told]
            explained.append(sorted(factors, key=lambda factor: -factor.times))
        return explained

    def _by_topic(self, rows: Rows) -> Floats:
        contributions, topics = self._contributions(self._predictors.matrix(rows)), np.array(self._predictors.topics)
        return np.column_stack([contributions[:, topics == topic].sum(axis=1) for topic in Topic])

    @cached_property
    def _average(self) -> Floats:
        """Contributions are against the projects that the prior saw. An even sample of statements brings them home."""
        ends = np.cumsum(self._snapshot.statements)
        return self._by_topic(np.searchsorted(ends, np.linspace(1, ends[-1], 64))).mean(axis=0)

    def _own_fixes(self, row: int) -> tuple[str, bool]:
        count, days = (column[row] for column in self._fixes)
        if not count:
            return "never fixed", False
        return (
            f"fixed in {self._month(days)}" if count == 1 else f"{count:.0f} fixes, the last in {self._month(days)}"
        ), True

    def _own_changes(self, row: int) -> tuple[str, bool]:
        recent, count, days = (column[row] for column in self._changes)
        if not count:
            return "unchanged since it was written", False
        if count == 1:
            return f"changed in {self._month(days)}", recent > 0 and not self._fixes[0][row]
        if recent > 1:
            return f"{recent:.0f} changes since {self._month(365)}", True
        return f"{count:.0f} changes, the last in {self._month(days)}", count > self._fixes[0][row]

    def _new_code(self, row: int) -> tuple[str, bool]:
        age, line_age = (self._predictors.columns[name][row] for name in ("age", "mean_line_age"))
        if age <= 730 and line_age <= age + 1:
            return f"new in {self._month(age)}", True
        return f"its lines date from {self._month(line_age)} on average", line_age <= 730

    def _file_fixes(self, row: int) -> tuple[str, bool]:
        count = self._file_commits[0][self._snapshot.file_of_method[row]]
        return f"{_counted(count, 'fix', 'fixes')} in its file since {self._month(730)}", count > 0

    def _file_changes(self, row: int) -> tuple[str, bool]:
        count = self._file_commits[1][self._snapshot.file_of_method[row]]
        return f"{_counted(count, 'change')} in its file since {self._month(365)}", count > 1

    def _package(self, row: int) -> tuple[str, bool]:
        package = self._snapshot.package_of_file[self._snapshot.file_of_method[row]]
        fixes, changes = (column[package] for column in self._package_commits)
        told = f"{_counted(changes, 'change')}{f', {fixes} of them fixes,' if fixes > 1 else ''}"
        return f"{told} in its package since {self._month(365)}", changes > 2

    def _branching(self, row: int) -> tuple[str, bool]:
        branches, nesting = self._snapshot.own["complexity"][row] - 1, self._snapshot.own["nesting"][row]
        return _counted(branches, "branch", "branches") + (
            f", nested {nesting} deep" if nesting > 1 else ""
        ), branches > 1

    def _content(self, row: int) -> tuple[str, bool]:
        calls, statements = self._snapshot.own["call_sites"][row], self._snapshot.statements[row]
        deprecated = "deprecated; " if self._snapshot.own["deprecations"][row] else ""
        return f"{deprecated}{_counted(calls, 'call')} in {_counted(statements, 'statement')}", calls > max(
            statements, 3
        )

    def _comments(self, row: int) -> tuple[str, bool]:
        lines, doubts = self._snapshot.own["comment_lines"][row], self._snapshot.own["doubts"][row]
        if doubts:
            return f"{_counted(doubts, 'comment')} with a TODO or a workaround", True
        return f"{_counted(lines, 'line')} of comments in its body", lines > 2

    def _uniqueness(self, row: int) -> tuple[str, bool]:
        others = self._predictors.columns["lookalikes"][row] - 1
        return f"{_counted(others, 'other method')} of the same shape and calls", False

    def _resemblance(self, row: int) -> tuple[str, bool]:
        lift = np.exp(self._predictors.columns["fixes_of_same_calls"][row])
        if not self._predictors.calls.counts[row] or not self._is_fix.any():
            return "how methods with a like name or calls have fared", False
        return f"methods with its calls get {lift:.1f}× the usual fixes", lift >= 1.3

    def _neighbours(self, row: int) -> tuple[str, bool]:
        count = self._fixed_callees[row]
        return f"calls {_counted(count, 'method')} fixed since {self._month(730)}", count > 0

    @cached_property
    def _fixes(self) -> tuple[Floats, Floats]:
        return self._snapshot.by_method(self._is_fix), self._activity.days_since(self._is_fix, never=NEVER_DAYS)

    @cached_property
    def _changes(self) -> tuple[Floats, Floats, Floats]:
        edits, count = self._activity.edits, self._snapshot.by_method
        return count(edits & self._last_year), count(edits), self._activity.days_since(edits, never=NEVER_DAYS)

    @cached_property
    def _file_commits(self) -> tuple[Table, Table]:
        files = np.arange(len(self._snapshot.first_of_file))
        fixes, changes = self._is_fix & (self._activity.days <= 730), self._activity.writes & self._last_year
        return self._commits_in(files, fixes), self._commits_in(files, changes)

    @cached_property
    def _package_commits(self) -> tuple[Table, Table]:
        packages = self._snapshot.package_of_file
        fixes, changes = self._is_fix & self._last_year, self._activity.writes & self._last_year
        return self._commits_in(packages, fixes), self._commits_in(packages, changes)

    @cached_property
    def _fixed_callees(self) -> Floats:
        """Only calls that can mean no other method count."""
        calls = self._predictors.calls
        fixed = np.bincount(calls.own, self._fixes[1] <= 730, calls.size)
        return calls.over_calls((calls.namesakes == 1) * fixed)

    def _commits_in(self, group_of_file: Rows, counted: Mask) -> Table:
        counted = counted & (self._snapshot.file_of_change < len(group_of_file))
        groups = group_of_file[self._snapshot.file_of_change[counted]]
        return np.bincount(
            np.unique(groups << 32 | self._activity.commits[counted]) >> 32, minlength=len(group_of_file)
        )

    def _month(self, days_ago: float) -> str:
        """A date stays true however long the repository then lies still, as "3 weeks ago" would not."""
        date = datetime.fromtimestamp(max(self._snapshot.moment.time - days_ago * DAY, 0), UTC)
        return f"{_MONTHS[date.month - 1]} {date.year}"


def _counted(count: float, one: str, many: str = "") -> str:
    return f"{count:.0f} {one}" if count == 1 else f"{count or 'no':{'.0f' if count else ''}} {many or one + 's'}"
