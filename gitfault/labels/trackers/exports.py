"""Reads the issues in an export from Jira, Bugzilla or GitHub. A word that is not known here decides nothing."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gitfault.errors import InputError
from gitfault.labels.trackers.dates import DateError, read_dates
from gitfault.labels.trackers.issues import Issue, Resolution, System, split_reference
from gitfault.storage.files import decode_text
from gitfault.storage.spreadsheets import CsvRows, find_table, plain

_GH_COMMAND = (
    "gh issue list --state all --limit 100000 --json number,url,issueType,labels,state,stateReason,createdAt,closedAt"
)
_SAVE_AGAIN = f"Save it again with: {_GH_COMMAND}"
_HOW_TO_EXPORT = f"Export CSV from Jira or Bugzilla with English column names, or save the output of: {_GH_COMMAND}"
_ENOUGH_TO_EXPECT_A_BUG = 20

# For each field of `_Row`, its `plain` headings. The better one comes first.
_HEADINGS = {
    "id": ("issuekey", "workitemkey", "key", "bugid", "number", "id"),
    "url": ("url",),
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
_NO_DATE = re.compile(r"-*|n/?a|null|none|0001-01-01T.*", re.IGNORECASE)  # The last is Go's zero time.
_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+", re.ASCII)
_NUMBER = re.compile(r"[#']?0*(\d{1,9})(?:[.,]0{1,2})?", re.ASCII)

# Each of these must match a whole `plain` value.
_BUG = re.compile(r"bugs?|bugfix|defect|regression|crash|fault|vulnerability|🐛|🐞")
_NO_BUG = re.compile(
    r"(?:new)?feat(?:ure)?s?(?:request)?|(?:enhancement|improvement)s?(?:request)?|enh|rfe|wish(?:list)?|suggestion"
    r"|proposal|idea|(?:user)?story|epic|task|chore|refactor(?:ing)?|cleanup|tech(?:nical)?debt|docs?|documentation"
    r"|dependencyupgrade|not?a?bug|nonbug"
)
_NO_BUG_AS_A_TYPE = re.compile(r"tests?|testing|build|performance|optimi[sz]ation|dependencies")  # else an area
_FIXED = re.compile(
    r"fixed|done|resolved|completed?|implemented|delivered|closed|verified|released"
    r"|errata|currentrelease|nextrelease|rawhide"
)
_REJECTED = re.compile(
    r"invalid|w(?:ont|illnot)(?:fix|do)|declined|rejected|notplanned|nota(?:bug|problem|defect)|notanissue"
    r"|(?:works|working)?as(?:designed|intended|expected)|bydesign"
)
_NO_RESOLUTION = ("", "unresolved", "none", "null")

# Words in a label that leave its meaning as it is, as in "type: bug", "C-bug", "confirmed bug" or "status: invalid".
_TYPE_PREFIX = re.compile(r"\W*(?:issue\W*)?(?:type|kind|category|is|t|c)\b")
_FILLER = re.compile(
    r":\w+:(?!\S)|\b(?:issue|type|kind|category|is|t|c|status|resolution|closed|confirmed|verified|report"
    r"|blocker|critical|major|minor|p\d)\b"
)


@dataclass(frozen=True, slots=True)
class _Row:
    """An issue as text. None stands for a column that the export lacks, where that differs from an empty cell."""

    place: str  # where the user finds it, such as "line 12"
    id: str
    url: str = ""
    kind: str | None = None
    labels: str | None = None  # one a line
    priority: str = ""
    severity: str = ""
    status: str = ""
    resolution: str | None = None
    reported: str = ""
    resolved: str | None = None
    changed: str = ""


def read_export(name: str, content: bytes) -> list[Issue]:
    system, rows = _read_rows(name, content)
    if not rows:
        raise InputError(f"{name} holds no issues", hint="Export them again, and include the closed ones.")
    if system == "Jira" and rows[0].kind is None:
        raise InputError(f"{name} does not say which issues are bugs", hint="Export it with the column 'Issue Type'.")
    if system == "GitHub" and all(row.kind is None and row.labels is None for row in rows):
        raise InputError(f"{name} does not say which issues are bugs", hint=_SAVE_AGAIN)
    dates = _dates(name, rows)
    issues = [_issue(system, _issue_id(name, system, row), row, dates) for row in rows]
    if system == "Jira":
        _refuse_unknown_types(name, issues)
    return issues


def _read_rows(name: str, content: bytes) -> tuple[System, list[_Row]]:
    text = decode_text(content)  # Bytes of other encodings occur only in prose, which is not read.
    if re.match(r'\s*(\[\s*(?:[{\]]|\Z)|\{\s*["}])', text):
        entries = enumerate(_json_entries(name, text), 1)
        return "GitHub", [_json_row(name, f"entry {count}", entry) for count, entry in entries]
    if not (table := find_table(name, text, _is_header, hint=_HOW_TO_EXPORT)):
        raise InputError(f"{name} has no column of issue ids, such as 'Issue key' or 'bug_id'", hint=_HOW_TO_EXPORT)
    header, body = table
    has_keys = plain(header[_columns(header)["id"]]).endswith("key")
    return "Jira" if has_keys else "Bugzilla", [row for row in _csv_rows(name, header, body) if row.id]


def _is_header(headings: list[str]) -> bool:
    columns = _columns(headings)
    return "id" in columns and (len(columns) > 1 or headings[columns["id"]] in ("issuekey", "bugid"))


def _columns(header: list[str]) -> dict[str, int]:
    headings = list(map(plain, header))
    found = {field: [headings.index(one) for one in known if one in headings] for field, known in _HEADINGS.items()}
    return {field: places[0] for field, places in found.items() if places}


def _csv_rows(name: str, header: list[str], body: CsvRows) -> Iterator[_Row]:
    columns = _columns(header)
    for line, cells in body:
        padded = cells + [""] * len(header)
        if plain(padded[columns["id"]]) == plain(header[columns["id"]]):
            # Jira exports 1,000 issues at a time, each part with its own columns, and people join the parts.
            header, columns = cells, _columns(cells)
        elif any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells stand under {len(header)} headings",
                hint="Put quotes around text that holds the separator, or export the file again.",
            )
        elif sum(bool(cell.strip()) for cell in cells) > 1 or len(cells) == len(header):
            yield _Row(f"line {line}", **{field: padded[column].strip() for field, column in columns.items()})


def _json_entries(name: str, text: str) -> Iterator[Any]:
    """Several runs may have been appended to one file, and `--jq '.[]'` prints an object a line."""
    position, decoder, next_value = 0, json.JSONDecoder(), re.compile(r"\S")
    while start := next_value.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not valid JSON: {error}", hint=_SAVE_AGAIN) from error
        yield from value if isinstance(value, list) else [value]


def _json_row(name: str, place: str, entry: Any) -> _Row:
    if not isinstance(entry, dict) or "number" not in entry:
        raise InputError(f"{name}, {place}: the field 'number' is missing", hint=_SAVE_AGAIN)
    keys = list(entry)
    return _Row(place, **{field: _json_text(entry[keys[column]]) for field, column in _columns(keys).items()})


def _json_text(value: Any) -> str:
    """Labels and types are objects with a name."""
    items = value if isinstance(value, list) else [value]
    names = (item.get("name") if isinstance(item, dict) else item for item in items)
    return "\n".join(str(name).strip() for name in names if name is not None)


def _dates(name: str, rows: list[_Row]) -> dict[str, int]:
    places = {text: row.place for row in rows for text in (row.reported, row.resolved or "", row.changed)}
    try:
        return read_dates(text for text in places if not _NO_DATE.fullmatch(text))
    except DateError as error:
        raise InputError(
            f"{name}, {places[error.text]}: {error}",
            hint="Write dates as 2021-03-31 14:30, or as Jira does in English: 31/Mar/21 2:30 PM.",
        ) from error


def _issue_id(name: str, system: System, row: _Row) -> str:
    if system == "Jira" and _KEY.fullmatch(row.id.upper()):
        return row.id.upper()
    if system != "Jira" and (number := _NUMBER.fullmatch(row.id)):
        return number[1]
    example = "KEY-123" if system == "Jira" else "123"
    raise InputError(
        f"{name}, {row.place}: {row.id[:40]!r} is not an issue's id",
        hint=f"An id in {system} looks like {example}. Remove the row, or export the file again.",
    )


def _issue(system: System, issue_id: str, row: _Row, dates: Mapping[str, int]) -> Issue:
    # Jira's labels are free tags, whereas GitHub's stand in for all the fields that it lacks.
    labels = (row.labels or "").splitlines() if system == "GitHub" else []
    kind, is_bug = _kind(system, row, labels)
    is_rejected = any(_REJECTED.fullmatch(_bare_label(label)) for label in labels)
    return Issue(
        system=system,
        id=issue_id,
        is_bug=is_bug,
        kind=kind,
        priority=row.priority or _first_label(labels, r"prio|^p[0-5]\b"),
        severity=row.severity or _first_label(labels, r"severity|blocker|critical"),
        resolution="rejected" if is_rejected else _resolution(system, row),
        reported=dates.get(row.reported),
        settled=dates.get(row.resolved or "") or dates.get(row.changed),
        repository=split_reference(row.url)[0] if system == "GitHub" else "",
    )


def _kind(system: System, row: _Row, labels: list[str]) -> tuple[str, bool | None]:
    """Return the word that gives an issue's type, and whether that is a bug. Words that disagree decide nothing."""
    if _NO_BUG.fullmatch(plain(row.severity)):
        return row.severity, False
    if system == "Bugzilla" and not row.kind:
        # Bugzilla calls every entry a bug, and only the severity tells the enhancements apart.
        return "bug", True if plain(row.severity) not in ("", "na") else None
    meanings = {label: _label_is_bug(label) for label in labels}
    if row.kind:
        meanings = {row.kind: _type_is_bug(row.kind)} | meanings
    clear = {word: is_bug for word, is_bug in meanings.items() if is_bug is not None}
    return next(iter(clear.items())) if len(set(clear.values())) == 1 else (row.kind or "", None)


def _type_is_bug(kind: str) -> bool | None:
    """A site may name its types freely, as in "Production Bug". A sub-task can be part of anything."""
    if _NO_BUG.fullmatch(plain(kind)) or _NO_BUG_AS_A_TYPE.fullmatch(plain(kind)):
        return False
    words = [word for word in map(plain, re.split(r"\W+", kind)) if word not in ("", "report")]
    return True if words and _BUG.fullmatch(words[-1]) else None


def _label_is_bug(label: str) -> bool | None:
    """Only a whole label gives the type: "area/crash-reports" and "needs-test-case" give none."""
    bare = _bare_label(label)
    if label.endswith("?"):
        return None
    if _BUG.fullmatch(bare or label) or re.match(r"bug ?[:/] ?(?!unconfirmed|needs)\w", label.lower()):
        return True
    if _NO_BUG.fullmatch(bare) or (_TYPE_PREFIX.match(label.lower()) and _NO_BUG_AS_A_TYPE.fullmatch(bare)):
        return False
    return None


def _bare_label(label: str) -> str:
    return plain(_FILLER.sub("", re.sub(r"['\u2019]", "", label.lower()).replace("_", " ")))


def _first_label(labels: list[str], pattern: str) -> str:
    return next((label for label in labels if re.search(pattern, label.lower())), "")


def _resolution(system: System, row: _Row) -> Resolution:
    # Many of Jira's workflows close an issue without a resolution, as GitHub did before 2022.
    resolution = plain(row.resolution or "")
    if word := plain(row.status) if resolution in _NO_RESOLUTION else resolution:
        return "fixed" if _FIXED.fullmatch(word) else "rejected" if _REJECTED.fullmatch(word) else "undecided"
    if row.resolved is not None:
        return "undecided" if _NO_DATE.fullmatch(row.resolved) else "fixed"
    return "fixed" if system == "GitHub" or row.resolution is None else "undecided"


def _refuse_unknown_types(name: str, issues: list[Issue]) -> None:
    """With its types in another language, an export would find no bug fix, and the user would not know."""
    unknown = Counter(issue.kind for issue in issues if issue.is_bug is None)
    if len(issues) >= _ENOUGH_TO_EXPECT_A_BUG and unknown and not any(issue.is_bug for issue in issues):
        kinds = ", ".join(repr(kind[:30]) for kind, _ in unknown.most_common(4))
        raise InputError(
            f"{name} holds {len(issues):,} issues, but none is a bug (it has {kinds})",
            hint="Export the issues in English, and include those of the type Bug or Defect.",
        )
