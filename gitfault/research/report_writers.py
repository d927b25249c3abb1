"""A study's report: tables for the terminal, JSON, and a folder of CSV files with a page of figures."""

import io
from dataclasses import asdict
from pathlib import Path

from gitfault.errors import UsageError
from gitfault.output.csv import csv_text, spreadsheet_cell
from gitfault.output.json import document
from gitfault.output.terminal import GAP, Terminal, TextColumn, cells, page
from gitfault.output.text import printable
from gitfault.research.report import OWN_MODEL, StudyCell, StudyChart, StudyReport, StudyTable
from gitfault.storage.files import replace_file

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
h1 { font-size: 1.6rem; }
p, li { max-width: 48rem; }
img { width: 34rem; max-width: 100%; }
details { margin: 1.5rem 0; overflow-x: auto; }
summary { font-weight: 600; cursor: pointer; }
details p { color: #666; margin: .4rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: .15rem .6rem; border-bottom: 1px solid #ddd; text-align: right; }
.text { text-align: left; }
.paper { color: #666; font-weight: normal; }
.own { background: #eef6ee; }
</style>
<h1>{{ report.title }}</h1>
{% for finding in report.findings %}<p>{{ finding|shown }}</p>
{% endfor %}
{% for chart in report.charts %}<img src="{{ chart.name }}.svg" alt="{{ chart.title }}">
{% endfor %}
{% for table in report.tables %}{% set titles, kinds = titles_of(table), kinds_of(table) %}
<details{{ " open" if table.headline }}><summary>{{ table.title }}</summary>
<p>{{ table.note }} <a href="{{ table.name }}.csv">{{ table.name }}.csv</a></p>
<table>
<tr>{% for title in titles %}<th class="{{ kinds[loop.index0] }}">{{ title }}{% endfor %}
{% for row in table.rows -%}
<tr{% if row[0] == own %} class="own"{% endif %}>
{%- for cell in row %}<td class="{{ kinds[loop.index0] }}">{{ cell|shown }}{% endfor %}
{% endfor %}</table></details>
{% endfor %}
<h2>Notes</h2>
<ul>{% for note in report.notes %}<li>{{ note|shown }}{% endfor %}</ul>
</html>
"""


def as_tables(report: StudyReport, terminal: Terminal) -> str:
    lines = terminal.paragraph(report.title, "bold")
    for table in (table for table in report.tables if table.headline):
        lines += ["", *terminal.paragraph(table.title, "bold")]
        columns = [
            TextColumn(title, "dim" * (kind == "paper"), kind != "text")
            for title, kind in zip(_titles(table), _kinds(table), strict=True)
        ]
        texts = [list(map(_shown, row)) for row in table.rows]
        for block in _blocks(table, texts, terminal.width):
            lines += terminal.table([columns[at] for at in block], [[row[at] for at in block] for row in texts])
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
    template = environment.from_string(_TEMPLATE)
    files = {_PAGE: template.render(report=report, mark=_MARK, own=OWN_MODEL, titles_of=_titles, kinds_of=_kinds)}
    files |= {f"{table.name}.csv": _csv(table) for table in report.tables}
    files |= {f"{chart.name}.svg": _svg(chart) for chart in report.charts}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        replace_file(folder / name, text.encode())
    return folder / _PAGE


def _kinds(table: StudyTable) -> list[str]:
    """Say of each column whether it holds text, our figures or the paper's."""
    return [
        "paper" if name.startswith("paper's") else "text" if any(type(row[at]) is str for row in table.rows) else "ours"
        for at, name in enumerate(table.columns)
    ]


def _titles(table: StudyTable) -> list[str]:
    # The paper's value stands right of ours, so one word will do for its heading.
    return ["paper" if kind == "paper" else name for name, kind in zip(table.columns, _kinds(table), strict=True)]


def _blocks(table: StudyTable, texts: list[list[str]], width: int | None) -> list[list[int]]:
    """Cut the columns of a table that is too wide into blocks, each of which repeats the names of the rows."""
    kinds = _kinds(table)
    widths = [max(map(cells, column)) + len(GAP) for column in zip(_titles(table), *texts, strict=True)]
    names = [at for at, kind in enumerate(kinds) if kind == "text"]
    blocks = [names]
    for at in (at for at, kind in enumerate(kinds) if kind == "ours"):
        pair = [at, at + 1] if kinds[at + 1 : at + 2] == ["paper"] else [at]
        if width and blocks[-1] != names and sum(widths[one] for one in blocks[-1] + pair) > width + len(GAP):
            blocks.append(names)
        blocks[-1] = blocks[-1] + pair
    return blocks


def _shown(cell: StudyCell) -> str:
    match cell:
        case None:
            return "-"
        case bool():
            return "yes" if cell else "no"
        case int():
            return f"{cell:,}"
        case float():
            return "<0.001" if 0 < cell < 0.0005 else f"{cell:z.3f}"
    return printable(cell)


def _csv(table: StudyTable) -> str:
    return csv_text(map(spreadsheet_cell, row) for row in [table.columns, *table.rows])


def _svg(chart: StudyChart) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for line in chart.lines:
        (drawn,) = axes.plot(line.x, line.y, label=line.label, marker="" if line.band else "o", markersize=4)
        if line.band:
            axes.fill_between(line.x, *line.band, color=drawn.get_color(), alpha=0.2, linewidth=0)
    if chart.shows_shares:
        axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1, label="chance")
        axes.set(xlim=(0, 1), ylim=(0, 1))
    if all(isinstance(x, int) for line in chart.lines for x in line.x):
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label, ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    text = io.StringIO()
    with rc_context({"svg.hashsalt": chart.name}):  # With no date either, the same results give the same bytes.
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
