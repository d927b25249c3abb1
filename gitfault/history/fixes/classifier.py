"""The shipped logistic model of a commit's words and the shape of its diff. training/train_fixes.py makes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from itertools import repeat

import numpy as np

from gitfault.history.fixes.phrasing import Declared, Phrasing
from gitfault.history.fixes.wording import terms
from gitfault.history.tables import Floats, Table

THRESHOLD = 0.5
WEIGHTS_FILE = "weights.json"
# Weights and evidence are whole thousandths of a log-odds, so that no sum depends on its order.
UNIT = 1000

# Too few of the labelled commits are Conventional to learn these.
_WEIGHT_OF_DECLARED = {Declared.NOTHING: 0, Declared.FIX: 2 * UNIT, Declared.OTHER: -3 * UNIT}


def damping(term_count: int) -> float:
    """Keep a long message from convincing by its length alone."""
    return float((term_count + 10) ** -0.25)


def chances(evidence: Table) -> Floats:
    return np.asarray(np.round(0.5 + 0.5 * np.tanh(evidence / (2 * UNIT)), 3))


@dataclass(frozen=True, slots=True)
class Classifier:
    bias: int
    terms: Mapping[str, int]
    shape: Mapping[str, tuple[float, int]]  # each feature's mean and weight: an average diff is no evidence

    def weigh_words(self, phrasing: Phrasing) -> int:
        found = terms(phrasing.words)
        total = sum(map(self.terms.get, found, repeat(0)))
        return self.bias + round(total * damping(len(found))) + _WEIGHT_OF_DECLARED[phrasing.declared]

    def weigh_shapes(self, features: Mapping[str, Floats]) -> Table:
        parts = [np.rint((features[name] - mean) * weight) for name, (mean, weight) in self.shape.items()]
        return np.asarray(np.sum(parts, axis=0), np.int32)


@cache
def checksum() -> str:
    return blake2b(_stored(), digest_size=12).hexdigest()


@cache
def shipped() -> Classifier:
    return Classifier(**json.loads(_stored()))


def _stored() -> bytes:
    return files("gitfault.history.fixes").joinpath(WEIGHTS_FILE).read_bytes()
