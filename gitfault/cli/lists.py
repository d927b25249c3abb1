"""Chooses the writer for the lists of `rank`, `check` and `unfixed`, and imports only that."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from gitfault.cli import streams
from gitfault.history.method import UnreadFile
from gitfault.output.wording import hidden_warnings, unread
from gitfault.review.results import Ranking, Warnings
from gitfault.unfixed_copies.findings import UnfixedCopies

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


def write_unfixed(result: UnfixedCopies, form: ListFormat | None, output: Path | None) -> None:
    from gitfault.output import markdown, records, unfixed

    form = chosen_format(form, output)
    streams.note(*(f"note: {note}" for note in result.notes))
    if form in ANNOTATIONS:
        text = _annotate(result, form)
    elif form == "table":
        text = unfixed.table(result, streams.terminal(output))
    elif form == "quickfix":
        text = unfixed.quickfix(result.unfixed, streams.terminal(output), own_change=False)
    else:
        writers = {"json": records.unfixed_json, "csv": records.unfixed_csv, "markdown": markdown.unfixed_copies}
        text = writers[form](result)
    streams.emit(text, output, for_people=form == "table")


def _render(result: Ranking | Warnings, form: ListFormat, output: Path | None) -> str:
    if isinstance(result, Ranking) and result.level == "commit":
        from gitfault.output import commits

        writers = {"json": commits.as_json, "csv": commits.as_csv, "markdown": commits.as_markdown}
        return writers[form](result) if form in writers else commits.table(result, streams.terminal(output))
    if form == "table":
        from gitfault.output import table, unfixed

        terminal = streams.terminal(output)
        text = table.ranking(result, terminal) if isinstance(result, Ranking) else table.warnings(result, terminal)
        return text + unfixed.missed_by(result, terminal)
    if form == "quickfix":
        from gitfault.output import table, unfixed

        rows = result.rows if isinstance(result, Ranking) else result.methods
        terminal = streams.terminal(output)
        return unfixed.quickfix(result.unfixed, terminal, own_change=True) + table.quickfix(rows, terminal)
    if form == "markdown":
        from gitfault.output import markdown
        from gitfault.review.hosting import site_of_ci_job

        site = site_of_ci_job(os.environ)
        return markdown.ranking(result, site) if isinstance(result, Ranking) else markdown.warnings(result, site)
    if form in ANNOTATIONS:
        return _annotate(result, form, result.unread)
    from gitfault.output import records

    if isinstance(result, Ranking):
        return records.ranking_json(result) if form == "json" else records.ranking_csv(result)
    return records.warnings_json(result) if form == "json" else records.warnings_csv(result)


def _annotate(result: Ranking | Warnings | UnfixedCopies, form: str, unread: Sequence[UnreadFile] = ()) -> str:
    from gitfault.output import annotations

    found = annotations.annotations_of(result)
    count = sum(not annotation.is_cleared for annotation in found)
    if count > (most := annotations.MOST_SHOWN.get(form, count)):
        streams.note(f"note: GitHub shows only the first {most:,} of these {count:,}. Markdown has all.")
    writers = {"sarif": annotations.sarif, "github": annotations.github, "gitlab": annotations.gitlab}
    return writers[form](found, unread)
