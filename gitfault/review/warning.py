"""The rule for when a change deserves a warning. `check`, the hook and the hook's backtest all ask here."""

from collections.abc import Iterable


def warned_about(scores_at_base: Iterable[float], threshold: float) -> list[int]:
    """Return the positions of the touched methods to warn about, the riskiest first. None means a quiet push.

    The scores are those from before the change, so that the change is never its own reason.
    """
    risky = [(-score, position) for position, score in enumerate(scores_at_base) if score >= threshold and score > 0]
    return [position for _, position in sorted(risky)]
