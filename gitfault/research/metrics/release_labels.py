"""The papers' labels at each release: Ogino's isBuggy and hasBeenFixed, and Arisholm's fix in the next release."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from gitfault.history.columns import Ints, Mask, Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import BlameKind, ChangeKind
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast

Unit = Literal["method", "file"]  # the column of `versions` that holds a unit's identity
CommitsByUnit = dict[int, set[int]]

_EDITS = {"method": ChangeKind.BODY | ChangeKind.DECLARATION, "file": ChangeKind.CODE | ChangeKind.REMOVED}


def changes_its_unit(past: LabelledPast, unit: Unit) -> Mask:
    """For each version, whether it changed the code of its unit. A class also changes by gaining or losing a method."""
    versions = past.history.versions
    return np.asarray((versions.change & _EDITS[unit] > 0) & (past.moment.known & ~past.ignored)[versions.commit])


def intervals(moment: Moment, releases: Sequence[int]) -> Rows:
    """For each commit, the number of the first release that holds it. `releases` are positions on the mainline."""
    return np.searchsorted(releases, moment.entered)


class ReleaseLabels:
    """It counts the fixes that were known `as_of` a moment, and no others."""

    def __init__(self, past: LabelledPast, releases: Sequence[int], unit: Unit, *, as_of: Moment) -> None:
        versions, blames = past.history.versions, past.history.blames
        self._interval = intervals(past.moment, releases)
        units = versions.method if unit == "method" else versions.file
        is_fixing = changes_its_unit(past, unit) & (past.fixes.likelihoods(as_of) >= THRESHOLD)[versions.commit]
        self._fixed = units[is_fixing], versions.commit[is_fixing]
        # As with `git blame` on a diff, a fix that only adds lines blames nothing.
        around_insertion = np.isin(blames.role, (BlameKind.BEFORE_INSERTION, BlameKind.AFTER_INSERTION))
        blames = blames.where(is_fixing[blames.version] & ~around_insertion)
        fixing = blames.version
        self._blamed = units[fixing], versions.commit[fixing], past.authors_of_origins[blames.origin]

    def fixed_in(self, release: int) -> CommitsByUnit:
        """The fixes between the release before and this one."""
        units, fixes = self._fixed
        chosen = self._interval[fixes] == release
        return _grouped(units[chosen], fixes[chosen])

    def buggy_at(self, release: int) -> tuple[CommitsByUnit, CommitsByUnit]:
        """The later fixes that change lines written since the release before, and the commits that wrote them."""
        units, fixes, inducers = self._blamed
        chosen = (self._interval[inducers] == release) & (self._interval[fixes] > release)
        return _grouped(units[chosen], fixes[chosen]), _grouped(units[chosen], inducers[chosen])


def flags(identities: Ints, commits: CommitsByUnit) -> Mask:
    return np.isin(identities, list(commits))


def _grouped(units: Ints, commits: Ints) -> CommitsByUnit:
    groups: CommitsByUnit = {}
    for unit, commit in zip(units.tolist(), commits.tolist(), strict=True):
        groups.setdefault(unit, set()).add(commit)
    return groups
