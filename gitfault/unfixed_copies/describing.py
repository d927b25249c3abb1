"""Turns the matches that a search keeps into findings, with the lines that a reader needs to judge them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gitfault.git.commits import messages
from gitfault.history.inventory import class_of, told_apart
from gitfault.history.method import Method
from gitfault.history.moment import day_of
from gitfault.history.past import Past
from gitfault.history.tables import method_id
from gitfault.languages.measures import name_of, unnumbered
from gitfault.unfixed_copies.findings import EditKind, SourceLine, UnfixedCopy
from gitfault.unfixed_copies.matching import Match
from gitfault.unfixed_copies.sources import Location, Memo, VersionReader


class Spot(NamedTuple):
    """The statements that a finding shows, by their positions."""

    kind: EditKind
    position: int  # in the twin
    in_twin: Sequence[int]  # those that match the removed ones
    removed: Sequence[int]  # in the old version
    added: Sequence[int]  # in the new version
    beside: Sequence[int]  # in the new version: beside an insertion, the statement that the twin has too

    @classmethod
    def of(cls, match: Match) -> "Spot":
        edit, (removed, added) = match.edit, match.edit.hunk
        in_twin, beside = [match.position], []
        if edit.anchor in removed:
            in_twin = [match.position + position - edit.anchor for position in removed]
        else:
            shift = added.stop - removed.stop if edit.anchor >= removed.stop else added.start - removed.start
            beside = [edit.anchor + shift]
        return cls(edit.kind, match.position, in_twin, list(removed), list(added), beside)


class Missed(NamedTuple):
    change: int  # the version that the fix made
    twin: int  # the version that it missed
    spot: Spot
    score: float  # log-odds, if the commit is a fix
    confidence: float


class _Excerpt(NamedTuple):
    start_line: int  # of the method
    end_line: int
    lines: Sequence[SourceLine]


class Describer:
    def __init__(self, past: Past, sources: VersionReader, memo: Memo) -> None:
        self._past, self._history = past, past.history
        self._sources, self._memo = sources, memo

    def findings(self, missed: Sequence[Missed]) -> list[UnfixedCopy]:
        """The likeliest comes first. Where several fixes point to one line, only the likeliest is kept."""
        history = self._history
        written = messages(self._past.repo, {history.ids[history.versions.commit[copy.change]] for copy in missed})
        findings = []
        for change, twin, spot, _, confidence in missed:
            commit = history.versions.commit.item(change)
            old, new, live = self._sources.before(change), self._sources.after(change), self._sources.live(twin)
            found, added = self._excerpt(live, spot.in_twin), self._excerpt(new, spot.added)
            # A lone brace belongs to no statement, so it is not known whether the fix added it.
            context = [
                line for line in self._excerpt(new, [*spot.added, *spot.beside]).lines if line.text.strip("\t {}")
            ]
            findings.append(
                UnfixedCopy(
                    method=replace(self._method(twin, found), id=method_id(self._live_ids[twin])),
                    line=self._excerpt(live, [spot.position]).lines[0].number,
                    lines=tuple(found.lines),
                    confidence=round(confidence, 4),
                    kind=spot.kind,
                    fix=history.ids[commit],
                    subject=written[history.ids[commit]].subject,
                    date=day_of(self._past.moment.times.item(commit)),
                    fixed=self._method(change, added),
                    removed=tuple(self._excerpt(old, spot.removed).lines),
                    added=tuple(added.lines),
                    context=tuple(line for line in context if line not in added.lines),
                )
            )
        findings.sort(key=lambda copy: (-copy.confidence, copy.method.path, copy.line, copy.fix, copy.fixed.id))
        first_at_place = {(copy.method.id, copy.line): copy for copy in reversed(findings)}
        return [copy for copy in findings if first_at_place[copy.method.id, copy.line] is copy]

    def _excerpt(self, location: Location, positions: Sequence[int]) -> _Excerpt:
        start_line, end_line, lines = self._memo.value((location, positions), self._read_excerpt, location, positions)
        return _Excerpt(start_line, end_line, [SourceLine(*line) for line in lines])

    def _read_excerpt(self, location: Location, positions: Sequence[int]) -> _Excerpt:
        file = self._sources.file(location)
        assert file  # It was read for the match.
        clauses = [clause for position, clause in enumerate(self._sources.clauses(location)) if position in positions]
        numbers = range(clauses[0].first_line, clauses[-1].last_line + 1) if clauses else ()
        return _Excerpt(*file.places[location.key], [SourceLine(number, file.lines[number - 1]) for number in numbers])

    def _method(self, version: int, excerpt: _Excerpt) -> Method:
        history, versions = self._history, self._history.versions
        path, signature = history.strings[versions.path[version]], history.strings[versions.signature[version]]
        return Method(
            id=method_id(versions.id.item(version)),
            path=path,
            class_name=class_of(history.strings[versions.owner[version]], path),
            name=name_of(signature),
            signature=unnumbered(signature),
            start_line=excerpt.start_line,
            end_line=excerpt.end_line,
            statements=history.measures_of(np.array([version])).statements.item(),
            digest=method_id(versions.digest.item(version)),
        )

    @cached_property
    def _live_ids(self) -> dict[int, int]:
        live = self._past.methods(self._past.moment)
        return dict(zip(live.tolist(), told_apart(self._history.versions.id[live]).tolist(), strict=True))
