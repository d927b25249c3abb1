"""Findings on the lines of a pull request: SARIF, GitHub's annotations and GitLab's Code Quality."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from urllib.parse import quote

from gitfault import __version__
from gitfault.git.repository import encode
from gitfault.history.method import Method, UnreadFile
from gitfault.output import unfixed, wording
from gitfault.output.terminal import page
from gitfault.output.text import printable
from gitfault.review.results import RankedMethod, Ranking, Warnings
from gitfault.unfixed_copies.findings import UnfixedCopies, UnfixedCopy

RULE = "gitfault/risky-method"
_UNFIXED_RULE = "gitfault/unfixed-copy"
_UNREAD_RULE = "gitfault/unread-file"
# GitHub drops what is beyond these, and not by rank.
MOST_SHOWN = {"github": 10, "sarif": 5000}

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SARIF_RULES = [
    {
        "id": RULE,
        "name": "RiskyMethod",
        "shortDescription": {"text": "A method to review first"},
        "fullDescription": {"text": "By its history, its code or a change to it, this method is likely to need a fix."},
        "help": {
            "text": "Read the method. `git fault explain PATH:LINE` says why, and `git fault reviewed` clears it."
        },
    },
    {
        "id": _UNFIXED_RULE,
        "name": "UnfixedCopy",
        "shortDescription": {"text": "A copy that a fix missed"},
        "fullDescription": {"text": "This code holds what a fix replaced in a similar method, or lacks what it added."},
        "help": {"text": "`git fault unfixed` shows the fix beside this code, and `git fault reviewed` clears it."},
    },
]


@dataclass(frozen=True, slots=True)
class Annotation:
    rule: str
    method: Method
    line: int
    title: str
    text: str
    is_cleared: bool  # by a reviewed mark that the change itself adds. Its reviewers still see it, at a lower level.
    cause: str = ""  # It tells apart the annotations of one rule in one method.


def annotations_of(result: Ranking | Warnings | UnfixedCopies) -> list[Annotation]:
    """The most useful comes first. A missed copy names a fault, so it goes before a risky method."""
    if isinstance(result, UnfixedCopies):
        return [_on_copy(copy, own_change=False, is_cleared=False) for copy in result.unfixed]
    by_rank = attrgetter("rank")
    return [
        *(_on_copy(copy, own_change=True, is_cleared=False) for copy in result.unfixed),
        *(_on_method(method, is_cleared=False) for method in sorted(result.methods, key=by_rank)),
        *(_on_copy(copy, own_change=True, is_cleared=True) for copy in result.newly_reviewed_copies),
        *(_on_method(method, is_cleared=True) for method in sorted(result.newly_reviewed, key=by_rank)),
    ]


def sarif(annotations: Sequence[Annotation], unread: Sequence[UnreadFile] = ()) -> str:
    driver = {"name": "gitfault", "version": __version__, "rules": _SARIF_RULES}
    run: dict[str, object] = {"tool": {"driver": driver}, "results": [*map(_sarif_result, _top(annotations, "sarif"))]}
    if unread:
        notification = {"level": "warning", "message": _sarif_message(wording.unread(unread))}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def github(annotations: Sequence[Annotation], unread: Sequence[UnreadFile] = ()) -> str:
    lines = [f"::notice title=Not checked by gitfault::{_data(wording.unread(unread))}"] if unread else []
    lines += (
        f"::{'notice' if shown.is_cleared else 'warning'} file={_property(shown.method.path)},line={shown.line},"
        f"title={_property(shown.title)}::{_data(shown.text)}"
        for shown in _top(annotations, "github")
    )
    return page(lines)


def gitlab(annotations: Sequence[Annotation], unread: Sequence[UnreadFile] = ()) -> str:
    issues = [
        _gitlab_issue(
            shown.text,
            shown.rule,
            "info" if shown.is_cleared else "minor",
            shown.method.path,
            shown.line,
            shown.method.target + shown.cause,
        )
        for shown in annotations
    ]
    issues += (_gitlab_issue(wording.unread([file]), _UNREAD_RULE, "info", file.path) for file in unread)
    return json.dumps(issues, indent=1) + "\n"


def _on_method(method: RankedMethod, *, is_cleared: bool) -> Annotation:
    text = wording.finding(method, cleared=is_cleared)
    return Annotation(RULE, method, method.line, f"Review {method.short_name}", text, is_cleared)


def _on_copy(copy: UnfixedCopy, *, own_change: bool, is_cleared: bool) -> Annotation:
    title, text = f"Unfixed copy in {copy.method.short_name}", unfixed.one_line(copy, own_change=own_change)
    text += " A reviewed mark in this change clears it." if is_cleared else ""
    cause = f" from {copy.fixed.target} {copy.subject}"
    return Annotation(_UNFIXED_RULE, copy.method, copy.line, title, text, is_cleared, cause)


def _gitlab_issue(text: str, rule: str, severity: str, path: str, line: int = 1, name: str = "") -> dict[str, object]:
    return {
        "description": printable(text),
        "check_name": rule,
        "fingerprint": hashlib.sha256(encode("\0".join((rule, path, name)))).hexdigest(),
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }


def _top(annotations: Sequence[Annotation], form: str) -> list[Annotation]:
    """GitHub counts warnings and notices apart."""
    levels = ([shown for shown in annotations if shown.is_cleared is is_cleared] for is_cleared in (False, True))
    return [shown for level in levels for shown in level[: MOST_SHOWN[form]]]


def _sarif_message(text: str) -> dict[str, str]:
    # In a SARIF message, brackets make links and braces make placeholders.
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}


def _sarif_result(shown: Annotation) -> dict[str, object]:
    method = shown.method
    place = {
        "artifactLocation": {"uri": quote(encode(method.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": shown.line, "endLine": shown.line, "startColumn": 1},
    }
    logical = {"fullyQualifiedName": printable(method.target), "kind": "function"}
    return {
        "ruleId": shown.rule,
        "level": "note" if shown.is_cleared else "warning",
        "message": _sarif_message(shown.text),
        "locations": [{"physicalLocation": place, "logicalLocations": [logical]}],
        # GitHub reads only primaryLocationLineHash. Its upload action adds that, and warns of any other value.
        "partialFingerprints": {"gitfaultMethod/v1": method.id},
    }


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
