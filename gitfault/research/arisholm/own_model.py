"""gitfault's own model on Arisholm's splits. It learns from methods, and a class sums what is expected of its own."""

from typing import Any

import numpy as np
from scipy.optimize import brentq

from gitfault.research.arisholm.models import Instances, judged
from gitfault.research.learners import Indices
from gitfault.research.own_model import Methods, fit_own_model
from gitfault.research.report import OWN_MODEL

BY_PROBABILITY = f"{OWN_MODEL} by probability"
OWN_ROWS = OWN_MODEL, BY_PROBABILITY
_WITHOUT_METHODS = 0.01  # of a mean class's faults: an interface can be at fault too


def assess_own_model(
    methods: Methods,
    class_of_method: Indices,
    classes: Instances,
    training: Indices,
    tests: dict[str, Indices],
) -> dict[str, Any]:
    """Judge the product's order, by risk for each statement, and the paper's. The checksum only keys the result."""
    by_method = fit_own_model(methods.take(np.isin(class_of_method, training)))(methods)
    expected = np.bincount(class_of_method, by_method, len(classes.faulty)).astype(float)
    expected = expected / (expected[training].mean() or 1) + _WITHOUT_METHODS
    share = classes.faulty[training].mean()
    scale = brentq(lambda scale: np.mean(-np.expm1(-scale * expected[training])) - share, 0, 1e6)
    probabilities = -np.expm1(-scale * expected)
    densities = probabilities / classes.sizes
    # One half on a balanced training set stands for the share of faulty classes on a whole one.
    flagged = probabilities > share
    return {
        row: {
            name: judged(
                probabilities[rows], flagged[rows], classes.take(rows), order_by=order[rows], densities=densities[rows]
            )
            for name, rows in tests.items()
        }
        for row, order in {OWN_MODEL: densities, BY_PROBABILITY: probabilities}.items()
    }
