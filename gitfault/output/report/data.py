"""What the page's script reads. Columns, and each text once, so that 100,000 methods stay small and quick."""

from typing import Any

from gitfault.api.reporting import Report
from gitfault.backtesting.results import CURVE_SHARES, Backtest, Verdict
from gitfault.history.columns import numbered
from gitfault.output.history import SHORT_ID
from gitfault.output.text import printable
from gitfault.output.verdict import RULE_NAMES, risk_band
from gitfault.review.budget import Budget
from gitfault.review.grouping import group_of


def page_data(report: Report) -> dict[str, Any]:
    methods = report.methods
    classes, class_numbers = numbered((method.path, method.class_name) for method in methods)
    members = dict(zip(class_numbers.tolist(), methods, strict=True)).values()  # one method of each class
    packages, package_numbers = numbered((group_of(method.path, "module"), method.package) for method in members)
    signatures, signature_numbers = numbered(method.signature for method in methods)
    fixes = {fix: number for number, fix in enumerate(dict.fromkeys(fix for found in report.fixes for fix in found))}
    return {
        "name": printable(report.name),
        "statements": report.budget.total_statements,
        "expectedFaults": report.expected_faults,
        "budget": report.budget.statements,
        "share": _share(report.budget),
        "widestShare": _share(report.widest_budget),
        "packages": [[printable(module), printable(package)] for module, package in packages],
        "classes": [
            [printable(path), printable(member.short_class), package]
            for (path, _), member, package in zip(classes, members, package_numbers.tolist(), strict=True)
        ],
        "signatures": [*map(printable, signatures)],
        "fixes": [[fix.commit[:SHORT_ID], fix.date.isoformat(), printable(fix.subject)] for fix in fixes],
        "methods": {
            "class": class_numbers.tolist(),
            "signature": signature_numbers.tolist(),
            "line": [method.line for method in methods],
            "statements": [method.statements for method in methods],
            "risk": [_brief(method.probability) for method in methods],
            "expected": [_brief(method.expected_faults) for method in methods],
            "fixes": [[fixes[fix] for fix in found] for found in report.fixes],
            "reasons": [[*map(printable, method.reasons)] for method in methods if method.reasons],
        },
        "backtest": _charts(report.backtest),
    }


def _charts(backtest: Backtest) -> dict[str, Any] | None:
    if not backtest.rules:
        return None
    return {
        "tooThin": backtest.verdict is Verdict.TOO_THIN,
        "shares": CURVE_SHARES,
        "curves": [[rule, RULE_NAMES[rule], performance.curve] for rule, performance in backtest.rules.items()],
        "calibration": [
            [risk_band(band), band.count, band.predicted, band.observed, *band.interval]
            for band in backtest.calibration
        ],
    }


def _share(budget: Budget) -> float:
    return budget.share or min(budget.statements / budget.total_statements, 1)


def _brief(figure: float) -> float:
    return float(f"{figure:.4g}")
