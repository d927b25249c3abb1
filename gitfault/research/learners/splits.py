"""How C4.5 release 8 chooses a test: by gain ratio, among the measures of at least average gain (Quinlan 1996)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gitfault.model.evaluation import Floats
from gitfault.research.learners import Flags, Indices, information

MIN_LEAF_WEIGHT = 2
EPSILON = 1e-6  # Sums of weights that differ by less are equal.


@dataclass(frozen=True, slots=True)
class Split:
    measure: int
    threshold: float

    def is_low(self, x: Floats, rows: Indices) -> Flags:
        return np.asarray(x[rows, self.measure] <= self.threshold)


@dataclass(frozen=True, slots=True)
class Sample:
    """Some rows of a training table, kept sorted by each measure so that no node sorts again."""

    x: Floats
    weights: Floats
    faulty_weights: Floats
    measures: Indices
    orders: Indices  # For each of `measures`, the rows by rising value.
    values: Floats  # The values in that order.

    @classmethod
    def of(cls, x: Floats, faulty: Flags, weights: Floats | None = None) -> Self:
        weights = np.ones(len(x)) if weights is None else weights
        columns = np.ascontiguousarray(x.T)
        orders = np.argsort(columns, axis=1)
        values = np.take_along_axis(columns, orders, axis=1)
        return cls(x, weights, weights * faulty, np.arange(len(columns)), orders, values)

    @property
    def rows(self) -> Indices:
        return np.asarray(self.orders[0])

    def weigh(self, rows: Indices) -> tuple[float, float]:
        """Return the weight of these rows, and of the faulty among them."""
        return float(self.weights[rows].sum()), float(self.faulty_weights[rows].sum())

    def only(self, rows: Indices) -> Self:
        chosen = np.zeros(len(self.x), dtype=bool)
        chosen[rows] = True
        cells = np.flatnonzero(chosen[self.orders])
        shape = len(self.measures), len(rows)
        orders, values = self.orders.take(cells).reshape(shape), self.values.take(cells).reshape(shape)
        # A measure that has become constant can never split again. The first stays, to hold the rows.
        varied = np.append(True, np.any(values[1:, :1] < values[1:, -1:], axis=1))
        return replace(self, measures=self.measures[varied], orders=orders[varied], values=values[varied])

    def divide(self, split: Split) -> tuple[Self, Self]:
        low = split.is_low(self.x, self.rows)
        return self.only(self.rows[low]), self.only(self.rows[~low])


def best_split(sample: Sample) -> Split | None:
    """Return the best test, or None where the node should be a leaf."""
    weight, faulty = sample.weigh(sample.rows)
    if min(faulty, weight - faulty) < EPSILON:
        return None
    column, position, low_weight, low_faulty = _allowed_cuts(sample, weight)
    if not len(column):
        return None

    before = information(np.array(weight), np.array(faulty))
    gains = (
        before - information(low_weight, low_faulty) - information(weight - low_weight, faulty - low_faulty)
    ) / weight
    best, cut_counts = _best_of_each(column, gains)
    # A measure with many values has many chances, so it pays for naming its threshold.
    gains = gains[best] - np.log2(cut_counts) / weight
    useful = gains > EPSILON
    if not useful.any():
        return None

    ratios = gains * weight / information(np.array(weight), low_weight[best])
    ratios[~useful | (gains < gains[useful].mean() - 1e-3)] = 0
    cut = best[np.argmax(ratios > ratios.max() - EPSILON)]
    measure = int(sample.measures[column[cut]])
    middle = sample.values[column[cut], position[cut] : position[cut] + 2].mean()
    # C4.5 reports a threshold that occurs in the training table.
    seen = sample.x[:, measure]
    return Split(measure, float(seen[seen <= middle].max()))


def _allowed_cuts(sample: Sample, weight: float) -> tuple[Indices, Indices, Floats, Floats]:
    """Return each cut between distinct values that leaves enough on both sides, with what lies below it."""
    least = min(max(0.05 * weight, MIN_LEAF_WEIGHT), 25) - EPSILON
    below = sample.weights[sample.orders].cumsum(axis=1)
    allowed = (below >= least) & (below <= weight - least)
    # However heavy its rows, a node must also have enough of them.
    allowed &= len(sample.rows) >= 2 * least
    allowed[:, :-1] &= sample.values[:, :-1] + 1e-5 < sample.values[:, 1:]
    cells = np.flatnonzero(allowed)
    column, position = np.divmod(cells, len(sample.rows))
    return column, position, below.take(cells), sample.faulty_weights[sample.orders].cumsum(axis=1).take(cells)


def _best_of_each(groups: Indices, gains: Floats) -> tuple[Indices, Indices]:
    """Return the index of the first highest gain in each run of equal `groups`, and the length of each run."""
    lengths = np.bincount(groups)
    lengths = lengths[lengths > 0]
    starts = lengths.cumsum() - lengths
    tops = np.flatnonzero(gains > np.repeat(np.maximum.reduceat(gains, starts), lengths) - EPSILON)
    return tops[np.searchsorted(tops, starts)], lengths
