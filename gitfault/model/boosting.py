"""LightGBM, loaded late and kept quiet. Trees always correct a start that something else has made."""

import logging
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from gitfault.errors import InputError
from gitfault.history.tables import Floats, Table

_POISSON = {
    "objective": "poisson",
    "poisson_max_delta_step": 0.1,
    "max_bin": 31,
    # The same rows must give the same trees, on any number of cores.
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 1,
    "verbosity": -1,
}


class Trees:
    def __init__(self, text: str) -> None:
        """`text` must be whole, as a checksum vouches: a truncated model crashes the process."""
        self.text = text
        self._booster = _lightgbm().Booster(model_str=text) if text else None

    @classmethod
    def fit(cls, table: Table, faults: Floats, weights: Floats, start: Floats, options: Mapping[str, Any]) -> "Trees":
        """`start` is the log of the faults that each row is expected to have before the trees."""
        lightgbm = _lightgbm()
        rows = lightgbm.Dataset(table, faults, weight=weights, init_score=start)
        return cls(lightgbm.train({**_POISSON, **options}, rows).model_to_string())

    def predict(self, table: Table) -> Floats:
        if not self._booster:
            return np.zeros(len(table))
        return self._booster.predict(table, raw_score=True, num_threads=1)

    def contributions(self, table: Table) -> Floats:
        if not self._booster:
            return np.zeros(table.shape)
        return self._booster.predict(table, pred_contrib=True, num_threads=1)[:, :-1]


@cache
def _lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"LightGBM could not load its OpenMP library: {error}",
            hint="Install it: `apt install libgomp1` or `dnf install libgomp` on Linux, "
            "`brew install libomp` on macOS, the Visual C++ Redistributable on Windows.",
        ) from error
    lightgbm.register_logger(logging.getLogger(__name__))  # It would print to stdout.
    return lightgbm
