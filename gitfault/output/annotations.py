"""Methods as findings on the lines of a pull request: SARIF, GitHub's annotations and GitLab's Code Quality.

`cleared` are methods whose reviewed marks the change itself adds. Its reviewers still see them, at a lower level.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from urllib.parse import quote

from gitfault import __version__
from gitfault.git.repository import encode
from gitfault.output import wording
from gitfault.output.terminal import page
from gitfault.output.text import printable
from gitfault.review.results import RankedMethod, UnreadFile

RULE = "gitfault/risky-method"
_UNREAD_RULE = "gitfault/unread-file"
# GitHub drops what is beyond these, and not by rank.
MOST_SHOWN = {"github": 10, "sarif": 5000}

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SARIF_RULE = {
    "id": RULE,
    "name": "RiskyMethod",
    "shortDescription": {"text": "A method to review first"},
    "fullDescription": {"text": "By its history, its code or a change to it, this method is likely to need a fix."},
    "help": {"text": "Read the method. `git fault explain PATH:LINE` says why, and `git fault reviewed` clears it."},
}


def sarif(
    methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = (), unread: Sequence[UnreadFile] = ()
) -> str:
    driver = {"name": "gitfault", "version": __version__, "rules": [_SARIF_RULE]}
    results = [_sarif_result(*found) for found in _top(methods, cleared, "sarif")]
    run: dict[str, object] = {"tool": {"driver": driver}, "results": results}
    if unread:
        notification = {"level": "warning", "message": _sarif_message(wording.unread(unread))}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def github(
    methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = (), unread: Sequence[UnreadFile] = ()
) -> str:
    lines = [f"::notice title=Not checked by gitfault::{_data(wording.unread(unread))}"] if unread else []
    lines += (
        f"::{'notice' if is_cleared else 'warning'} file={_property(method.path)},line={method.line},"
        f"title={_property(f'Review {method.short_name}')}::{_data(wording.finding(method, cleared=is_cleared))}"
        for method, is_cleared in _top(methods, cleared, "github")
    )
    return page(lines)


def gitlab(
    methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = (), unread: Sequence[UnreadFile] = ()
) -> str:
    issues = [
        _gitlab_issue(
            wording.finding(method, cleared=is_cleared),
            RULE,
            "info" if is_cleared else "minor",
            method.path,
            method.line,
            method.target,
        )
        for method, is_cleared in _top(methods, cleared, "gitlab")
    ]
    issues += (_gitlab_issue(wording.unread([file]), _UNREAD_RULE, "info", file.path) for file in unread)
    return json.dumps(issues, indent=1) + "\n"


def _gitlab_issue(text: str, rule: str, severity: str, path: str, line: int = 1, name: str = "") -> dict[str, object]:
    return {
        "description": printable(text),
        "check_name": rule,
        "fingerprint": hashlib.sha256(encode("\0".join((rule, path, name)))).hexdigest(),
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }


def _top(
    methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod], form: str
) -> list[tuple[RankedMethod, bool]]:
    """Return each method to show, and whether it is cleared. GitHub counts warnings and notices apart."""
    return [
        (method, is_cleared)
        for group, is_cleared in ((methods, False), (cleared, True))
        for method in sorted(group, key=lambda method: method.rank)[: MOST_SHOWN.get(form)]
    ]


def _sarif_message(text: str) -> dict[str, str]:
    # In a SARIF message, brackets make links and braces make placeholders.
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", escaped)}


def _sarif_result(method: RankedMethod, is_cleared: bool) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(encode(method.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": method.line, "endLine": method.line, "startColumn": 1},
    }
    logical = {"fullyQualifiedName": printable(method.target), "kind": "function"}
    return {
        "ruleId": RULE,
        "level": "note" if is_cleared else "warning",
        "message": _sarif_message(wording.finding(method, cleared=is_cleared)),
        "locations": [{"physicalLocation": place, "logicalLocations": [logical]}],
        # GitHub reads only primaryLocationLineHash. Its upload action adds that, and warns of any other value.
        "partialFingerprints": {"gitfaultMethod/v1": method.id},
    }


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
