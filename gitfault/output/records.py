"""A list of methods or classes for programs: JSON and CSV, with the same fields."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from gitfault.history.method import Method
from gitfault.output.csv import csv_text, spreadsheet_cell
from gitfault.output.json import document
from gitfault.review.results import RankedEntry, RankedMethod, Ranking, Warnings
from gitfault.unfixed_copies.findings import UnfixedCopies, UnfixedCopy

_FIGURES = ("statements", "probability", "expected_faults", "score", "reasons")
if TYPE_CHECKING:
    from gitfault.labels.reports import MethodName

_CSV_COLUMNS = {
    "method": ("rank", "id", "path", "class", "name", "signature", "start_line", "end_line", "line", *_FIGURES),
    "class": ("rank", "path", "class", "name", "start_line", "end_line", "line", "methods", *_FIGURES),
}
_UNFIXED_COLUMNS = (
    *("id", "path", "class", "name", "signature", "line", "confidence", "kind"),
    *("fix", "date", "subject", "fixed_path", "fixed_class", "fixed_name"),
)
_COVERAGE_COLUMNS = ("coverage", "untested_lines", "partly_tested_lines")


def ranking_json(result: Ranking) -> str:
    budget = {"statements": result.budget.statements, "total_statements": result.budget.total_statements}
    return document(
        {
            "commit": result.commit,
            "budget": budget,
            "within_budget": result.within_budget,
            "expected_share": result.expected_share,
            "reviewed": result.reviewed,
            **({"change": asdict(result.change)} if result.change else {}),
            **({"since": result.since} if result.since else {}),
            **({"share": asdict(result.share)} if result.share else {}),
            **({"unread": [file._asdict() for file in result.unread]} if result.of_change else {}),
            **({"unfixed": [*map(copy_record, result.unfixed)]} if result.of_change else {}),
            "too_long": [{"rank": method.rank, **record(method)} for method in result.too_long],
            "classes" if result.level == "class" else "methods": _ranked_records(result),
        }
    )


def warnings_json(result: Warnings) -> str:
    return document(
        {
            "commit": result.commit,
            "base": result.base,
            "change": asdict(result.change) if result.change else None,
            "methods": [record(method) for method in result.methods],
            "unread": [file._asdict() for file in result.unread],
            "newly_reviewed": [record(method) for method in result.newly_reviewed],
            "unfixed": [*map(copy_record, result.unfixed)],
        }
    )


def unfixed_json(result: UnfixedCopies) -> str:
    copies = [*map(copy_record, result.unfixed)]
    return document({"commit": result.commit, "reviewed": result.reviewed, "unfixed": copies})


def ranking_csv(result: Ranking) -> str:
    columns = _CSV_COLUMNS[result.level] + (_COVERAGE_COLUMNS if result.with_coverage else ())
    return as_csv(columns, _ranked_records(result))


def warnings_csv(result: Warnings) -> str:
    return as_csv(_CSV_COLUMNS["method"][1:], [record(method) for method in result.methods])


def unfixed_csv(result: UnfixedCopies) -> str:
    records = [*map(copy_record, result.unfixed)]
    flat = [fields | {f"fixed_{key}": value for key, value in fields["fixed"].items()} for fields in records]
    return as_csv(_UNFIXED_COLUMNS, flat)


def copy_record(copy: UnfixedCopy) -> dict[str, Any]:
    excerpts = {"lines": copy.lines, "removed": copy.removed, "added": copy.added}
    return {
        **method_record(copy.method),
        "line": copy.line,
        "confidence": copy.confidence,
        "kind": copy.kind,
        "fix": copy.fix,
        "date": copy.date.isoformat(),
        "subject": copy.subject,
        "fixed": method_record(copy.fixed),
        **{name: [line._asdict() for line in lines] for name, lines in excerpts.items()},
    }


def name_record(method: "Method | MethodName") -> dict[str, Any]:
    return {
        "id": method.id,
        "path": method.path,
        "class": method.class_name,
        "name": method.name,
        "signature": method.signature,
    }


def method_record(method: Method) -> dict[str, Any]:
    return {
        **name_record(method),
        "start_line": method.start_line,
        "end_line": method.end_line,
        "statements": method.statements,
    }


def record(row: RankedEntry) -> dict[str, Any]:
    if isinstance(row, RankedMethod):
        fields = method_record(row) | _source_record(row)
        if row.diff:
            fields["diff"] = {"added": row.diff.added, "removed": row.diff.removed, "is_new": row.diff.is_new}
        fields["reading"] = asdict(row.reading) if row.reading else None
        fields["unfixed"] = [*map(copy_record, row.unfixed)]
    else:
        fields = {"path": row.path, "class": row.class_name, "name": row.short_name, "methods": row.methods}
        fields |= {"start_line": row.start_line, "end_line": row.end_line, "statements": row.statements}
    fields["line"] = row.line
    fields["probability"] = row.probability
    fields["expected_faults"] = row.expected_faults
    fields["score"] = row.score
    fields["reasons"] = row.reasons
    return fields


def _source_record(method: RankedMethod) -> dict[str, Any]:
    if method.source is None:
        return {}
    return {"source": method.source, "fixes": [asdict(fix) | {"date": fix.date.isoformat()} for fix in method.fixes]}


def _ranked_records(result: Ranking) -> list[dict[str, Any]]:
    records = [{"rank": row.rank, **record(row)} for row in result.rows]
    if result.with_coverage:
        for fields, row in zip(records, result.rows, strict=True):
            fields["coverage"] = row.tested.share if row.tested else None
            fields["untested_lines"] = row.tested.untested_lines if row.tested else None
            fields["partly_tested_lines"] = row.tested.partly_tested_lines if row.tested else None
    return records


def as_csv(columns: Sequence[str], records: list[dict[str, Any]]) -> str:
    return csv_text([columns, *([_cell(fields[column]) for column in columns] for fields in records)])


def _cell(value: object) -> object:
    return spreadsheet_cell("; ".join(map(str, value)) if isinstance(value, tuple) else value)
