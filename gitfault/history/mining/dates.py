"""Gives each commit one repaired time, from it and its ancestors alone."""

from collections.abc import Sequence
from typing import NamedTuple

from gitfault.history.tables import DAY

UNKNOWN = 0
_PLAUSIBLE = range(631_152_000, 3_155_760_000)  # 1990 to 2070
LONGEST_PAUSE = 8 * 365 * DAY
_MOST_ODD_DATES = 3  # Work may really resume after a decade, but one such date is more likely a wrong clock.


class RepairedDate(NamedTuple):
    time: int
    odd_dates: int  # dates in a row that were rejected; at the limit, no other date confirms `time`


def repair_date(date: int, parents: Sequence[RepairedDate]) -> RepairedDate:
    time, odd_dates = max(parents, default=RepairedDate(UNKNOWN, _MOST_ODD_DATES))
    if date not in _PLAUSIBLE:
        return RepairedDate(time, odd_dates)
    if abs(date - time) <= LONGEST_PAUSE:
        return RepairedDate(date, 0)
    return RepairedDate(date, odd_dates) if odd_dates == _MOST_ODD_DATES else RepairedDate(time, odd_dates + 1)
