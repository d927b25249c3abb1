"""The model that ships with gitfault, learned from other projects: a linear part, and trees that correct it.

Faults are too rare for trees alone to find the many small, smooth effects. `training/train_prior.py` rebuilds it.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gitfault.history.columns import Floats, UntypedArray
from gitfault.model.calibration import Calibration
from gitfault.model.trees import Trees

PRIOR_FILE = Path(__file__).with_name("prior.json")
_FARTHEST_DEVIATIONS = 4
_ROWS_IN_A_BLOCK = 2000  # so that it stays in the processor's cache


@dataclass(frozen=True, slots=True)
class Linear:
    """A Poisson regression on measures that are first drawn in towards their logarithms, and standardised."""

    units: UntypedArray
    means: UntypedArray
    deviations: UntypedArray
    weights: UntypedArray

    def standardised(self, table: UntypedArray) -> UntypedArray:
        scores = (arcsinh(table / self.units) - self.means) / self.deviations
        return np.clip(scores, -_FARTHEST_DEVIATIONS, _FARTHEST_DEVIATIONS)

    def contributions(self, table: UntypedArray) -> Floats:
        return self.standardised(table) * self.weights

    def predict(self, table: UntypedArray) -> Floats:
        blocks = np.array_split(table, len(table) // _ROWS_IN_A_BLOCK + 1)
        return np.concatenate([self.contributions(block).sum(axis=1, dtype=float) for block in blocks])


@dataclass(frozen=True, slots=True)
class Prior:
    features: list[str]
    linear: Linear
    trees: Trees
    calibration: Calibration
    root_commits: list[str]  # of the projects that it learned from, so that a backtest on one can say so

    def predict(self, table: UntypedArray) -> Floats:
        """The log of the faults for each statement, up to a constant."""
        return self.linear.predict(table) + self.trees.predict(table)

    def contributions(self, table: UntypedArray) -> Floats:
        return self.linear.contributions(table) + self.trees.contributions(table)

    def save(self) -> None:
        linear = {name: column.tolist() for name, column in asdict(self.linear).items()}
        parts = asdict(self) | {"linear": linear, "trees": self.trees.as_lists()}
        lines = (f"{json.dumps(name)}: {json.dumps(part)}" for name, part in parts.items())
        PRIOR_FILE.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def arcsinh(values: UntypedArray) -> UntypedArray:
    """The inverse hyperbolic sine. numpy's own takes several times as long."""
    return np.copysign(np.log(np.abs(values) + np.sqrt(values * values + 1)), values)


@cache
def shipped_prior() -> Prior:
    parts = json.loads(PRIOR_FILE.read_bytes())
    linear = Linear(**{name: np.array(column, np.float32) for name, column in parts["linear"].items()})
    trees, calibration = Trees.from_lists(parts["trees"]), Calibration(**parts["calibration"])
    return Prior(parts["features"], linear, trees, calibration, parts["root_commits"])
