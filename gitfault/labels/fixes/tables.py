"""Turns an export, CSV or JSON, into rows with the same field names for every tracker."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gitfault.errors import InputError
from gitfault.labels.fixes.issues import System
from gitfault.storage.spreadsheets import Records, find_table, plain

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


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # where the user finds it, such as "line 12"
    fields: dict[str, str]  # by the names in _HEADINGS; a column that the export lacks is absent


def read_table(name: str, content: bytes) -> tuple[System, list[Row]]:
    # PowerShell's `>` writes UTF-16. Bytes of other encodings occur only in prose, which is not read.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if re.match(r'\s*(\[\s*(?:[{\]]|\Z)|\{\s*["}])', text):
        return System.GITHUB, _json_rows(name, text)
    if not (table := find_table(name, text, _is_heading, hint=_HOW_TO_EXPORT)):
        raise InputError(f"{name} has no column of issue ids, such as 'Issue key' or 'bug_id'", hint=_HOW_TO_EXPORT)
    cells, records = table
    columns = _columns(list(map(plain, cells)))
    system = System.JIRA if plain(cells[columns["id"]]).endswith("key") else System.BUGZILLA
    return system, list(_csv_rows(name, records, cells, columns))


def _is_heading(headings: list[str]) -> bool:
    columns = _columns(headings)
    return "id" in columns and (len(columns) > 1 or headings[columns["id"]] in ("issuekey", "bugid"))


def _columns(headings: list[str]) -> dict[str, int]:
    found = {field: [headings.index(one) for one in known if one in headings] for field, known in _HEADINGS.items()}
    return {field: places[0] for field, places in found.items() if places}


def _csv_rows(name: str, records: Records, header: list[str], columns: dict[str, int]) -> Iterator[Row]:
    for line, cells in records:
        if plain("".join(cells[columns["id"] :][:1])) == plain(header[columns["id"]]):
            # Jira exports 1,000 issues at a time, each part with its own columns, and people join the parts.
            header, columns = cells, columns | _columns([plain(cell) for cell in cells])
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
    columns = _columns([plain(key) for key in entry if key != "id"])
    return Row(place, {field: _json_text(values[column]) for field, column in columns.items()})


def _json_text(value: Any) -> str:
    """Labels are objects with a name, and come back one a line."""
    names = (
        item.get("name") if isinstance(item, dict) else item for item in (value if type(value) is list else [value])
    )
    return "\n".join(str(name).strip() for name in names if name is not None)
