"""What the page's script reads. Methods are stored as columns, and each text once, so that the page stays small."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from gitfault.api.reporting import Report
from gitfault.backtesting.results import CURVE_SHARES, Backtest, Rule, Verdict
from gitfault.git.commits import FileChange
from gitfault.git.repository import encode
from gitfault.history.columns import numbered
from gitfault.labels.reports import CommitSummary
from gitfault.output.history import SHORT_ID
from gitfault.output.text import printable
from gitfault.review.listing import group_of
from gitfault.review.results import RankedMethod
from gitfault.unfixed_copies.findings import UnfixedCopy

Json = dict[str, Any]


def page_data(report: Report) -> Json:
    methods, budget, site = report.methods, report.budget, report.site
    _, class_numbers = numbered((method.path, method.class_name) for method in methods)
    members = list(dict(zip(class_numbers.tolist(), methods, strict=True)).values())  # one method of each class
    packages, package_numbers = numbered((group_of(member.path, "module"), member.package) for member in members)
    signatures, signature_numbers = numbered(map(_signature_after_class, methods))
    distinct_fixes = dict.fromkeys(fix for of_method in report.fixes for fix in of_method)
    fix_numbers = {fix: number for number, fix in enumerate(distinct_fixes)}
    uncommitted = {change.path: change for change in report.uncommitted}
    return {
        "name": printable(report.name),
        "commit": report.commit,
        "shortIdLength": SHORT_ID,
        "site": site and {"url": site.url, **asdict(site.patterns)},
        "statements": budget.total_statements,
        "expectedFaults": report.expected_faults,
        "budget": {
            "statements": budget.statements,
            "share": budget.share or min(budget.statements / budget.total_statements, 1),
        },
        "packages": [{"module": printable(module), "name": printable(name)} for module, name in packages],
        "classes": [
            _class(member, package, uncommitted.get(member.path))
            for member, package in zip(members, package_numbers.tolist(), strict=True)
        ],
        "signatures": [*map(printable, signatures)],
        "fixes": [*map(_fix, distinct_fixes)],
        "methods": {
            "class": class_numbers.tolist(),
            "signature": signature_numbers.tolist(),
            "line": [method.start_line for method in methods],
            "endLine": [method.end_line for method in methods],
            "statements": [method.statements for method in methods],
            "budgetNeeded": report.budgets_needed,
            "risk": [_rounded(method.probability) for method in methods],
            "expected": [_rounded(method.expected_faults) for method in methods],
            "fixes": [[fix_numbers[fix] for fix in of_method] for of_method in report.fixes],
            **_sparse_columns(methods),
        },
        "foundInThePast": _found_in_the_past(report.backtest),
    }


def _class(member: RankedMethod, package: int, change: FileChange | None) -> Json:
    fields: Json = {"name": printable(member.short_class), "path": printable(member.path), "package": package}
    if (url_path := quote(encode(member.path))) != member.path:
        fields["urlPath"] = url_path
    if change:
        fields["uncommitted"] = "changed" if change.old else "new"
    return fields


def _signature_after_class(method: RankedMethod) -> str:
    """Return .total(int) or ::new(int). Many classes share such a text."""
    return method.short_signature.removeprefix(method.short_class)


def _fix(fix: CommitSummary) -> Json:
    return {"commit": fix.commit, "date": fix.date.isoformat(), "subject": printable(fix.subject)}


def _sparse_columns(methods: Sequence[RankedMethod]) -> Json:
    """Few methods have these, so each is stored by the method's position."""
    reasons, readings, copies = {}, {}, {}
    for position, method in enumerate(methods):
        if method.reasons:
            reasons[position] = [*map(printable, method.reasons)]
        if reading := method.reading:
            readings[position] = asdict(reading) | {"fault": reading.fault and printable(reading.fault)}
        if method.unfixed:
            copies[position] = [*map(_unfixed_copy, method.unfixed)]
    return {"reasons": reasons, "reading": readings, "unfixed": copies}


def _unfixed_copy(copy: UnfixedCopy) -> Json:
    """The lines of code are left out: the page holds no source, so that it can be shared more widely."""
    return {
        "line": copy.line,
        "fixedMethod": printable(copy.fixed.short_name),
        "fix": _fix(CommitSummary(copy.fix, copy.date, copy.subject)),
    }


def _found_in_the_past(backtest: Backtest) -> Json | None:
    if backtest.verdict is Verdict.TOO_THIN:
        return None
    return {"shares": CURVE_SHARES, "found": backtest.rules[Rule.GITFAULT].curve}


def _rounded(figure: float) -> float:
    return float(f"{figure:.4g}")
