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
from gitfault.review.results import RankedMethod

RULE = "gitfault/risky-method"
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


def sarif(methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = ()) -> str:
    driver = {"name": "gitfault", "version": __version__, "rules": [_SARIF_RULE]}
    run = {"tool": {"driver": driver}, "results": [_sarif_result(*found) for found in _top(methods, cleared, "sarif")]}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def github(methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = ()) -> str:
    return page(
        f"::{'notice' if is_cleared else 'warning'} file={_property(method.path)},line={method.line},"
        f"title={_property(f'Review {method.short_name}')}::{_data(wording.finding(method, cleared=is_cleared))}"
        for method, is_cleared in _top(methods, cleared, "github")
    )


def gitlab(methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod] = ()) -> str:
    issues = [
        {
            "description": printable(wording.finding(method, cleared=is_cleared)),
            "check_name": RULE,
            "fingerprint": hashlib.sha256(encode("\0".join((RULE, method.path, method.target)))).hexdigest(),
            "severity": "info" if is_cleared else "minor",
            "location": {"path": method.path, "lines": {"begin": method.line}},
        }
        for method, is_cleared in _top(methods, cleared, "gitlab")
    ]
    return json.dumps(issues, indent=1) + "\n"


def _top(
    methods: Sequence[RankedMethod], cleared: Sequence[RankedMethod], form: str
) -> list[tuple[RankedMethod, bool]]:
    """Return each method to show, and whether it is cleared. GitHub counts warnings and notices apart."""
    return [
        (method, is_cleared)
        for group, is_cleared in ((methods, False), (cleared, True))
        for method in sorted(group, key=lambda method: method.rank)[: MOST_SHOWN.get(form)]
    ]


def _sarif_result(method: RankedMethod, is_cleared: bool) -> dict[str, object]:
    # In a SARIF message, brackets make links and braces make placeholders.
    message = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(wording.finding(method, cleared=is_cleared)))
    place = {
        "artifactLocation": {"uri": quote(encode(method.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": method.line, "endLine": method.line, "startColumn": 1},
    }
    logical = {"fullyQualifiedName": printable(method.target), "kind": "function"}
    return {
        "ruleId": RULE,
        "level": "note" if is_cleared else "warning",
        "message": {"text": re.sub(r"[{}]", r"\g<0>\g<0>", message)},
        "locations": [{"physicalLocation": place, "logicalLocations": [logical]}],
        "partialFingerprints": {"gitfaultMethod/v1": method.id},
    }


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
