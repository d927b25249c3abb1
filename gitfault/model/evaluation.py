"""Scores predictions: effort curves, cost-effectiveness, ROC area, intervals and calibration.

A figure that the data leaves undefined, such as the share of faults found when there are none, is NaN.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gitfault.history.columns import Floats, Rows

_NORMAL_95 = 1.96


def rank_order(scores: ArrayLike, sizes: ArrayLike) -> Rows:
    """Return the reading order of Arisholm's section 3.7: highest score first, and smaller first on ties."""
    return np.lexsort((np.asarray(sizes), -np.asarray(scores, dtype=float)))


@dataclass(frozen=True, slots=True)
class EffortCurve:
    """The share of faults found against the share of statements read, held as the place of each faulty unit.

    In this form the curves of several lists can be pooled, and a bootstrap can give the units new weights.
    """

    start: Floats  # the share of the statements that has been read when the reader reaches the unit
    end: Floats  # and when the reader has finished it
    faults: Floats

    @classmethod
    def pooled(cls, curves: Sequence["EffortCurve"]) -> "EffortCurve":
        return cls(
            start=np.concatenate([curve.start for curve in curves]),
            end=np.concatenate([curve.end for curve in curves]),
            faults=np.concatenate([curve.faults for curve in curves]),
        )

    def found_at(self, share: float) -> float:
        """The share of faults found after reading `share` of the statements. A unit read in part counts in part."""
        return self._mean(self.found_by_unit(share))

    def gain(self, share: float) -> float:
        """The area between the curve and chance, up to `share` of the statements."""
        return self._mean(self.gain_by_unit(share))

    def found_by_unit(self, share: float) -> Floats:
        return np.clip((share - self.start) / (self.end - self.start), 0, 1)

    def gain_by_unit(self, share: float) -> Floats:
        while_read = self.found_by_unit(share) ** 2 * (self.end - self.start) / 2
        return while_read + np.maximum(share - self.end, 0) - share**2 / 2

    def _mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.faults)) if len(values) else math.nan


def effort_curve(sizes: ArrayLike, faults: ArrayLike, scores: ArrayLike | None = None) -> EffortCurve:
    """Return the curve of reading the units in the order given, or else from the highest of `scores` down.

    Units that tie share one stretch of the curve, as if read in a random order. `faults` may be flags, counts or
    shares of fixes.
    """
    sizes, faults = np.asarray(sizes, dtype=float), np.asarray(faults, dtype=float)
    if scores is None:
        turn = np.arange(len(sizes))
    else:
        _, turn = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
    read = np.append(0.0, np.cumsum(np.bincount(turn, weights=sizes)) / sizes.sum())
    faulty = faults > 0
    return EffortCurve(read[turn[faulty]], read[turn[faulty] + 1], faults[faulty])


def optimal_curve(sizes: ArrayLike, faults: ArrayLike) -> EffortCurve:
    """Return the curve of the best possible order, in which the most faults for each statement come first."""
    return effort_curve(sizes, faults, np.divide(faults, sizes))


def cost_effectiveness(curve: EffortCurve, optimal: EffortCurve, share: float) -> float:
    """Return Arisholm's normalised CE up to `share` of the statements: 0 is chance and 1 is the optimal order."""
    best = optimal.gain(share)
    # When faults are spread as evenly as statements, no order gains anything but rounding error.
    if not best > 1e-12:
        return math.nan
    return round(curve.gain(share) / best, 12)  # so that equally good orders tie


def roc_area(scores: ArrayLike, faulty: ArrayLike) -> float:
    """Return the chance that a faulty unit outscores a sound one. A tie counts as half."""
    shares = sound_below(scores, faulty)
    return float(shares.mean()) if len(shares) else math.nan


def sound_below(scores: ArrayLike, faulty: ArrayLike) -> Floats:
    """For each faulty unit, the share of the sound ones that it outscores. A tie counts as half."""
    faulty = np.asarray(faulty, dtype=bool)
    _, level = np.unique(np.asarray(scores), return_inverse=True)
    sound = np.bincount(level, weights=~faulty)
    return (np.cumsum(sound) - sound / 2)[level[faulty]] / (sound.sum() or math.nan)


def rate_interval(rate: float, count: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a rate that was seen in `count` independent cases."""
    pull = _NORMAL_95**2 / count
    middle, reach = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return max((middle - reach) / (1 + pull), 0), min((middle + reach) / (1 + pull), 1)


def rate_ratio(hits: int, count: int, other_hits: int, other_count: int) -> tuple[float, float, float]:
    """Return the ratio of two rates, and the ends of Katz's 95% interval. Both need a hit."""
    ratio = hits / count / (other_hits / other_count)
    spread = math.exp(_NORMAL_95 * math.sqrt(1 / hits - 1 / count + 1 / other_hits - 1 / other_count))
    return ratio, ratio / spread, ratio * spread


@dataclass(frozen=True, slots=True)
class CalibrationBin:
    """The units whose probability is at least `low` and below `high`: the predicted rate and the observed one."""

    low: float
    high: float
    count: int
    predicted: float
    observed: float

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.observed, self.count)


# Faults are rare, so bins of equal width would put nearly every unit in the first.
CALIBRATION_EDGES = (0.0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def calibration_table(
    probabilities: ArrayLike, faulty: ArrayLike, edges: tuple[float, ...] = CALIBRATION_EDGES
) -> list[CalibrationBin]:
    """Return the bins that hold any unit. The last one includes its upper edge."""
    probabilities, faulty = np.asarray(probabilities, dtype=float), np.asarray(faulty, dtype=bool)
    bins = np.searchsorted(edges[1:-1], probabilities, side="right")
    members = {int(index): bins == index for index in np.unique(bins)}
    return [
        CalibrationBin(
            edges[index],
            edges[index + 1],
            int(rows.sum()),
            float(probabilities[rows].mean()),
            float(faulty[rows].mean()),
        )
        for index, rows in members.items()
    ]
