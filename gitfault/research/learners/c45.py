"""The C4.5 decision tree, release 8 (Quinlan 1996), with instance weights, pruning and subtree raising."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from gitfault.history.columns import Floats, Mask, Rows
from gitfault.research.learners import Predictor, information

CONFIDENCE = 0.25
PRUNING_MARGIN = 0.1  # The simpler tree wins unless it is expected to make this many more errors.
MAX_DEPTH = 250  # Far beyond real trees, and within Python's limit on recursion.
_Z = NormalDist().inv_cdf(1 - CONFIDENCE)
MIN_LEAF_WEIGHT = 2
EPSILON = 1e-6  # Sums of weights that differ by less are equal.


@dataclass(frozen=True, slots=True)
class ThresholdTest:
    measure: int
    threshold: float

    def is_low(self, x: Floats, rows: Rows) -> Mask:
        return np.asarray(x[rows, self.measure] <= self.threshold)


@dataclass(frozen=True, slots=True)
class Sample:
    """Some rows of a training table, kept sorted by each measure so that no node sorts again."""

    x: Floats
    weights: Floats
    faulty_weights: Floats
    measures: Rows
    orders: Rows  # For each of `measures`, the rows by rising value.
    values: Floats  # The values in that order.

    @classmethod
    def of(cls, x: Floats, faulty: Mask, weights: Floats | None = None) -> Self:
        weights = np.ones(len(x)) if weights is None else weights
        columns = np.ascontiguousarray(x.T)
        orders = np.argsort(columns, axis=1)
        values = np.take_along_axis(columns, orders, axis=1)
        return cls(x, weights, weights * faulty, np.arange(len(columns)), orders, values)

    @property
    def rows(self) -> Rows:
        return np.asarray(self.orders[0])

    def weigh(self, rows: Rows) -> tuple[float, float]:
        """Return the weight of these rows, and of the faulty among them."""
        return float(self.weights[rows].sum()), float(self.faulty_weights[rows].sum())

    def only(self, rows: Rows) -> Self:
        chosen = np.zeros(len(self.x), dtype=bool)
        chosen[rows] = True
        cells = np.flatnonzero(chosen[self.orders])
        shape = len(self.measures), len(rows)
        orders, values = self.orders.take(cells).reshape(shape), self.values.take(cells).reshape(shape)
        # A measure that has become constant can never split again. The first stays, to hold the rows.
        varied = np.append(True, np.any(values[1:, :1] < values[1:, -1:], axis=1))
        return replace(self, measures=self.measures[varied], orders=orders[varied], values=values[varied])

    def divide(self, split: ThresholdTest) -> tuple[Self, Self]:
        low = split.is_low(self.x, self.rows)
        return self.only(self.rows[low]), self.only(self.rows[~low])


def best_split(sample: Sample) -> ThresholdTest | None:
    """Choose a test by gain ratio, among the measures of at least average gain. Return None for a leaf."""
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
    return ThresholdTest(measure, float(seen[seen <= middle].max()))


def _allowed_cuts(sample: Sample, weight: float) -> tuple[Rows, Rows, Floats, Floats]:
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


def _best_of_each(groups: Rows, gains: Floats) -> tuple[Rows, Rows]:
    """Return the index of the first highest gain in each run of equal `groups`, and the length of each run."""
    lengths = np.bincount(groups)
    lengths = lengths[lengths > 0]
    starts = lengths.cumsum() - lengths
    tops = np.flatnonzero(gains > np.repeat(np.maximum.reduceat(gains, starts), lengths) - EPSILON)
    return tops[np.searchsorted(tops, starts)], lengths


@dataclass(frozen=True, slots=True)
class Leaf:
    weight: float
    faulty: float

    @property
    def probability(self) -> float:
        return self.faulty / self.weight

    @property
    def errors(self) -> float:
        return max(min(self.faulty, self.weight - self.faulty), 0)

    @property
    def expected_errors(self) -> float:
        return _upper_limit(self.weight, self.errors) if self.weight > EPSILON else 0


@dataclass(frozen=True, slots=True)
class Branch:
    split: ThresholdTest
    low: "DecisionTree"
    high: "DecisionTree"

    @property
    def errors(self) -> float:
        return self.low.errors + self.high.errors

    @property
    def expected_errors(self) -> float:
        return self.low.expected_errors + self.high.expected_errors


DecisionTree = Leaf | Branch


def c45(x: Floats, faulty: Mask, weights: Floats | None = None) -> Predictor:
    tree = grow_pruned(Sample.of(x, faulty, weights))

    def predict(x: Floats) -> Floats:
        probabilities = np.empty(len(x))
        waiting = [(tree, np.arange(len(x)))]
        while waiting:
            node, rows = waiting.pop()
            if isinstance(node, Leaf):
                probabilities[rows] = node.probability
            else:
                low = node.split.is_low(x, rows)
                waiting += [(node.low, rows[low]), (node.high, rows[~low])]
        return probabilities

    return predict


def grow_pruned(sample: Sample) -> DecisionTree:
    return _prune(_grow(sample, depth=0), sample, sample.rows)


def _grow(sample: Sample, depth: int) -> DecisionTree:
    leaf = Leaf(*sample.weigh(sample.rows))
    if depth == MAX_DEPTH or not (split := best_split(sample)):
        return leaf
    low, high = sample.divide(split)
    branch = Branch(split, _grow(low, depth + 1), _grow(high, depth + 1))
    return branch if branch.errors < leaf.errors - 1e-3 else leaf


def _prune(tree: DecisionTree, sample: Sample, rows: Rows) -> DecisionTree:
    """From the leaves up, replace a subtree by a leaf or by its larger branch where that should err no more."""
    leaf = Leaf(*sample.weigh(rows))
    if isinstance(tree, Leaf):
        return leaf
    low = tree.split.is_low(sample.x, rows)
    kept = Branch(tree.split, _prune(tree.low, sample, rows[low]), _prune(tree.high, sample, rows[~low]))
    larger = kept.low if 2 * sample.weights[rows[low]].sum() > leaf.weight + EPSILON else kept.high
    kept_errors, raised_errors = kept.expected_errors, _expected_errors_on(larger, sample, rows)
    if leaf.expected_errors <= min(kept_errors, raised_errors) + PRUNING_MARGIN:
        return leaf
    return _prune(larger, sample, rows) if raised_errors <= kept_errors + PRUNING_MARGIN else kept


def _expected_errors_on(tree: DecisionTree, sample: Sample, rows: Rows) -> float:
    if isinstance(tree, Leaf):
        return Leaf(*sample.weigh(rows)).expected_errors
    low = tree.split.is_low(sample.x, rows)
    return _expected_errors_on(tree.low, sample, rows[low]) + _expected_errors_on(tree.high, sample, rows[~low])


def _upper_limit(weight: float, errors: float) -> float:
    """Return the upper confidence limit on the errors of a leaf, from the binomial distribution."""
    if errors < 1:  # The normal approximation fails here: go in a line from the exact limit at zero.
        at_zero = weight * (1 - math.pow(CONFIDENCE, 1 / weight))
        return at_zero + errors * (_upper_limit(weight, 1) - at_zero)
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate = (errors + 0.5) / weight
    spread = _Z * math.sqrt(rate * (1 - rate) * weight + _Z**2 / 4)
    return (errors + 0.5 + _Z**2 / 2 + spread) / (1 + _Z**2 / weight)
