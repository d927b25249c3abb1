"""SZZ: which commit brought in the fault that a fix mends.

The replay has already looked past layout, comments, renames and moved code, and never saw the tests. What is left
is to choose among the commits that wrote the clauses which the fix touched.
"""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np

from gitfault.history.past import Past
from gitfault.history.tables import NONE, Blame, Rows, Table

# A candidate's vote is its share of the removed clauses, its share of those around insertions, and being the newest.
_REMOVED_VOTES, _AROUND_VOTES, _NEWEST_VOTES = 2, 1, 1
_SWEEPING_FILES = 150  # An import or a mechanical change is seldom where a fault was written.
_ACCUSATION = re.compile(
    r"\b(?:reverts?|fixes:|regress\w*|introduced|caused|broke\w*)\W+(?:\w+\W+){0,3}?([0-9a-f]{7,64})\b", re.IGNORECASE
)


class Szz:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._history = past.history

    def mended(self, commit: int) -> Rows:
        """The versions of the methods whose old clauses a commit changed or added to."""
        rows = np.unique(self._blames(commit)["version"])
        return rows[self._history.versions["signature"][rows] > 0]

    def inducers(self, commit: int, message: str = "", reported: int = 0) -> list[int]:
        """The commits that the message accuses, or else the likeliest one. None is later than `reported`."""
        if accused := tuple(named.lower() for named in _ACCUSATION.findall(message)):
            earlier = self._earlier_changes(commit, "file", reported)
            if named := [change for change in earlier if self._history.ids[change].startswith(accused)]:
                return named
        votes = self._votes(commit, reported)
        if not votes:  # The fix only added methods, which the class lacked when it was last worked on.
            return self._earlier_changes(commit, "file", reported)[:1]
        culprit = max(votes, key=lambda writer: (not self._is_sweeping(writer), votes[writer], *self._age(writer)))
        if self._is_sweeping(culprit):  # The lines say nothing. Whoever last changed the method is the better guess.
            return self._earlier_changes(commit, "method", reported)[:1] or [culprit]
        return [culprit]

    def _votes(self, commit: int, reported: int) -> dict[int, float]:
        removed: dict[int, int] = defaultdict(int)
        around: dict[int, int] = defaultdict(int)
        for _, origin, role, clauses in self._blames(commit).tolist():
            if (writer := self._writer(origin, reported)) is not None:
                (removed if role == Blame.REMOVED else around)[writer] += clauses
        votes: dict[int, float] = defaultdict(float)
        for counts, weight in ((removed, _REMOVED_VOTES), (around, _AROUND_VOTES)):
            total = sum(counts.values())
            for writer, clauses in counts.items():
                votes[writer] += weight * clauses / total
        if votes:
            votes[max(votes, key=lambda writer: (not self._is_sweeping(writer), *self._age(writer)))] += _NEWEST_VOTES
        return votes

    def _writer(self, origin: int, reported: int) -> int | None:
        """Go back through the clauses that this one replaced, while its writer can't be the culprit."""
        origins, past = self._history.table("origins"), self._past
        while True:
            commit, earlier = origins[origin].tolist()
            too_late = 0 < reported < past.moment.times[commit]
            if earlier == NONE:
                return None if too_late or self._history.commits["boundary"][commit] else commit
            if not (too_late or past.ignored[commit] or self._is_sweeping(commit)):
                return commit
            origin = earlier

    def _earlier_changes(self, commit: int, level: str, reported: int) -> list[int]:
        """The commits that changed the same methods or files before this one, newest first."""
        versions, moment, changes = self._history.versions, self._past.moment, self._past.changes
        touched = self.mended(commit) if level == "method" else self._versions(commit)
        commits = np.unique(versions["commit"][changes[np.isin(versions[level][changes], versions[level][touched])]])
        latest = min(reported or moment.times[commit], moment.times[commit])
        before = (moment.entered[commits] <= moment.entered[commit]) & (moment.times[commits] <= latest)
        return sorted(set(commits[before].tolist()) - {commit}, key=self._age, reverse=True)

    def _age(self, commit: int) -> tuple[int, int, str]:
        moment = self._past.moment
        return int(moment.times[commit]), int(moment.entered[commit]), self._history.ids[commit]

    def _is_sweeping(self, commit: int) -> bool:
        return bool(self._history.commits["production_files"][commit] > _SWEEPING_FILES)

    def _versions(self, commit: int) -> Rows:
        return np.arange(*self._first_version[commit : commit + 2])

    def _blames(self, commit: int) -> Table:
        start, end = self._first_blame[commit : commit + 2]
        return self._history.table("blames")[start:end]

    @cached_property
    def _first_version(self) -> Rows:
        """A commit's rows lie together, in the order of the commits."""
        return np.searchsorted(self._history.versions["commit"], np.arange(len(self._history.ids) + 1))

    @cached_property
    def _first_blame(self) -> Rows:
        return np.searchsorted(self._history.table("blames")["version"], self._first_version)
