"""The screens of `review`: one method with its highlighted source, its past fixes, and the closing summary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import dedent
from typing import NamedTuple

from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from gitfault.languages import language_of
from gitfault.output import unfixed, wording
from gitfault.output.history import commit_line
from gitfault.output.terminal import GAP, Terminal, cells, page
from gitfault.output.text import counted, percent, printable_code
from gitfault.review.marks import MARKS_FILE
from gitfault.review.results import RankedMethod
from gitfault.review.session import ReviewSession, ReviewStep

_INTRODUCTION = (
    "A statement is roughly a line of code. For each method, type a letter and Enter: "
    "y reviewed, n skip, e edit, f past bug fixes, q quit, ? help."
)
_MOST_FIXES_NAMED = 3
_MOST_METHODS_NAMED = 10
_RULE_WIDTH = 80  # where there is no terminal
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class MarginSign(NamedTuple):
    """Points out lines of the source. It is a character as well as a colour, so that it shows without colour too."""

    character: str
    style: str
    meaning: str
    lines: frozenset[int]


def opening(session: ReviewSession, terminal: Terminal) -> str:
    ranking, summary = session.ranking, session.summary()
    if session.resumed and not summary.left:
        return ""
    if session.resumed:
        done = f"{len(summary.reviewed):,} reviewed, {len(summary.skipped):,} skipped, {len(summary.left):,} left"
        return page(terminal.paragraph(f"Resuming the review: {done}. For a new batch, add --new.", "bold"))
    lines = terminal.paragraph(wording.headline(ranking), "bold")
    if share := wording.share_line(ranking):
        lines += terminal.paragraph(share, "bold")
    if summary.left:
        lines += terminal.paragraph(_INTRODUCTION, "dim")
    return page(lines)


def method_screen(step: ReviewStep, terminal: Terminal, *, of_change: bool) -> str:
    """The reasons come after the source, so that they are still in sight below a long method."""
    method = step.method
    title = f"--- {step.number:,} of {step.total:,}: {wording.with_parameters(method)} "
    rule = "-" * max((terminal.width or _RULE_WIDTH) - cells(title), 3)
    return page(
        [
            "",
            terminal.paint(title + rule, "bold"),
            terminal.paint(terminal.place(method.path, method.start_line), "cyan"),
            "",
            *source_lines(method, terminal),
            "",
            *terminal.pairs(_facts(method, of_change=of_change)),
            *_fix_names(method, terminal),
            *unfixed.in_method(method.unfixed, terminal),
        ]
    )


def source_lines(method: RankedMethod, terminal: Terminal) -> list[str]:
    """Return the highlighted source with line numbers and signs in the margin, and then what the signs mean."""
    code = dedent("\n".join(map(printable_code, (method.source or "").removesuffix("\n").split("\n"))))
    highlighted = Syntax("", language_of(method.path).lexer, theme="ansi_dark").highlight(code)
    signs = [sign for sign in _signs(method) if sign.lines]
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for number, line in enumerate(highlighted.split("\n"), method.start_line):
        own = [sign for sign in signs if number in sign.lines]
        margin = Text.assemble(*((sign.character, sign.style) for sign in own))
        # The indentation becomes padding, so that the rest of a long line stays indented too.
        indent = min(len(line) - len(line.plain.lstrip(" ")), (terminal.width or _RULE_WIDTH) // 2)
        indented = Padding(line[indent:], (0, 0, 0, indent), expand=False)
        table.add_row(Text.styled(str(number), own[0].style if own else "dim"), margin, indented)
    key = [f"{terminal.paint(sign.character, sign.style)} {terminal.paint(sign.meaning, 'dim')}" for sign in signs]
    return [*terminal.render(table), *(["", *key] if key else [])]


def fix_diffs(method: RankedMethod, terminal: Terminal) -> str:
    if not method.fixes:
        return page([terminal.paint(f"No bug fix has changed {method.short_name}.")])
    lines: list[str] = []
    for fix in method.fixes:
        diff = fix.diff.removesuffix("\n").split("\n") if fix.diff else ["(The code of that time can't be read.)"]
        lines += ["", commit_line(fix, replace(terminal, width=None))]  # Here the subject may take two lines.
        lines += [terminal.paint(printable_code(line), _DIFF_STYLES.get(line[:1], "")) for line in diff]
    return page([*lines, ""])


def closing(session: ReviewSession, command: str, next_command: str, terminal: Terminal) -> str:
    """`command` resumes this review, and `next_command` starts a new batch."""
    summary = session.summary()
    batch = [*summary.reviewed, *summary.skipped, *summary.left]
    covered = (
        f"Reviewed {len(summary.reviewed):,} of {counted(len(batch), 'method')} "
        f"({_statements(summary.reviewed):,} of {counted(_statements(batch), 'statement')})"
    )
    if summary.expected_share:
        covered += f", likely to hold {percent(summary.expected_share)} of next year's bug fixes"
    lines = ["", *terminal.paragraph(f"{covered}.", "bold")]
    if summary.gone:
        lines += terminal.paragraph(f"The batch also had {counted(summary.gone, 'method')} that can't be found now.")
    if summary.skipped:
        lines += [f"Skipped {counted(len(summary.skipped), 'method')}:", *_names(summary.skipped, terminal)]
    if summary.reviewed:
        lines += terminal.paragraph(f"The marks are in {terminal.path(MARKS_FILE)}. Commit that file to share them.")
    if summary.left:
        lines += [terminal.paint(f"{counted(len(summary.left), 'method')} left. To resume: {command}")]
    elif summary.skipped:
        lines += [terminal.paint(f"To go through the skipped methods: {command}")]
    else:
        if too_long := session.ranking.too_long:
            lines += [*terminal.paragraph(wording.TOO_LONG), *_names(too_long, terminal)]
        lines += [terminal.paint("The review is complete." + f" For the next batch: {next_command}" * session.has_more)]
    return page(lines)


def _signs(method: RankedMethod) -> Iterator[MarginSign]:
    if method.reading and method.reading.fault and method.reading.line:
        yield MarginSign("!", "bold red", "a language model suspects a fault here", frozenset([method.reading.line]))
    copied = frozenset(copy.line for copy in method.unfixed)
    yield MarginSign("=", "bold magenta", "the same code was fixed in another method, but not here", copied)
    if diff := method.diff:
        changed = range(method.start_line, method.end_line + 1) if diff.is_new else diff.lines
        yield MarginSign("+", "bold green", "added or changed", frozenset(changed))
        yield MarginSign("-", "bold red", "lines were removed above this one", frozenset(diff.removed_above))
    fixed = frozenset(line for fix in method.fixes for line in fix.lines)
    yield MarginSign("*", "bold yellow", "written by a past bug fix", fixed)


def _facts(method: RankedMethod, *, of_change: bool) -> Iterator[tuple[str, str]]:
    event = "this change brings a fault into it" if of_change else "it needs a bug fix within a year"
    yield "Risk", f"{percent(method.probability)} chance that {event}; {counted(method.statements, 'statement')}"
    for number, reason in enumerate(method.reasons):
        yield "" if number else "Why", reason
    if method.reading and (fault := method.reading.fault) and not any(fault in reason for reason in method.reasons):
        yield "Audit", fault


def _fix_names(method: RankedMethod, terminal: Terminal) -> Iterator[str]:
    if not method.fixes:
        return
    newest = f", the last {_MOST_FIXES_NAMED}" if len(method.fixes) > _MOST_FIXES_NAMED else ""
    yield terminal.paint(f"{counted(len(method.fixes), 'past bug fix')}{newest}:", "bold")
    yield from (commit_line(fix, terminal, GAP) for fix in method.fixes[:_MOST_FIXES_NAMED])


def _names(methods: Sequence[RankedMethod], terminal: Terminal) -> Iterator[str]:
    for method in methods[:_MOST_METHODS_NAMED]:
        place = terminal.paint(terminal.place(method.path, method.line), "cyan")
        yield GAP + GAP.join([terminal.paint(method.short_name), place])
    if more := len(methods[_MOST_METHODS_NAMED:]):
        yield f"{GAP}and {more:,} more"


def _statements(methods: Sequence[RankedMethod]) -> int:
    return sum(method.statements for method in methods)
