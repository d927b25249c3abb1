"""Turns a model's densities into expected faults and chances, by what came true in years that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from gitfault.history.columns import Floats, UntypedArray
from gitfault.model.examples import Examples, exposure

# A year is a noisy witness. With this many fixes it counts as much as all the other projects.
_FIXES_FOR_HALF_A_SAY = 60
_STATEMENTS_FOR_A_FIX = 5000
_SHARPNESSES = np.linspace(0.5, 1.4, 46)
_SHIFTS = np.linspace(-2, 2, 81)


@dataclass(frozen=True, slots=True)
class Calibration:
    sharpness: float  # the power of the densities at which shares of faults come true
    pace: tuple[float, float]  # log faults next year = a + b `log_pace`
    odds: tuple[float, ...]  # a logistic model on `odds_inputs`

    def expected(
        self, log_density: Floats, statements: UntypedArray, fix_pace: float, weights: Floats | float = 1
    ) -> Floats:
        shares = shares_of(log_density * self.sharpness, statements, weights)
        return shares * np.exp(self.pace[0] + self.pace[1] * log_pace(fix_pace, statements, weights))

    def probability(self, expected: Floats, statements: UntypedArray) -> Floats:
        return 1 / (1 + np.exp(-(odds_inputs(expected, statements) * self.odds).sum(axis=1)))

    def adapted(self, unseen: Examples, log_density: Floats) -> "Calibration":
        """Move towards what would have been right for one year of this project."""
        say = unseen.fixes / (unseen.fixes + _FIXES_FOR_HALF_A_SAY)
        best = best_sharpness([(unseen, log_density)])
        sharpened = replace(self, sharpness=self.sharpness + say * (best - self.sharpness))
        expected = sharpened.expected(log_density, unseen.statements, unseen.fix_pace, unseen.weights)
        chance = sharpened.probability(expected, unseen.statements)
        odds = chance / (1 - chance)
        promised = [unseen.weights @ (1 - 1 / (1 + odds * np.exp(shift))) for shift in _SHIFTS]
        shift = float(np.interp(unseen.weights @ (unseen.faults > 0), promised, _SHIFTS))
        # The pace of fixes already follows the project, so only a part of one year's surprise will last.
        return replace(sharpened, odds=(self.odds[0] + say * shift / 2, *self.odds[1:]))


def log_pace(fix_pace: float, statements: UntypedArray, weights: Floats | float) -> float:
    """Code that has had no fix yet will get some, and more of it will get more."""
    return float(np.log(fix_pace + (statements * weights).sum() / _STATEMENTS_FOR_A_FIX))


def shares_of(log_density: Floats, statements: UntypedArray, weights: Floats | float) -> Floats:
    amounts = exposure(statements) * np.exp(log_density)
    return amounts / (amounts * weights).sum()


def odds_inputs(expected: Floats, statements: UntypedArray) -> UntypedArray:
    """A fix that mends several methods is a fraction of a fault in each, so size matters beyond the expected faults."""
    return np.column_stack([np.ones(len(expected)), np.log(expected), np.log(exposure(statements))])


def best_sharpness(years: list[tuple[Examples, Floats]]) -> float:
    """The likeliest, given where the faults of these years fell."""
    fits = [
        sum(
            (year.faults * year.weights) @ np.log(shares_of(density * power, year.statements, year.weights))
            for year, density in years
        )
        for power in _SHARPNESSES
    ]
    return float(_SHARPNESSES[np.argmax(np.array(fits))])
