"""Counts what each edit does, and compares it with the other edits of its commit."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from gitfault.features.change.background import Background
from gitfault.features.feature import Direction, Feature, Topic
from gitfault.history.columns import Floats, Ints, Mask, Matrix, Numbers, among, count_equal, exact, spans
from gitfault.history.edits import Edits
from gitfault.history.tables import DAY, ChangeKind, Versions
from gitfault.languages.measures import Measures

RAISES, LOWERS = Direction.RAISES, Direction.LOWERS
_NEVER_DAYS = 10_000
_LONG_EDIT = 40  # clauses


class ChangeFeatures:
    """Each column has a value for each edit. `is_fix` is for each commit, and is read for `related_commits` only."""

    def __init__(self, edits: Edits, background: Background, is_fix: Mask) -> None:
        self.edits, self.is_fix, self.background = edits, is_fix, background.of(edits)
        history, table = edits.history, edits.table
        self.now = history.measures_of(table.version)
        self.before = Measures(*(column * ~edits.is_new for column in history.measures_of(table.previous)))
        self.written, self.erased = table.written.astype(float), table.erased.astype(float)
        # A new method may be old code that was moved into it.
        self._own_share = np.where(edits.is_new, self.written / np.maximum(edits.versions.clauses, 1), 1)
        self.added_branches = self._added(self.now.complexity - edits.is_new, self.before.complexity) * edits.is_method

        calls, old_calls = self._calls(edits.versions), self._calls(edits.before)
        added_calls = calls[~among(calls, old_calls[~edits.is_new[old_calls >> 32]])]
        self._caller, self._callee = added_calls >> 32, added_calls & 0xFFFFFFFF
        self.new_callees = self._sum(self._caller, np.ones(len(added_calls)))
        self._same_edits = count_equal(
            table.commit, table.written, table.erased, self.now.call_sites - self.before.call_sites,
            self.now.complexity - self.before.complexity, self._sum(self._caller, self._callee).astype(np.int64),
        )  # fmt: skip

        self.all = [
            *self._amount(),
            *self._branching(),
            *self._rewriting(),
            *self._new_calls(),
            *self._content(),
            *self._repetition(),
            *self._age(),
            *self._standing(),
            *self._earlier_changes(),
            *self._commit(),
        ]

    @cached_property
    def matrix(self) -> Matrix:
        return np.array([feature.values for feature in self.all], np.float32).T

    @property
    def exposure(self) -> Floats:
        """Before any feature counts, faults grow with the root of an edit's size, and in a long edit with its size."""
        size = self.written + 0.3 * self.erased
        return np.sqrt((size + 1) * (size / _LONG_EDIT + 1))

    @property
    def changed_lines(self) -> Floats:
        """About how many lines of each edit a reviewer has to read. A change of nesting indents some of the others."""
        now, before = self.now, self.before
        indented = 0.2 * before.lines * (now.nesting != before.nesting)
        return np.clip(np.maximum(now.lines - before.lines, 0) + self.edits.table.retyped + indented, 1, now.lines + 1)

    def _amount(self) -> Iterator[Feature]:
        edits, topic = self.edits, Topic.AMOUNT
        yield Feature(topic, "written", self.written, RAISES)
        yield Feature(topic, "growth", np.maximum(self.written - self.erased, 0), RAISES)
        yield Feature(topic, "only_moves_code", self.written + self.erased == 0, LOWERS)
        yield Feature(topic, "is_new", edits.is_new)
        yield Feature(topic, "share_of_method", self.written / np.maximum(edits.versions.clauses, 1))
        yield Feature(topic, "added_assignments", self._added(self.now.assignments, self.before.assignments))
        yield Feature(topic, "added_locals", self._added(self.now.local_variables, self.before.local_variables))
        yield Feature(topic, "added_comments", self._added(self.now.comment_lines, self.before.comment_lines))
        yield Feature(topic, "added_literals", self._added(self.now.literals, self.before.literals))
        yield Feature(topic, "added_characters", self._added(self.now.characters, self.before.characters))
        yield Feature(topic, "added_locks", self._added(self.now.locks, self.before.locks), RAISES)
        size = (self.written + 0.3 * self.erased) / np.sqrt(self._same_edits) * np.where(edits.is_method, 1, 0.3) + 0.01
        yield Feature(topic, "share_of_commit", size / self._in_commit(size), RAISES)

    def _branching(self) -> Iterator[Feature]:
        now, before, topic = self.now, self.before, Topic.NEW_BRANCHES
        yield Feature(topic, "added_branches", self.added_branches, RAISES)
        yield Feature(topic, "untested_branches", self.added_branches * (self.edits.table.test_files == 0), RAISES)
        yield Feature(topic, "added_paths", self._added(np.log2(now.paths + 1.0), np.log2(before.paths + 1.0)), RAISES)
        yield Feature(topic, "added_logic", self._added(now.logic, before.logic), RAISES)
        yield Feature(topic, "added_nesting", self._added(now.nesting, before.nesting), RAISES)
        yield Feature(Topic.CONTENT, "added_null_tests", self._added(now.null_tests, before.null_tests))
        yield Feature(Topic.CONTENT, "added_returns", self._added(now.returns, before.returns))
        yield Feature(Topic.CONTENT, "added_throws", self._added(now.throws, before.throws))

    def _rewriting(self) -> Iterator[Feature]:
        now, before, old, topic = self.now, self.before, self.edits.old_clauses, Topic.REWRITING
        yield Feature(topic, "replaced", np.minimum(self.written, self.erased), RAISES)
        yield Feature(Topic.CONTENT, "erased", self.erased)
        yield Feature(topic, "conditions_changed", self.edits.table.conditions_changed, RAISES)
        yield Feature(Topic.CONTENT, "removed_branches", np.maximum(before.complexity - now.complexity, 0))
        guards, old_guards = (one.null_tests + one.catches + one.throws + one.locks for one in (now, before))
        yield Feature(topic, "removed_guards", np.maximum(old_guards - guards, 0), RAISES)
        from_fixes = old.count * self.is_fix[old.written_by]
        yield Feature(topic, "removed_from_fixes", self._sum(old.edit, from_fixes * old.removed), RAISES)
        share = self._sum(old.edit, from_fixes) / np.maximum(self._sum(old.edit, old.count), 1)
        yield Feature(topic, "share_from_fixes", share, RAISES)
        yield Feature(Topic.CONTENT, "beside_insertions", self._sum(old.edit, old.count * ~old.removed))

    def _new_calls(self) -> Iterator[Feature]:
        repeats = count_equal(self.edits.table.commit[self._caller], self._callee)
        yield Feature(Topic.NEW_CALLS, "new_callees", self.new_callees * self._own_share)
        yield Feature(Topic.NEW_CALLS, "new_callees_of_its_own", self._sum(self._caller, 1 / repeats), RAISES)
        yield Feature(Topic.NEW_CALLS, "added_calls", self._added(self.now.call_sites, self.before.call_sites))

    def _content(self) -> Iterator[Feature]:
        edits, now, before, topic = self.edits, self.now, self.before, Topic.CONTENT
        yield Feature(topic, "is_method", edits.is_method)
        yield Feature(topic, "statements", now.statements)
        yield Feature(topic, "nesting", now.nesting)
        yield Feature(topic, "callees", edits.versions.callees)
        yield Feature(topic, "call_density", now.call_sites / (now.statements + 1))
        yield Feature(topic, "is_constructor", now.is_constructor)
        yield Feature(topic, "is_deprecated", now.deprecations > 0)
        yield Feature(topic, "changes_parameters", ~edits.is_new & (now.parameters != before.parameters))
        only_declaration = edits.versions.change & ChangeKind.CODE == ChangeKind.DECLARATION
        yield Feature(topic, "only_declaration", only_declaration & (self.written <= 1))
        # Neither logic nor calls differ: most often a message, a constant or a name does.
        counts = ("statements", "complexity", "logic", "call_sites", "negations", "minuses", "assignments")
        same_counts = np.all([getattr(now, name) == getattr(before, name) for name in counts], axis=0)
        same_logic = same_counts & (edits.table.conditions_changed == 0) & (self.new_callees == 0)
        yield Feature(topic, "same_logic", same_logic, LOWERS)

    def _repetition(self) -> Iterator[Feature]:
        """The same edit in many methods is mechanical, and seldom wrong."""
        table, topic = self.edits.table, Topic.REPETITION
        yield Feature(topic, "same_edits", self._same_edits, LOWERS)
        same_size = count_equal(table.commit, table.written, table.erased, self.now.characters - self.before.characters)
        yield Feature(topic, "edits_of_same_size", same_size, LOWERS)
        yield Feature(topic, "same_signatures", count_equal(table.commit, self.edits.versions.signature))
        methods = self._in_commit(np.ones(len(table)))
        yield Feature(topic, "varied_share", self._in_commit(1 / self._same_edits) / methods, RAISES)

    def _age(self) -> Iterator[Feature]:
        edits, old, times = self.edits, self.edits.old_clauses, self.edits.history.commits.time
        days = np.maximum(times[edits.table.commit[old.edit]] - times[old.written_by], 0) / DAY
        youngest = np.where(edits.is_new, 0.0, _NEVER_DAYS)
        np.minimum.at(youngest, old.edit, days)
        yield Feature(Topic.AGE, "youngest_clause_days", youngest)
        mean = self._sum(old.edit, old.count * np.log1p(days)) / np.maximum(self._sum(old.edit, old.count), 1)
        yield Feature(Topic.AGE, "mean_log_days", mean)
        idle = np.maximum(times[edits.table.commit] - times[edits.before.commit], 0) / DAY
        yield Feature(Topic.AGE, "idle_days", idle * ~edits.is_new)

    def _standing(self) -> Iterator[Feature]:
        """A method that is newer than the background takes the standing of its file, or else of its package."""
        method, file, package = self.background
        of_file = np.where(file.statements > 0, file.standing, package.standing)
        yield Feature(Topic.STANDING, "standing", np.where(method.statements > 0, method.standing, of_file), RAISES)
        yield Feature(Topic.STANDING, "file_standing", of_file, RAISES)
        yield Feature(Topic.STANDING, "package_standing", package.standing, RAISES)
        yield Feature(Topic.STANDING, "file_statements", file.statements)

    def _earlier_changes(self) -> Iterator[Feature]:
        edits, topic = self.edits, Topic.EARLIER_CHANGES
        for name, places in self.background._asdict().items():
            yield Feature(topic, f"fault_rate_of_{name}", places.fault_rate, RAISES)
            yield Feature(topic, f"work_in_{name}", places.work)
        yield Feature(topic, "follows_a_fix", self.is_fix[edits.before.commit] & ~edits.is_new, RAISES)

    def _commit(self) -> Iterator[Feature]:
        edits, commit, topic = self.edits, self.edits.table.commit, Topic.COMMIT
        written = self._in_commit(self.written)
        yield Feature(topic, "commit_is_fix", self.is_fix[commit])
        yield Feature(topic, "commit_written", written)
        yield Feature(topic, "commit_erased", self._in_commit(self.erased))
        yield Feature(topic, "commit_new_share", self._in_commit(self.written * edits.is_new) / (written + 1))
        yield Feature(topic, "commit_edited_methods", self._in_commit(edits.is_method & ~edits.is_new))
        yield Feature(topic, "commit_branches", self._in_commit(self.added_branches))
        in_file = count_equal(commit, edits.versions.path)
        yield Feature(topic, "commit_files", self._in_commit(1 / in_file))
        yield Feature(topic, "edits_in_file", in_file)
        yield Feature(topic, "test_files", edits.table.test_files, LOWERS)

    def _added(self, now: Numbers, before: Numbers) -> Floats:
        return np.maximum(np.subtract(now, before, dtype=float), 0) * self._own_share

    def _calls(self, versions: Versions) -> Ints:
        """Each edit's position with the key of a method that it calls, as one number."""
        caller, positions = spans(versions.callees_offset, versions.callees)
        return caller << 32 | self.edits.history.callees.key[positions]

    def _sum(self, edit: Ints, amounts: Numbers) -> Floats:
        return np.bincount(edit, exact(amounts), len(self.edits)).astype(float)

    def _in_commit(self, amounts: Numbers) -> Floats:
        """For each edit, the sum over all edits of its commit."""
        _, commit = np.unique(self.edits.table.commit, return_inverse=True)
        return np.bincount(commit, exact(amounts))[commit].astype(float)
