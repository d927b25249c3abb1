"""How much a reader's ratings count. That is measured on the controls, and never assumed."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from gitfault.history.columns import Floats, Ints
from gitfault.model.scoring import score

FEWEST_PAIRS = 12  # With fewer, even a good reader would seldom pass the test.
_FEWEST_PAIRS_TO_FAIL = 6
_DEFAULT_WEIGHT = 0.1  # So low that a reader that guesses leaves about nine tenths of the list in place
_LUCKY_Z_SCORE = 2.0  # One guessing reader in 44 gets this far above chance.
_WEIGHT_PRIOR_VARIANCE = 2.0  # Keeps the weight of a reader that makes no mistake finite.
_LARGEST_FACTOR = 30
_LARGEST_DISCOUNT = 0.8  # fitted on five of the training projects


class TrustBasis(StrEnum):
    EARNED = "earned"
    DEFAULT = "default"  # There are too few controls to test the reader.
    FAILED = "failed"  # It did no better than guessing could.


@dataclass(frozen=True, slots=True)
class Trust:
    basis: TrustBasis
    weight: float  # how much the log of a method's odds rises for each standard deviation of its rating
    pairs: int  # of controls
    success: float | None  # how often a faulty control is rated above a sound one: 0.5 by chance, and 1 at best

    @property
    def history_discount(self) -> float:
        """A good reader sees much of what history points to, and that must not count twice."""
        return _LARGEST_DISCOUNT * min(self.weight, 1) if self.basis is TrustBasis.EARNED else 0.0


def evidence(ratings: Ints, statements: Ints, reference: Floats) -> Floats:
    """Return how far each rating is above the usual one for a method of that size, in standard deviations.

    The list already knows a method's size, so a reader gets no credit for it. `reference` says how much each method
    counts towards what is usual.
    """
    if not np.ptp(ratings) or not reference.any():
        return np.zeros(len(ratings))
    log_size = np.log1p(statements)
    log_size -= np.average(log_size, weights=reference)
    above_mean = ratings - np.average(ratings, weights=reference)
    # A line would fit two or three methods perfectly, so the slope is shrunk until there are more.
    size_variance = np.average(log_size**2, weights=reference) + 1 / np.count_nonzero(reference)
    slope = np.average(above_mean * log_size, weights=reference) / size_variance
    return (above_mean - slope * log_size) / ratings.std()


def measure_trust(faulty: Floats, sound: Floats) -> Trust:
    """Take the `evidence` of each pair's two controls."""
    pairs = len(faulty)
    if not pairs:
        return Trust(TrustBasis.DEFAULT, _DEFAULT_WEIGHT, 0, None)
    success = float(np.mean(np.sign(faulty[:, None] - sound) + 1) / 2)
    z_score = (success - 0.5) / np.sqrt((2 * pairs + 1) / (12 * pairs**2))  # Mann and Whitney's test
    # This share is 0 for any result that luck explains, and nears 1 as the controls grow in number.
    share = 1 - (_LUCKY_Z_SCORE / z_score) ** 2 if z_score > _LUCKY_Z_SCORE else 0.0
    earned = float(share * max(_logistic_slope(faulty, sound), 0))
    looks_useless = pairs >= _FEWEST_PAIRS_TO_FAIL and success <= 0.5
    if pairs < FEWEST_PAIRS and not looks_useless and earned < _DEFAULT_WEIGHT:
        return Trust(TrustBasis.DEFAULT, _DEFAULT_WEIGHT, pairs, success)
    return Trust(TrustBasis.EARNED if earned else TrustBasis.FAILED, earned, pairs, success)


def odds_factors(evidence: Floats, weight: float, reference: Floats) -> Floats:
    """Return what each method's odds are multiplied by.

    The factors average 1, so ratings only move risk among the methods that were read, and the others keep their place.
    """
    if not weight or not evidence.any():
        return np.ones(len(evidence))
    factors = np.exp(weight * evidence)
    return np.clip(factors / np.average(factors, weights=reference), 1 / _LARGEST_FACTOR, _LARGEST_FACTOR)


def discount_factors(expected: Floats, statements: Ints, discounts: Floats, counts: Floats | float = 1) -> Floats:
    """Take a share off the lead that history gives a method over the project's average code, on a log scale.

    The arrays cover the whole project. The methods with a discount keep their sum of expected faults, in which each
    counts `counts` times. All others get a factor of 1.
    """
    if not discounts.any():
        return np.ones(len(expected))
    lead = expected / (statements + 1) / (expected.sum() / (statements + 1).sum())
    factors = np.maximum(lead, 1) ** -discounts
    return np.where(discounts > 0, factors / np.average(factors, weights=expected * counts * (discounts > 0)), 1)


def adjusted(expected: Floats, probability: Floats, factors: Floats) -> tuple[Floats, Floats]:
    """Return the expected faults and the probabilities once their odds are multiplied by `factors`."""
    growth = factors / (1 + probability * (factors - 1))
    return expected * growth, probability * growth


def rescored(expected: Floats, expected_before: Floats, statements: Ints) -> Floats:
    """Score new figures against the project's old average, on which the scores of the unread methods rest."""
    weights = np.repeat([0.0, 1.0], len(statements))
    return score(np.concatenate([expected, expected_before]), np.tile(statements, 2), weights)[: len(statements)]


def _logistic_slope(faulty: Floats, sound: Floats) -> float:
    """Fit the log-odds of being the faulty control as a line in the evidence, by Newton's method."""
    inputs = np.column_stack([np.ones(2 * len(faulty)), np.concatenate([faulty, sound])])
    is_faulty = np.repeat([1.0, 0.0], len(faulty))
    penalty, line = np.diag([0.01, 1 / _WEIGHT_PRIOR_VARIANCE]), np.zeros(2)
    for _ in range(25):
        chance = (1 + np.tanh(inputs @ line / 2)) / 2
        gradient = inputs.T @ (is_faulty - chance) - penalty @ line
        line += np.linalg.solve((inputs.T * chance * (1 - chance)) @ inputs + penalty, gradient)
    return float(line[1])
