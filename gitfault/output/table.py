"""A list of methods or classes for the terminal: a place to click, a cost, and a reason to look."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from gitfault.output import wording
from gitfault.output.history import SHORT_ID
from gitfault.output.terminal import GAP, Terminal, cells, page
from gitfault.output.text import percent, printable
from gitfault.review.listing import group_of
from gitfault.review.results import NO_RISK, RankedEntry, RankedMethod, Ranking, Warnings

_NAMES_THAT_FIT = 0.9  # Each longer one pushes its own reason aside, and no other.
_NARROWEST_REASON = 75  # With less room beside the names, reasons go below them.
_MOST_IN_A_PUSH = 5
_NEXT_STEP = "To go through a list method by method, with the source: git fault review"


def ranking(result: Ranking, terminal: Terminal) -> str:
    lines = terminal.paragraph(wording.headline(result), "bold")
    if share := wording.share_line(result):
        lines += terminal.paragraph(share, "bold")
    lines += [line for text in wording.about_change(result.change) for line in terminal.paragraph(text)]
    if result.rows or result.too_long:
        lines += [line for text in wording.legend(result) for line in terminal.paragraph(text, "dim")]
    if result.rows:
        lines += ["", *_list(result, terminal)]
    if result.too_long:
        lines += ["", *terminal.paragraph(wording.TOO_LONG, "bold")]
        entries = _entries(result.too_long, wording.ranks_and_figures(result.too_long), "Method", terminal)
        lines += [line for entry in entries for line in entry]
    if result.methods and terminal.width:
        lines += ["", *terminal.paragraph(_NEXT_STEP, "dim")]
    return page(lines)


def quickfix(rows: Sequence[RankedEntry], terminal: Terminal) -> str:
    """Write `path:line: text` as compilers do, with paths from the current folder."""
    return page(
        printable(f"{terminal.place(row.path, row.line)}: {_summary(row, label)}")
        for row, label in zip(rows, wording.labels(rows), strict=True)
    )


def _summary(row: RankedEntry, label: str) -> str:
    return ": ".join(filter(None, (f"{label} (risk {percent(row.probability)})", wording.why(row))))


def _list(result: Ranking, terminal: Terminal) -> list[str]:
    figures = wording.ranks_and_figures(result.rows, with_coverage=result.with_coverage)
    lines, *entries = _entries(result.rows, figures, result.level.title(), terminal)
    first_beyond = next((row for row in result.rows if row.rank > result.within_budget), None)
    group = ""
    for row, entry in zip(result.rows, entries, strict=True):
        if result.group_by and group != (group := group_of(row.path, result.group_by)):
            lines += [""] if lines[-1] else []
            lines += [terminal.paint("(top level)" if group == "." else terminal.path(group), "bold underline")]
        elif not result.group_by and row is first_beyond:
            lines += [terminal.paint("--- beyond the budget ---", "dim")]
        lines += entry
        if isinstance(row, RankedMethod) and row.source is not None:
            from gitfault.output.review import source_lines  # It loads Rich and Pygments.

            lines += [""] if lines[-1] else []
            lines += [*source_lines(row, terminal), ""]
    return lines


def warnings(result: Warnings, terminal: Terminal) -> str:
    lines = terminal.paragraph(wording.warning_headline(result), "bold")
    if result.methods and result.change:
        lines += terminal.paragraph(wording.change_reasons(result.change))
    if outcome := wording.warning_outcome(result):
        lines += terminal.paragraph(outcome + (":" if result.methods else "."))
    if result.methods:
        entries = _entries(result.methods, wording.figures(result.methods), "Method", terminal)
        lines += ["", *(line for entry in entries for line in entry), ""]
        lines += terminal.paragraph(wording.how_to_clear([result]), "dim")
    if hidden := wording.hidden_warnings(result):
        lines += terminal.paragraph(hidden, "yellow")
    return page(lines)


def push_warning(pushed: Sequence[Warnings], terminal: Terminal) -> str:
    """The hook's few lines, for all the refs of one push."""
    found = sorted(((m, result) for result in pushed for m in result.methods), key=lambda pair: -pair[0].probability)
    shown = [method for method, _ in found[:_MOST_IN_A_PUSH]]
    riskiest = max((result.change or NO_RISK for result in pushed), key=lambda risk: risk.percentile)
    lines = terminal.paragraph(f"gitfault: {wording.change_summary(riskiest)}. Most of the risk is in:", "bold yellow")
    for method, label in zip(shown, wording.labels(shown), strict=True):
        first, *more = terminal.wrap(_summary(method, label), 4)
        name = printable(label)
        lines += [
            GAP + terminal.paint(name, "bold") + first.removeprefix(name) if first.startswith(name) else GAP + first
        ]
        lines += [f"    {line}" for line in more]
        lines += ["    " + terminal.paint(terminal.place(method.path, method.line), "cyan")]
    if not_shown := found[_MOST_IN_A_PUSH:]:
        _, result = not_shown[0]
        lines += [
            f"  and {len(not_shown)} more: git fault check {(result.base or '')[:SHORT_ID]}..{result.commit[:SHORT_ID]}"
        ]
    lines += terminal.paragraph(wording.how_to_clear(pushed), "dim")
    return page(lines)


def _entries(
    rows: Sequence[RankedEntry], figures: dict[str, list[str]], title: str, terminal: Terminal
) -> Iterator[list[str]]:
    """Yield the lines of the heading, then those of each row."""
    columns = [_right_aligned([name, *column]) for name, column in figures.items()]
    heading, *starts = (GAP.join(["", *row, ""]) for row in zip(*columns, strict=True))
    names = [printable(label) for label in wording.labels(rows)]
    places = [printable(terminal.place(row.path, row.line)) for row in rows]
    name_width = _name_width([title, *names]) + len(GAP)
    width = terminal.width
    is_wide = width is None or width - len(heading) - name_width >= _NARROWEST_REASON
    # Long paths move to the left, so that the terminal breaks fewer of them.
    indent = len(heading) if width is None or len(heading) + max(map(cells, places)) <= width else 2 * len(GAP)

    if any(map(wording.why, rows)):
        title = f"{title:<{name_width}}Why" if is_wide else f"{title} and why"
    yield [terminal.paint(heading + title, "bold")]
    for row, start, name, place in zip(rows, starts, names, places, strict=True):
        first, reason = start + terminal.paint(name, "bold"), wording.why(row)
        if not reason:
            lines = [first]
        elif is_wide:
            padding = max(name_width - cells(name), len(GAP))
            column = len(start) + cells(name) + padding
            leads = [first + " " * padding]
            lines = [a + b for a, b in zip_longest(leads, terminal.wrap(reason, column), fillvalue=" " * column)]
        else:
            lines = [first, *terminal.paragraph(reason, indent=len(start))]
        # An empty line keeps rows of several lines apart.
        separator = [""] if reason and not is_wide and row is not rows[-1] else []
        yield [*lines, " " * indent + terminal.paint(place, "cyan"), *separator]


def _name_width(names: list[str]) -> int:
    widths = sorted(map(cells, names))
    return widths[int(_NAMES_THAT_FIT * len(widths))]


def _right_aligned(texts: list[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.rjust(width) for text in texts]
