"""The rule for when a change deserves a warning. `check`, the hook and the hook's backtest all ask here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.history.columns import Floats, UntypedArray
from gitfault.model.forecast import Forecast
from gitfault.review.budget import BudgetSpec
from gitfault.settings import Settings

_VERY_TOP = BudgetSpec.parse("0.1%")


@dataclass(frozen=True, slots=True)
class Threshold:
    risky: float  # the score from which a method is named in a warning
    alone: float  # the score from which one method is reason enough to warn
    together: float  # or else, what the scores of all touched methods must add up to


def threshold_of(forecast: Forecast, budget_spec: BudgetSpec) -> Threshold:
    return threshold_among(forecast.score, forecast.inventory.table.statements, forecast.warning_score, budget_spec)


def threshold_among(scores: Floats, statements: UntypedArray, together: float, budget_spec: BudgetSpec) -> Threshold:
    """The methods within the budget are the risky ones. A team that sets its own budget hears of each of them."""
    order = np.argsort(-scores, kind="stable")
    sizes = statements[order].tolist()

    def last_score(within: BudgetSpec) -> float:
        return float(scores[order[max(within.of(sum(sizes)).reach(sizes), 1) - 1]])

    risky = last_score(budget_spec)
    if budget_spec != BudgetSpec.parse(Settings().budget):
        return Threshold(risky, risky, together)
    # In a young project the budget may end among methods that all score alike.
    above_most = float(min(np.nextafter(np.median(scores), np.inf), scores.max()))
    return Threshold(max(risky, above_most), last_score(_VERY_TOP), together)


def warned_about(scores_at_base: Sequence[float], threshold: Threshold) -> list[int]:
    """Return the positions of the touched methods to warn about, the riskiest first. None means a quiet push.

    The scores are those from before the change, so that the change is never its own reason.
    """
    if max(scores_at_base, default=0) < threshold.alone and math.fsum(scores_at_base) < threshold.together:
        return []
    risky = [(-score, position) for position, score in enumerate(scores_at_base) if score >= threshold.risky]
    return [position for _, position in sorted(risky)]
