"""The copies that a fix missed, for people: each with the fix's lines directly above its own."""

from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from gitfault.output.history import LONGEST_SUBJECT, SHORT_ID, commit_line
from gitfault.output.terminal import GAP, Terminal, page
from gitfault.output.text import counted, percent, printable, printable_code, shortened
from gitfault.output.wording import how_to_clear
from gitfault.review.results import PastFix, Ranking, Warnings
from gitfault.unfixed_copies.findings import SourceLine, UnfixedCopies, UnfixedCopy

LEGEND = "Confidence is a rough chance that the place needs the same fix."
_HOW_TO_CLEAR = "If a place is right as it is, clear it with: git fault reviewed PATH:LINE"

_MOST_LINES = 10  # of each part of a comparison
_MOST_IN_A_PUSH = 3
_STYLES = {"-": "red", "+": "green", " ": ""}
# What a commit did, and what follows for its twin
_SENTENCES = {
    "changed condition": ("changed this condition in", "The old one still stands in"),
    "changed statement": ("changed this statement in", "The old one still stands in"),
    "removed statement": ("removed this statement from", "It still stands in"),
    "added guard": ("added this check to", "The same code has no such check in"),
    "added statement": ("added this statement to", "The same code lacks it in"),
}


class ComparedLine(NamedTuple):
    sign: str  # as in a diff
    number: str
    text: str


def headline(result: UnfixedCopies) -> str:
    commits = "these commits" if result.of_change else "past bug fixes"
    if not result.found:
        text = f"Found no place that {commits} missed"
    else:
        text = f"{counted(result.found, 'place')} that {commits} seem to have missed"
    if len(result.unfixed) < result.found:
        text += f"; these are the likeliest {len(result.unfixed):,}"
    return f"{text} ({result.reviewed:,} cleared as reviewed)" if result.reviewed else text


def headline_of_change(copies: Sequence[UnfixedCopy]) -> str:
    return f"This change seems to have missed {counted(len(copies), 'place')}"


def cleared_by_change(copies: Sequence[UnfixedCopy]) -> str | None:
    if not copies:
        return None
    names = ", ".join(dict.fromkeys(copy.method.short_name for copy in copies))
    return f"Reviewed marks added in this change hide {counted(len(copies), 'missed place')}: {names}"


def one_line(copy: UnfixedCopy, *, own_change: bool) -> str:
    """Describe a finding where its lines can't be shown."""
    commit = f'{copy.fix[:SHORT_ID]} of {copy.date}, "{shortened(copy.subject, LONGEST_SUBJECT)}"'
    return f"{sentences(copy, own_change=own_change)} See {commit}{_confidence(copy)}."


def sentences(copy: UnfixedCopy, *, own_change: bool) -> str:
    """With `own_change`, the reader is the author of the commit."""
    action, consequence = _SENTENCES[copy.kind]
    actor = "You" if own_change else "A commit"
    fixed, missed = copy.names
    return f"{actor} {action} {fixed}. {consequence} {missed}, line {copy.line}."


def comparison(copy: UnfixedCopy) -> tuple[list[ComparedLine], list[ComparedLine]]:
    """Return the fix as a small diff, and the lines of the place that it missed."""
    before = [line for line in copy.context if copy.added and line.number < copy.added[0].number]
    after = [line for line in copy.context if line not in before]
    parts = [(" ", before[-_MOST_LINES:]), ("-", copy.removed), ("+", copy.added), (" ", after)]
    return _dedented(parts), _dedented([(" ", copy.lines)])


def table(result: UnfixedCopies, terminal: Terminal) -> str:
    lines = terminal.paragraph(headline(result), "bold")
    if result.unfixed:
        lines += terminal.paragraph(LEGEND, "dim")
        lines += _entries(result.unfixed, terminal, own_change=False)
    return page(lines)


def missed_by(change: Ranking | Warnings, terminal: Terminal) -> str:
    """Return what follows the list of a change."""
    lines = []
    if change.unfixed:
        lines += ["", *terminal.paragraph(f"{headline_of_change(change.unfixed)}:", "bold yellow")]
        lines += _entries(change.unfixed, terminal, own_change=True)
    if cleared := cleared_by_change(change.newly_reviewed_copies):
        lines += terminal.paragraph(cleared, "yellow")
    return page(lines)


def push_warning(pushed: Sequence[Warnings], terminal: Terminal) -> str:
    """The hook's few lines, for all the refs of one push."""
    copies = sorted((copy for warnings in pushed for copy in warnings.unfixed), key=lambda copy: -copy.confidence)
    places = counted(len(copies), "place")
    lines = terminal.paragraph(f"gitfault: this push seems to have missed {places}:", "bold yellow")
    for copy in copies[:_MOST_IN_A_PUSH]:
        lines += terminal.paragraph(sentences(copy, own_change=True), indent=len(GAP))
        lines += [2 * GAP + terminal.paint(terminal.place(copy.method.path, copy.line), "cyan")]
    lines += [f"{GAP}and {len(copies) - _MOST_IN_A_PUSH} more"] if copies[_MOST_IN_A_PUSH:] else []
    change = f"{(pushed[0].base or '')[:SHORT_ID]}..{pushed[0].commit[:SHORT_ID]}"
    lines += terminal.paragraph(f"To see the lines: git fault unfixed {change}", "dim")
    return page([*lines, *terminal.paragraph(how_to_clear(pushed), "dim")])


def quickfix(copies: Sequence[UnfixedCopy], terminal: Terminal, *, own_change: bool) -> str:
    return page(
        printable(f"{terminal.place(copy.method.path, copy.line)}: {one_line(copy, own_change=own_change)}")
        for copy in copies
    )


def in_method(copies: Sequence[UnfixedCopy], terminal: Terminal) -> Iterator[str]:
    """Show the findings of one method, whose name and place the reader knows."""
    for copy in copies:
        yield from ("", terminal.paint(f"A bug fix seems to have missed line {copy.line}", "bold") + _confidence(copy))
        yield from _details(copy, terminal, own_change=False)


def _entries(copies: Sequence[UnfixedCopy], terminal: Terminal, *, own_change: bool) -> Iterator[str]:
    for copy in copies:
        yield from ("", terminal.paint(copy.method.short_name, "bold") + _confidence(copy))
        yield terminal.paint(terminal.place(copy.method.path, copy.line), "cyan")
        yield from _details(copy, terminal, own_change=own_change)
    yield from ("", *terminal.paragraph(_HOW_TO_CLEAR, "dim"))


def _confidence(copy: UnfixedCopy) -> str:
    return f" (confidence {percent(copy.confidence)})"


def _details(copy: UnfixedCopy, terminal: Terminal, *, own_change: bool) -> Iterator[str]:
    yield from terminal.paragraph(sentences(copy, own_change=own_change), indent=len(GAP))
    yield commit_line(PastFix(copy.fix, copy.date, copy.subject, diff="", lines=()), terminal, GAP)
    fix, missed = comparison(copy)
    width = max(len(line.number) for line in fix + missed)
    for title, lines in (("fix", fix), ("here", missed)):
        for index, (sign, number, text) in enumerate(lines):
            margin = terminal.paint(f"{'' if index else title:<4} {number:>{width}}", "dim")
            yield f"{GAP}{margin} {terminal.paint(f'{sign} {text}'.rstrip(), _STYLES[sign])}".rstrip()


def _dedented(parts: Sequence[tuple[str, Sequence[SourceLine]]]) -> list[ComparedLine]:
    shown = []
    for sign, lines in parts:
        shown += [ComparedLine(sign, str(number), printable_code(text)) for number, text in lines[:_MOST_LINES]]
        if len(lines) > _MOST_LINES:
            shown.append(ComparedLine(sign, "", ""))
    texts = dedent("\n".join(line.text for line in shown)).split("\n")
    return [line._replace(text=text if line.number else "...") for line, text in zip(shown, texts, strict=False)]
