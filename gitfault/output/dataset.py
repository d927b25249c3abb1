"""A dataset as CSV or Parquet."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from gitfault.history.columns import UntypedArray
from gitfault.output.records import spreadsheet_text
from gitfault.output.text import printable
from gitfault.research.dataset import LABELS, Dataset


def csv_chunks(dataset: Dataset) -> Iterator[str]:
    """Yield the heading, and then each release. A value is formatted once, which is far quicker than `csv` is."""
    yield ",".join(dataset.parts[0]) + "\n"
    cell = cache(_cell)
    for part in dataset.parts:
        columns = [list(map(cell, column)) if column.dtype == object else _numbers(column) for column in part.values()]
        yield "\n".join([*map(",".join, zip(*columns, strict=True)), ""])


def write_parquet(dataset: Dataset, file: Path) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    shown = cache(printable)  # Parquet takes only UTF-8, which a path need not be.

    def converted(name: str, column: UntypedArray) -> object:
        if name in LABELS:
            return arrow.array(column, arrow.bool_())
        return arrow.array(list(map(shown, column)), arrow.string()) if column.dtype == object else arrow.array(column)

    tables = [arrow.table({name: converted(name, column) for name, column in part.items()}) for part in dataset.parts]
    with file.open("wb") as stream:
        parquet.write_table(arrow.concat_tables(tables), stream, compression="zstd")


def _cell(value: str | bool | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(int(value))
    text = spreadsheet_text(value).replace('"', '""')
    return f'"{text}"' if "," in text or '"' in text else text


def _numbers(column: UntypedArray) -> list[str]:
    distinct = np.unique(column + 0)  # Adding zero turns -0.0 into 0.0.
    texts = np.array([f"{number:.15g}" for number in distinct.tolist()], object)
    return texts[np.searchsorted(distinct, column)].tolist()
