"""Committees of C4.5 trees: AdaBoost.M1, Decorate, and Arisholm's union of C4.5 and PART."""

import math

import numpy as np
from scipy.special import expit

from gitfault.history.columns import Floats, Mask
from gitfault.research.learners import Predictor
from gitfault.research.learners.c45 import c45
from gitfault.research.learners.part import part

# Weka's defaults
BOOSTING_ROUNDS = 10
DECORATE_TREES, DECORATE_TRIES = 15, 50


def c45_with_part(x: Floats, faulty: Mask) -> Predictor:
    """For each unit, believe the leaf or the rule whose probability is further from one half."""
    tree, rules = c45(x, faulty), part(x, faulty)

    def predict(x: Floats) -> Floats:
        by_tree, by_rules = tree(x), rules(x)
        return np.where(abs(by_tree - 0.5) >= abs(by_rules - 0.5), by_tree, by_rules)

    return predict


def boosted_c45(x: Floats, faulty: Mask) -> Predictor:
    """AdaBoost.M1 by reweighting (Freund and Schapire 1996)."""
    weights = np.ones(len(x))
    trees: list[Predictor] = []
    votes: list[float] = []
    for _ in range(BOOSTING_ROUNDS):
        tree = c45(x, faulty, weights)
        wrong = (tree(x) > 0.5) != faulty
        error = weights[wrong].sum() / weights.sum()
        if not 0 < error < 0.5 - 1e-6:
            break
        trees.append(tree)
        votes.append(math.log((1 - error) / error))
        # Half of the weight goes to the errors. The total stays, since C4.5 reads weights as counts.
        weights = weights / np.where(wrong, 2 * error, 2 * (1 - error))
    if len(trees) < 2:
        return trees[0] if trees else tree
    return lambda x: np.asarray(expit(np.dot(votes, [np.where(tree(x) > 0.5, 1, -1) for tree in trees])))


def decorate(x: Floats, faulty: Mask, random: np.random.Generator) -> Predictor:
    """Decorate (Melville and Mooney 2003): add trees that also learn made-up rows, labelled against the committee."""
    trees = [c45(x, faulty)]
    summed = trees[0](x)  # The committee's probabilities on the real rows.
    errors = np.sum((summed > 0.5) != faulty)

    def committee(x: Floats) -> Floats:
        return np.asarray(np.mean([tree(x) for tree in trees], axis=0))

    for _ in range(DECORATE_TRIES - 1):
        if len(trees) == DECORATE_TREES:
            break
        made_up = random.normal(x.mean(axis=0), x.std(axis=0, ddof=1), x.shape)
        # With two classes, odds inversely proportional to the committee's are one minus its probability.
        contrary = random.random(len(x)) >= committee(made_up)
        tree = c45(np.vstack([x, made_up]), np.append(faulty, contrary))
        with_tree = summed + tree(x)
        errors_with_tree = np.sum((with_tree / (len(trees) + 1) > 0.5) != faulty)
        if errors_with_tree <= errors:
            trees.append(tree)
            summed, errors = with_tree, errors_with_tree
    return committee
