"""SZZ: which commit brought in the fault that a fix mends."""

from collections import Counter
from functools import cached_property

import numpy as np

from gitfault.history.past import Past
from gitfault.history.tables import NONE, Blame, Change, Rows, Table


class Szz:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._history = past.history

    def versions_of(self, commit: int) -> Rows:
        """A commit's rows lie together."""
        return np.arange(*np.searchsorted(self._commit_of_version, [commit, commit + 1]))

    def blames_of(self, versions: Rows) -> Table:
        if not len(versions):
            return self._history.table("blames")[:0]
        start, end = np.searchsorted(self._version_of_blame, [versions[0], versions[-1] + 1])
        return self._history.table("blames")[start:end]

    def mended(self, commit: int) -> Rows:
        """The versions of methods whose old clauses a commit changed or added to."""
        rows = np.unique(self.blames_of(self.versions_of(commit))["version"])
        return rows[self._history.versions["signature"][rows] > 0].astype(np.intp)

    def inducers(self, commit: int, reported: int = 0) -> list[int]:
        blames = self.blames_of(self.versions_of(commit))
        culprits = self._past.authors_of_origins[blames["origin"]]
        if not len(culprits):
            return []
        r = culprits[blames["role"] == 0]
        r = r if len(r) else culprits
        return [int(r[np.argmax(self._past.moment.times[r])])]

    @cached_property
    def _commit_of_version(self) -> Table:
        return np.ascontiguousarray(self._history.versions["commit"])

    @cached_property
    def _version_of_blame(self) -> Table:
        return np.ascontiguousarray(self._history.table("blames")["version"])
