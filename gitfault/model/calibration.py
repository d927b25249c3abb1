"""Turns a model's predictions into expected faults and chances, by what came true in years that it had not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gitfault.history.columns import Floats, Ints, Numbers
from gitfault.model.examples import Examples, exposure

# One year of one project is noisy. With this many fixes it counts as much as all the other projects together.
_FIXES_FOR_HALF_THE_WEIGHT = 60
_STATEMENTS_FOR_A_FIX = 5000
_EXPONENTS = np.linspace(0.5, 1.4, 46)
_SHIFTS = np.linspace(-2, 2, 81)


class Odds(NamedTuple):
    """A logistic model of the chance of any fault, on the logarithms of the expected faults and of the size.

    A fix to several methods is a fraction of a fault in each, so size matters beyond the expected faults.
    """

    intercept: float
    expected_slope: float
    size_slope: float

    @staticmethod
    def inputs(expected: Floats, sizes: Numbers) -> Floats:
        return np.column_stack([np.ones(len(expected)), np.log(expected), np.log1p(sizes)])

    def probability(self, expected: Floats, sizes: Numbers) -> Floats:
        return 1 / (1 + np.exp(-(self.inputs(expected, sizes) * self).sum(axis=1)))


@dataclass(frozen=True, slots=True)
class Calibration:
    """Of the model of methods. Where a method takes `weights`, they say how many methods each row stands for."""

    exponent: float  # the power of the densities at which the predicted shares of faults come true
    total: tuple[float, float]  # the log of next year's faults is a + b × `log_fix_rate`
    odds: Odds

    @classmethod
    def from_json(cls, parts: Mapping[str, Any]) -> "Calibration":
        return cls(parts["exponent"], tuple(parts["total"]), Odds(*parts["odds"]))

    def expected(
        self, log_density: Floats, statements: Ints, fixes_per_year: float, weights: Floats | float = 1
    ) -> Floats:
        intercept, slope = self.total
        faults_next_year = np.exp(intercept + slope * log_fix_rate(fixes_per_year, statements, weights))
        return _shares(log_density * self.exponent, statements, weights) * faults_next_year

    def probability(self, expected: Floats, statements: Ints) -> Floats:
        return self.odds.probability(expected, statements)

    def adapted(self, year: Examples, log_density: Floats) -> "Calibration":
        """Move towards what would have been right for one held-out year of this project."""
        weight = year.fixes / (year.fixes + _FIXES_FOR_HALF_THE_WEIGHT)
        best = best_exponent([(year, log_density)])
        moved = replace(self, exponent=self.exponent + weight * (best - self.exponent))
        expected = moved.expected(log_density, year.statements, year.fixes_per_year, year.weights)
        chance = moved.probability(expected, year.statements)
        odds = chance / (1 - chance)
        predicted = [year.weights @ (1 - 1 / (1 + odds * np.exp(shift))) for shift in _SHIFTS]
        shift = float(np.interp(year.weights @ (year.faults > 0), predicted, _SHIFTS))
        # The rate of fixes already follows the project, so only a part of one year's error will come again.
        return replace(moved, odds=self.odds._replace(intercept=self.odds.intercept + weight * shift / 2))


def log_fix_rate(fixes_per_year: float, statements: Ints, weights: Floats | float) -> float:
    """Code that has had no fix yet will get some, and more code will get more."""
    return float(np.log(fixes_per_year + (statements * weights).sum() / _STATEMENTS_FOR_A_FIX))


def best_exponent(years: list[tuple[Examples, Floats]]) -> float:
    """The likeliest one, given each year's log densities and where its faults were."""
    log_likelihoods = [
        sum(
            (year.faults * year.weights) @ np.log(_shares(log_density * exponent, year.statements, year.weights))
            for year, log_density in years
        )
        for exponent in _EXPONENTS
    ]
    return float(_EXPONENTS[np.argmax(np.array(log_likelihoods))])


def _shares(log_density: Floats, statements: Ints, weights: Floats | float) -> Floats:
    amounts = exposure(statements) * np.exp(log_density)
    return amounts / (amounts * weights).sum()
