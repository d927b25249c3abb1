"""CSV whose cells are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from gitfault.output.text import printable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Pass each cell that may hold a repository's text through `spreadsheet_cell` first."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def spreadsheet_cell(value: object) -> object:
    """Keep a spreadsheet from running a text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
