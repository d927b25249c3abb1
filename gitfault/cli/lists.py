"""Chooses the writer for the lists of `rank` and `check`, and imports only that."""

from pathlib import Path
from typing import Literal, get_args

from gitfault.cli import streams
from gitfault.output.wording import hidden_warnings, unread
from gitfault.review.results import Ranking, Warnings

ListFormat = Literal["table", "json", "csv", "markdown", "quickfix", "sarif", "github", "gitlab"]
ANNOTATIONS = ("sarif", "github", "gitlab")


def chosen_format(form: ListFormat | None, output: Path | None) -> ListFormat:
    return form or streams.implied_format(output, get_args(ListFormat))


def write(result: Ranking | Warnings, form: ListFormat | None = None, output: Path | None = None) -> None:
    form = chosen_format(form, output)
    streams.note(*(f"note: {note}" for note in result.notes))
    if isinstance(result, Warnings) and form not in ("table", "markdown") and (hidden := hidden_warnings(result)):
        streams.note(f"note: {hidden}")
    if result.unread and form not in ("table", "markdown"):
        streams.note(f"note: {unread(result.unread)}")
    streams.emit(_render(result, form, output), output, for_people=form == "table")


def _render(result: Ranking | Warnings, form: ListFormat, output: Path | None) -> str:
    if isinstance(result, Ranking) and result.level == "commit":
        from gitfault.output import commits

        writers = {"json": commits.as_json, "csv": commits.as_csv, "markdown": commits.as_markdown}
        return writers[form](result) if form in writers else commits.table(result, streams.terminal(output))
    if form == "table":
        from gitfault.output import table

        terminal = streams.terminal(output)
        return table.ranking(result, terminal) if isinstance(result, Ranking) else table.warnings(result, terminal)
    if form == "quickfix":
        from gitfault.output import table

        rows = result.rows if isinstance(result, Ranking) else result.methods
        return table.quickfix(rows, streams.terminal(output))
    if form == "markdown":
        from gitfault.output import markdown

        return markdown.ranking(result) if isinstance(result, Ranking) else markdown.warnings(result)
    if form in ANNOTATIONS:
        return _annotate(result, form)
    from gitfault.output import records

    if isinstance(result, Ranking):
        return records.ranking_json(result) if form == "json" else records.ranking_csv(result)
    return records.warnings_json(result) if form == "json" else records.warnings_csv(result)


def _annotate(result: Ranking | Warnings, form: str) -> str:
    from gitfault.output import annotations

    if len(result.methods) > (most := annotations.MOST_SHOWN.get(form, len(result.methods))):
        streams.note(f"note: GitHub shows only the first {most:,} of these {len(result.methods):,}. Markdown has all.")
    writers = {"sarif": annotations.sarif, "github": annotations.github, "gitlab": annotations.gitlab}
    return writers[form](result.methods, result.newly_reviewed, result.unread)
