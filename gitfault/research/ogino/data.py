"""What the study needs to know of one project."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Mask, Matrix, Numbers
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast
from gitfault.research.dataset import days_observed, paper_metrics
from gitfault.research.metrics.release_labels import ReleaseLabels, flags
from gitfault.research.ogino.models import UNCHANGED
from gitfault.research.releases import Milestone
from gitfault.storage.cache import Cache


@dataclass(frozen=True, slots=True)
class ReleaseMethods:
    """A row for each method of one release."""

    name: str
    time: int
    days_observed: int
    measures: Matrix  # the paper's 24
    own_measures: Matrix
    has_been_fixed: Mask
    is_buggy: Mask
    known_buggy: dict[int, Mask]  # isBuggy as far as it was known at each later release


@dataclass(frozen=True, slots=True)
class OginoData:
    name: str
    cache: Cache
    days: int
    commits: int
    fixes: int
    releases: list[ReleaseMethods]

    @classmethod
    def of(cls, name: str, past: LabelledPast, releases: list[ReleaseMethods]) -> "OginoData":
        moment = past.moment
        fixes = np.count_nonzero(past.fixes.likelihoods(moment) >= THRESHOLD)
        return cls(name, past.cache, int(moment.age_days), int(moment.known.sum()), int(fixes), releases)


def release_rows(past: LabelledPast, releases: Sequence[Milestone]) -> Iterator[ReleaseMethods]:
    positions = [release.position for release in releases]
    moments = [past.moment.back_at(position) for position in positions]
    *then, now = (ReleaseLabels(past, positions, "method", as_of=moment) for moment in (*moments, past.moment))
    for number, release in enumerate(releases):
        snapshot = Snapshot(past, moments[number])
        methods, metrics = snapshot.versions.method, paper_metrics(snapshot, releases, number)
        yield ReleaseMethods(
            release.name,
            moments[number].time,
            days_observed(past, release),
            np.column_stack(list(metrics.values())).astype(np.float32),  # The network learns twice as fast on these.
            _own_measures(MethodFeatures(snapshot), metrics),
            flags(methods, now.fixed_in(number)),
            flags(methods, now.buggy_at(number)[0]),
            {later: flags(methods, then[later].buggy_at(number)[0]) for later in range(number + 1, len(releases))},
        )


def _own_measures(features: MethodFeatures, metrics: Mapping[str, Numbers]) -> Matrix:
    """The product's features, and last the statements written in the interval: isBuggy can blame no others."""
    written = np.minimum(metrics["StmtAdded"], metrics["execStmt"])
    last = np.where(metrics["MethodHistories"] > 0, written, UNCHANGED)
    return np.column_stack([features.matrix(), last]).astype(np.float32)
