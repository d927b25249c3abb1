"""The papers' criteria: the confusion matrix, and the test of whether two models differ. Undefined figures are NaN."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import wilcoxon

from gitfault.history.columns import Floats

ALPHA = 0.001


@dataclass(frozen=True, slots=True)
class Confusion:
    """The confusion matrix. Type I and II rates are shares of all units, as in Arisholm."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def total(self) -> int:
        return self.true_positives + self.false_positives + self.false_negatives + self.true_negatives

    @property
    def accuracy(self) -> float:
        return _ratio(self.true_positives + self.true_negatives, self.total)

    @property
    def precision(self) -> float:
        """Zero when nothing is flagged, so that a silent model lowers a mean rather than leaving it."""
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def recall(self) -> float:
        return _ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def f_measure(self) -> float:
        return _ratio(2 * self.true_positives, 2 * self.true_positives + self.false_positives + self.false_negatives)

    @property
    def type_i_rate(self) -> float:
        return _ratio(self.false_positives, self.total)

    @property
    def type_ii_rate(self) -> float:
        return _ratio(self.false_negatives, self.total)


def confusion(flagged: ArrayLike, faulty: ArrayLike) -> Confusion:
    flagged, faulty = np.asarray(flagged, dtype=bool), np.asarray(faulty, dtype=bool)
    cells = (flagged & faulty, flagged & ~faulty, ~flagged & faulty, ~flagged & ~faulty)
    return Confusion(*(int(cell.sum()) for cell in cells))


def best_threshold(scores: ArrayLike, faulty: ArrayLike) -> float:
    """Return the threshold at which flagging `scores >= threshold` has the highest F on these units."""
    faulty = np.asarray(faulty, dtype=bool)
    negated, level = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
    hits, flagged = np.cumsum(np.bincount(level, weights=faulty)), np.cumsum(np.bincount(level))
    return float(-negated[np.argmax(hits / (flagged + faulty.sum()))])


@dataclass(frozen=True, slots=True)
class Difference:
    pairs: int
    p_value: float  # of Wilcoxon's signed-rank test, two-sided
    cohens_d: float  # positive where the first treatment has the higher mean

    @property
    def is_significant(self) -> bool:
        return self.p_value < ALPHA


def compare(one: Floats, other: Floats) -> Difference:
    """Compare matched results as in Arisholm's section 3.8. Pairs in which either side is undefined are left out."""
    known = ~np.isnan(one - other)
    one, other = one[known], other[known]
    if len(one) < 2:
        return Difference(len(one), math.nan, math.nan)
    if np.array_equal(one, other):
        return Difference(len(one), 1.0, 0.0)
    pooled = math.sqrt((one.var(ddof=1) + other.var(ddof=1)) / 2)
    effect = float(one.mean() - other.mean()) / pooled if pooled else math.nan
    return Difference(len(one), float(wilcoxon(one, other).pvalue), effect)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
