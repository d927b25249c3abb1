"""Methods as findings on the lines of a pull request: SARIF, GitHub's annotations and GitLab's Code Quality."""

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
    "fullDescription": {"text": "By its history and its code, this method is among the likeliest to need a fix."},
    "help": {"text": "Read the method. `git fault explain PATH:LINE` says why, and `git fault reviewed` clears it."},
}


def sarif(methods: Sequence[RankedMethod]) -> str:
    driver = {"name": "gitfault", "version": __version__, "rules": [_SARIF_RULE]}
    run = {"tool": {"driver": driver}, "results": [_sarif_result(method) for method in _top(methods, "sarif")]}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def github(methods: Sequence[RankedMethod]) -> str:
    return page(
        f"::warning file={_property(method.path)},line={method.line},title={_property(f'Review {method.short_name}')}"
        f"::{_data(wording.finding(method))}"
        for method in _top(methods, "github")
    )


def gitlab(methods: Sequence[RankedMethod]) -> str:
    issues = [
        {
            "description": printable(wording.finding(method)),
            "check_name": RULE,
            "fingerprint": hashlib.sha256(encode("\0".join((RULE, method.path, method.target)))).hexdigest(),
            "severity": "minor",
            "location": {"path": method.path, "lines": {"begin": method.line}},
        }
        for method in methods
    ]
    return json.dumps(issues, indent=1) + "\n"


def _top(methods: Sequence[RankedMethod], form: str) -> list[RankedMethod]:
    return sorted(methods, key=lambda method: method.rank)[: MOST_SHOWN[form]]


def _sarif_result(method: RankedMethod) -> dict[str, object]:
    # In a SARIF message, brackets make links and braces make placeholders.
    message = re.sub(r"[\[\]\\]", r"\\\g<0>", printable(wording.finding(method)))
    place = {
        "artifactLocation": {"uri": quote(encode(method.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": method.line, "endLine": method.line, "startColumn": 1},
    }
    logical = {"fullyQualifiedName": printable(method.target), "kind": "function"}
    return {
        "ruleId": RULE,
        "level": "warning",
        "message": {"text": re.sub(r"[{}]", r"\g<0>\g<0>", message)},
        "locations": [{"physicalLocation": place, "logicalLocations": [logical]}],
        "partialFingerprints": {"gitfaultMethod/v1": method.id},
    }


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
