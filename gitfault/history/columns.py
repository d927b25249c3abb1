"""Tables with named, typed columns, and operations on whole columns of numbers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import count
from operator import itemgetter
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Rows = NDArray[np.intp]  # positions in a table
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Numbers = NDArray[np.number[Any] | np.bool_]
Matrix = NDArray[np.float32]  # a row for each method, and a column for each feature

_Scalar = TypeVar("_Scalar", bound=np.generic)
_Value = TypeVar("_Value", bound=Hashable)


class Column(Generic[_Scalar]):
    """Declares a column of a `Table`. With `width`, each row holds that many values."""

    def __init__(self, kind: type[_Scalar], width: int | None = None) -> None:
        self.dtype = np.dtype((kind, (width,))) if width else np.dtype(kind)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, table: "Table", owner: type) -> NDArray[_Scalar]:
        return table.records[self._name]

    def __set__(self, table: "Table", values: ArrayLike) -> None:
        table.records[self._name] = values


class Table:
    """Rows of one size, side by side in memory. A subclass declares the columns."""

    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.dtype = np.dtype([(name, column.dtype) for name, column in vars(cls).items() if isinstance(column, Column)])

    def __init__(self, records: NDArray[Any]) -> None:
        self.records = records

    def __len__(self) -> int:
        return len(self.records)

    @classmethod
    def zeros(cls, rows: int) -> Self:
        return cls(np.zeros(rows, cls.dtype))

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, object]]) -> Self:
        """Each row gives a value for every column, by name."""
        return cls(np.array(list(map(itemgetter(*cls.dtype.names or ()), rows)), cls.dtype))

    @classmethod
    def from_bytes(cls, buffer: bytes | memoryview) -> Self:
        return cls(np.frombuffer(buffer, cls.dtype))

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        if len(tables) == 1:
            return tables[0]
        # Joined as bytes, because numpy would copy records field by field.
        parts = [np.empty(0, np.uint8), *(table.records.view(np.uint8) for table in tables)]
        return cls(np.concatenate(parts).view(cls.dtype))

    def to_bytes(self) -> bytes:
        return self.records.tobytes()

    def take(self, rows: Ints | Sequence[int]) -> Self:
        return type(self)(self.records.take(np.asarray(rows, np.intp)))

    def where(self, kept: Mask | Sequence[bool]) -> Self:
        return type(self)(np.compress(kept, self.records))

    def between(self, start: int, stop: int) -> Self:
        return type(self)(self.records[start:stop])


def exact(weights: Numbers) -> Floats:
    """Round to a grid on which sums are exact, so that they do not depend on the order in which rows were mined."""
    return np.rint(np.multiply(weights, 2.0**28)) / 2.0**28


def distinct(values: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """As `np.unique`, which without a second result hashes the values, and takes ten times as long."""
    return np.unique(values, return_counts=True)[0]


def among(values: Ints, others: Ints) -> Mask:
    """As `np.isin`, which is as slow for values that are far apart, such as ids."""
    if not len(others):
        return np.zeros(len(values), bool)
    ordered = np.sort(others)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def row_hashes(*columns: Ints) -> Ints:
    """Mix each row's values into one number."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        hashes = hashes * 1_000_003 + column.astype(np.int64)
    return hashes


def count_equal(*columns: Ints) -> Rows:
    """For each row, how many rows have the same values in all columns."""
    _, kind, counts = np.unique(row_hashes(*columns), return_inverse=True, return_counts=True)
    return counts[kind]


def draws(seeds: Ints) -> Floats:
    """A number from 0 to 1 for each seed. It looks random, but is the same in every run."""
    return seeds.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) / 2.0**64


def numbered(values: Iterable[_Value]) -> tuple[list[_Value], Rows]:
    """Return the distinct values in the order in which they come, and for each value its position among them."""
    listed = list(values)
    numbers = dict(zip(dict.fromkeys(listed), count()))
    return [*numbers], np.fromiter(map(numbers.__getitem__, listed), np.intp)


def spans(starts: Ints, counts: Ints) -> tuple[Rows, Rows]:
    """Lay runs of positions end to end. Return the run that each belongs to, and the position."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, (starts - np.cumsum(counts) + counts)[run] + np.arange(len(run))
