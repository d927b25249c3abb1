"""A list of commits, the riskiest first, in each format."""

from typing import Any

from gitfault.output import markdown, records, wording
from gitfault.output.history import LONGEST_SUBJECT, SHORT_ID
from gitfault.output.json import document
from gitfault.output.terminal import GAP, Terminal, page
from gitfault.output.text import counted, percent, printable, shortened
from gitfault.review.results import RankedCommit, Ranking

_LEGEND = "Risk is the chance that the commit brought in a fault. Each is judged by what was known when it was made."
_CSV_COLUMNS = ("rank", "commit", "date", "subject", "score", "probability", "percentile", "reasons")


def table(result: Ranking, terminal: Terminal) -> str:
    lines = terminal.paragraph(_headline(result), "bold")
    if result.commits:
        width = len(str(len(result.commits)))
        heading = f"{GAP}{'#':>{width}}{GAP}Risk{GAP}"
        lines += [*terminal.paragraph(_LEGEND, "dim"), "", terminal.paint(f"{heading}Commit and why", "bold")]
        for row in result.commits:
            start = f"{GAP}{row.rank:>{width}}{GAP}{percent(row.risk.probability):>4}{GAP}"
            commit = terminal.paint(row.commit[:SHORT_ID], "yellow")
            lines += [f"{start}{commit} {row.date} {terminal.paint(printable(_subject(row)), 'bold')}"]
            lines += [*terminal.paragraph(_why(row), indent=len(heading)), ""]
        lines += terminal.paragraph("For the methods of one commit: git fault rank COMMIT^!", "dim")
    return page(lines)


def as_markdown(result: Ranking) -> str:
    rows = [
        f"| {row.rank} | {markdown.escaped(percent(row.risk.probability))} | `{row.commit[:SHORT_ID]}` "
        f"| {markdown.escaped(_subject(row))} | {markdown.escaped(_why(row))} |"
        for row in result.commits
    ]
    heading = ["", "| # | Risk | Commit | Subject | Why |", "| --: | --: | --- | --- | --- |"]
    body = [*heading, *markdown.within_size_limit(rows), "", _LEGEND] if rows else []
    return markdown.section("The riskiest commits", _headline(result), body)


def as_json(result: Ranking) -> str:
    commits = [
        _record(row) | {"methods": [{"rank": method.rank, **records.record(method)} for method in row.methods]}
        for row in result.commits
    ]
    return document({"commit": result.commit, "commits": commits, "unread": [file._asdict() for file in result.unread]})


def as_csv(result: Ranking) -> str:
    return records.as_csv(_CSV_COLUMNS, [_record(row) for row in result.commits])


def _record(row: RankedCommit) -> dict[str, Any]:
    return {
        "rank": row.rank,
        "commit": row.commit,
        "date": row.date.isoformat(),
        "subject": row.subject,
        "score": row.risk.expected_faults,
        "probability": row.risk.probability,
        "percentile": row.risk.percentile,
        "reasons": row.risk.reasons,
    }


def _headline(result: Ranking) -> str:
    commits = counted(result.candidates, "commit") if result.candidates else "no commit"
    return f"The range has {commits} with changes to production code{wording.and_unread(result)}"


def _subject(row: RankedCommit) -> str:
    return shortened(row.subject, LONGEST_SUBJECT)


def _why(row: RankedCommit) -> str:
    first = [f"start with {wording.labels(row.methods)[0]}"] if row.methods else []
    return "; ".join([*row.risk.reasons, *first])
