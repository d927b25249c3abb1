"""A ranking from the past, and what became of its methods."""

from dataclasses import dataclass

import numpy as np

from gitfault.backtesting.results import Rule
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Column, Floats, Ints, Table, among
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.faults import HORIZON, FaultLabels
from gitfault.storage.cache import Entry

# Of the forms of churn that we tried this found most. A weak rival would prove nothing.
_HALF_LIFE_DAYS = 365
_OPENING_STATEMENTS = 5


class ScoredMethods(Table):
    id = Column(np.uint64)
    statements = Column(np.int32)
    expected = Column(np.float64)
    probability = Column(np.float64)
    scores = Column(np.float64, width=len(Rule))

    def scores_by(self, rule: Rule) -> Floats:
        """Return a view, which can be written to."""
        return self.scores[:, list(Rule).index(rule)]


@dataclass(frozen=True, slots=True)
class PastRanking:
    """All that was predicted at a release, from its own past alone."""

    methods: ScoredMethods  # in the order of `rank`
    prior_saw_project: bool

    @classmethod
    def of(cls, snapshot: Snapshot, estimate: tuple[Floats, Floats, Floats], prior_saw_project: bool) -> "PastRanking":
        methods = ScoredMethods.zeros(len(snapshot))
        methods.id, methods.statements = snapshot.versions.id, snapshot.statements
        methods.expected, methods.probability, scores = estimate
        for rule, column in simple_scores(snapshot).items():
            methods.scores_by(rule)[:] = column
        methods = methods.take(np.argsort(-scores, kind="stable"))
        # The list has an order even where its scores tie.
        methods.scores_by(Rule.GITFAULT)[:] = -np.arange(len(methods))
        return cls(methods, prior_saw_project)

    def pack(self) -> Entry:
        return Entry(self.prior_saw_project, [self.methods.to_bytes()])

    @classmethod
    def unpack(cls, entry: Entry) -> "PastRanking":
        return cls(ScoredMethods.from_bytes(entry.buffers[0]), entry.values)


@dataclass(frozen=True, slots=True)
class Trial:
    methods: ScoredMethods
    faults: Floats
    files: Ints  # for each method, an id of its file that is the same at every release
    fixes: int
    fixes_before_next: int  # Over all trials these add up to each fix once.

    @classmethod
    def of(
        cls, ranking: PastRanking, fault_labels: FaultLabels, release: Moment, following: Moment, now: Moment
    ) -> "Trial":
        """Join by id: the settings of that time may have included other files, and so had another mined history."""
        versions, live = now.history.versions, release.live_versions
        live = live[np.argsort(versions.id[live])]
        methods = ranking.methods.where(among(ranking.methods.id, versions.id[live]))
        rows = live[np.searchsorted(versions.id[live], methods.id)]
        # A horizon counts from the last change to code, and the release may have come some time after that.
        delay = release.observed_until - release.time
        time_until_next = int(np.clip(following.observed_until - release.observed_until, 1, HORIZON))
        year = fault_labels.outcome(release, rows, as_of=now, horizon=delay + HORIZON)
        until_next = fault_labels.outcome(release, rows, as_of=now, horizon=delay + time_until_next)
        files = versions.file[rows]
        return cls(
            methods, year.faults, versions.id[np.where(files == NONE, rows, files)], year.fixes, until_next.fixes
        )


def simple_scores(snapshot: Snapshot) -> dict[Rule, Floats]:
    """The rules that a team could follow without gitfault. The highest score is read first."""
    churn = snapshot.changes.written + snapshot.changes.erased
    recency = np.exp2(-snapshot.days[snapshot.changes.commit] / _HALF_LIFE_DAYS)
    return {
        Rule.CHURN: snapshot.by_method(churn * recency) / (snapshot.statements + _OPENING_STATEMENTS),
        Rule.HOTSPOTS: snapshot.by_method(np.ones(len(churn))) * snapshot.own.complexity,
        Rule.SIZE: snapshot.statements.astype(float),
        Rule.CHANCE: np.zeros(len(snapshot)),
    }
