"""How commits relate: what a merge brought in, which are copies of each other, and which were reverted."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from heapq import heappop, heappush
from itertools import combinations

import numpy as np

from gitfault.history.columns import Ints, Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import History

_LONGEST_BRANCH = 30
_MOST_COPIES = 30  # More commits than this that look alike are a script's work.

Pair = tuple[int, int]


def merged_by(history: History, merge: int) -> list[int]:
    """List the commits that a merge's first parent lacks; none if they are too many to serve one purpose."""
    if merge not in history.other_parents:
        return []
    first, *others = history.parents(merge)
    is_old = dict.fromkeys(others, False) | {first: True}
    pending = sorted(-commit for commit in is_old)
    new_pending = len(others)
    found: list[int] = []
    # Parents come before their children in the history, so the highest row is decided when its turn comes.
    while new_pending and len(found) <= _LONGEST_BRANCH:
        commit = -heappop(pending)
        if not is_old[commit]:
            new_pending -= 1
            found.append(commit)
        for parent in history.parents(commit):
            if parent not in is_old:
                heappush(pending, -parent)
                is_old[parent] = is_old[commit]
                new_pending += not is_old[commit]
            elif is_old[commit] and not is_old[parent]:
                is_old[parent] = True
                new_pending -= 1
    return found if len(found) <= _LONGEST_BRANCH else []


def precedes(moment: Moment, earlier: int, later: int) -> bool:
    """Walk only as far as the mainline, where `entered` has the answer. The moment must know both commits."""
    pending, seen = [later], {later}
    while pending:
        commit = pending.pop()
        position = moment.entered[commit]
        if position < moment.entered[earlier]:
            continue
        if commit in (earlier, moment.mainline[position]):
            return True
        parents = [parent for parent in moment.history.parents(commit) if parent >= earlier and parent not in seen]
        seen.update(parents)
        pending += parents
    return False


def arrived_before(moment: Moment, earlier: int, later: int) -> bool:
    """Whether one commit reached the mainline before another, or with it and as its ancestor."""
    if moment.entered[earlier] != moment.entered[later]:
        return bool(moment.entered[earlier] < moment.entered[later])
    return precedes(moment, earlier, later)


class CommitFinder:
    """Finds the commits of a moment by their ids, which messages and settings may abbreviate."""

    def __init__(self, moment: Moment) -> None:
        self._history, self._known = moment.history, moment.known

    def starting_with(self, prefix: str) -> list[int]:
        index = self._history.index
        if prefix in index or len(prefix) >= len(self._history.ids[0]):
            found = [prefix] if prefix in index else []
        else:
            found = self._sorted[bisect_left(self._sorted, prefix) : bisect_left(self._sorted, prefix + "g")]
        return [index[commit] for commit in found if self._known[index[commit]]]

    def cited(self, citations: Mapping[int, list[str]]) -> Iterator[Pair]:
        """Pair each commit with those whose ids its message gives."""
        for commit, prefixes in citations.items():
            for prefix in prefixes if self._known[commit] else ():
                if len(found := self.starting_with(prefix)) == 1 and found != [commit]:
                    yield commit, found[0]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._history.ids)


def with_equal_hashes(commits: Rows, hashes: Ints) -> Iterator[Pair]:
    """Pair the commits that share a hash."""
    ordered = commits[np.argsort(hashes[commits], kind="stable")]
    _, starts, counts = np.unique(hashes[ordered], return_index=True, return_counts=True)
    shared = (counts > 1) & (counts <= _MOST_COPIES)
    for start, count in zip(starts[shared].tolist(), counts[shared].tolist(), strict=True):
        yield from combinations(ordered[start : start + count].tolist(), 2)


def with_opposite_hashes(reverts: Rows, commits: Rows, hashes: Ints) -> Iterator[Pair]:
    """Pair each of `reverts` with those of `commits` that made the very opposite change."""
    commits_by_hash: dict[int, list[int]] = {}
    wanted = set((-hashes[reverts]).tolist()) - {0}
    for commit, change in zip(commits.tolist(), hashes[commits].tolist(), strict=True):
        if change in wanted:
            commits_by_hash.setdefault(change, []).append(commit)
    for revert in reverts.tolist():
        yield from ((revert, commit) for commit in commits_by_hash.get(-int(hashes[revert]), ()))


def connected_groups(pairs: list[Pair]) -> list[set[int]]:
    group_of: dict[int, set[int]] = {}
    for one, other in pairs:
        joined = group_of.get(one, {one}) | group_of.get(other, {other})
        group_of.update(dict.fromkeys(joined, joined))
    return list({id(group): group for group in group_of.values()}.values())
