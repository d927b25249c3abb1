"""The model that ships with gitfault, learned from other projects: a linear part, and trees that correct it.

Faults are too rare for trees alone to find the many small, smooth effects. `training/train_prior.py` rebuilds it.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from gitfault.errors import InputError
from gitfault.history.tables import Floats, Table
from gitfault.model.boosting import Trees
from gitfault.model.calibration import Calibration

FOLDER = Path(__file__).with_name("data")
NUMBERS_FILE, TREES_FILE = "prior.json", "prior_trees.txt"
_FARTHEST_DEVIATIONS = 4


@dataclass(frozen=True, slots=True)
class Linear:
    """A Poisson regression on measures that are first drawn in towards their logarithms, and standardised."""

    units: Table
    means: Table
    deviations: Table
    weights: Table

    def standardised(self, table: Table) -> Table:
        drawn_in = (np.arcsinh(table / self.units) - self.means) / self.deviations
        return np.clip(drawn_in, -_FARTHEST_DEVIATIONS, _FARTHEST_DEVIATIONS)

    def contributions(self, table: Table) -> Floats:
        return self.standardised(table) * self.weights

    def predict(self, table: Table) -> Floats:
        return self.contributions(table).sum(axis=1, dtype=float)


@dataclass(frozen=True, slots=True)
class Prior:
    predictors: list[str]
    linear: Linear
    trees: Trees
    calibration: Calibration
    root_commits: list[str]  # of the projects that it learned from, so that a backtest on one can say so

    def predict(self, table: Table) -> Floats:
        """The log of the faults for each statement, up to a constant."""
        return self.linear.predict(table) + self.trees.predict(table)

    def contributions(self, table: Table) -> Floats:
        return self.linear.contributions(table) + self.trees.contributions(table)

    def save(self, folder: Path) -> None:
        linear = {name: [float(f"{x:.6g}") for x in column] for name, column in asdict(self.linear).items()}
        numbers = {"predictors": self.predictors, "linear": linear, "calibration": asdict(self.calibration)}
        numbers |= {"root_commits": self.root_commits, "trees_crc32": crc32(self.trees.text.encode())}  # type: ignore[dict-item]
        (folder / NUMBERS_FILE).write_bytes(json.dumps(numbers, indent=1).encode() + b"\n")
        (folder / TREES_FILE).write_bytes(self.trees.text.encode())


def prior_checksum() -> int:
    return crc32((FOLDER / NUMBERS_FILE).read_bytes())


@cache
def shipped_prior() -> Prior:
    numbers, trees = json.loads((FOLDER / NUMBERS_FILE).read_bytes()), (FOLDER / TREES_FILE).read_bytes()
    if crc32(trees) != numbers["trees_crc32"]:
        raise InputError(f"{FOLDER / TREES_FILE} is damaged", hint="Install gitfault again.")
    linear = Linear(**{name: np.array(column, np.float32) for name, column in numbers["linear"].items()})
    calibration = Calibration(**numbers["calibration"])
    return Prior(numbers["predictors"], linear, Trees(trees.decode()), calibration, numbers["root_commits"])
