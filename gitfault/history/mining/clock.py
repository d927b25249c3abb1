"""Gives each commit one repaired time, from it and its ancestors alone."""

from collections.abc import Sequence
from typing import NamedTuple

from gitfault.history.tables import DAY

UNKNOWN = 0
_PLAUSIBLE = range(631_152_000, 3_155_760_000)  # 1990 to 2070
LONGEST_PAUSE = 8 * 365 * DAY
_COMMITS_TO_CONVINCE = 3  # A project may really wake after a decade. One wrong clock is not enough to say so.


class Reading(NamedTuple):
    time: int
    doubts: int  # dates in a row that were not believed; at the limit, nothing vouches for `time`


def read_clock(date: int, parents: Sequence[Reading]) -> Reading:
    time, doubts = max(parents, default=Reading(UNKNOWN, _COMMITS_TO_CONVINCE))
    if date not in _PLAUSIBLE:
        return Reading(time, doubts)
    if abs(date - time) <= LONGEST_PAUSE:
        return Reading(date, 0)
    return Reading(date, doubts) if doubts == _COMMITS_TO_CONVINCE else Reading(time, doubts + 1)
