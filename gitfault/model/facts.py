"""For each topic of the model of methods, one plain fact about a method, with its real values.

Facts are counted from the history and the code. They are not read from the features, whose values mean little to a
reader.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from gitfault.features.feature import Topic
from gitfault.features.method import MethodFeatures
from gitfault.git.repository import encode
from gitfault.history.columns import Floats, Ints, Mask, Matrix, Rows, distinct
from gitfault.history.inventory import class_of
from gitfault.history.moment import month_of
from gitfault.history.tables import DAY, NONE, ChangeKind
from gitfault.labels.faults import FaultLabels
from gitfault.labels.fixes import THRESHOLD
from gitfault.languages.measures import name_of
from gitfault.model.reasons import Fact, Factor, by_topic, choose_reasons, count_or_no

ReadClauses = Callable[[Sequence[int]], Mapping[int, bytes]]  # of some of the snapshot's methods, by position

_SAMPLED_STATEMENTS = 64
# What a topic is about. It stands in for the topic's fact where the topic's other features outweigh that fact.
_ABOUT = {
    Topic.OWN_FIXES: "how often and how lately it may have had a bug fix, for its size",
    Topic.OWN_CHANGES: "how often, how lately and how it was changed",
    Topic.AGE: "when and how its lines were written",
    Topic.FILE_FIXES: "all the bug fixes in its file, for the file's size",
    Topic.FILE_CHANGES: "all the changes in its file, for the file's size",
    Topic.PACKAGE: "changes and bug fixes in its package and module, for their size",
    Topic.BRANCHING: "branches, conditions and catches, for its size",
    Topic.CONTENT: "its size, calls, literals and arithmetic",
    Topic.COMMENTS: "its comments, and the TODOs in its file",
    Topic.UNIQUENESS: "how rare its calls are, and how varied its file is",
    Topic.RESEMBLANCE: "bug fixes in methods with a similar name, parameters or calls",
    Topic.NEIGHBOURS: "changes and bug fixes in its callers, callees and related files",
}


class _Period(NamedTuple):
    days: float
    name: str


class _Commits(NamedTuple):
    """For each method, the commits of some kind in its history."""

    number: Floats
    last: Rows  # the newest, or NONE


class Explainer:
    """Methods are given by their positions in the snapshot."""

    def __init__(
        self, features: MethodFeatures, contributions: Callable[[Matrix], Floats], read_clauses: ReadClauses
    ) -> None:
        self._features, self._contributions, self._read_clauses = features, contributions, read_clauses
        self._facts = _Facts(features)

    def factors(self, methods: Rows) -> list[list[Factor]]:
        """For each method, all topics from the one that raises its score most to the one that lowers it most."""
        times = {topic: np.exp(sums - self._average[topic]).tolist() for topic, sums in self._by_topic(methods).items()}
        fixed_callees = self._facts.fixed_callees(methods.tolist(), self._read_clauses)
        factors = []
        for number, method in enumerate(methods.tolist()):
            facts = self._facts.of_method(method) | {Topic.NEIGHBOURS: fixed_callees.get(method)}
            of_method = [_factor(topic, times[topic][number], facts.get(topic)) for topic in _ABOUT]
            factors.append(sorted(of_method, key=lambda factor: -factor.times))
        return factors

    def reasons(self, methods: Rows) -> list[list[Factor]]:
        """The strongest comes first. Where nothing stands out, the last change still gives something to look at."""
        return [
            choose_reasons(self._with_last_bug(method, factors)) or [Factor.of("", 1, self._facts.last_change(method))]
            for method, factors in zip(methods.tolist(), self.factors(methods), strict=True)
        ]

    def _with_last_bug(self, method: int, factors: list[Factor]) -> list[Factor]:
        """A fix is also a change, so as a reason it gets the effect of both topics."""
        times = prod(factor.times for factor in factors if factor.topic in (Topic.OWN_FIXES, Topic.OWN_CHANGES))
        last_bug = Factor.of(Topic.OWN_FIXES.value, times, self._facts.own_fixes(method))
        return [last_bug, *(factor for factor in factors if factor.topic != Topic.OWN_FIXES)]

    def _by_topic(self, methods: Rows) -> dict[str, Floats]:
        return by_topic(self._contributions(self._features.matrix(methods)), self._features.topics)

    @cached_property
    def _average(self) -> dict[str, float]:
        """Contributions compare with the prior's projects. Less this average, they compare with this project."""
        ends = np.cumsum(self._features.snapshot.statements)
        sample = np.searchsorted(ends, np.linspace(1, ends[-1], _SAMPLED_STATEMENTS))
        return {topic: float(sums.mean()) for topic, sums in self._by_topic(sample).items()}


def _factor(topic: Topic, times: float, fact: Fact | None) -> Factor:
    """A fact that points against the model would only confuse, and is never given."""
    agrees = fact and fact.raises == (times > 1)
    return Factor.of(topic.value, times, fact if fact and agrees else Fact(_ABOUT[topic], times > 1))


class _Facts:
    def __init__(self, features: MethodFeatures) -> None:
        snapshot, activity = features.snapshot, features.activity
        self._features, self._snapshot, self._activity = features, snapshot, activity
        self._history = snapshot.past.history
        self._year, self._two_years = self._whole_months(365), self._whole_months(730)
        # Changes as `log` lists them and fixes as `explain` does, so that a reader who looks finds the same number.
        is_edit = (snapshot.changes.change & (ChangeKind.BODY | ChangeKind.DECLARATION) > 0) & ~snapshot.is_introduction
        changes_old_code = np.isin(snapshot.change_rows, FaultLabels(snapshot.past).versions, kind="table")
        is_fix = changes_old_code & (activity.fix_likelihood >= THRESHOLD)
        self._fixes, self._edits = self._commits(is_fix), self._commits(is_edit)
        self._introductions = self._commits(snapshot.is_introduction)
        self._recent_edits = snapshot.by_method(is_edit & self._within(self._year))

        files, packages = np.arange(len(snapshot.first_of_file)), snapshot.package_of_file
        is_recent_change = (is_edit | snapshot.is_introduction) & self._within(self._year)
        self._fixes_of_file = self._count_commits(files, is_fix & self._within(self._two_years))
        self._changes_of_file = self._count_commits(files, is_recent_change)
        self._fixes_of_package = self._count_commits(packages, is_fix & self._within(self._year))
        self._changes_of_package = self._count_commits(packages, is_recent_change)

    def of_method(self, method: int) -> dict[Topic, Fact | None]:
        file = self._snapshot.file_of_method[method]
        return {
            Topic.OWN_FIXES: self.own_fixes(method),
            Topic.OWN_CHANGES: self._own_changes(method),
            Topic.AGE: self._age(method),
            Topic.FILE_FIXES: self._file_fixes(file),
            Topic.FILE_CHANGES: self._file_changes(file),
            Topic.PACKAGE: self._package(self._snapshot.package_of_file[file]),
            Topic.BRANCHING: self._branching(method),
            Topic.CONTENT: self._content(method),
            Topic.COMMENTS: self._comments(method),
            Topic.UNIQUENESS: self._uniqueness(method),
        }

    def last_change(self, method: int) -> Fact:
        for commits, verb in ((self._edits, "last changed"), (self._introductions, "added")):
            if (commit := commits.last[method]) != NONE:
                return self._about_commit(f"{verb} in", commit, usefulness=1)
        return Fact("nothing stands out", raises=False)

    def fixed_callees(self, methods: Sequence[int], read_clauses: ReadClauses) -> dict[int, Fact]:
        """Calls have no types. So a callee is named only if it has no namesake, and the code shows it to be meant."""
        snapshot, calls = self._snapshot, self._features.calls
        package, last_fix = snapshot.package_of_file[snapshot.file_of_method], self._fixes.last
        lately_fixed = (last_fix != NONE) & (snapshot.days[last_fix] <= self._two_years.days)
        callee_of_key = np.full(calls.size, NONE)
        eligible = np.flatnonzero(lately_fixed & (calls.namesakes[calls.own] == 1))
        callee_of_key[calls.own[eligible]] = eligible
        callers, callees = calls.caller, callee_of_key[calls.called]
        possible = np.isin(callers, methods) & (callees != NONE) & (callees != callers)
        possible &= package[callees] == package[callers]
        callers, callees = callers[possible], callees[possible]
        oldest_fix_first = np.argsort(-snapshot.days[last_fix[callees]], kind="stable")

        clauses = read_clauses(distinct(callers).tolist())
        facts = {}
        for caller, callee in zip(callers[oldest_fix_first].tolist(), callees[oldest_fix_first].tolist(), strict=True):
            name, owners = self._name(callee), snapshot.versions.owner
            owner, path = (self._history.strings[column[callee]] for column in (owners, snapshot.versions.path))
            class_name = class_of(owner, path).rpartition(".")[2]
            if _surely_calls(clauses.get(caller, b""), name, class_name, same_class=owners[caller] == owners[callee]):
                facts[caller] = Fact(f"calls {name}(), which had a bug in {self._month(last_fix[callee])}", True, 2)
        return facts

    def own_fixes(self, method: int) -> Fact:
        count, last = self._fixes.number[method], self._fixes.last[method]
        if not count:
            return Fact("no bug fix so far", raises=False)
        return self._about_commit("had a bug in" if count == 1 else f"had {count:.0f} bugs, the last in", last, 4)

    def _own_changes(self, method: int) -> Fact:
        count, last, recent = self._edits.number[method], self._edits.last[method], self._recent_edits[method]
        if not count:
            return Fact("unchanged since it was written", raises=False)
        usefulness = 2 * (count > self._fixes.number[method])  # Its fixes have a fact of their own.
        if recent > 1:
            return Fact(f"changed {recent:.0f} times {self._year.name}", True, usefulness)
        if count > 1:
            return self._about_commit(f"changed {count:.0f} times, last in", last, usefulness)
        return self._about_commit("changed in", last, usefulness)._replace(raises=self._is_recent(last))

    def _age(self, method: int) -> Fact | None:
        if (commit := self._introductions.last[method]) == NONE:
            return None
        if self._is_recent(commit):
            return self._about_commit("new in", commit, 1.5)
        return Fact(f"added in {self._month(commit)}", raises=False)

    def _file_fixes(self, file: int) -> Fact:
        count = self._fixes_of_file[file]
        text = f"{count_or_no(count, 'bug fix', 'bug fixes')} in its file {self._two_years.name}"
        return Fact(text, count > 0, min(count, 4) / 2, shared=True)

    def _file_changes(self, file: int) -> Fact:
        count = self._changes_of_file[file]
        return Fact(f"{count_or_no(count, 'change')} in its file {self._year.name}", count > 2, count > 2, shared=True)

    def _package(self, package: int) -> Fact:
        fixes, changes = self._fixes_of_package[package], self._changes_of_package[package]
        amount = count_or_no(fixes, "bug fix", "bug fixes") if fixes > 2 else count_or_no(changes, "change")
        return Fact(f"{amount} in its package {self._year.name}", changes > 2, 0.3 * (changes > 2), shared=True)

    def _branching(self, method: int) -> Fact:
        branches, nesting = self._snapshot.own.complexity[method] - 1, self._snapshot.own.nesting[method]
        depth = f", nested {nesting} deep" if nesting > 1 else ""
        return Fact(count_or_no(branches, "branch", "branches") + depth, branches > 1, 1.5 * (branches > 3))

    def _content(self, method: int) -> Fact:
        own = self._snapshot.own
        calls, statements, is_deprecated = own.call_sites[method], own.statements[method], own.deprecations[method] > 0
        text = f"{count_or_no(calls, 'call')} in {count_or_no(statements, 'statement')}"
        return Fact(f"deprecated, with {text}" if is_deprecated else text, calls > statements and not is_deprecated)

    def _comments(self, method: int) -> Fact:
        lines, todos = self._snapshot.own.comment_lines[method], self._snapshot.own.todo_comments[method]
        if todos:
            return Fact(f"{count_or_no(todos, 'comment')} with a TODO or a workaround", True, 2)
        return Fact(f"{count_or_no(lines, 'line')} of comments" if lines else "no comments", lines > 0)

    def _uniqueness(self, method: int) -> Fact:
        others = self._features.columns["same_shape"][method] - 1
        return Fact(f"{count_or_no(others, 'other method')} of the same shape and calls", others == 0)

    def _about_commit(self, text_before_month: str, commit: int, usefulness: float) -> Fact:
        return Fact(f"{text_before_month} {self._month(commit)}", True, usefulness, commit=self._history.ids[commit])

    def _commits(self, chosen: Mask) -> _Commits:
        snapshot, moment = self._snapshot, self._snapshot.moment
        commits, methods = self._activity.commits[chosen], snapshot.method_of_change[chosen]
        # The digest only breaks ties, so that the result does not depend on the order in which commits were mined.
        oldest_first = np.lexsort((snapshot.changes.digest[chosen], moment.entered[commits], moment.times[commits]))
        newest = np.full(len(snapshot) + 1, NONE)
        np.maximum.at(newest, methods[oldest_first], np.arange(len(commits)))
        last = np.append(commits[oldest_first], NONE)[newest]
        return _Commits(snapshot.by_method(chosen), last[snapshot.position_of_identity])

    def _count_commits(self, group_of_file: Rows, chosen: Mask) -> Ints:
        """For each group of files, the commits that made any of the chosen changes in it."""
        chosen = chosen & (self._snapshot.file_of_change < len(group_of_file))
        groups = group_of_file[self._snapshot.file_of_change[chosen]]
        pairs = distinct(groups << 32 | self._activity.commits[chosen])
        return np.bincount(pairs >> 32, minlength=len(group_of_file))

    def _name(self, method: int) -> str:
        return name_of(self._history.strings[self._snapshot.versions.signature[method]])

    def _is_recent(self, commit: int) -> bool:
        return bool(self._snapshot.days[commit] <= self._two_years.days)

    def _within(self, period: _Period) -> Mask:
        return self._activity.days <= period.days

    def _month(self, commit: int) -> str:
        return month_of(self._snapshot.moment.times.item(commit))

    def _whole_months(self, days: int) -> _Period:
        """A count "since May" must hold all of May."""
        now = self._snapshot.moment.time
        then = datetime.fromtimestamp(max(now - days * DAY, 0), UTC)
        start = int(then.replace(day=1, hour=0, minute=0, second=0).timestamp())
        return _Period((now - start) / DAY, f"since {month_of(start)}")


def _surely_calls(clauses: bytes, name: str, class_name: str, *, same_class: bool) -> bool:
    """Whether every call of this name in a method's body goes to the given class."""
    body = clauses.partition(b"\n")[2]
    calls = re.findall(rb"(?<![\w$])([\w$]*\s*\.\s*)?%b\s*\(" % re.escape(encode(name)), body)
    is_constructor = name == class_name
    allowed = {encode(f"{class_name}."), *([b"", b"this."] if same_class or is_constructor else [])}
    receivers = {receiver.replace(b" ", b"") for receiver in calls}
    return bool(receivers) and receivers <= allowed
