"""A ranking from the past, and what became of its methods."""

from dataclasses import dataclass

import numpy as np

from gitfault.backtesting.baselines import simple_scores
from gitfault.backtesting.results import Rule
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, UntypedArray, among
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.storage.cache import Entry

COLUMNS = np.dtype(
    [("id", "<u8"), ("statements", "<i4"), *((name, "<f8") for name in ("expected", "probability", *map(str, Rule)))]
)


@dataclass(frozen=True, slots=True)
class PastRanking:
    """All that was said at a release, from its own past alone."""

    methods: UntypedArray  # in the order of `rank`, with a column of scores for each rule
    prior_saw_project: bool

    @classmethod
    def of(cls, snapshot: Snapshot, estimate: tuple[Floats, Floats, Floats], prior_saw_project: bool) -> "PastRanking":
        methods = np.zeros(len(snapshot), COLUMNS)
        methods["id"], methods["statements"] = snapshot.versions.id, snapshot.statements
        methods["expected"], methods["probability"], scores = estimate
        for rule, column in simple_scores(snapshot).items():
            methods[rule] = column
        methods = methods[np.argsort(-scores, kind="stable")]
        methods[Rule.GITFAULT] = -np.arange(len(methods))  # The list has an order even where its scores tie.
        return cls(methods, prior_saw_project)

    def pack(self) -> Entry:
        return Entry(self.prior_saw_project, [self.methods.tobytes()])

    @classmethod
    def unpack(cls, entry: Entry) -> "PastRanking":
        return cls(np.frombuffer(entry.buffers[0], COLUMNS), entry.values)


@dataclass(frozen=True, slots=True)
class Trial:
    methods: UntypedArray
    faults: Floats
    files: UntypedArray  # for each method, an id of its file that is the same at every release
    fixes: int
    fixes_before_next: int  # Over all trials these add up to each fix once.

    @classmethod
    def of(
        cls, ranking: PastRanking, fault_labels: FaultLabels, release: Moment, following: Moment, now: Moment
    ) -> "Trial":
        """Join by id: the settings of that time may have taken in other files, and so had another mined history."""
        versions, live = now.history.versions, release.live_versions
        live = live[np.argsort(versions.id[live])]
        methods = ranking.methods[among(ranking.methods["id"], versions.id[live])]
        rows = live[np.searchsorted(versions.id[live], methods["id"])]
        year = fault_labels.outcome(release, rows, as_of=now)
        until_next = fault_labels.outcome(
            release, rows, as_of=now, horizon=int(np.clip(following.time - release.time, 1, HORIZON))
        )
        files = versions.file[rows]
        return cls(
            methods, year.faults, versions.id[np.where(files == NONE, rows, files)], year.fixes, until_next.fixes
        )
