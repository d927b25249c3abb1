"""Sets the score from which the hook warns, so that it stays quiet on most of a project's own commits."""

import numpy as np

from gitfault.history.tables import Floats
from gitfault.measures.predictors import Predictors

_SHARE_THAT_WARNS = 0.1
_RECENT_COMMITS = 300
_FEWEST_COMMITS = 100  # A smaller sample is mostly the very commits that made the top of the list risky.
_TOP_STATEMENTS = 0.05


def warning_score(predictors: Predictors, scores: Floats) -> float:
    """Recent commits stand for the pushes to come. No method beyond the default budget is warned about."""
    snapshot, activity = predictors.snapshot, predictors.activity
    order = np.argsort(-scores)
    read = np.cumsum(snapshot.statements[order])
    last_inside = order[max(int(np.searchsorted(read, _TOP_STATEMENTS * read[-1], "right")) - 1, 0)]
    # In a young project the budget may end among methods that all score alike.
    floor = min(max(scores[last_inside], np.nextafter(np.median(scores), np.inf)), scores[order[0]])
    commits, of_change = np.unique(activity.commits[activity.writes], return_inverse=True)
    riskiest = np.zeros(len(commits))
    touched = np.append(scores, 0)[snapshot.place_of_change] * activity.edits
    np.maximum.at(riskiest, of_change, touched[activity.writes])
    recent = riskiest[np.lexsort((riskiest, snapshot.days[commits]))[:_RECENT_COMMITS]]
    return float(max(floor, np.quantile(recent, 1 - _SHARE_THAT_WARNS) if len(recent) >= _FEWEST_COMMITS else 0))
