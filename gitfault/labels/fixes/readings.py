"""Reads each commit once, and keeps what it says and looks like in the cache, apart from the mined history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from zlib import crc32

import numpy as np

from gitfault.git.commits import Commit, Message, first_parent_changes, messages
from gitfault.git.refs import graph_overrides
from gitfault.git.repository import Repository
from gitfault.history.columns import Mask, Rows, UntypedArray
from gitfault.history.moment import Moment
from gitfault.history.scope import Scope
from gitfault.history.tables import UNCOMMITTED, Commits, History
from gitfault.labels.fixes import classifier, phrasing, wording
from gitfault.labels.fixes.kin import brought_in
from gitfault.labels.fixes.shape import Diffs
from gitfault.labels.fixes.sources import Sources
from gitfault.languages import SUFFIXES
from gitfault.storage.cache import Cache, Entry, fingerprint

# Raise it with any change to how commits are read. New weights need none.

_KIND = "fixes"
_RECORD = np.dtype([
    ("read", "?"),
    ("words", "<i4"),  # evidence for a fix, in the classifier's units
    ("shape", "<i4"),
    ("ships", "?"),  # It changes code of the product.
    ("sweeping", "?"),
    ("matches", "?"),  # the user's pattern
    ("undoes", "?"),
    ("content", "<i8"),  # see shape.Diffs
    ("ground", "<i8"),
    ("authorship", "<i8"),  # its date, subject and methods, all of which a cherry-pick keeps
])  # fmt: skip
_NOTES = ("reverts", "picked_from", "issues", "brings")

_MOST_FILES = 25
_MOST_METHODS = 75
_SURE_WITHOUT_A_TELLING_WORD = 2 * classifier.UNIT
_SURE_WITHOUT_JAVA = classifier.UNIT
_SHIPPED_OTHERWISE = re.compile(r"(?:^|/)src/main/|\.(?:scala|kt|groovy|clj|jsp|jj|g4?|c|cpp)$")


@dataclass(frozen=True, slots=True)
class Readings:
    """A record for each commit of the history, and notes on the few commits that need one."""

    table: UntypedArray
    reverts: dict[int, list[str]]
    picked_from: dict[int, list[str]]
    issues: dict[int, list[int]]  # positions in the tracker
    brings: dict[int, list[int]]  # for a merge that has something to say, the commits of its branch


def read_commits(repo: Repository, moment: Moment, sources: Sources, cache: Cache) -> Readings:
    history = moment.history
    key = fingerprint(sources.key, graph_overrides(repo))
    readings = _restore(cache.read(_KIND, key), history)
    unread = np.flatnonzero(moment.committed.known & ~readings.table["read"])
    if len(unread):
        _Reader(repo, history, sources, readings).read(unread)
        count = len(history.ids) - (history.ids[-1] == UNCOMMITTED)
        values = {name: list(getattr(readings, name).items()) for name in _NOTES}
        entry = Entry(values | {"history": _prefix_mark(history, count)}, [readings.table[:count].tobytes()])
        cache.write(_KIND, key, entry, keep=4)
    return readings


def _restore(entry: Entry | None, history: History) -> Readings:
    table = np.zeros(len(history.ids), _RECORD)
    if entry:
        stored = np.frombuffer(entry.buffers[0], _RECORD)
        if entry.values["history"] == _prefix_mark(history, len(stored)):
            table[: len(stored)] = stored
            return Readings(table, *(dict(entry.values[name]) for name in _NOTES))
    return Readings(table, {}, {}, {}, {})


def _prefix_mark(history: History, count: int) -> str:
    """Records go by position, so they hold only while the history starts with the same commits, mined alike."""
    ids = "".join(history.ids[:count]).encode()
    return blake2b(ids + history.commits.between(0, count).to_bytes(), digest_size=12).hexdigest()


class _Reader:
    def __init__(self, repo: Repository, history: History, sources: Sources, readings: Readings) -> None:
        self._repo, self._history, self._sources, self._readings = repo, history, sources, readings
        self._classifier = classifier.shipped()

    def read(self, commits: Rows) -> None:
        self._read_diffs(commits)
        history = self._history
        # Only the user's pattern can make a fix of a commit that changes just tests, comments or the change log.
        matters = self._readings.table["ships"][commits] | _beyond_java(history.commits.take(commits))
        matters |= [commit in history.other_parents for commit in commits.tolist()]
        self._read_messages(commits if self._sources.has_pattern else commits[matters])
        self._look_beyond_java(commits)
        self._readings.table["read"][commits] = True

    def _read_diffs(self, commits: Rows) -> None:
        table, diffs = self._readings.table, Diffs(self._history, commits)
        files = self._history.commits.production_files[commits]
        table["shape"][commits] = self._classifier.weigh_shapes(diffs.features()) * (files > 0)
        table["ships"][commits] = diffs.changes_code()
        table["sweeping"][commits] = (files > _MOST_FILES) | (diffs.edited_methods() > _MOST_METHODS)
        table["content"][commits], table["ground"][commits] = diffs.content_marks(), diffs.ground_marks()
        table["authorship"][commits] = diffs.place_marks()

    def _read_messages(self, commits: Rows) -> None:
        history, readings, table = self._history, self._readings, self._readings.table
        rows, merges = commits.tolist(), history.other_parents
        texts = messages(self._repo, [history.ids[row] for row in rows]).values()
        said = [phrasing.of_message(one.text, is_merge=row in merges) for row, one in zip(rows, texts, strict=True)]
        table["words"][commits] = self._classifier.weigh_words(said)
        table["undoes"][commits] = [one.undoes for one in said]
        table["authorship"][commits] += np.fromiter(map(_authorship, texts), np.int64)
        if self._sources.has_pattern:
            table["matches"][commits] = [self._sources.matches_pattern(message.text) for message in texts]
        for row, one in zip(rows, said, strict=True):
            if one.reverts:
                readings.reverts[row] = list(one.reverts)
            if one.picked_from:
                readings.picked_from[row] = list(one.picked_from)
            if self._sources.exports and (issues := self._sources.tracker.positions(one.words)):
                readings.issues[row] = issues
            if row in merges:
                self._read_merge(row, one.words)

    def _read_merge(self, merge: int, words: str) -> None:
        readings, record = self._readings, self._readings.table[merge]
        # A likely diff alone must not make "Merge branch 'pr/12'" speak of a fix.
        if 0 < record["words"] <= _SURE_WITHOUT_A_TELLING_WORD and not wording.telling_words(words):
            record["words"] = 0
        if record["words"] > 0 or record["matches"] or merge in readings.issues:
            readings.brings[merge] = brought_in(self._history, merge)

    def _look_beyond_java(self, commits: Rows) -> None:
        """A fix may lie in Kotlin or a template, but most "fixes" that touch no Java mend the build or the docs."""
        history, readings = self._history, self._readings
        counts, table = history.commits.take(commits), readings.table
        claims = (table["words"][commits] > _SURE_WITHOUT_JAVA) | [row in readings.issues for row in commits.tolist()]
        asked = commits[claims & ~table["ships"][commits] & _beyond_java(counts)].tolist()
        plain = [commit for commit in asked if len(history.parents(commit)) == 1]
        for commit, changes in (
            first_parent_changes(self._repo, _as_git_commits(history, plain)).items() if plain else ()
        ):
            paths = [change.path for change in changes if not change.path.endswith(SUFFIXES)]
            table["ships"][history.index[commit]] = any(map(_is_shipped, paths))
            table["sweeping"][history.index[commit]] |= len(paths) > _MOST_FILES


def _beyond_java(counts: Commits) -> Mask:
    return counts.other_files > counts.changelog


def _authorship(message: Message) -> int:
    return message.authored << 16 ^ crc32(message.text.partition("\n")[0].encode())


def _is_shipped(path: str) -> bool:
    return bool(_SHIPPED_OTHERWISE.search(path)) and not Scope.is_test(path)


def _as_git_commits(history: History, commits: Sequence[int]) -> list[Commit]:
    return [Commit(history.ids[commit], (history.ids[history.first_parents[commit]],), 0, "") for commit in commits]
