"""Which releases and commits to test. Only those whose whole next year is known qualify."""

from collections.abc import Sequence

import numpy as np

from gitfault.history.moment import Moment
from gitfault.history.releases import Release, snapshots
from gitfault.history.tables import NONE
from gitfault.labels.faults import HORIZON

RELEASES, PUSHES = 10, 200  # unless the user asks for more or fewer


def releases_to_test(now: Moment, releases: Sequence[Release], most: int) -> list[Moment]:
    """Spread them over as many of the latest years, since releases of one year share most of their fixes."""
    moments = map(now.back_at, snapshots(now.calendar_of_all_commits, releases))
    closed = [moment for moment in moments if now.observed_until - moment.observed_until >= HORIZON]
    if len(closed) <= most:
        return closed
    recent = sum(closed[-1].observed_until - moment.observed_until < (most - 0.5) * HORIZON for moment in closed)
    steps_back = np.rint(np.linspace(0, max(recent, most) - 1, most)).astype(int)
    return [closed[-1 - step] for step in steps_back[::-1].tolist()]


def commits_to_push(now: Moment, most: int) -> list[int]:
    """Sample the latest closed year, oldest first. Go further back only if it has too few: each quarter costs a model.

    A merge brings commits that were pushed before, so it is left out.
    An id is a hash. So the lowest ids are an even sample, and one that a few new commits hardly change.
    """
    history, times = now.history, now.times
    closed = now.known & (history.commits.parent != NONE) & (now.observed_until - times >= HORIZON)
    closed[history.merge_parents.commit] = False

    def age(commit: int) -> tuple[int, str]:
        return int(times[commit]), history.ids[commit]

    commits = sorted(np.flatnonzero(closed).tolist(), key=age)
    if not (commits and most):
        return []
    recent = np.count_nonzero(times[commits[-1]] - times[commits] < HORIZON)
    return sorted(sorted(commits[-max(int(recent), most) :], key=history.ids.__getitem__)[:most], key=age)
