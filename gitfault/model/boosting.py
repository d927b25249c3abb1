"""Grows trees with LightGBM, loaded late and kept quiet. They always correct the predictions of another model."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from gitfault.errors import InputError
from gitfault.history.columns import Floats, Matrix
from gitfault.model.trees import LEAVES, NODES, SPLITS, Trees

_POISSON = {
    "objective": "poisson",
    "poisson_max_delta_step": 0.1,
    "num_leaves": LEAVES,
    "max_bin": 31,
    "use_missing": False,
    # The same rows must give the same trees, on any number of cores.
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "seed": 1,
    "verbosity": -1,
}


class TrainingRows(NamedTuple):
    features: Matrix
    targets: Floats
    weights: Floats
    offsets: Floats  # the log of the faults that each row is expected to have before the fit


def boost(rows: TrainingRows, directions: Sequence[int], options: Mapping[str, Any]) -> Trees:
    """`directions` has a `Direction` for each feature."""
    lightgbm = load_lightgbm()
    dataset = lightgbm.Dataset(rows.features, rows.targets, weight=rows.weights, init_score=rows.offsets)
    return as_arrays(lightgbm.train({**_POISSON, "monotone_constraints": directions, **options}, dataset).dump_model())


def as_arrays(dumped: Mapping[str, Any]) -> Trees:
    roots = [tree["tree_structure"] for tree in dumped["tree_info"] if tree["num_leaves"] > 1]
    trees = Trees(
        np.zeros((len(roots), SPLITS), np.intp),
        np.zeros((len(roots), SPLITS), np.float32),
        np.tile(np.arange(NODES)[:, None], (len(roots), 1, 2)),
        np.zeros((len(roots), NODES)),
    )

    def place(tree: int, node: Mapping[str, Any]) -> int:
        if "leaf_index" in node:
            number: int = SPLITS + node["leaf_index"]
            trees.values[tree, number] = node["leaf_value"]
        else:
            number = node["split_index"]
            trees.columns[tree, number], trees.limits[tree, number] = node["split_feature"], node["threshold"]
            trees.children[tree, number] = place(tree, node["left_child"]), place(tree, node["right_child"])
            trees.values[tree, number] = node["internal_value"]
        return number

    for tree, root in enumerate(roots):
        place(tree, root)
    return trees


@cache
def load_lightgbm() -> ModuleType:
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
