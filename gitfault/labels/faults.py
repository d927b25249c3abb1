"""Which methods held the faults that later commits fixed: the labels that models learn and are judged by."""

from dataclasses import dataclass

import numpy as np

from gitfault.history.columns import Floats, Mask, Rows, exact
from gitfault.history.moment import NEVER, Moment
from gitfault.history.tables import DAY
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast

HORIZON = 365 * DAY


@dataclass(frozen=True, slots=True)
class MethodFaults:
    """The faults found in some methods in the year after a snapshot, as far as they were known at a later moment."""

    faults: Floats  # a fix that changes n of them counts 1/n for each, times its confidence
    faulty: Mask
    changes: Floats  # the same share of every commit that touched their lines, weighted by its chance of being a fix
    fixes: int
    observed: float  # the share of that year which had passed


class FaultLabels:
    """Every change to existing clauses. `since` is the mainline position at which the oldest of them arrived."""

    def __init__(self, past: LabelledPast) -> None:
        self._past = past
        history, entered = past.history, past.moment.entered
        blames = history.blames
        since = np.full(len(history.versions), NEVER)
        np.minimum.at(since, blames.version, entered[past.authors_of_origins[blames.origin]])
        commits = history.versions.commit
        rows = np.flatnonzero((since < NEVER) & past.moment.known[commits] & ~past.ignored[commits])
        self.versions = rows
        self.commits = commits[rows]
        self.methods = history.versions.method[rows]
        self.since = since[rows]

    def outcome(self, snapshot: Moment, methods: Rows, *, as_of: Moment, horizon: int = HORIZON) -> MethodFaults:
        """`methods` are versions that are live at `snapshot`."""
        identities = self._past.history.versions.method[methods]
        place = np.full(len(self._past.history.versions), -1)
        place[identities] = np.arange(len(methods))
        arrived = as_of.entered[self.commits]
        chosen = (arrived > snapshot.position) & (arrived <= as_of.position) & (self.since <= snapshot.position)
        chosen &= (as_of.times[self.commits] <= snapshot.time + horizon) & (place[self.methods] >= 0)
        commits, places = self.commits[chosen], place[self.methods[chosen]]
        likelihood = self._past.fixes.likelihoods(as_of)[commits]
        shares = exact(likelihood / np.bincount(commits)[commits]) if len(commits) else likelihood
        is_fix = likelihood >= THRESHOLD
        faults = np.bincount(places, shares * is_fix, len(methods)).astype(float)[place[identities]]
        return MethodFaults(
            faults=faults,
            faulty=faults > 0,
            changes=np.bincount(places, shares, len(methods)).astype(float)[place[identities]],
            fixes=len(np.unique(commits[is_fix])),
            observed=min(max(as_of.observed_until - snapshot.time, 0) / horizon, 1),
        )

    def fixes_between(self, earlier: Moment, later: Moment) -> int:
        is_fix = (self._past.fixes.likelihoods(later) >= THRESHOLD) & ~earlier.known
        return len(np.unique(self.commits[is_fix[self.commits]]))
