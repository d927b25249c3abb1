"""The simple rules that a team could follow without gitfault. Each gives scores, of which the highest is read first."""

import numpy as np

from gitfault.backtesting.results import Rule
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats

# Of the forms of churn that we tried this found most. A weak rival would prove nothing.
_HALF_LIFE_DAYS = 365
_OPENING_STATEMENTS = 5


def simple_scores(snapshot: Snapshot) -> dict[Rule, Floats]:
    churn = snapshot.changes.written + snapshot.changes.erased
    recency = np.exp2(-snapshot.days[snapshot.changes.commit] / _HALF_LIFE_DAYS)
    return {
        Rule.CHURN: snapshot.by_method(churn * recency) / (snapshot.statements + _OPENING_STATEMENTS),
        Rule.HOTSPOTS: snapshot.by_method(np.ones(len(churn))) * snapshot.own.complexity,
        Rule.SIZE: snapshot.statements.astype(float),
        Rule.CHANCE: np.zeros(len(snapshot)),
    }
