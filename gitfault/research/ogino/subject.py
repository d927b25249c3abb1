"""What the study needs to know of one project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast
from gitfault.model.evaluation import Floats
from gitfault.research.dataset import days_observed, paper_metrics
from gitfault.research.learners import Flags
from gitfault.research.metrics.release_labels import ReleaseLabels, flags
from gitfault.research.ogino.own_model import own_measures
from gitfault.research.releases import Milestone, name_of
from gitfault.storage.cache import Cache


@dataclass(frozen=True, slots=True)
class ReleaseRows:
    """A row for each method of one release."""

    name: str
    time: int
    days_observed: int
    measures: Floats  # the paper's 24
    own_measures: Floats
    has_been_fixed: Flags
    is_buggy: Flags
    known_buggy: dict[int, Flags]  # isBuggy as far as it was known at each later release


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    cache: Cache
    days: int
    commits: int
    fixes: int
    releases: list[ReleaseRows]

    @classmethod
    def of(cls, past: LabelledPast, releases: list[ReleaseRows]) -> "Subject":
        moment = past.moment
        fixes = np.count_nonzero(past.fixes.likelihoods(moment) >= THRESHOLD)
        return cls(name_of(past.repo), past.cache, int(moment.age_days), int(moment.known.sum()), int(fixes), releases)


def release_rows(past: LabelledPast, releases: Sequence[Milestone]) -> Iterator[ReleaseRows]:
    positions = [release.position for release in releases]
    moments = [past.moment.back_at(position) for position in positions]
    *then, now = (ReleaseLabels(past, positions, "method", as_of=moment) for moment in (*moments, past.moment))
    for number, release in enumerate(releases):
        snapshot = Snapshot(past, moments[number])
        methods, metrics = snapshot.versions.method, paper_metrics(snapshot, releases, number)
        yield ReleaseRows(
            release.name,
            moments[number].time,
            days_observed(past, release),
            np.column_stack(list(metrics.values())).astype(np.float32),  # The network learns twice as fast on these.
            own_measures(MethodFeatures(snapshot), metrics),
            flags(methods, now.fixed_in(number)),
            flags(methods, now.buggy_at(number)[0]),
            {later: flags(methods, then[later].buggy_at(number)[0]) for later in range(number + 1, len(releases))},
        )
