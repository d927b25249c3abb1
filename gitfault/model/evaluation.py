"""Pure arithmetic on predictions: effort curves, cost-effectiveness, ROC area, confusion and calibration.

A figure that the data leaves undefined, such as recall when nothing is faulty, is NaN.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_NORMAL_95 = 1.96


def rank_order(scores: ArrayLike, sizes: ArrayLike) -> NDArray[np.intp]:
    """Return the reading order of Arisholm's section 3.7: highest score first, and smaller first on ties."""
    return np.lexsort((np.asarray(sizes), -np.asarray(scores, dtype=float)))


@dataclass(frozen=True, slots=True)
class EffortCurve:
    """The share of faults met against the share of statements read, from (0, 0) to (1, 1)."""

    read: Floats
    met: Floats

    def found_at(self, share: float) -> float:
        """The share of faults met after reading `share` of the statements. A unit read in part counts in part."""
        return float(np.interp(share, self.read, self.met))

    def gain(self, share: float) -> float:
        """The area between the curve and chance, up to `share` of the statements."""
        inside = self.read < share
        area = np.trapezoid(np.append(self.met[inside], self.found_at(share)), np.append(self.read[inside], share))
        return float(area) - share**2 / 2


def effort_curve(sizes: ArrayLike, faults: ArrayLike) -> EffortCurve:
    """Return the curve of reading the units in the order given. `faults` may be flags, counts or shares of fixes."""
    return EffortCurve(_running_share(sizes), _running_share(faults))


def optimal_curve(sizes: ArrayLike, faults: ArrayLike) -> EffortCurve:
    """Return the curve of a seer, who reads the units with most faults for each statement first."""
    sizes, faults = np.asarray(sizes, dtype=float), np.asarray(faults, dtype=float)
    order = rank_order(faults / sizes, sizes)
    return effort_curve(sizes[order], faults[order])


def cost_effectiveness(curve: EffortCurve, optimal: EffortCurve, share: float) -> float:
    """Return Arisholm's normalised CE up to `share` of the statements: 0 is chance and 1 is the optimal order."""
    best = optimal.gain(share)
    # When faults are spread as evenly as statements, no order gains anything but rounding error.
    return curve.gain(share) / best if best > 1e-12 else math.nan


@dataclass(frozen=True, slots=True)
class Spans:
    """For each unit, the shares of all statements that have been read when its reading starts and when it ends.

    Weighted by the units' faults, the means of `met` and `gain` are those of an `EffortCurve`. Unlike curves, they can
    be pooled over several lists and weighted anew.
    """

    start: Floats
    end: Floats

    @classmethod
    def of(cls, scores: ArrayLike, sizes: ArrayLike) -> "Spans":
        """The highest score is read first. Units that tie share one span, as if read in a random order."""
        _, level = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
        read = _running_share(np.bincount(level, weights=np.asarray(sizes, dtype=float)))
        return cls(read[level], read[level + 1])

    def met(self, share: float) -> Floats:
        """How much of each unit has been read after `share` of the statements."""
        return np.clip((share - self.start) / (self.end - self.start), 0, 1)

    def gain(self, share: float) -> Floats:
        """The area under each unit's `met` up to `share`, less that of chance."""
        while_read = self.met(share) ** 2 * (self.end - self.start) / 2
        return while_read + np.maximum(share - self.end, 0) - share**2 / 2


def roc_area(scores: ArrayLike, faulty: ArrayLike) -> float:
    """Return the chance that a faulty unit outscores a sound one. A tie counts as half."""
    shares = sound_below(scores, faulty)
    return _ratio(shares.sum(), len(shares))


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
class CalibrationBin:
    """The units whose probability is at least `low` and below `high`: what was promised, and what came."""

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


def _running_share(amounts: ArrayLike) -> Floats:
    running = np.append(0.0, np.cumsum(np.asarray(amounts, dtype=float)))
    return np.asarray(running / (running[-1] or math.nan))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
