"""The formulas that order the lists."""

import numpy as np

from gitfault.history.columns import Floats, Ints

_OPENING_STATEMENTS = 0.5  # Opening a method costs a little by itself.
_SIZE_BONUS = 4  # More hardly changes the first twenty methods.
_DENSE = 2.7  # times the average. About a twentieth of a project's statements are denser.
_LIKELY_FAULTS = 0.2  # in one edit


def score(expected: Floats, statements: Ints, weights: Floats | float = 1) -> Floats:
    """Expected faults for each statement read, and a bonus for size where that is far above the project's average.

    Density alone finds the most faults in a budget, but fills the top of the list with one-liners, each unlikely to be
    at fault. The bonus hardly changes which methods are listed. It puts those first that are likeliest to be fixed.
    """
    effort = statements + _OPENING_STATEMENTS
    density, average = expected / effort, (expected * weights).sum() / (effort * weights).sum()
    return density + _SIZE_BONUS * average * statements * np.log(np.maximum(density / (_DENSE * average), 1))


def score_of_edits(expected: Floats, changed_lines: Floats) -> Floats:
    """Expected faults for each changed line read. The edits that are likeliest to hold a fault go before all others.

    Density alone would put a long new method last, though it holds most of the change's risk.
    """
    density = expected / (changed_lines + 1)
    likelihood = expected / (changed_lines + 2) ** 0.15  # Of two that are about as likely, the shorter goes first.
    goes_first = (likelihood == likelihood.max(initial=0)) | (expected >= _LIKELY_FAULTS)
    return np.where(goes_first, density.max(initial=0) + likelihood, density)
