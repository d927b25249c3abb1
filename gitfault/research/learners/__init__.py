"""The papers' learners. Those that scikit-learn lacks are written here, for two classes and numeric measures."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gitfault.history.columns import Floats

Features = NDArray[Any]  # a row for each unit, in floats of either precision

# Takes a row of measures for each unit, and returns each unit's probability of being faulty.
Predictor = Callable[[Features], Floats]


def information(weight: Floats, faulty: Floats) -> Floats:
    """Return the bits needed to tell the classes of `weight` instances, of which `faulty` are faulty."""
    return _times_log(weight) - _times_log(faulty) - _times_log(weight - faulty)


def _times_log(amount: Floats) -> Floats:
    # The floor makes 0 log 0 vanish, and absorbs the tiny negatives that sums of weights leave.
    return amount * np.log2(np.maximum(amount, 1e-12))
