"""The C4.5 decision tree (Quinlan 1993), with instance weights, error-based pruning and subtree raising."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from gitfault.model.evaluation import Floats
from gitfault.research.learners import Flags, Indices, Predictor
from gitfault.research.learners.splits import EPSILON, Sample, Split, best_split

CONFIDENCE = 0.25
PRUNING_MARGIN = 0.1  # The simpler tree wins unless it is expected to make this many more errors.
MAX_DEPTH = 250  # Far beyond real trees, and within Python's limit on recursion.
_Z = NormalDist().inv_cdf(1 - CONFIDENCE)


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
    split: Split
    low: "Tree"
    high: "Tree"

    @property
    def errors(self) -> float:
        return self.low.errors + self.high.errors

    @property
    def expected_errors(self) -> float:
        return self.low.expected_errors + self.high.expected_errors


Tree = Leaf | Branch


def c45(x: Floats, faulty: Flags, weights: Floats | None = None) -> Predictor:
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


def grow_pruned(sample: Sample) -> Tree:
    return _prune(_grow(sample, depth=0), sample, sample.rows)


def _grow(sample: Sample, depth: int) -> Tree:
    leaf = Leaf(*sample.weigh(sample.rows))
    if depth == MAX_DEPTH or not (split := best_split(sample)):
        return leaf
    low, high = sample.divide(split)
    branch = Branch(split, _grow(low, depth + 1), _grow(high, depth + 1))
    return branch if branch.errors < leaf.errors - 1e-3 else leaf


def _prune(tree: Tree, sample: Sample, rows: Indices) -> Tree:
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


def _expected_errors_on(tree: Tree, sample: Sample, rows: Indices) -> float:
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
