"""A list as a pull request's comment or a job's summary."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate

from gitfault.languages import language_of
from gitfault.output import unfixed, wording
from gitfault.output.history import LONGEST_SUBJECT, SHORT_ID
from gitfault.output.terminal import page
from gitfault.output.text import counted, percent, printable, printable_code, shortened
from gitfault.review.hosting import HostingSite
from gitfault.review.results import RankedEntry, RankedMethod, Ranking, Warnings
from gitfault.unfixed_copies.findings import UnfixedCopies, UnfixedCopy

# GitHub drops a step's summary that is over 1 MiB, and one step may write the tables of both `rank` and `check`.
_LARGEST_TABLE_BYTES = 500_000
_MOST_COPIES = 50
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$!]|(?<=[@#])(?=\w)|:(?=//|\w+:)|(?<=www)\.")
_SAFE_IN_CODE = re.compile(r"[\w./:$,()\[\]#-][\w./:$,()\[\]# -]*")


def ranking(result: Ranking, site: HostingSite | None = None) -> str:
    """With a `site`, each place links to the code there."""
    place = partial(_place, site, result.commit)
    columns = wording.ranks_and_figures(result.rows, with_coverage=result.with_coverage)
    body = _table(result.rows, columns, result.level, place)
    if result.too_long:
        body += ["", wording.TOO_LONG]
        body += _table(result.too_long, wording.ranks_and_figures(result.too_long), "method", place)
    if body:
        body += ["", " ".join(wording.legend(result))]
    parts = (wording.headline(result), wording.share_line(result), *wording.about_change(result.change))
    summary = ". ".join(filter(None, parts))
    return section("Where to review first", summary, [*body, *_missed_by(result), *_sources(result.methods)])


def warnings(result: Warnings, site: HostingSite | None = None) -> str:
    table = _table(result.methods, wording.figures(result.methods), "method", partial(_place, site, result.commit))
    table += ["", f"{wording.RISK_OF_CHANGE.format('method')} {wording.STATEMENTS}"] if table else []
    hidden = wording.hidden_warnings(result)
    why = wording.change_reasons(result.change) if result.change and result.methods else None
    summary = ". ".join(filter(None, (wording.warning_headline(result), why, wording.warning_outcome(result))))
    body = [*table, *(["", escaped(hidden)] if hidden else []), *_missed_by(result)]
    return section("The risk of this change", summary, body)


def unfixed_copies(result: UnfixedCopies) -> str:
    body = ["", unfixed.LEGEND, *_copies(result.unfixed, own_change=False)] if result.unfixed else []
    return section("Copies that a fix missed", unfixed.headline(result), body)


def section(title: str, summary: str, body: list[str]) -> str:
    return page([f"### {title}", "", f"{escaped(summary)}.", *body])


def _table(
    rows: Sequence[RankedEntry], figures: dict[str, list[str]], level: str, place: Callable[[RankedEntry], str]
) -> list[str]:
    if not rows:
        return []
    columns = [
        *([title, "--:", *map(escaped, column)] for title, column in figures.items()),
        [level.title(), "---", *map(_code, wording.labels(rows))],
        *([["Why", "---", *(escaped(wording.why(row)) for row in rows)]] if any(map(wording.why, rows)) else []),
        ["Place", "---", *map(place, rows)],
    ]
    return ["", *within_size_limit([f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)])]


def _place(site: HostingSite | None, commit: str, row: RankedEntry) -> str:
    text = _code(f"{row.path}:{row.line}")
    return f"[{text}]({site.lines_url(commit, row.path, row.line, row.end_line)})" if site else text


def within_size_limit(lines: list[str]) -> list[str]:
    """Cut the rows of a table."""
    fitting = bisect_right([*accumulate(len(line.encode()) + 1 for line in lines)], _LARGEST_TABLE_BYTES)
    if missing := len(lines) - fitting:
        return [*lines[:fitting], "", f"{counted(missing, 'more row')} did not fit. The formats CSV and JSON have all."]
    return lines


def _missed_by(change: Ranking | Warnings) -> Iterator[str]:
    if change.unfixed:
        yield from ("", f"**{unfixed.headline_of_change(change.unfixed)}.**", *_copies(change.unfixed, own_change=True))
    if cleared := unfixed.cleared_by_change(change.newly_reviewed_copies):
        yield from ("", escaped(cleared))


def _copies(copies: Sequence[UnfixedCopy], *, own_change: bool) -> Iterator[str]:
    for copy in copies[:_MOST_COPIES]:
        fix, missed = unfixed.comparison(copy)
        yield from ("", f"#### {_code(copy.method.short_name)}, confidence {percent(copy.confidence)}")
        yield from ("", escaped(unfixed.sentences(copy, own_change=own_change)))
        yield from ("", f"`{copy.fix[:SHORT_ID]}` of {copy.date}: {escaped(shortened(copy.subject, LONGEST_SUBJECT))}")
        yield from ("", *_fenced("\n".join(f"{line.sign} {line.text}" for line in fix), "diff"))
        yield from ("", _code(f"{copy.method.path}:{copy.line}"))
        yield from ("", *_fenced("\n".join(line.text for line in missed), language_of(copy.method.path).lexer))
    if more := len(copies[_MOST_COPIES:]):
        yield from ("", f"{counted(more, 'more place')} did not fit. The formats CSV and JSON have all.")


def _sources(methods: Sequence[RankedMethod]) -> Iterator[str]:
    for method in methods:
        if method.source is not None:
            place = _code(f"{method.path}:{method.start_line}")
            yield from ("", f"#### {method.rank}. {_code(wording.with_parameters(method))}", "", place, "")
            yield from _fenced(method.source, language_of(method.path).lexer)
        for fix in method.fixes:
            yield from (
                "",
                f"Bug fix `{fix.commit[:SHORT_ID]}` of {fix.date}: {escaped(shortened(fix.subject, LONGEST_SUBJECT))}",
            )
            yield from ["", *_fenced(fix.diff, "diff")] if fix.diff else []


def _fenced(code: str, language: str) -> list[str]:
    """The fence is longer than any run of backticks in the code, so that the code can't end it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return [fence + language, *map(printable_code, code.removesuffix("\n").split("\n")), fence]


def _code(text: str) -> str:
    return f"`{text}`" if _SAFE_IN_CODE.fullmatch(text) else escaped(text)


def escaped(text: str) -> str:
    """Entities are text to every renderer. A space of no width keeps @name and #12 from becoming links."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0] or chr(0x200B))};", printable(text))
