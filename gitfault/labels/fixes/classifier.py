"""The shipped logistic model of a commit's words and the shape of its diff. training/train_fixes.py makes it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from gitfault.history.columns import Floats, UntypedArray
from gitfault.labels.fixes.phrasing import Declared, Phrasing
from gitfault.labels.fixes.terms import Vocabulary

THRESHOLD = 0.5
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Weights and evidence are whole thousandths of a log-odds, so that no sum depends on its order.
UNIT = 1000
_BATCH = 500  # messages, whose terms then fit the processor's cache

# Too few of the labelled commits are Conventional to learn these.
_WEIGHT_OF_DECLARED = {Declared.NOTHING: 0, Declared.FIX: 2 * UNIT, Declared.OTHER: -3 * UNIT}


def chances(evidence: UntypedArray) -> Floats:
    return np.asarray(np.round(0.5 + 0.5 * np.tanh(evidence / (2 * UNIT)), 3))


@dataclass(frozen=True)
class Classifier:
    bias: int
    terms: Mapping[str, Mapping[str, int]]  # by their first and second word
    shape: Mapping[str, tuple[float, int]]  # each feature's mean and weight: an average diff is no evidence

    def weigh_words(self, phrasings: Sequence[Phrasing]) -> UntypedArray:
        vocabulary, weights = self._numbered_terms
        evidence = self.bias + np.array([_WEIGHT_OF_DECLARED[phrasing.declared] for phrasing in phrasings], np.int32)
        for start in range(0, len(phrasings), _BATCH):
            found = vocabulary.find([phrasing.words for phrasing in phrasings[start : start + _BATCH]])
            totals = np.bincount(found.messages, weights[found.terms])
            evidence[start : start + _BATCH] += np.rint(totals * found.damping).astype(np.int32)
        return evidence

    def weigh_shapes(self, features: Mapping[str, Floats]) -> UntypedArray:
        parts = [np.rint((features[name] - mean) * weight) for name, (mean, weight) in self.shape.items()]
        return np.asarray(np.sum(parts, axis=0), np.int32)

    @cached_property
    def _numbered_terms(self) -> tuple[Vocabulary, UntypedArray]:
        firsts = chain.from_iterable([first] * len(seconds) for first, seconds in self.terms.items())
        seconds = list(chain.from_iterable(self.terms.values()))
        vocabulary = Vocabulary([*self.terms, *seconds])
        weights = np.zeros(vocabulary.term_count, np.int16)
        weights[vocabulary.terms(firsts, seconds)] = [weight for row in self.terms.values() for weight in row.values()]
        return vocabulary, weights


@cache
@cache
def shipped() -> Classifier:
    return Classifier(**json.loads(WEIGHTS_FILE.read_bytes()))
