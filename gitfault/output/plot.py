"""Curves of one share against another, drawn in ASCII so that every terminal and file can hold them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.output.terminal import Terminal

_ROWS, _TICKS = 12, 6
_WIDEST, _MARGIN = 60, len("100% |")


@dataclass(frozen=True, slots=True)
class Curve:
    name: str
    mark: str
    style: str
    heights: Sequence[float]


def plot(curves: Sequence[Curve], shares: Sequence[float], last_share: float, terminal: Terminal) -> list[str]:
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
