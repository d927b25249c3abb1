"""Reads the issues in an export from Jira, Bugzilla or GitHub."""

import re
from collections import Counter

from gitfault.errors import InputError
from gitfault.labels.fixes.dates import DateError, read_dates
from gitfault.labels.fixes.issues import Issue, Outcome, System
from gitfault.labels.fixes.tables import GH_COMMAND, Row, read_table

_ENOUGH_TO_EXPECT_A_FIX = 20
_DATE_FIELDS = ("reported", "resolved", "changed")
_NO_DATE = re.compile(r"-*|n/?a|null|none|0001-01-01T.*", re.IGNORECASE)  # The last is Go's zero time.
_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+", re.ASCII)
_NUMBER = re.compile(r"[#']?0*(\d{1,9})(?:[.,]0{1,2})?", re.ASCII)

_BUG = re.compile(r"(?<![a-z])(?:bugs?|bugfix|defect|regression|crash|fault|vulnerability)(?![a-z])|🐛|🐞")
_DENIAL = re.compile(r"\b(?:not|no|non)\b")
_OTHER_KIND = (
    r"enhance|feat|improve|task|story|epic|request|proposal|idea|question|doc|refactor|clean|chore|debt|depend|upgrade"
    r"|perf|optimi|test|build|infra|\bbug\b"  # The last is left only where it is denied.
)
_NO_BUG_SEVERITIES = ("enhancement", "enh", "feature", "wishlist")
_FIXED = re.compile(r"fixed|done|resolved|completed?|implemented|delivered|closed|verified|released")
_UNDECIDED = re.compile(r"-*|unresolved|none|null|reopened|moved|later|remind|dupl.*")
_REJECTING_LABEL = re.compile(r"\b(?:invalid|won.?t.?fix|declined|not.a.bug)\b")


def read_export(name: str, content: bytes) -> list[Issue]:
    system, rows = read_table(name, content)
    rows = [row for row in rows if row.fields["id"] or system is System.GITHUB]
    if not rows:
        raise InputError(f"{name} holds no issues", hint="Export them again, and include the closed ones.")
    _require_kinds(name, system, rows)
    dates = _dates(name, rows)
    issues = [_issue(system, _issue_id(name, system, row), row.fields, dates) for row in rows]
    _require_fixed_bugs(name, issues)
    return issues


def _require_kinds(name: str, system: System, rows: list[Row]) -> None:
    # Bugzilla calls every entry a bug, and its default columns have nothing that says otherwise.
    if system is System.JIRA and "kind" not in rows[0].fields:
        raise InputError(f"{name} does not say which issues are bugs", hint="Export it with the column 'Issue Type'.")
    if system is System.GITHUB and not any({"kind", "labels"} & row.fields.keys() for row in rows):
        raise InputError(f"{name} does not say which issues are bugs", hint=f"Save it again with: {GH_COMMAND}")


def _require_fixed_bugs(name: str, issues: list[Issue]) -> None:
    """Types or resolutions in another language would silently turn every fix into none."""
    if len(issues) < _ENOUGH_TO_EXPECT_A_FIX or any(issue.says_fix for issue in issues):
        return
    if any(issue.is_bug for issue in issues):
        complaint, hint = "none of its bugs is fixed", "Include closed issues, and export resolutions in English."
    else:
        kinds = ", ".join(repr(kind[:30]) for kind, _ in Counter(issue.kind for issue in issues).most_common(4))
        complaint, hint = f"none is a bug (it has {kinds})", "A bug's type or label must hold 'bug' or 'defect'."
    raise InputError(f"{name} holds {len(issues):,} issues, but {complaint}", hint=hint)


def _dates(name: str, rows: list[Row]) -> dict[str, int]:
    places = {row.fields.get(field, ""): row.place for row in rows for field in _DATE_FIELDS}
    try:
        return read_dates(text for text in places if not _NO_DATE.fullmatch(text))
    except DateError as error:
        raise InputError(
            f"{name}, {places[error.text]}: {error}",
            hint="Write dates as 2021-03-31 14:30, or as Jira does in English: 31/Mar/21 2:30 PM.",
        ) from error


def _issue_id(name: str, system: System, row: Row) -> str:
    text = row.fields["id"].upper()
    if system is System.JIRA and _KEY.fullmatch(text):
        return text
    if system is not System.JIRA and (number := _NUMBER.fullmatch(text)):
        return number[1]
    example = "KEY-123" if system is System.JIRA else "123"
    raise InputError(
        f"{name}, {row.place}: {row.fields['id'][:40]!r} is not an issue's id",
        hint=f"An id in {system.value} looks like {example}. Remove the row, or export the file again.",
    )


def _issue(system: System, issue_id: str, fields: dict[str, str], dates: dict[str, int]) -> Issue:
    # Jira's labels are free tags, whereas GitHub's stand in for all the fields that it lacks.
    labels = fields.get("labels", "").splitlines() if system is System.GITHUB else []
    severity = fields.get("severity") or _first_label(labels, r"severity|blocker|critical")
    kind = fields.get("kind") or next(filter(_names_a_bug, labels), None) or _first_label(labels, _OTHER_KIND)
    if system is System.BUGZILLA and not kind:
        kind = severity if severity.lower() in _NO_BUG_SEVERITIES else "bug"
    reported, resolved, changed = (dates.get(fields.get(field, "")) for field in _DATE_FIELDS)
    return Issue(
        system=system,
        id=issue_id,
        is_bug=_names_a_bug(kind) and severity.lower() not in _NO_BUG_SEVERITIES if kind else None,
        kind=kind,
        priority=fields.get("priority") or _first_label(labels, r"prio|^p[0-5]\b"),
        severity=severity,
        outcome=Outcome.REJECTED if _REJECTING_LABEL.search("\n".join(labels).lower()) else _outcome(system, fields),
        reported=reported,
        settled=resolved or changed,
    )


def _names_a_bug(kind: str) -> bool:
    return bool(_BUG.search(kind.lower())) and not _DENIAL.search(kind.lower())


def _first_label(labels: list[str], pattern: str) -> str:
    return next((label for label in labels if re.search(pattern, label.lower())), "")


def _outcome(system: System, fields: dict[str, str]) -> Outcome:
    resolution, status = fields.get("resolution", "").lower(), fields.get("status", "").lower()
    if _FIXED.fullmatch(resolution):
        return Outcome.FIXED
    if not _UNDECIDED.fullmatch(resolution):
        return Outcome.REJECTED
    if resolution.startswith(("dupl", "moved", "later", "remind")):
        return Outcome.UNDECIDED
    # Many of Jira's workflows close an issue without a resolution, as GitHub did before 2022.
    if status:
        closed = bool(_FIXED.fullmatch(status))
    elif "resolved" in fields:
        closed = not _NO_DATE.fullmatch(fields["resolved"])
    else:
        closed = system is System.GITHUB or "resolution" not in fields
    return Outcome.FIXED if closed else Outcome.UNDECIDED
