"""One method's explanation, for the terminal and as JSON."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitfault.output import unfixed
from gitfault.output.history import commit_line, commit_record
from gitfault.output.json import document
from gitfault.output.records import record
from gitfault.output.terminal import GAP, Terminal, TextColumn, page
from gitfault.output.text import counted, percent

if TYPE_CHECKING:
    from gitfault.api.explaining import Explanation
    from gitfault.model.reasons import Factor

_NOTABLE = 1.02  # A smaller factor is left to the JSON, unless `rank` gives it as a reason.


def table(explanation: "Explanation", terminal: Terminal) -> str:
    method = explanation.method
    lines = method.end_line - method.start_line + 1
    standing = f"{'inside' if explanation.within_budget else 'outside'} the review budget"
    facts = {
        "Risk": f"{percent(method.probability)} chance that it needs a bug fix within a year",
        "Rank": f"{method.rank:,} of {explanation.methods:,}, {standing}",
        "Size": f"{counted(method.statements, 'statement')} on {counted(lines, 'line')}",
    }
    if explanation.reviewed:
        facts["Mark"] = "reviewed, so it is not listed until its code changes"
    raising = [f for f in explanation.factors if f.times >= _NOTABLE or (f.times > 1 and f.text in method.reasons)]
    topic_width = max(len(factor.topic) for factor in explanation.factors)
    lowering = [factor for factor in reversed(explanation.factors) if factor.times <= 1 / _NOTABLE]
    return page(
        [
            terminal.paint(method.short_signature, "bold"),
            terminal.paint(terminal.place(method.path, method.line), "cyan"),
            "",
            *terminal.pairs(facts.items()),
            *unfixed.in_method(method.unfixed, terminal),
            *_factors(
                "What raises its risk, compared with this project's average code", raising, "red", topic_width, terminal
            ),
            *_factors("What lowers its risk", lowering, "green", topic_width, terminal),
            "",
            terminal.paint(
                counted(len(explanation.fixes), "past bug fix") if explanation.fixes else "No past bug fixes", "bold"
            ),
            *(commit_line(fix, terminal, GAP) for fix in explanation.fixes),
        ]
    )


def json(explanation: "Explanation") -> str:
    return document(
        {
            "commit": explanation.commit,
            "method": {"rank": explanation.method.rank, **record(explanation.method)},
            "total_methods": explanation.methods,
            "within_budget": explanation.within_budget,
            "reviewed": explanation.reviewed,
            "factors": [{"topic": f.topic, "text": f.text, "times": f.times} for f in explanation.factors],
            "fixes": [commit_record(fix) for fix in explanation.fixes],
        }
    )


def _factors(
    title: str, factors: Sequence["Factor"], style: str, topic_width: int, terminal: Terminal
) -> Iterator[str]:
    if factors:
        yield from ("", terminal.paint(title, "bold"))
        rows = [(f"{GAP}x{factor.times:.2f}", factor.topic.ljust(topic_width), factor.text) for factor in factors]
        yield from terminal.table([TextColumn(style=style), TextColumn(style="dim"), TextColumn()], rows)
