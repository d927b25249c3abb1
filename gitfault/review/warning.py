"""The rule for when a change deserves a warning. `check`, the hook and the hook's backtest all ask here."""

from collections.abc import Iterable

import numpy as np

from gitfault.history.tables import Floats, Table
from gitfault.model.forecast import Forecast
from gitfault.review.budget import Allowance
from gitfault.settings import Settings


def threshold_of(forecast: Forecast, allowance: Allowance) -> float:
    return threshold_among(forecast.score, forecast.inventory.table["statements"], forecast.warning_score, allowance)


def threshold_among(scores: Floats, statements: Table, models_own: float, allowance: Allowance) -> float:
    """Return the model's own threshold, unless the budget is set: then that of the last method inside it."""
    if allowance == Allowance.parse(Settings().budget):
        return models_own
    order = np.argsort(-scores, kind="stable")
    sizes = statements[order].tolist()
    return float(scores[order[max(allowance.of(sum(sizes)).reach(sizes), 1) - 1]])


def warned_about(scores_at_base: Iterable[float], threshold: float) -> list[int]:
    """Return the positions of the touched methods to warn about, the riskiest first. None means a quiet push.

    The scores are those from before the change, so that the change is never its own reason.
    """
    risky = [(-score, position) for position, score in enumerate(scores_at_base) if score >= threshold and score > 0]
    return [position for _, position in sorted(risky)]
