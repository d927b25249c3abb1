"""What follows from the readings of all commits together, whichever moment is judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gitfault.errors import InputError
from gitfault.history.columns import Floats, Mask
from gitfault.history.moment import Moment
from gitfault.labels.fixes import kin
from gitfault.labels.fixes.classifier import THRESHOLD, UNIT, chances
from gitfault.labels.fixes.issues import Issue
from gitfault.labels.fixes.readings import Readings
from gitfault.labels.fixes.sources import Sources
from gitfault.settings import Settings

_MOST_COMMITS_OF_A_FIX = 4  # A branch that changes code more often holds other work too.
_DOUBT_OF_HEARSAY = UNIT // 2  # A merge's words are about the whole branch, not about each of its commits.


@dataclass(frozen=True)
class Case:
    """The evidence up to the latest moment that will be judged."""

    moment: Moment
    readings: Readings
    sources: Sources
    settings: Settings

    def issues(self, commit: int) -> list[Issue]:
        return [self.sources.tracker.issues[position] for position in self.readings.issues.get(commit, ())]

    @cached_property
    def ships(self) -> Mask:
        """Commits that change the product. What a merge or the first commit does to it is no mend."""
        ships: Mask = self.readings.table["ships"] & (self.moment.history.commits.parent >= 0) & self.moment.known
        ships[list(self.moment.history.other_parents)] = False
        return ships

    @cached_property
    def may_fix(self) -> Mask:
        return np.asarray(self.ships & ~self.readings.table["sweeping"])

    @cached_property
    def branches(self) -> dict[int, list[int]]:
        """For each merge that can speak for its branch, the commits that changed the code. Inner merges come first."""
        ships = self.ships.tolist()
        coding = {merge: [one for one in branch if ships[one]] for merge, branch in self.readings.brings.items()}
        ids, brings = self.moment.history.ids, self.readings.brings
        merges = sorted(coding, key=lambda merge: (len(brings[merge]), ids[merge]))
        return {merge: coding[merge] for merge in merges if 0 < len(coding[merge]) <= _MOST_COMMITS_OF_A_FIX}

    @cached_property
    def own_chances(self) -> Floats:
        table = self.readings.table
        return chances(table["words"] + table["shape"]) * self.may_fix

    @cached_property
    def chances_by_merge(self) -> list[tuple[int, int, float]]:
        """Merge, commit and chance for each fix that is named only in its merge."""
        table, is_fix = self.readings.table, (self.own_chances >= THRESHOLD).tolist()
        silent = {
            merge: branch
            for merge, branch in self.branches.items()
            if table["words"][merge] > 0 and not any(is_fix[one] for one in branch)
        }
        pairs = np.array([(merge, commit) for merge, branch in silent.items() for commit in branch], np.intp)
        merges, commits = pairs.reshape(-1, 2).T
        chance = chances(table["words"][merges] + table["shape"][commits] - _DOUBT_OF_HEARSAY) * self.may_fix[commits]
        chosen = chance >= THRESHOLD
        return list(zip(merges[chosen].tolist(), commits[chosen].tolist(), chance[chosen].tolist(), strict=True))

    @cached_property
    def copies(self) -> list[kin.Pair]:
        table = self.readings.table
        commits = np.flatnonzero(self.ships & (table["content"] != 0))
        return [
            *self._commits.cited(self.readings.picked_from),
            *kin.alike(commits[table["ground"][commits] != 0], table["content"] ^ table["ground"]),
            *kin.alike(commits, table["authorship"]),
        ]

    @cached_property
    def reverts(self) -> list[kin.Pair]:
        """Each revert with a commit that it takes back. A fix that lands again afterwards counts again."""
        history, table = self.moment.history, self.readings.table
        pairs = list(self._commits.cited(self.readings.reverts))
        merges = [(revert, merge) for revert, merge in pairs if merge in history.other_parents]
        pairs += [(revert, commit) for revert, merge in merges for commit in kin.brought_in(history, merge)]
        undoing = np.flatnonzero(table["undoes"] & self.moment.known)
        pairs += kin.opposite(undoing, np.flatnonzero(self.ships), table["content"])
        return [(revert, commit) for revert, commit in pairs if self._precedes(commit, revert)]

    def listed(self, prefixes: tuple[str, ...]) -> list[int]:
        """An id that is not here may be on another branch, or later."""
        commits = []
        for prefix in prefixes:
            if len(found := self._commits.starting_with(prefix)) > 1:
                raise InputError(
                    f"several commits start with {prefix}", hint="Give more of its digits in the settings."
                )
            commits += found
        return commits

    def _precedes(self, commit: int, revert: int) -> bool:
        entered = self.moment.entered
        if entered[commit] != entered[revert]:
            return bool(entered[commit] < entered[revert])
        return kin.is_ancestor(self.moment, commit, revert)

    @cached_property
    def _commits(self) -> kin.Commits:
        return kin.Commits(self.moment)
