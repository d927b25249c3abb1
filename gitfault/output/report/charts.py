"""Prepares the figures of the charts that never change. The templates draw them as plain HTML and SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gitfault.backtesting.results import CURVE_SHARES, Backtest
from gitfault.model.evaluation import CalibrationBin
from gitfault.review.trend import Trend, TrendPoint

_MOST_SERIES = 7  # The style sheet has a colour for each.
_MOST_STEPS = 5
_FEWEST_IN_A_BAND = 20  # The interval of fewer methods would dwarf the rest of the chart.


@dataclass(frozen=True, slots=True)
class Series:
    name: str
    values: list[float]  # one for each point of the trend
    is_remainder: bool = False


def trend_series(trend: Trend) -> list[Series]:
    """Name the parts that ever had the most expected faults, and sum the others."""
    names = sorted({name for point in trend.points for name in point.expected_faults})
    series = [Series(name, [point.expected_faults.get(name, 0) for point in trend.points]) for name in names]
    series.sort(key=lambda part: -(max(part.values) + part.values[-1]))
    if len(series) <= _MOST_SERIES:
        return series
    others = series[_MOST_SERIES:]
    sums = [sum(values) for values in zip(*(part.values for part in others), strict=True)]
    return [*series[:_MOST_SERIES], Series(f"All other {trend.split_by}s", sums, is_remainder=True)]


def total(point: TrendPoint) -> float:
    return sum(point.expected_faults.values())


def highest_total(trend: Trend) -> float:
    return max(map(total, trend.points))


def axis_ticks(highest: float) -> list[float]:
    """Return round numbers from 0 up to the first that reaches `highest`."""
    highest = highest or 1
    magnitude = 10 ** math.floor(math.log10(highest / _MOST_STEPS))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude * _MOST_STEPS >= highest)
    return [number * step for number in range(math.ceil(highest / step) + 1)]


def curve_points(found: Sequence[float]) -> str:
    """Return the points of an SVG polyline in a square of 100 units, whose y axis points down."""
    return " ".join(f"{100 * x:g},{100 * (1 - y):.1f}" for x, y in zip(CURVE_SHARES, found, strict=True))


def risk_bands(backtest: Backtest) -> list[CalibrationBin]:
    return [band for index, band in enumerate(backtest.calibration) if band.count >= _FEWEST_IN_A_BAND or not index]


def highest_rate(bands: Sequence[CalibrationBin]) -> float:
    return max((max(band.predicted, *band.interval) for band in bands), default=0)
