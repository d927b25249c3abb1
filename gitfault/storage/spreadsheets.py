"""Reads CSV as people and their spreadsheets save it: with any usual separator, title rows and empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice

from gitfault.errors import InputError

CsvRows = Iterator[tuple[int, list[str]]]  # the line and the cells of each row that is not empty

_MOST_TITLE_ROWS = 20


def find_table(
    name: str, text: str, is_heading: Callable[[list[str]], bool], *, hint: str
) -> tuple[list[str], CsvRows] | None:
    """Return the first row whose `plain` cells pass for the heading, and the rows below it."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # Cells hold whole logs.
    for delimiter in ",;\t|":
        rows = _csv_rows(name, text, delimiter, hint)
        for _, cells in islice(rows, _MOST_TITLE_ROWS):
            if is_heading(list(map(plain, cells))):
                return cells, rows
    return None


def plain(text: str) -> str:
    """Drop case, spaces, punctuation and the width of letters."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower())


def _csv_rows(name: str, text: str, delimiter: str, hint: str) -> CsvRows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}", hint=hint) from error
