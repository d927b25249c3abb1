"""Sets how much risk a push must touch for the hook to warn, so that it is quiet on most of a project's own commits."""

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.history.columns import Floats, exact

_SHARE_THAT_WARNS = 0.1  # of the commits that change methods
_RECENT_COMMITS = 300
_FEWEST_COMMITS = 30  # A smaller sample is mostly the very commits that made the top of the list risky.


def warning_score(features: MethodFeatures, scores: Floats) -> float:
    """Return a bar for the summed scores of the methods that a push touches. Recent commits stand for those to come.

    The sum tells the pushes that go on to induce faults from the others far better than the highest score does.
    """
    snapshot, activity = features.snapshot, features.activity
    commits, of_change = np.unique(activity.commits[activity.writes], return_inverse=True)
    if len(commits) < _FEWEST_COMMITS:
        return 0.0
    touched = np.append(scores, 0)[snapshot.method_of_change] * activity.edits
    sums = np.bincount(of_change, exact(touched[activity.writes]))
    recent = sums[np.lexsort((sums, snapshot.days[commits]))[:_RECENT_COMMITS]]
    return float(np.quantile(recent, 1 - _SHARE_THAT_WARNS))
