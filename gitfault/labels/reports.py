"""Describes the basis of the labels, for people to check: the bug fixes, their causes, and a method's history."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from gitfault.git.commits import Message, messages
from gitfault.history.inventory import class_of
from gitfault.history.log import events_of
from gitfault.history.moment import day_of
from gitfault.history.tables import ChangeKind, method_id
from gitfault.labels.faults import FaultLabels
from gitfault.labels.fixes import THRESHOLD, FixVerdict
from gitfault.labels.past import LabelledPast
from gitfault.labels.szz import Szz
from gitfault.languages.measures import name_of, unnumbered

_CHANGE_NAMES = {
    ChangeKind.INTRODUCED: "introduced",
    ChangeKind.BODY: "body",
    ChangeKind.DECLARATION: "declaration",
    ChangeKind.RENAMED: "renamed",
    ChangeKind.MOVED: "moved",
    ChangeKind.CLASS_MOVED: "class moved",
    ChangeKind.LAYOUT: "comments or layout",
}


@dataclass(frozen=True, slots=True)
class CommitSummary:
    commit: str
    date: date
    subject: str


@dataclass(frozen=True, slots=True)
class MethodName:
    """A method as one commit left it."""

    id: str
    path: str
    class_name: str
    name: str
    signature: str


@dataclass(frozen=True, slots=True)
class FixReport:
    summary: CommitSummary
    confidence: float
    why: str
    same_as: str | None
    methods: tuple[MethodName, ...]
    induced_by: tuple[CommitSummary, ...]


@dataclass(frozen=True, slots=True)
class LogEntry:
    summary: CommitSummary
    method: MethodName
    changes: tuple[str, ...]
    is_fix: bool


def list_fixes(past: LabelledPast, only: Collection[str] | None = None) -> list[FixReport]:
    """Every commit that counts as a bug fix, or those among the ids in `only`, newest first."""
    moment, ids = past.moment, past.history.ids
    fixes = [fix for fix in past.product_fixes() if only is None or ids[fix.commit] in only]
    fixes.sort(key=lambda fix: (moment.entered[fix.commit], moment.times[fix.commit], ids[fix.commit]), reverse=True)
    return _report(past, fixes)


def trace_fixes(past: LabelledPast, commits: Iterable[str]) -> dict[str, FixReport]:
    """Run SZZ on those of these commits that the past holds, whatever their messages say."""
    rows = [past.history.index[commit] for commit in commits if commit in past.history.index]
    verdicts = [past.fixes.verdict(row, past.moment) for row in rows if past.moment.known[row]]
    return {report.summary.commit: report for report in _report(past, verdicts)}


def method_log(past: LabelledPast, row: int, *, with_layout: bool = False) -> list[LogEntry]:
    """The history of a row of the inventory, newest first."""
    events = events_of(past, int(past.methods(past.moment)[row]), with_layout=with_layout)
    summaries = _summaries(past, _messages(past, [event.commit for event in events]))
    likelihoods = past.fixes.likelihoods(past.moment)
    return [
        LogEntry(
            summaries[commit],
            _name(past, version),
            _names_of(change),
            bool(likelihoods[commit] >= THRESHOLD and change & (ChangeKind.BODY | ChangeKind.DECLARATION)),
        )
        for commit, version, change in events
    ]


def past_fixes(past: LabelledPast, rows: Sequence[int]) -> list[list[CommitSummary]]:
    """For each row of the inventory, the fixes that changed it, newest first."""
    fault_labels = FaultLabels(past)
    is_fix = past.fixes.likelihoods(past.moment)[fault_labels.commits] >= THRESHOLD
    methods = past.history.versions.method[past.methods(past.moment)[np.asarray(rows, np.intp)]]
    chosen = is_fix & np.isin(fault_labels.methods, methods)
    summaries = _summaries(past, _messages(past, fault_labels.commits[chosen].tolist()))
    fixes: dict[int, list[CommitSummary]] = {}
    for method, commit in zip(
        fault_labels.methods[chosen].tolist(), fault_labels.commits[chosen].tolist(), strict=True
    ):
        fixes.setdefault(method, []).append(summaries[commit])
    return [
        sorted(fixes.get(method, []), key=lambda fix: (fix.date, fix.commit), reverse=True)
        for method in methods.tolist()
    ]


def _report(past: LabelledPast, fixes: Sequence[FixVerdict]) -> list[FixReport]:
    szz, reported = Szz(past), past.fixes.report_times()
    texts = _messages(past, [row for fix in fixes for row in (fix.commit, fix.deciding_commit)])
    inducers = [szz.inducers(fix.commit, texts[fix.commit].text, int(reported[fix.commit])) for fix in fixes]
    texts |= _messages(past, [commit for found in inducers for commit in found if commit not in texts])
    summaries = _summaries(past, texts)
    return [
        FixReport(
            summaries[fix.commit],
            round(fix.confidence, 3),
            past.fixes.reason(fix, past.moment, texts[fix.deciding_commit].text),
            None if fix.same_as is None else past.history.ids[fix.same_as],
            tuple(_name(past, version) for version in szz.fixed_methods(fix.commit)),
            tuple(summaries[commit] for commit in found),
        )
        for fix, found in zip(fixes, inducers, strict=True)
    ]


def _messages(past: LabelledPast, commits: Iterable[int]) -> dict[int, Message]:
    rows = {past.history.ids[commit]: commit for commit in commits}
    return {rows[commit]: message for commit, message in messages(past.repo, rows).items()}


def _summaries(past: LabelledPast, texts: Mapping[int, Message]) -> dict[int, CommitSummary]:
    times = past.moment.times
    return {
        commit: CommitSummary(message.commit, day_of(times.item(commit)), message.subject)
        for commit, message in texts.items()
    }


def _names_of(change: ChangeKind) -> tuple[str, ...]:
    if change == ChangeKind.CONVERTED:
        return ("converted",)
    return tuple(name for flag, name in _CHANGE_NAMES.items() if change & flag)


def _name(past: LabelledPast, version: int) -> MethodName:
    versions, strings = past.history.versions, past.history.strings
    path, signature = strings[versions.path[version]], unnumbered(strings[versions.signature[version]])
    class_name = class_of(strings[versions.owner[version]], path)
    return MethodName(method_id(versions.id.item(version)), path, class_name, name_of(signature), signature)
