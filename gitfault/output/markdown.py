"""A list as a pull request's comment or a job's summary."""

import re
from collections.abc import Sequence

from gitfault.output import wording
from gitfault.output.terminal import page
from gitfault.output.text import printable
from gitfault.review.results import Ranking, Row, Warnings

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!]|(?<=[@#])(?=\w)|:(?=//|\w+:)|(?<=www)\.")
_SAFE_IN_CODE = re.compile(r"[\w./:$,()\[\]#-][\w./:$,()\[\]# -]*")
_LEGEND = "Risk is the chance that a fix mends the code within a year, and Stmts counts its statements."


def ranking(result: Ranking) -> str:
    columns = {
        "#": [str(row.rank) for row in result.rows],
        **wording.figures(result.rows, with_coverage=result.with_coverage),
    }
    return _section("Where to review first", wording.headline(result), _table(result.rows, columns, result.level))


def warnings(result: Warnings) -> str:
    table = _table(result.methods, wording.figures(result.methods), "method")
    hidden = wording.hidden_warnings(result)
    return _section(
        "Risky methods", wording.warning_headline(result), [*table, *(["", _text(hidden)] if hidden else [])]
    )


def _section(title: str, summary: str, body: list[str]) -> str:
    return page([f"### {title}", "", f"{_text(summary)}.", *body])


def _table(rows: Sequence[Row], figures: dict[str, list[str]], level: str) -> list[str]:
    if not rows:
        return []
    columns = [
        *([title, "--:", *map(_text, column)] for title, column in figures.items()),
        [level.title(), "---", *map(_code, wording.labels(rows))],
        ["Why", "---", *(_text(wording.why(row)) for row in rows)],
        ["Place", "---", *(_code(f"{row.path}:{row.line}") for row in rows)],
    ]
    return ["", *(f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)), "", _LEGEND]


def _code(text: str) -> str:
    return f"`{text}`" if _SAFE_IN_CODE.fullmatch(text) else _text(text)


def _text(text: str) -> str:
    """Entities are text to every renderer. A space of no width keeps @name and #12 from becoming links."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0] or chr(0x200B))};", printable(text))
