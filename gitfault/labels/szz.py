"""SZZ: which commit brought in the bug that a fix removes.

Mining has already looked past layout, comments, renames and moved code, and has left out the tests. What remains
is to choose among the commits that wrote the clauses which the fix touched.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from gitfault.git.commits import messages
from gitfault.history.columns import Ints, Mask, Rows
from gitfault.history.tables import NONE, BlameKind, Blames
from gitfault.labels.fixes.relations import precedes
from gitfault.labels.past import LabelledPast
from gitfault.labels.trackers import named_ids

# A candidate gets votes for its share of the replaced clauses, for its share of the clauses next to inserted or
# reordered ones, and for being the newest.
_REPLACED_VOTES, _NEARBY_VOTES, _NEWEST_VOTES = 2, 1, 1
_BULK_FILES = 150  # A commit of more files is an import or a mechanical change, and seldom where a bug was written.
_MOST_SEARCHED = 100  # earlier changes to a fix's files, when looking for the issue that it names as the cause

_CAUSE = r"\b(?:regress\w*|introduced|caused|broke\w*)"
_CAUSING_COMMIT = re.compile(rf"(?:{_CAUSE}|\breverts?|\bfixes:)\W+(?:\w+\W+){{0,3}}?([0-9a-f]{{7,64}})\b")
_CAUSING_ISSUE = re.compile(rf"{_CAUSE} (?:by|in|from|with|since|after) (?:\w+ ){{0,3}}?\S*\d", re.IGNORECASE)
_CAUSE_WORDS = ("regress", "introduced", "caused", "broke", "revert", "fixes:")  # far quicker to find than the patterns


class Szz:
    def __init__(self, past: LabelledPast) -> None:
        self._past = past
        self._history = past.history

    def fixed_methods(self, fix: int) -> list[int]:
        """The versions of the methods whose old clauses a commit changed or added to."""
        signatures = self._history.versions.signature
        return [row for row in dict.fromkeys(self._blames(fix).version.tolist()) if signatures[row]]

    def inducers(self, commit: int, message: str = "", reported: int = 0) -> list[int]:
        """The commits that the message names as the cause, or else the likeliest one. None is later than `reported`."""
        if named := self._named_causes(commit, message, reported):
            return named
        votes = self._votes(commit, reported)
        if not votes:  # The fix only added methods, which the class lacked when it was last worked on.
            return self._last_logic_change(commit, self._changes_to_same_files(commit), reported)
        winner = max(votes, key=lambda writer: (writer not in self._bulk, votes[writer], self._recency(writer)))
        if winner in self._bulk:  # The last change to the method is then the better guess.
            same_methods = self._changes_to(self._history.versions.method, self.fixed_methods(commit))
            return self._last_logic_change(commit, same_methods, reported) or [winner]
        return [winner]

    def _named_causes(self, fix: int, message: str, reported: int) -> list[int]:
        """Only a commit that changed the same files counts, because messages mention others for many reasons."""
        lower, ids = message.lower(), self._history.ids
        if not any(word in lower for word in _CAUSE_WORDS):
            return []
        if prefixes := tuple(_CAUSING_COMMIT.findall(lower)):
            candidates = self._earlier_commits(fix, self._changes_to_same_files(fix), reported, prefixes)
            if named := list(candidates):
                return named
        if issues := {issue for found in _CAUSING_ISSUE.findall(message) for issue in named_ids(found)}:
            candidates = self._earlier_commits(fix, self._changes_to_same_files(fix), reported)
            changes = list(islice(candidates, _MOST_SEARCHED))
            texts = messages(self._past.repo, [ids[change] for change in changes])
            return [change for change in changes if issues.intersection(named_ids(texts[ids[change]].subject))][:1]
        return []

    def _votes(self, fix: int, reported: int) -> dict[int, float]:
        replaced: Counter[int] = Counter()
        nearby: Counter[int] = Counter()
        blames = self._blames(fix)
        methods = self._history.versions.method[blames.version]
        for method, origin, role, clauses in zip(
            methods.tolist(), blames.origin.tolist(), blames.role.tolist(), blames.clauses.tolist(), strict=True
        ):
            # If the fix itself corrects a modifier, then the commit that last changed the modifiers is a candidate.
            skipped = () if role == BlameKind.MODIFIERS else self._modifier_changes.get(method, ())
            if (writer := self._writer(origin, reported, skipped)) is not None:
                (replaced if role in (BlameKind.REMOVED, BlameKind.MODIFIERS) else nearby)[writer] += clauses
        votes: dict[int, float] = defaultdict(float)
        for counts, weight in ((replaced, _REPLACED_VOTES), (nearby, _NEARBY_VOTES)):
            total = counts.total()
            for writer, clauses in counts.items():
                votes[writer] += weight * clauses / total
        if votes:
            newest = max(votes, key=lambda writer: (writer not in self._bulk, self._recency(writer)))
            votes[newest] += _NEWEST_VOTES
        return votes

    def _writer(self, origin: int, reported: int, skipped: Container[int]) -> int | None:
        """Go back through the clauses that this one replaced, until its writer can have caused the bug."""
        origins, past = self._history.origins, self._past
        while True:
            commit, earlier = origins.commit.item(origin), origins.earlier.item(origin)
            too_late = 0 < reported < past.moment.times[commit]
            if earlier == NONE:
                return None if too_late or self._history.commits.boundary[commit] else commit
            if not (too_late or past.ignored[commit] or commit in self._bulk or commit in skipped):
                return commit
            origin = earlier

    def _last_logic_change(self, fix: int, versions: Rows, reported: int) -> list[int]:
        return list(islice(self._earlier_commits(fix, versions[~self._only_modifiers[versions]], reported), 1))

    def _earlier_commits(
        self, fix: int, versions: Rows, reported: int, prefixes: tuple[str, ...] = ("",)
    ) -> Iterator[int]:
        """The ancestors of a fix that made any of these versions, newest first. `prefixes` filters their ids."""
        moment = self._past.moment
        commits = self._history.versions.commit[versions]
        commits = commits[(commits < fix) & (moment.times[commits] <= (reported or moment.time))]
        for commit in sorted(set(commits.tolist()), key=self._recency, reverse=True):
            if self._history.ids[commit].startswith(prefixes) and precedes(moment, commit, fix):
                yield commit

    def _changes_to_same_files(self, fix: int) -> Rows:
        own_versions = range(self._first_version[fix], self._first_version[fix + 1])
        return self._changes_to(self._history.versions.file, own_versions)

    def _changes_to(self, identities: Ints, versions: Sequence[int]) -> Rows:
        """All changes to the same methods or files as these versions. `identities` is that column of `Versions`."""
        is_shared = np.zeros(len(identities), bool)
        is_shared[identities[list(versions)]] = True
        changes = self._past.changes
        return changes[is_shared[identities[changes]]]

    def _recency(self, commit: int) -> tuple[int, int, str]:
        moment = self._past.moment
        return moment.times.item(commit), moment.entered.item(commit), self._history.ids[commit]

    def _blames(self, commit: int) -> Blames:
        return self._history.blames.between(self._first_blame[commit], self._first_blame[commit + 1])

    @cached_property
    def _bulk(self) -> set[int]:
        return set(np.flatnonzero(self._history.commits.production_files > _BULK_FILES).tolist())

    @cached_property
    def _only_modifiers(self) -> Mask:
        """For each version, whether it changed nothing but modifiers, annotations and declared exceptions."""
        versions, blames = self._history.versions, self._history.blames
        changed = np.bincount(blames.version, blames.clauses * (blames.role == BlameKind.MODIFIERS), len(versions))
        return (changed > 0) & (changed == versions.erased) & (changed == versions.written)

    @cached_property
    def _modifier_changes(self) -> dict[int, set[int]]:
        """For each method, the commits that changed only its modifiers."""
        versions = self._history.versions.where(self._only_modifiers)
        commits = defaultdict(set)
        for method, commit in zip(versions.method.tolist(), versions.commit.tolist(), strict=True):
            commits[method].add(commit)
        return commits

    @cached_property
    def _first_version(self) -> Rows:
        """A commit's rows lie together, in the order of the commits."""
        return np.searchsorted(self._history.versions.commit, np.arange(len(self._history.ids) + 1))

    @cached_property
    def _first_blame(self) -> Rows:
        return np.searchsorted(self._history.blames.version, self._first_version)
