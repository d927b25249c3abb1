"""Reviewed marks, for the terminal and as JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitfault.output.json import document
from gitfault.output.records import method_record
from gitfault.output.terminal import Terminal, page
from gitfault.output.text import counted

if TYPE_CHECKING:
    from gitfault.review.marks import MarkedMethod

_STATES = {"reviewed": "", "changed": " (expired: its code has changed)", "gone": " (expired: it is gone)"}


def listed(marks: Sequence["MarkedMethod"], terminal: Terminal) -> str:
    holding = sum(marked.state == "reviewed" for marked in marks)
    expired = f", and {counted(len(marks) - holding, 'mark')} expired" if len(marks) > holding else ""
    return _page(f"{counted(holding, 'method')} reviewed{expired}", marks, terminal)


def added(marks: Sequence["MarkedMethod"], terminal: Terminal) -> str:
    return _page(f"Marked {counted(len(marks), 'method')} as reviewed, until the code changes", marks, terminal)


def removed(marks: Sequence["MarkedMethod"], terminal: Terminal) -> str:
    return _page(f"Removed {counted(len(marks), 'mark')}", marks, terminal)


def json(marks: Sequence["MarkedMethod"]) -> str:
    records = [
        {"target": marked.mark.target, "state": marked.state, "id": marked.mark.id}
        | (method_record(marked.method) if marked.method else {})
        for marked in marks
    ]
    return document({"methods": records})


def _page(title: str, marks: Sequence["MarkedMethod"], terminal: Terminal) -> str:
    lines = [terminal.paint(title, "bold")]
    for marked in marks:
        method = marked.method
        name = method.short_signature if method else marked.mark.target
        lines += [f"  {terminal.paint(name)}{terminal.paint(_STATES[marked.state], 'yellow')}"]
        lines += [f"    {terminal.paint(terminal.place(method.path, method.start_line), 'cyan')}"] if method else []
    return page(lines)
