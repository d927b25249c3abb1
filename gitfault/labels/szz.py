"""SZZ: which commit brought in the fault that a fix mends.

The replay has already looked past layout, comments, renames and moved code, and never saw the tests. What is left
is to choose among the commits that wrote the clauses which the fix touched.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from gitfault.git.commits import messages
from gitfault.history.columns import UntypedArray
from gitfault.history.tables import NONE, BlameKind, Blames
from gitfault.labels.fixes import kin, named_ids
from gitfault.labels.past import LabelledPast

# A candidate's vote is its share of the removed clauses, its share of those around insertions, and being the newest.
_REMOVED_VOTES, _AROUND_VOTES, _NEWEST_VOTES = 2, 1, 1
_SWEEPING_FILES = 150  # An import or a mechanical change is seldom where a fault was written.
_MOST_SEARCHED = 100  # earlier changes of a fix's files, for the issue that it accuses

_ACCUSING = r"\b(?:regress\w*|introduced|caused|broke\w*)"
_ACCUSED_COMMIT = re.compile(rf"(?:{_ACCUSING}|\breverts?|\bfixes:)\W+(?:\w+\W+){{0,3}}?([0-9a-f]{{7,64}})\b")
_ACCUSED_ISSUE = re.compile(rf"{_ACCUSING} (?:by|in|from|with|since|after) (?:\w+ ){{0,3}}?\S*\d", re.IGNORECASE)
_HINTS = ("regress", "introduced", "caused", "broke", "revert", "fixes:")  # Far quicker to seek than the patterns.


class Szz:
    def __init__(self, past: LabelledPast) -> None:
        self._past = past
        self._history = past.history

    def mended(self, commit: int) -> list[int]:
        """The versions of the methods whose old clauses a commit changed or added to."""
        signatures = self._history.versions.signature
        return [row for row in dict.fromkeys(self._blames(commit).version.tolist()) if signatures[row]]

    def inducers(self, commit: int, message: str = "", reported: int = 0) -> list[int]:
        """The commits that the message accuses, or else the likeliest one. None is later than `reported`."""
        if accused := self._accused(commit, message, reported):
            return accused
        votes = self._votes(commit, reported)
        if not votes:  # The fix only added methods, which the class lacked when it was last worked on.
            return list(islice(self._earlier_changes(commit, "file", reported), 1))
        culprit = max(votes, key=lambda writer: (not self._is_sweeping(writer), votes[writer], *self._age(writer)))
        if self._is_sweeping(culprit):  # The lines say nothing. Whoever last changed the method is the better guess.
            return [next(self._earlier_changes(commit, "method", reported), culprit)]
        return [culprit]

    def _accused(self, commit: int, message: str, reported: int) -> list[int]:
        """Only a commit that changed the same files is believed: messages mention others for many reasons."""
        lower, ids = message.lower(), self._history.ids
        if not any(hint in lower for hint in _HINTS):
            return []
        prefixes = tuple(_ACCUSED_COMMIT.findall(lower))
        if prefixes and (named := list(self._earlier_changes(commit, "file", reported, prefixes))):
            return named
        if issues := {issue for found in _ACCUSED_ISSUE.findall(message) for issue in named_ids(found)}:
            changes = list(islice(self._earlier_changes(commit, "file", reported), _MOST_SEARCHED))
            texts = messages(self._past.repo, [ids[change] for change in changes])
            return [change for change in changes if issues.intersection(named_ids(texts[ids[change]].subject))][:1]
        return []

    def _votes(self, commit: int, reported: int) -> dict[int, float]:
        removed: dict[int, int] = defaultdict(int)
        around: dict[int, int] = defaultdict(int)
        blames = self._blames(commit)
        for origin, role, clauses in zip(
            blames.origin.tolist(), blames.role.tolist(), blames.clauses.tolist(), strict=True
        ):
            if (writer := self._writer(origin, reported)) is not None:
                (removed if role == BlameKind.REMOVED else around)[writer] += clauses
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
        origins, past = self._history.origins, self._past
        while True:
            commit, earlier = origins.commit.item(origin), origins.earlier.item(origin)
            too_late = 0 < reported < past.moment.times[commit]
            if earlier == NONE:
                return None if too_late or self._history.commits.boundary[commit] else commit
            if not (too_late or past.ignored[commit] or self._is_sweeping(commit)):
                return commit
            origin = earlier

    def _earlier_changes(
        self, commit: int, level: str, reported: int, prefixes: tuple[str, ...] = ("",)
    ) -> Iterator[int]:
        """The ancestors that changed the same methods or files as this commit, newest first."""
        versions, moment, changes = self._history.versions, self._past.moment, self._changes
        touched = self.mended(commit) if level == "method" else slice(*self._first_version[commit : commit + 2])
        is_touched = np.zeros(len(versions), bool)
        is_touched[getattr(versions, level)[touched]] = True
        commits = changes["commit"][is_touched[changes[level]]]
        commits = commits[(commits < commit) & (moment.times[commits] <= (reported or moment.time))]
        for change in sorted(set(commits.tolist()), key=self._age, reverse=True):
            if self._history.ids[change].startswith(prefixes) and kin.is_ancestor(moment, change, commit):
                yield change

    def _age(self, commit: int) -> tuple[int, int, str]:
        moment = self._past.moment
        return moment.times.item(commit), moment.entered.item(commit), self._history.ids[commit]

    def _is_sweeping(self, commit: int) -> bool:
        return commit in self._sweeping

    def _blames(self, commit: int) -> Blames:
        return self._history.blames.between(self._first_blame[commit], self._first_blame[commit + 1])

    @cached_property
    def _sweeping(self) -> set[int]:
        return set(np.flatnonzero(self._history.commits.production_files > _SWEEPING_FILES).tolist())

    @cached_property
    def _changes(self) -> dict[str, UntypedArray]:
        versions, rows = self._history.versions, self._past.changes
        return {column: getattr(versions, column)[rows].astype(np.intp) for column in ("commit", "method", "file")}

    @cached_property
    def _first_version(self) -> UntypedArray:
        """A commit's rows lie together, in the order of the commits."""
        return np.searchsorted(self._history.versions.commit, np.arange(len(self._history.ids) + 1))

    @cached_property
    def _first_blame(self) -> UntypedArray:
        return np.searchsorted(self._history.blames.version, self._first_version)
