"""Reads the dates of a tracker's export, which follow the settings of whoever saved it.

Where a date leaves the time or the zone open, the latest possible instant is taken. So no commit is cleared of a bug,
and no issue counts as known, by a guess.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

_LATEST_ZONE = timezone(timedelta(hours=-12))
# A name that several zones share, such as CST, stands for the latest of them.
_ZONE_HOURS = {
    "HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5,
    "EDT": -4, "BRT": -3, "UT": 0, "WET": 0, "WEST": 1, "BST": 1, "IST": 1, "CET": 1, "MET": 1, "MEZ": 1, "CEST": 2,
    "MEST": 2, "MESZ": 2, "EET": 2, "SAST": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_OF_A_CITY = re.compile(r"[ \[(]+([A-Z][a-z]{3,}/[A-Z][A-Za-z_/-]+)[\])]?$")
_BEFORE_AN_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[-+]\d)")  # dateutil follows POSIX, where GMT+2 lies to the west.
_TIME = re.compile(r"\d\d?:\d\d.*")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)[-/ ](\d\d?)[-/ ]\d")  # in either order; with dots the day is first
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?", re.ASCII)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=_LATEST_ZONE)
_END_OF_DAY = 86_399


class DateError(ValueError):
    def __init__(self, text: str, complaint: str) -> None:
        super().__init__(f"the date {text[:40]!r} {complaint}")
        self.text = text


class _FixedCentury(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Two digits follow POSIX's rule, where dateutil would ask the clock."""
        return year if year >= 100 else year + (1900 if year >= 69 else 2000)


_PARSER = parser.parser(_FixedCentury())


def read_dates(texts: Iterable[str]) -> dict[str, int]:
    """Give seconds since 1970 for each text. All are read together, because 13/02/2021 explains 01/02/2021."""
    texts = list(dict.fromkeys(texts))
    day_first = {text: _seconds(text, day_first=True) for text in texts}
    month_first = day_first | {text: _seconds(text, day_first=False) for text in texts if _DAY_AND_MONTH.search(text)}
    for text in texts:
        if day_first[text] is None and month_first[text] is None:
            raise DateError(text, "is in no known form")
    orders = [{text: date for text, date in order.items() if date is not None} for order in (day_first, month_first)]
    fitting = [dates for dates in orders if len(dates) == len(texts)]
    if not fitting:
        odd = next(text for text in texts if text not in max(orders, key=len))
        raise DateError(odd, "has its day and month in another order than the rest")
    if fitting[0] != fitting[-1]:
        unclear = next(text for text in texts if day_first[text] != month_first[text])
        raise DateError(unclear, "could have the day or the month first")
    return fitting[0]


def _seconds(text: str, *, day_first: bool) -> int | None:
    if _SPREADSHEET_DAYS.fullmatch(text):
        date = _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
        return round(date.timestamp()) + (_END_OF_DAY if text.isdecimal() else 0)
    # dateutil would fill in the missing part of "March 2021".
    if len(text) > 100 or len(re.findall(r"\d+|[^\W\d]{3,}", _TIME.sub("", text))) < 3:
        return None
    with suppress(ValueError, ArithmeticError, LookupError, OSError):
        date = _parse(text, day_first)
        # dateutil swaps the day and the month without a word where the order that it was given does not fit.
        if (numbers := _DAY_AND_MONTH.search(text)) and int(numbers[1]) != (date.day if day_first else date.month):
            return None
        return int(date.timestamp()) + (0 if _TIME.search(text) else _END_OF_DAY)
    return None


def _parse(text: str, day_first: bool) -> datetime:
    if city := _ZONE_OF_A_CITY.search(text):
        return _parse(text[: city.start()], day_first).replace(tzinfo=ZoneInfo(city[1]))
    with suppress(ValueError):  # the usual form, which is read a hundred times as fast
        date = datetime.fromisoformat(text)
        return date.replace(tzinfo=date.tzinfo or _LATEST_ZONE)
    year_first = text[:4].isdecimal()
    date = _PARSER.parse(
        _BEFORE_AN_OFFSET.sub("", text), default=datetime.min, tzinfos=_zone, dayfirst=day_first and not year_first
    )
    if date.year == datetime.min.year:
        raise ValueError("the year is missing")
    return date


def _zone(name: str | None, offset_seconds: int | None) -> tzinfo:
    if offset_seconds is not None:
        return timezone(timedelta(seconds=offset_seconds))
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name in _ZONE_HOURS else _LATEST_ZONE
