"""Compares two treatments on matched results, as in Arisholm's section 3.8."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import wilcoxon

from gitfault.model.evaluation import Floats

ALPHA = 0.001


@dataclass(frozen=True, slots=True)
class Difference:
    pairs: int
    p_value: float  # of Wilcoxon's signed-rank test, two-sided
    cohens_d: float  # positive where the first treatment has the higher mean

    @property
    def is_significant(self) -> bool:
        return self.p_value < ALPHA


def compare(one: Floats, other: Floats) -> Difference:
    """Pairs in which either side is undefined are left out."""
    known = ~np.isnan(one - other)
    one, other = one[known], other[known]
    if len(one) < 2:
        return Difference(len(one), math.nan, math.nan)
    if np.array_equal(one, other):
        return Difference(len(one), 1.0, 0.0)
    pooled = math.sqrt((one.var(ddof=1) + other.var(ddof=1)) / 2)
    effect = float(one.mean() - other.mean()) / pooled if pooled else math.nan
    return Difference(len(one), float(wilcoxon(one, other).pvalue), effect)
