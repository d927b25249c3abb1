"""Bug fixes, their causes and a method's log, for the terminal and as JSON."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitfault.history.method import name_for_people
from gitfault.output.json import document
from gitfault.output.records import method_record, name_record
from gitfault.output.terminal import GAP, Terminal, page
from gitfault.output.text import counted, percent, printable, shortened

if TYPE_CHECKING:
    from gitfault.api.history import MethodLog
    from gitfault.history.method import Method
    from gitfault.labels.reports import CommitSummary, FixReport, MethodName
    from gitfault.review.results import PastFix

SHORT_ID = 10
LONGEST_SUBJECT = 100
_SHORTEST_SUBJECT = 30
_MOST_NAMED = 6
_INDENT = 4


def commit_line(summary: "CommitSummary | PastFix", terminal: Terminal, lead: str = "") -> str:
    """Describe a commit on one line. The subject is cut to fit."""
    short_id, day = summary.commit[:SHORT_ID], summary.date.isoformat()
    room = terminal.width - len(GAP.join([lead + short_id, day, ""])) if terminal.width else LONGEST_SUBJECT
    subject = shortened(printable(summary.subject), min(max(room, _SHORTEST_SUBJECT), LONGEST_SUBJECT))
    return GAP.join([lead + terminal.paint(short_id, "yellow"), terminal.paint(day, "dim"), subject])


def commit_record(summary: "CommitSummary") -> dict[str, object]:
    return {"commit": summary.commit, "date": summary.date.isoformat(), "subject": summary.subject}


def fixes_table(fixes: Sequence["FixReport"], terminal: Terminal) -> str:
    lines = [terminal.paint(f"Found {counted(len(fixes), 'bug fix')}", "bold")]
    for fix in fixes:
        lines += ["", *_fix(fix, terminal)]
    return page(lines)


def szz_table(fixes: Sequence["FixReport"], terminal: Terminal) -> str:
    lines: list[str] = []
    for fix in fixes:
        lines += ["", *_fix(fix, terminal)]
        if not fix.induced_by:
            lines += terminal.paragraph("No earlier commit is to blame for the lines that it changes.", indent=_INDENT)
    return page(lines[1:])


def fixes_json(fixes: Sequence["FixReport"]) -> str:
    records = [
        {
            **commit_record(fix.summary),
            "confidence": fix.confidence,
            "why": fix.why,
            **({"same_as": fix.same_as} if fix.same_as else {}),
            "methods": [name_record(method) for method in fix.methods],
            "induced_by": [inducer.commit for inducer in fix.induced_by],
        }
        for fix in fixes
    ]
    return document({"fixes": records})


def log_table(log: "MethodLog", terminal: Terminal) -> str:
    method = log.method
    lines = [
        terminal.paint(method.short_signature, "bold") + f": {counted(len(log.commits), 'commit')}",
        terminal.paint(terminal.place(method.path, method.start_line), "cyan"),
        "",
    ]
    later: Method | MethodName = method
    for entry in log.commits:
        then = entry.method
        facts = [", ".join(entry.changes), *(["a bug fix"] if entry.is_fix else [])]
        if (then.class_name, then.signature) != (later.class_name, later.signature):
            facts.append(f"at that time {then.class_name}#{then.signature}")
        if then.path != later.path:
            facts.append(f"at that time in {terminal.path(then.path)}")
        lines += [commit_line(entry.summary, terminal)]
        lines += terminal.paragraph("; ".join(facts), "red" if entry.is_fix else "dim", _INDENT)
        later = then
    return page(lines)


def log_json(log: "MethodLog") -> str:
    commits = [
        {**commit_record(entry.summary), **name_record(entry.method), "changes": entry.changes, "fix": entry.is_fix}
        for entry in log.commits
    ]
    return document({"method": method_record(log.method), "commits": commits})


def _fix(fix: "FixReport", terminal: Terminal) -> Iterator[str]:
    yield commit_line(fix.summary, terminal)
    copy = f"; the same as {fix.same_as[:SHORT_ID]}" if fix.same_as else ""
    yield from terminal.paragraph(f"{percent(fix.confidence)} likely a bug fix: {fix.why}{copy}", indent=_INDENT)
    names = list(
        dict.fromkeys(name_for_people(method.class_name.rpartition(".")[2], method.name) for method in fix.methods)
    )
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    yield from terminal.paragraph(f"Changes {', '.join(names[:_MOST_NAMED]) or 'no method'}{more}", indent=_INDENT)
    for inducer in fix.induced_by:
        yield commit_line(inducer, terminal, " " * _INDENT + "Bug from ")
