"""For each topic of the model of changes, one plain fact about some edits: one method's, or those of a whole change."""

from collections.abc import Callable

import numpy as np

from gitfault.features.change import ChangeFeatures
from gitfault.features.feature import Topic
from gitfault.history.columns import Mask, Rows
from gitfault.history.moment import month_of
from gitfault.history.tables import DAY, UNCOMMITTED
from gitfault.model.reasons import Fact, count_or_no

_RECENT_DAYS = 60
_RISKIEST_SHARE = 0.1
_LONG_METHOD = 30  # statements


class ChangeFacts:
    def __init__(self, features: ChangeFeatures) -> None:
        self._features, self._edits = features, features.edits
        self._on_topic: dict[str, Callable[[Rows], Fact | None]] = {
            Topic.AMOUNT: self._amount,
            Topic.NEW_BRANCHES: self._new_branches,
            Topic.REWRITING: self._rewriting,
            Topic.NEW_CALLS: self._new_calls,
            Topic.CONTENT: self._content,
            Topic.AGE: self._age,
            Topic.STANDING: self._standing,
            Topic.EARLIER_CHANGES: self._earlier_changes,
        }

    def about(self, rows: Rows, topic: str) -> Fact | None:
        """`rows` are edits of methods. Only facts that would raise the risk are given."""
        return self._on_topic[topic](rows) if topic in self._on_topic and len(rows) else None

    def _amount(self, rows: Rows) -> Fact | None:
        features, is_new = self._features, self._edits.is_new
        sizes = features.now.statements
        statements = np.clip(features.written - is_new, 0, sizes)
        # A method that is written anew may keep a few clauses that were elsewhere before.
        statements = np.where(is_new & (features.written > 0.9 * self._edits.versions.clauses), sizes, statements)
        if (total := int(statements[rows].sum())) < 3:
            return None
        if len(rows) > 1:
            methods = count_or_no(int(np.count_nonzero(statements[rows])), "method")
            return Fact(f"writes {count_or_no(total, 'statement')} in {methods}", True, 1)
        if is_new[rows[0]] and total == sizes[rows[0]]:
            return Fact(f"a new method of {count_or_no(total, 'statement')}", True, 1)
        return Fact(f"writes {count_or_no(total, 'statement')}", True, 1)

    def _new_branches(self, rows: Rows) -> Fact | None:
        now, before, edits = self._features.now, self._features.before, self._edits
        growth = now.complexity - edits.is_new - before.complexity
        # Branches that were moved here from another method are not new.
        if (count := min(int(growth[rows].sum()), round(self._features.added_branches[rows].sum() * 1.1))) < 1:
            return None
        untested = "" if edits.table.test_files[rows].any() else " and no test"
        return Fact(f"adds {count_or_no(count, 'branch', 'branches')}{untested}", True, 3)

    def _rewriting(self, rows: Rows) -> Fact | None:
        features, table, old = self._features, self._edits.table, self._edits.old_clauses
        conditions = int(table.conditions_changed[rows].sum())
        removed = np.isin(old.edit, rows) & old.removed
        if (by_fixes := removed & features.is_fix[old.written_by]).any():
            month = month_of(self._newest(by_fixes))
            # It is not known which of the removed clauses was the condition, so all must be from that one fix.
            if conditions and len(np.unique(old.written_by[removed])) == 1:
                return Fact(f"rewrites a condition that a bug fix wrote in {month}", True, 4)
            verb = "rewrites" if table.written[old.edit[by_fixes]].any() else "removes"
            return Fact(f"{verb} code that a bug fix wrote in {month}", True, 4)
        now, before = features.now, features.before
        for name, plural, old_count, count in (
            ("null check", "", before.null_tests, now.null_tests),
            ("catch block", "", before.catches, now.catches),
            ("throw", "", before.throws, now.throws),
            ("use of a lock", "uses of locks", before.locks, now.locks),
        ):
            if (lost := min(int((old_count - count)[rows].sum()), int(table.erased[rows].sum()))) > 0:
                return Fact(f"removes {count_or_no(lost, name, plural)}", True, 3)
        return Fact(f"rewrites {count_or_no(conditions, 'condition')}", True, 2) if conditions else None

    def _new_calls(self, rows: Rows) -> Fact | None:
        count = self._features.new_callees[rows[0]]
        if len(rows) > 1 or self._edits.is_new[rows[0]] or count < 2:
            return None
        return Fact(f"calls {count_or_no(count, 'method')} that it did not call before", True, 0.7)

    def _content(self, rows: Rows) -> Fact | None:
        statements = self._features.now.statements[rows[0]]
        if len(rows) > 1 or self._edits.is_new[rows[0]] or statements < _LONG_METHOD:
            return None
        return Fact(f"edits a method of {count_or_no(statements, 'statement')}", True, 0.7)

    def _age(self, rows: Rows) -> Fact | None:
        history, commits = self._edits.history, self._edits.table.commit[rows]
        touched = np.isin(self._edits.old_clauses.edit, rows)
        if not touched.any() or history.ids[commits[0]] == UNCOMMITTED:  # It has no date of its own.
            return None
        days = (history.commits.time[commits].max() - self._newest(touched)) // DAY
        when = f"{count_or_no(days, 'day')} earlier" if days else "less than a day earlier"
        return Fact(f"changes code that was written {when}", True, 1) if 0 <= days <= _RECENT_DAYS else None

    def _standing(self, rows: Rows) -> Fact | None:
        for places, one, several, shared in (
            (self._features.background.methods, "it was", "changes a method that was", False),
            (self._features.background.files, "its file was", "changes a file that was", True),
        ):
            known = rows[places.statements[rows] > 0]
            if len(known) and (share := places.top_share[known].min()) <= _RISKIEST_SHARE:
                subject = one if len(rows) == 1 else several
                return Fact(
                    f"{subject} already in the riskiest {np.ceil(100 * share):.0f}% of the code", True, 1, shared
                )
        return None

    def _earlier_changes(self, rows: Rows) -> Fact | None:
        background = self._features.background
        for places, one, several, fewest, shared in (
            (background.methods, "it", "one of its methods", min(len(rows), 2), False),
            (background.files, "its file", "one of its files", 2, True),
        ):
            if (fixes := int(places.fixes[rows].max())) >= fewest:
                place = one if len(rows) == 1 else several
                return Fact(
                    f"earlier changes to {place} needed {count_or_no(fixes, 'bug fix', 'bug fixes')}", True, 2, shared
                )
        return None

    def _newest(self, clauses: Mask) -> int:
        return int(self._edits.history.commits.time[self._edits.old_clauses.written_by[clauses]].max())
