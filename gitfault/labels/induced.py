"""Which commits brought in the faults that later commits fixed, and into which methods: the labels of changes."""

import numpy as np

from gitfault.history.columns import Floats, Ints, Mask, Rows, among, distinct, exact, spans
from gitfault.history.moment import Moment
from gitfault.labels.faults import HORIZON
from gitfault.labels.fixes import THRESHOLD, own_likelihoods
from gitfault.labels.past import LabelledPast
from gitfault.labels.szz import Szz


class InducedFaults:
    """SZZ names the commit. The fault is in those of the commit's methods that the fix changed.

    Only a fix that came within a year counts, so that old and recent changes can be compared.
    """

    def __init__(self, past: LabelledPast, since: int) -> None:
        """Look at the fixes from the time `since` on."""
        self._past = past
        history, times, szz = past.history, past.moment.times, Szz(past)
        fixes = np.flatnonzero((past.fixes.likelihoods(past.moment) >= THRESHOLD) & (times >= since)).tolist()
        pairs = [
            (fix, commit) for fix in fixes for commit in szz.inducers(fix) if times[fix] - times[commit] <= HORIZON
        ]
        self._fixes, self._commits = np.array(pairs, np.intp).reshape(-1, 2).T

        def commit_and_method(commits: Ints, rows: Rows) -> Ints:
            return commits.astype(np.int64) << 32 | history.versions.method[rows]

        # Versions lie in the order of their commits.
        touching = distinct(history.blames.version).astype(np.intp)
        first, stop = np.searchsorted(history.versions.commit[touching], [self._fixes, self._fixes + 1])
        pair, positions = spans(first, stop - first)
        changes = commit_and_method(history.versions.commit[past.changes], past.changes)
        order = np.argsort(changes, kind="stable")
        wanted = commit_and_method(self._commits[pair], touching[positions])
        matches = among(wanted, changes)
        found = order[np.searchsorted(changes[order], wanted[matches])]
        # A row for each fix and each version into which its fault came
        self.fixes: Rows = self._fixes[pair[matches]]
        self.versions: Rows = past.changes[found]

    def known_at(self, moment: Moment) -> Mask:
        """For each of `fixes`, whether it was known to be a fix at an earlier moment."""
        return self._past.fixes.likelihoods(moment)[self.fixes] >= THRESHOLD

    def faults(self, moment: Moment) -> Floats:
        """For each version, the faults that came in with it. A fix to n of them counts 1/n for each."""
        shares = exact(self.known_at(moment) / np.bincount(self.fixes)[self.fixes])
        return np.bincount(self.versions, shares, len(self._past.history.versions)).astype(float)

    def faulty(self, commits: Ints) -> Mask:
        return np.isin(commits, self._commits)


def fixes_among(past: LabelledPast, commits: Ints) -> Mask:
    """Mark which of these commits are bug fixes, each judged by itself alone. The mask has a value for every commit."""
    is_fix, rows = np.zeros(len(past.history.ids), bool), distinct(commits).astype(np.intp)
    is_fix[: len(past.older_fixes)] = past.older_fixes
    rows = rows[rows >= len(past.older_fixes)]
    is_fix[rows] = own_likelihoods(past.repo, past.history, rows, past.settings, past.cache) >= THRESHOLD
    return is_fix
