"""PART (Frank and Witten 1998): a list of rules, each the largest leaf of a partial C4.5 tree."""

from dataclasses import dataclass

import numpy as np

from gitfault.history.columns import Floats, Mask, Rows
from gitfault.research.learners import Predictor, information
from gitfault.research.learners.c45 import EPSILON, MAX_DEPTH, PRUNING_MARGIN, Leaf, Sample, ThresholdTest, best_split


@dataclass(frozen=True, slots=True)
class PartRule:
    conditions: tuple[tuple[ThresholdTest, bool], ...]  # Each test, and whether the rule takes its low side.
    leaf: Leaf

    def covers(self, x: Floats, rows: Rows) -> Mask:
        covered = np.ones(len(rows), dtype=bool)
        for split, low in self.conditions:
            covered &= split.is_low(x, rows) == low
        return covered


def part(x: Floats, faulty: Mask) -> Predictor:
    rules = learn_rules(Sample.of(x, faulty))

    def predict(x: Floats) -> Floats:
        probabilities, rows = np.empty(len(x)), np.arange(len(x))
        for rule in rules:
            covered = rule.covers(x, rows)
            probabilities[rows[covered]] = rule.leaf.probability
            rows = rows[~covered]
        return probabilities

    return predict


def learn_rules(sample: Sample) -> list[PartRule]:
    """Return the rules in order. The last has no condition."""
    rules = [_best_rule(sample, depth=0)]
    while rules[-1].conditions:
        sample = sample.only(sample.rows[~rules[-1].covers(sample.x, sample.rows)])
        rules.append(_best_rule(sample, depth=0))
    return rules


def _best_rule(sample: Sample, depth: int) -> PartRule:
    """Expand the purer side first, and the other only if the first was pruned to a leaf."""
    whole = PartRule((), Leaf(*sample.weigh(sample.rows)))
    if depth == MAX_DEPTH or not (split := best_split(sample)):
        return whole
    is_low = split.is_low(sample.x, sample.rows)
    sides = {True: sample.rows[is_low], False: sample.rows[~is_low]}
    high_first = _entropy(sample, sides[False]) < _entropy(sample, sides[True]) - EPSILON
    expanded: dict[bool, PartRule] = {}
    for low in (not high_first, high_first):
        expanded[low] = _best_rule(sample.only(sides[low]), depth + 1)
        if expanded[low].conditions:
            break
    else:
        if whole.leaf.expected_errors <= sum(rule.leaf.expected_errors for rule in expanded.values()) + PRUNING_MARGIN:
            return whole
    low = max(expanded, key=lambda low: (expanded[low].leaf.weight, low))
    return PartRule(((split, low), *expanded[low].conditions), expanded[low].leaf)


def _entropy(sample: Sample, rows: Rows) -> float:
    weight, faulty = sample.weigh(rows)
    return float(information(np.array(weight), np.array(faulty))) / weight
