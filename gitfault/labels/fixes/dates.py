"""Reads the dates of a tracker's export, which follow the settings of whoever saved it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<first>\d{1,4}|[a-z]{3,9})(?P<mark>[-/. ]) ?(?P<second>\d\d?|[a-z]{3,9})[-/., ]{1,2}(?P<third>\d{1,4})"
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:[.,]\d+)?)?(?: ?(?P<half>[ap])m)?"
    r" ?(?:(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?|[a-z]{1,4})?)?",
    re.ASCII,
)
_SPREADSHEET_DAYS = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?", re.ASCII)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_END_OF_DAY = timedelta(hours=23, minutes=59, seconds=59)


class DateError(ValueError):
    def __init__(self, text: str, complaint: str) -> None:
        super().__init__(f"the date {text[:40]!r} {complaint}")
        self.text = text


def read_dates(texts: Iterable[str]) -> dict[str, int]:
    """Give seconds since 1970 for each text. All are read together, because 13/02/2021 explains 01/02/2021."""
    readings = {text: _readings(text) for text in dict.fromkeys(texts)}
    for text, both in readings.items():
        if both == (None, None):
            raise DateError(text, "is in no known form")
    orders = [
        {text: seconds for text, both in readings.items() if (seconds := both[order]) is not None} for order in (0, 1)
    ]
    fitting = [dates for dates in orders if len(dates) == len(readings)]
    if not fitting:
        odd = next(text for text in readings if text not in max(orders, key=len))
        raise DateError(odd, "has its day and month in another order than the rest")
    if fitting[0] != fitting[-1]:
        unclear = next(text for text, (one, other) in readings.items() if one != other)
        raise DateError(unclear, "could have the day or the month first")
    return fitting[0]


def _readings(text: str) -> tuple[int | None, int | None]:
    """Read a date with the day first, and with the month first."""
    if _SPREADSHEET_DAYS.fullmatch(text):
        time = _END_OF_DAY if text.isdecimal() else timedelta()
        seconds = round((_SPREADSHEET_EPOCH + timedelta(float(text.replace(",", "."))) + time).timestamp())
        return seconds, seconds
    if not (parts := _DATE.fullmatch(" ".join(text.lower().split()))):
        return None, None
    first, second, third = parts.group("first", "second", "third")
    if first.isalpha():
        only = _seconds(third, first, second, parts)
    elif len(first) == 4:
        only = _seconds(first, second, third, parts)
    elif second.isalpha() or parts["mark"] == ".":
        only = _seconds(third, second, first, parts)
    else:
        return _seconds(third, second, first, parts), _seconds(third, first, second, parts)
    return only, only


def _seconds(year: str, month: str, day: str, parts: re.Match[str]) -> int | None:
    with suppress(ValueError):
        # Two digits follow POSIX's rule, not the clock.
        full_year = int(year) + (0 if len(year) > 2 else 1900 if int(year) >= 69 else 2000)
        month_number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        return int(datetime(full_year, month_number, int(day), tzinfo=UTC).timestamp() + _time(parts).total_seconds())
    return None


def _time(parts: re.Match[str]) -> timedelta:
    # Dates serve as upper bounds, so a day without a time stands for its end.
    if not parts["hour"]:
        return _END_OF_DAY
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    local = timedelta(hours=hour, minutes=int(parts["minute"]), seconds=int(parts["seconds"] or 0))
    zone = timedelta(hours=int(parts["zone_hours"] or 0), minutes=int(parts["zone_minutes"] or 0))
    return local + zone if parts["sign"] == "-" else local - zone
