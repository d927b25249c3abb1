"""A study's report: tables for the terminal, JSON, and a folder of CSV files with a page of figures."""

import csv
import io
from dataclasses import asdict
from pathlib import Path

from gitfault.errors import UsageError
from gitfault.output.json import document
from gitfault.output.records import spreadsheet_text
from gitfault.output.terminal import Column, Terminal, page
from gitfault.output.text import printable
from gitfault.study.report import Cell, Chart, StudyReport, Table

_PAGE = "index.html"
_MARK = '<meta name="generator" content="gitfault study">'
_TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
{{ mark|safe }}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ report.title }}</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
img { max-width: 100%; }
details { margin: 1rem 0; overflow-x: auto; }
summary { font-weight: 600; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .6rem; border-bottom: 1px solid #ddd; text-align: right; }
.text { text-align: left; }
</style>
<h1>{{ report.title }}</h1>
{% for finding in report.findings %}<p>{{ finding|shown }}</p>
{% endfor %}
{% for chart in report.charts %}<img src="{{ chart.name }}.svg" alt="{{ chart.title }}">
{% endfor %}
{% for table in report.tables %}{% set is_text = text_columns(table) %}
<details{{ " open" if table.headline }}><summary>{{ table.title }}</summary>
<p>{{ table.note }} <a href="{{ table.name }}.csv">{{ table.name }}.csv</a></p>
<table>
<tr>{% for name in table.columns %}<th{% if is_text[loop.index0] %} class="text"{% endif %}>{{ name }}{% endfor %}
{% for row in table.rows -%}
<tr>{% for cell in row %}<td{% if is_text[loop.index0] %} class="text"{% endif %}>{{ cell|shown }}{% endfor %}
{% endfor %}</table></details>
{% endfor %}
<h2>Notes</h2>
<ul>{% for note in report.notes %}<li>{{ note|shown }}{% endfor %}</ul>
</html>
"""


def as_tables(report: StudyReport, terminal: Terminal) -> str:
    lines = terminal.paragraph(report.title, "bold")
    for table in (table for table in report.tables if table.headline):
        # The paper's value stands right of ours, so one word will do for its heading.
        titles = ["paper" if name.startswith("paper's") else name for name in table.columns]
        columns = [
            Column(title, "dim" * (title == "paper"), not text)
            for title, text in zip(titles, _text_columns(table), strict=True)
        ]
        rows = terminal.table(columns, [list(map(_shown, row)) for row in table.rows])
        lines += ["", *terminal.paragraph(table.title, "bold"), *(line for row in rows for line in row)]
        lines += terminal.paragraph(table.note, "dim") if table.note else []
    return page([*lines, "", *(line for finding in report.findings for line in terminal.paragraph(finding))])


def as_json(report: StudyReport) -> str:
    tables = {t.name: [dict(zip(t.columns, row, strict=True)) for row in t.rows] for t in report.tables}
    return document({**asdict(report), "tables": tables})


def check_folder(folder: Path) -> None:
    """Refuse, before the long work, a place where the report would replace somebody's files."""
    if not folder.exists():
        return
    is_ours = (folder / _PAGE).is_file() and _MARK.encode() in (folder / _PAGE).read_bytes()
    if not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists, and is not a study's folder", hint="Name a new or empty folder with -o.")


def write_folder(report: StudyReport, folder: Path) -> Path:
    """Return the page, which links to all else."""
    from jinja2 import Environment

    environment = Environment(autoescape=True)
    environment.filters["shown"] = _shown
    files = {_PAGE: environment.from_string(_TEMPLATE).render(report=report, mark=_MARK, text_columns=_text_columns)}
    files |= {f"{table.name}.csv": _csv(table) for table in report.tables}
    files |= {f"{chart.name}.svg": _svg(chart) for chart in report.charts}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return folder / _PAGE


def _text_columns(table: Table) -> list[bool]:
    return [any(isinstance(row[column], str) for row in table.rows) for column in range(len(table.columns))]


def _shown(cell: Cell) -> str:
    match cell:
        case None:
            return "-"
        case bool():
            return "yes" if cell else "no"
        case int():
            return f"{cell:,}"
        case float():
            return f"{cell:.3f}"
    return printable(cell)


def _csv(table: Table) -> str:
    text = io.StringIO()
    rows = ([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows)
    csv.writer(text, lineterminator="\n").writerows([table.columns, *rows])
    return text.getvalue()


def _svg(chart: Chart) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for line in chart.lines:
        (drawn,) = axes.plot(line.x, line.y, label=line.label, marker="" if line.band else "o", markersize=4)
        if line.band:
            axes.fill_between(line.x, *line.band, color=drawn.get_color(), alpha=0.2, linewidth=0)
    if all(isinstance(x, int) for line in chart.lines for x in line.x):
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label, ylim=(0, None))
    axes.legend()
    text = io.StringIO()
    with rc_context({"svg.hashsalt": chart.name}):  # With no date either, the same results give the same bytes.
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
