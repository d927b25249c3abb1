"""A backtest for the terminal and as JSON."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gitfault.backtesting.results import (
    CE_SHARES,
    CURVE_SHARES,
    HEADLINE_SHARE,
    SHARES_READ,
    Backtest,
    Estimate,
    HookTest,
    Performance,
    Pushes,
    Rule,
    Split,
)
from gitfault.output import verdict
from gitfault.output.json import document
from gitfault.output.terminal import Terminal, TextColumn, page
from gitfault.output.text import percent
from gitfault.output.verdict import RULE_NAMES

_PLOTTED_SHARE = 0.3
_MORE = "For cost-effectiveness and ROC area, add --details."
_ROWS, _TICKS = 12, 6
_WIDEST, _MARGIN = 60, len("100% |")


@dataclass(frozen=True, slots=True)
class _Curve:
    name: str
    mark: str
    style: str
    heights: Sequence[float]


def table(result: Backtest, terminal: Terminal, *, details: bool = False) -> str:
    title = terminal.paragraph(f"{verdict.TITLES[result.verdict]}.", "bold")
    sections: list[Iterable[str]] = [title + terminal.paragraph(verdict.conclusion(result))]
    if caveat := verdict.caveat(result):
        sections.append(terminal.paragraph(caveat, "yellow"))
    if result.hook:
        sections.append(terminal.paragraph(verdict.hook_conclusion(result.hook)))
    if result.releases:
        sections += [terminal.paragraph(verdict.extent(result)), _releases(result, terminal)]
    if result.rules:
        sections += [part(result, terminal) for part in (_found, _curves, _calibration)]
    if result.hook and result.hook.hook.warned.count:
        sections.append(_hook(result.hook, terminal))
    if result.rules:
        sections.append(_quality(result, terminal) if details else terminal.paragraph(_MORE, "dim"))
    return "\n".join(map(page, sections))


def json(result: Backtest) -> str:
    return document(
        {
            "commit": result.commit,
            "verdict": result.verdict,
            "conclusion": verdict.conclusion(result),
            "caveat": verdict.caveat(result),
            "prior_saw_project": result.prior_saw_project,
            "fixes": result.fixes,
            "releases": [asdict(release) | {"date": release.date.isoformat()} for release in result.releases],
            "rules": {rule: _performance_record(performance) for rule, performance in result.rules.items()},
            "rival": result.rival,
            "curve_shares": CURVE_SHARES,
            "expected_share": result.expected_share,
            "calibration": [asdict(band) | {"interval": band.interval} for band in result.calibration],
            "hook": result.hook and _hook_record(result.hook),
        }
    )


def _releases(result: Backtest, terminal: Terminal) -> list[str]:
    rules = [Rule.GITFAULT, *filter(None, [result.rival])]
    rows = [
        [
            verdict.release_name(release),
            str(release.date),
            f"{release.fixes:,}",
            *(percent(release.found.get(rule)) for rule in rules),
        ]
        for release in result.releases
    ]
    titles = [
        "Release",
        "Date",
        "Bug fixes",
        f"Found at {percent(HEADLINE_SHARE)}",
        *map(RULE_NAMES.__getitem__, rules[1:]),
    ]
    return _grid(titles, rows, terminal)


def _found(result: Backtest, terminal: Terminal) -> Iterator[str]:
    yield from terminal.paragraph(
        "The share of the bug fixes found after reading a share of the statements, with 95% intervals:"
    )
    columns = [
        _aligned([verdict.share_and_interval(rule.found[share]) for rule in result.rules.values()])
        for share in SHARES_READ
    ]
    rows = zip(map(RULE_NAMES.__getitem__, result.rules), *columns, strict=True)
    yield from _grid(["Order", *(f"Read {percent(share)}" for share in SHARES_READ)], rows, terminal)


def _quality(result: Backtest, terminal: Terminal) -> Iterator[str]:
    yield from terminal.paragraph("Cost-effectiveness (CE: 0 is chance, 1 is perfect), and ROC area:")
    rows = []
    for rule, performance in result.rules.items():
        figures = [*performance.cost_effectiveness.values(), performance.roc_area]
        values, intervals = zip(*map(verdict.number_and_interval, figures), strict=True)
        rows.append([RULE_NAMES[rule], *values])
        if rule is Rule.GITFAULT and any(intervals):
            rows.append(["  interval", *intervals])
    yield from _grid(["Order", *(f"CE at {percent(share)}" for share in CE_SHARES), "ROC area"], rows, terminal)


def _curves(result: Backtest, terminal: Terminal) -> Iterator[str]:
    yield from terminal.paragraph("The share of bug fixes found (up) against the share of statements read (across):")
    looks = ((Rule.GITFAULT, "*", "bold cyan"), (result.rival, "o", "yellow"), (Rule.CHANCE, ".", ""))
    curves = [_Curve(RULE_NAMES[rule], mark, style, result.rules[rule].curve) for rule, mark, style in looks if rule]
    yield from _plot(curves, CURVE_SHARES, _PLOTTED_SHARE, terminal)


def _calibration(result: Backtest, terminal: Terminal) -> Iterator[str]:
    yield from terminal.paragraph(f"{verdict.predicted_and_found(result)} For each level of Risk:")
    observed_rates = _aligned(
        [(f"{band.observed:.1%}", "-".join(f"{100 * end:.1f}" for end in band.interval)) for band in result.calibration]
    )
    rows = [
        [verdict.risk_band(band), f"{band.count:,}", f"{band.predicted:.1%}", observed]
        for band, observed in zip(result.calibration, observed_rates, strict=True)
    ]
    yield from _grid(["Risk", "Methods", "Mean Risk", "Fixed in a year"], rows, terminal)


def _hook(test: HookTest, terminal: Terminal) -> Iterator[str]:
    yield from terminal.paragraph("Commits that brought in a bug which was fixed within a year:")
    splits = {"The hook": test.hook, "Largest diffs": test.largest_diffs}
    rows = [[name, _rate(split.warned), _rate(split.rest), _lift(split.lift)] for name, split in splits.items()]
    yield from _grid(["Warning by", "With a warning", "Without", "Times as often"], rows, terminal)


def _rate(pushes: Pushes) -> str:
    return (
        f"{pushes.inducing:,} of {pushes.count:,} ({percent(pushes.inducing / pushes.count)})" if pushes.count else "-"
    )


def _lift(lift: Estimate | None) -> str:
    return f"{lift.value:.1f} ({lift.low:.1f}-{lift.high:.1f})" if lift else "-"


def _aligned(figures: Sequence[tuple[str, str]]) -> list[str]:
    """Put intervals in brackets beside their figures, so that the figures still stand in a column."""
    width = max(len(interval) for _, interval in figures) + 2
    return [f"{value} {interval and f'({interval})':>{width}}" for value, interval in figures]


def _grid(titles: Sequence[str], rows: Iterable[Sequence[str]], terminal: Terminal) -> list[str]:
    columns = [TextColumn(title, right=number > 0) for number, title in enumerate(titles)]
    return [f"  {line}" for line in terminal.table(columns, rows)]


def _performance_record(performance: Performance) -> dict[str, Any]:
    return {
        "found": {f"{share:g}": _estimate(figure) for share, figure in performance.found.items()},
        "ce": {f"{share:g}": _estimate(figure) for share, figure in performance.cost_effectiveness.items()},
        "roc_area": _estimate(performance.roc_area),
        "lead": _estimate(performance.lead),
        "curve": performance.curve,
    }


def _hook_record(test: HookTest) -> dict[str, Any]:
    def split(pushes: Split) -> dict[str, Any]:
        return asdict(pushes) | {"lift": _estimate(pushes.lift)}

    return {
        "pushes": test.pushes,
        "first": test.first.isoformat(),
        "last": test.last.isoformat(),
        "share_warned": test.hook.share_warned,
        **split(test.hook),
        "without_code": asdict(test.without_code),
        "largest_diffs": split(test.largest_diffs),
    }


def _estimate(figure: Estimate | None) -> dict[str, float] | None:
    return None if figure is None or any(map(math.isnan, asdict(figure).values())) else asdict(figure)


def _plot(curves: Sequence[_Curve], shares: Sequence[float], last_share: float, terminal: Terminal) -> list[str]:
    """Each curve has a height for each of `shares`. Where curves meet, the first shows."""
    step = max(min(_WIDEST, (terminal.width or 80) - _MARGIN - 3) // _TICKS, 4)
    heights = [np.interp(np.linspace(0, last_share, step * _TICKS + 1), shares, curve.heights) for curve in curves]
    top = max(0.3, math.ceil(max(map(max, heights)) * 10) / 10)
    cells = [[" "] * len(heights[0]) for _ in range(_ROWS + 1)]
    for curve, column_heights in reversed([*zip(curves, heights, strict=True)]):
        for column, height in enumerate(column_heights.tolist()):
            cells[round(height / top * _ROWS)][column] = terminal.paint(curve.mark, curve.style)
    labels = {row: f"{top * row / _ROWS:.0%}" for row in (0, _ROWS // 2, _ROWS)}
    return [
        *(f"{labels.get(row, ''):>4} |{''.join(cells[row])}".rstrip() for row in range(_ROWS, -1, -1)),
        " " * _MARGIN + f"+{'-' * (step - 1)}" * _TICKS + "+",
        " " * _MARGIN + "".join(f"{last_share * tick / _TICKS:<{step}.0%}" for tick in range(_TICKS + 1)).rstrip(),
        " " * _MARGIN + "   ".join(f"{terminal.paint(curve.mark, curve.style)} {curve.name}" for curve in curves),
    ]
