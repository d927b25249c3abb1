"""Operations on whole columns of numbers."""

from collections.abc import Hashable, Iterable
from itertools import count
from typing import TypeVar

import numpy as np

from gitfault.history.tables import Floats, Mask, Rows, Table

_Value = TypeVar("_Value", bound=Hashable)


def exact(weights: Floats) -> Floats:
    """Round to a grid on which sums are exact, so that they do not depend on the order in which rows were mined."""
    return np.rint(weights * 2.0**28) / 2.0**28


def distinct(values: Table) -> Table:
    """As `np.unique`, which without a second result hashes the values, and takes ten times as long."""
    return np.unique(values, return_counts=True)[0]


def among(values: Table, others: Table) -> Mask:
    """As `np.isin`, which is as slow for values that are far apart, such as ids."""
    if not len(others):
        return np.zeros(len(values), bool)
    ordered = np.sort(others)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def numbered(values: Iterable[_Value]) -> tuple[list[_Value], Rows]:
    """Return the distinct values in the order in which they come, and for each value its position among them."""
    listed = list(values)
    numbers = dict(zip(dict.fromkeys(listed), count()))
    return [*numbers], np.fromiter(map(numbers.__getitem__, listed), np.intp)


def spans(starts: Table, counts: Table) -> tuple[Rows, Rows]:
    """Lay runs of positions end to end. Return the run that each belongs to, and the position."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, (starts - np.cumsum(counts) + counts)[run] + np.arange(len(run))
