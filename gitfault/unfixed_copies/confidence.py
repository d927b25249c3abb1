"""The two logistic models that ship with gitfault. `training/train_unfixed.py` fits them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gitfault.history.columns import Floats, exact

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Weights:
    """Each maps a feature's name to its weight in the log-odds. Each limit is the least log-odds that passes."""

    # The first model sees only what is mined, and chooses the pairs whose source is worth reading.
    shortlist: dict[str, float]
    shortlist_limit: float
    lead_limit: float  # A fix with no pair this good is not read at all.
    quick_limit: float  # for the reasons of `rank`, which has time to read only a few files

    # The second model gives the confidence.
    pair: dict[str, float]
    place_on_shortlist: float
    match: dict[str, float]
    intercept: float
    finding_limit: float
    sibling_limit: float  # for the other copies of a fix that has a finding


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes()))


def log_odds(features: Floats, names: tuple[str, ...], weights: dict[str, float]) -> Floats:
    """`features` has a column for each name. A row's result does not depend on the other rows."""
    return exact(features * np.array([weights[name] for name in names])).sum(axis=-1)
