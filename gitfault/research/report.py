"""What a study hands back: tables and charts as plain values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

StudyCell = str | int | float | bool | None
OWN_MODEL = "gitfault"  # the name of its row


@dataclass(frozen=True, slots=True)
class StudyTable:
    name: str  # of its CSV file
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[StudyCell, ...]]
    note: str = ""
    headline: bool = True  # The terminal shows only these.


@dataclass(frozen=True, slots=True)
class ChartLine:
    label: str
    x: list[float]
    y: list[float]
    band: tuple[list[float], list[float]] | None = None  # below and above


@dataclass(frozen=True, slots=True)
class StudyChart:
    name: str
    title: str
    x_label: str
    y_label: str
    lines: list[ChartLine]
    shows_shares: bool = False  # on both axes, so that the diagonal is chance


@dataclass(frozen=True, slots=True)
class StudyReport:
    title: str
    findings: list[str]
    tables: list[StudyTable]
    charts: list[StudyChart]
    notes: list[str]  # the settings, and what was left out

    def table(self, name: str) -> StudyTable:
        return {table.name: table for table in self.tables}[name]


def defined(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def mean(values: Iterable[float]) -> float:
    """Return the mean of the values that are defined, or NaN."""
    known = [value for value in values if not math.isnan(value)]
    return math.fsum(known) / len(known) if known else math.nan
