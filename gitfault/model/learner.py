"""The kind of model that gitfault learns, of methods and of changes: a Poisson regression, and trees that correct it.

Faults are too rare for trees alone to find the many small, smooth effects.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gitfault.history.columns import Floats, Matrix
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY
from gitfault.model.boosting import TrainingRows, boost
from gitfault.model.trees import Trees
from gitfault.storage.files import replace_file

FEWEST_FIXES_TO_ADAPT = 10
_QUARTER = 91 * DAY
# A project's own trees are kept small, so that they move a prior only as far as the project's fixes justify.
_PROJECT_TREES = {
    "num_iterations": 40,
    "learning_rate": 0.05,
    "lambda_l2": 30,
    "min_data_in_leaf": 30,
    "feature_fraction": 0.3,
}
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

    def corrections(self, rows: TrainingRows) -> Trees:
        """Fit trees that adapt it to one project."""
        return boost(rows, self.directions, _PROJECT_TREES)

    def as_json(self) -> dict[str, Any]:
        linear = {name: column.tolist() for name, column in asdict(self.linear).items()}
        return {"linear": linear, "trees": self.trees.as_lists(), "directions": self.directions}

    @classmethod
    def from_json(cls, parts: Mapping[str, Any]) -> "Regressor":
        linear = Linear(**{name: np.array(column, np.float32) for name, column in parts["linear"].items()})
        return cls(linear, Trees.from_lists(parts["trees"]), parts["directions"])


def quarter_starts(moment: Moment) -> list[int]:
    """The position of the mainline's first commit in each quarter that has one."""
    return np.flatnonzero(np.diff(moment.calendar // _QUARTER, prepend=-1)).tolist()


def training_moment(moment: Moment) -> Moment:
    """The start of the current quarter. Models are adapted there, so that most commits need no new one."""
    return moment.back_at(quarter_starts(moment.committed)[-1])


def write_model(file: Path, parts: Mapping[str, Any]) -> None:
    """Each part gets one line, so that a diff shows which of them changed."""
    lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in parts.items())
    replace_file(file, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_model(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes())


def arcsinh(values: Matrix) -> Matrix:
    """It is like a logarithm for large values, but defined at and below zero. numpy's own is several times slower."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)
