"""Turns an export, CSV or JSON, into rows with the same field names for every tracker."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gitfault.errors import InputError
from gitfault.history.fixes.issues import System

GH_COMMAND = "gh issue list --state all --limit 100000 --json number,labels,state,stateReason,createdAt,closedAt"
_HOW_TO_EXPORT = f"Export CSV from Jira or Bugzilla with English column names, or save the output of: {GH_COMMAND}"

# Headings without case, spaces and punctuation, the better one first.
_HEADINGS = {
    "id": ("issuekey", "workitemkey", "key", "bugid", "number", "id"),
    "kind": ("issuetype", "worktype", "workitemtype", "bugtype", "type"),
    "labels": ("labels",),
    "priority": ("priority",),
    "severity": ("bugseverity", "severity", "customfieldseverity", "sev"),
    "status": ("bugstatus", "status", "state"),
    "resolution": ("resolution", "statereason"),
    "reported": ("created", "createdat", "opendate", "opened", "creationts", "creationdate", "creationtime"),
    "resolved": ("resolved", "closedat", "resolutiondate", "cflastresolved", "lastresolved"),
    "changed": ("updated", "updatedat", "changeddate", "changed", "deltats"),
}
_MOST_TITLE_ROWS = 20


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # where the user finds it, such as "line 12"
    fields: dict[str, str]  # by the names in _HEADINGS; a column that the export lacks is absent


def read_table(name: str, content: bytes) -> tuple[System, list[Row]]:
    # PowerShell's `>` writes UTF-16. Bytes of other encodings occur only in prose, which is not read.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if re.match(r'\s*(\[\s*(?:[{\]]|\Z)|\{\s*["}])', text):
        return System.GITHUB, _json_rows(name, text)
    # Jira's descriptions hold whole logs.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for delimiter in ",;\t|":
        records = _records(name, text, delimiter)
        for _, cells in islice(records, _MOST_TITLE_ROWS):
            headings = [_plain(cell) for cell in cells]
            columns = _columns(headings)
            if "id" in columns and (len(columns) > 1 or headings[columns["id"]] in ("issuekey", "bugid")):
                system = System.JIRA if headings[columns["id"]].endswith("key") else System.BUGZILLA
                return system, list(_csv_rows(name, records, cells, columns))
    raise InputError(f"{name} has no column of issue ids, such as 'Issue key' or 'bug_id'", hint=_HOW_TO_EXPORT)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _columns(headings: list[str]) -> dict[str, int]:
    found = {field: [headings.index(one) for one in known if one in headings] for field, known in _HEADINGS.items()}
    return {field: places[0] for field, places in found.items() if places}


def _records(name: str, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}", hint=_HOW_TO_EXPORT) from error


def _csv_rows(
    name: str, records: Iterator[tuple[int, list[str]]], header: list[str], columns: dict[str, int]
) -> Iterator[Row]:
    for line, cells in records:
        if _plain("".join(cells[columns["id"] :][:1])) == _plain(header[columns["id"]]):
            # Jira exports 1,000 issues at a time, each part with its own columns, and people join the parts.
            header, columns = cells, columns | _columns([_plain(cell) for cell in cells])
        elif any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells stand under {len(header)} headings",
                hint="Put quotes around text that holds the separator, or export the file again.",
            )
        elif sum(bool(cell.strip()) for cell in cells) > 1 or len(cells) == len(header):
            padded = cells + [""] * len(header)
            yield Row(f"line {line}", {field: padded[column].strip() for field, column in columns.items()})


def _json_rows(name: str, text: str) -> list[Row]:
    entries: list[Any] = []
    position = 0
    # Several runs may have been appended to one file, and `--jq '.[]'` prints an object a line.
    while start := re.compile(r"\S").search(text, position):
        try:
            value, position = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON: {error}", hint=f"Save it again with: {GH_COMMAND}") from error
        entries += value if isinstance(value, list) else [value]
    return [_json_row(name, f"entry {count}", entry) for count, entry in enumerate(entries, 1)]


def _json_row(name: str, place: str, entry: Any) -> Row:
    if not isinstance(entry, dict) or "number" not in entry:
        raise InputError(f"{name}, {place}: the field 'number' is missing", hint=f"Save it again with: {GH_COMMAND}")
    values = [value for key, value in entry.items() if key != "id"]  # GitHub's own key, which no commit names
    columns = _columns([_plain(key) for key in entry if key != "id"])
    return Row(place, {field: _json_text(values[column]) for field, column in columns.items()})


def _json_text(value: Any) -> str:
    """Labels are objects with a name, and come back one a line."""
    names = (
        item.get("name") if isinstance(item, dict) else item for item in (value if type(value) is list else [value])
    )
    return "\n".join(str(name).strip() for name in names if name is not None)
