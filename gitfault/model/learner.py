"""The kind of model that gitfault learns: a Poisson regression, and small trees that correct it.

Faults are too rare for trees alone to find the many small, smooth effects.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gitfault.history.columns import Floats, Matrix
from gitfault.model.trees import Trees

_FARTHEST_DEVIATIONS = 4
_ROWS_IN_A_BLOCK = 2000  # so that it stays in the processor's cache


@dataclass(frozen=True, slots=True)
class Linear:
    """Each feature is divided by its unit, compressed by `arcsinh` and standardised. All have a value per feature."""

    units: Matrix
    means: Matrix
    deviations: Matrix
    weights: Matrix

    def standardised(self, features: Matrix) -> Matrix:
        scores = (arcsinh(features / self.units) - self.means) / self.deviations
        return np.clip(scores, -_FARTHEST_DEVIATIONS, _FARTHEST_DEVIATIONS)

    def contributions(self, features: Matrix) -> Matrix:
        return self.standardised(features) * self.weights

    def predict(self, features: Matrix) -> Floats:
        blocks = np.array_split(features, len(features) // _ROWS_IN_A_BLOCK + 1)
        return np.concatenate([self.contributions(block).sum(axis=1, dtype=float) for block in blocks])


@dataclass(frozen=True, slots=True)
class Regressor:
    linear: Linear
    trees: Trees
    directions: list[int]  # a `Direction` for each feature, which trees that are added later must keep too

    def predict(self, features: Matrix) -> Floats:
        """The log of the rate of faults, up to a constant."""
        return self.linear.predict(features) + self.trees.predict(features)

    def contributions(self, features: Matrix) -> Floats:
        """What each feature adds to each prediction."""
        return self.linear.contributions(features) + self.trees.contributions(features)

    def as_json(self) -> dict[str, Any]:
        linear = {name: column.tolist() for name, column in asdict(self.linear).items()}
        return {"linear": linear, "trees": self.trees.as_lists(), "directions": self.directions}

    @classmethod
    def from_json(cls, parts: Mapping[str, Any]) -> "Regressor":
        linear = Linear(**{name: np.array(column, np.float32) for name, column in parts["linear"].items()})
        return cls(linear, Trees.from_lists(parts["trees"]), parts["directions"])


def arcsinh(values: Matrix) -> Matrix:
    """It is like a logarithm for large values, but defined at and below zero. numpy's own is several times slower."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)
