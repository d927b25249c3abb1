"""Says why a method scores as it does: the model's own contributions, summed by topic, each with a fact."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.history.columns import Floats, Matrix, Rows
from gitfault.model.facts import Facts

_MOST_REASONS = 3
_NOTABLE = 1.04
_NO_REASON = "nothing stands out"


@dataclass(frozen=True, slots=True)
class Factor:
    topic: str
    times: float  # it multiplies the expected faults for each statement by this, against the project's average code
    text: str  # This and the rest are those of a `Fact`.
    tells: float
    shared: bool


def reasons(factors: list[Factor]) -> list[str]:
    """Prefer what holds for the method alone. One fact of its file or package fills in where there is little else."""
    raising = [factor for factor in factors if factor.tells and factor.times > 1]
    raising.sort(key=lambda factor: -log(factor.times) * factor.tells)
    notable = [factor for factor in raising if factor.times >= _NOTABLE] or raising[:1]
    chosen = [factor for factor in notable if not factor.shared][:_MOST_REASONS]
    if len(chosen) < 2:
        chosen += [factor for factor in notable if factor.shared][:1]
    return [factor.text for factor in chosen] or [_NO_REASON]


class Explainer:
    def __init__(self, features: MethodFeatures, contributions: Callable[[Matrix], Floats]) -> None:
        self._features, self._contributions = features, contributions
        self._topics = [*dict.fromkeys(features.topics)]
        self._facts = Facts(features)

    def factors(self, rows: Rows) -> list[list[Factor]]:
        """For each method, all topics from the one that raises it most to the one that lowers it most."""
        lifts = np.exp(self._by_topic(rows) - self._average).tolist()
        return [self._factors(row, of_topic) for row, of_topic in zip(rows.tolist(), lifts, strict=True)]

    def _factors(self, row: int, lifts: list[float]) -> list[Factor]:
        factors = []
        for topic, times in zip(self._topics, lifts, strict=True):
            text, _, tells, shared = self._facts.about(row, topic, raises=times > 1)
            factors.append(Factor(topic.value, times, text, float(tells), shared))
        return sorted(factors, key=lambda factor: -factor.times)

    def _by_topic(self, rows: Rows) -> Floats:
        contributions, topics = self._contributions(self._features.matrix(rows)), np.array(self._features.topics)
        return np.column_stack([contributions[:, topics == topic].sum(axis=1) for topic in self._topics])

    @cached_property
    def _average(self) -> Floats:
        """Contributions are against the projects that the prior saw. An even sample of statements brings them home."""
        ends = np.cumsum(self._features.snapshot.statements)
        return self._by_topic(np.searchsorted(ends, np.linspace(1, ends[-1], 64))).mean(axis=0)
