"""Chooses the controls that test a reader: methods as they stood before a bug fix, and like ones that needed none."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gitfault.auditing.versions import MethodVersion, versions_at, with_change_since
from gitfault.history.columns import Floats, Rows, among
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY, NONE
from gitfault.labels.faults import FaultLabels
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast
from gitfault.languages.outline import Key

_MOST_METHODS_IN_A_FIX = 4  # In a larger fix, most methods only follow the one that was at fault.
_MOST_STATEMENTS = 120  # A longer method costs many tokens, and seldom has a match.
_LARGEST_SIZE_RATIO = 1.6


@dataclass(frozen=True, slots=True)
class ControlPair:
    """Both methods come from the same commit, and are alike in all that needs no reading: size, age and changes."""

    faulty: MethodVersion
    sound: MethodVersion


def choose_controls(
    past: LabelledPast, paths: Collection[str], most: int, *, with_change: bool, avoid: Collection[Key] = ()
) -> list[ControlPair]:
    """Return a pair for each of the newest fixes.

    Only methods are used that are still in the files `paths`, and whose present names are not in `avoid`.
    """
    return list(islice(_ControlFinder(past, paths, avoid).pairs(with_change), most))


class _ControlFinder:
    def __init__(self, past: LabelledPast, paths: Collection[str], avoid: Collection[Key]) -> None:
        self._past, self._now, self._versions = past, past.moment.committed, past.history.versions
        labels = FaultLabels(past)
        is_fix = past.fixes.likelihoods(self._now)[labels.commits] >= THRESHOLD
        self._fix_versions, self._faulty_since = labels.versions[is_fix], labels.since[is_fix]
        self._fix_commits, self._fixed_methods = labels.commits[is_fix], labels.methods[is_fix]

        current, texts = self._versions.take(past.methods(past.moment)), past.history.texts
        keys = zip(texts(current.owner), texts(current.signature), strict=True)
        is_usable = [path in paths and key not in avoid for path, key in zip(texts(current.path), keys, strict=True)]
        self._is_available = np.zeros(len(self._versions), bool)  # by method; each is used once
        self._is_available[current.where(is_usable).method] = True

    def pairs(self, with_change: bool) -> Iterator[ControlPair]:
        for fix, method in self._newest_fixes():
            before = self._now.back_at(int(self._now.entered[fix]) - 1)
            if rows := self._faulty_and_sound(method, before):
                self._is_available[self._versions.method[rows]] = False
                faulty, sound = versions_at(before, np.array(rows))
                if with_change:
                    faulty, sound = (
                        self._with_last_change(v, row) for v, row in zip((faulty, sound), rows, strict=True)
                    )
                yield ControlPair(faulty, sound)

    def _newest_fixes(self) -> Iterator[tuple[int, int]]:
        """Yield each small fix, and the method that it changed most among those whose faulty lines had shipped."""
        now, versions, ids = self._now, self._versions, self._past.history.ids
        commits, counts = np.unique(self._fix_commits, return_counts=True)
        small = commits[counts <= _MOST_METHODS_IN_A_FIX].tolist()
        for fix in sorted(small, key=lambda fix: (now.entered[fix], now.times[fix], ids[fix]), reverse=True):
            rows = self._fix_versions[(self._fix_commits == fix) & (self._faulty_since < now.entered[fix])]
            rows = rows[self._is_available[versions.method[rows]]]
            if len(rows):
                most_changed = np.lexsort((versions.id[rows], versions.written[rows] + versions.erased[rows]))[-1]
                yield fix, int(versions.method[rows[most_changed]])

    def _faulty_and_sound(self, method: int, before: Moment) -> list[int]:
        """Return the method's version at `before` and its closest match, or nothing if it has no match."""
        versions = self._versions
        live = before.live_versions
        live = live[self._is_available[versions.method[live]]]
        faulty = live[versions.method[live] == method][:1]
        if not len(faulty):
            return []
        fixed_later = self._fixed_methods[~before.known[self._fix_commits]]
        others = live[~among(versions.method[live], fixed_later) & (versions.digest[live] != versions.digest[faulty])]
        size = self._past.history.measures_of(faulty).statements[0] + 1
        ratios = (self._past.history.measures_of(others).statements + 1) / size
        others = others[(ratios <= _LARGEST_SIZE_RATIO) & (ratios >= 1 / _LARGEST_SIZE_RATIO)]
        if size > _MOST_STATEMENTS or not len(others):
            return []
        distances = np.square(self._criteria(others, before) - self._criteria(faulty, before)).sum(axis=1)
        return [int(faulty[0]), int(others[np.lexsort((versions.id[others], distances))[0]])]

    def _criteria(self, rows: Rows, moment: Moment) -> Floats:
        """What a pair must have in common. Size counts most, because any reader can see it."""
        versions, measures, changes = self._versions, self._past.history.measures_of(rows), self._past.changes
        changes = changes[moment.known[versions.commit[changes]]]
        change_counts = np.bincount(versions.method[changes], minlength=len(versions))[versions.method[rows]]
        days_unchanged = (moment.time - moment.times[versions.commit[rows]]) / DAY
        sizes = [6 * np.log1p(measures.statements), 4 * np.log1p(measures.characters), 2 * np.log1p(measures.lines)]
        return np.column_stack([*sizes, np.log1p(change_counts), 0.5 * np.log(days_unchanged + 30)])

    def _with_last_change(self, version: MethodVersion, row: int) -> MethodVersion:
        """In the audit of a range every method shows a change, so a control shows its latest one."""
        previous, digests = self._versions.previous, self._versions.digest
        while previous[row] != NONE and digests[previous[row]] == digests[row]:
            row = int(previous[row])
        position = int(self._now.entered[self._versions.commit[row]])
        return with_change_since(self._now.back_at(position - 1) if position else None, [version])[0]
