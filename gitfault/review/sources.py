"""Adds to a listed method its source, and what each past bug fix changed in it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gitfault.git.diff import LineEdit, edits, unified_diff
from gitfault.git.objects import BlobReader
from gitfault.labels.past import LabelledPast
from gitfault.labels.reports import CommitSummary, past_fixes
from gitfault.languages.outline import Outline
from gitfault.languages.source import SourceFile
from gitfault.languages.text import UnreadableError, text_lines
from gitfault.review.results import PastFix, RankedMethod


class MethodText(NamedTuple):
    start_line: int
    text: str

    @classmethod
    def of(cls, file_lines: Sequence[str], first: int, last: int) -> "MethodText":
        return cls(first, "".join(f"{line}\n" for line in file_lines[first - 1 : last]))


class MethodSources:
    """Finds the fixes of all methods at once. Their old code is read only on request, as that takes much longer."""

    def __init__(self, past: LabelledPast, rows: Mapping[str, int], files: Mapping[str, bytes]) -> None:
        """`rows` gives each method's row in the inventory by its id, and `files` the current content by path."""
        self._past, self._files = past, files
        live = past.methods(past.moment)
        self._identities = {name: int(past.history.versions.method[live[row]]) for name, row in rows.items()}
        self._fixes = dict(zip(rows, past_fixes(past, [*rows.values()]), strict=True))
        self._last_outline: Outline | None = None  # The next version is parsed only where it differs from this.

    def added_to(self, method: RankedMethod) -> RankedMethod:
        now = MethodText.of(text_lines(self._files[method.path]), method.start_line, method.end_line)
        identity = self._identities[method.id]
        with BlobReader(self._past.repo) as reader:
            fixes = tuple(self._past_fix(fix, identity, now, reader) for fix in self._fixes[method.id])
        return replace(method, source=now.text, fixes=fixes)

    def _past_fix(self, fix: CommitSummary, identity: int, now: MethodText, reader: BlobReader) -> PastFix:
        history = self._past.history
        versions = history.versions
        version = int(np.argmax((versions.method == identity) & (versions.commit == history.index[fix.commit])))
        before = self._read(int(versions.previous[version]), f"{fix.commit}^", reader)
        after = self._read(version, fix.commit, reader)
        if before is None or after is None:
            return PastFix(fix.commit, fix.date, fix.subject, diff="", lines=())
        texts = after.text.split("\n")
        written = [line for edit in _edits(before, after) for line in edit.new_lines if texts[line].strip()]
        still_there = tuple(now.start_line + line for line in _unchanged(written, _edits(after, now)))
        diff = unified_diff(before.text, after.text, before.start_line, after.start_line)
        return PastFix(fix.commit, fix.date, fix.subject, diff, still_there)

    def _read(self, version: int, revision: str, reader: BlobReader) -> MethodText | None:
        versions, strings = self._past.history.versions, self._past.history.strings
        path = strings[versions.path[version]]
        if "\n" in path:  # Git reads one request from each line.
            return None
        (content,) = reader.read([f"{revision}:{path}"])
        if not isinstance(content, bytes):
            return None
        try:
            file = SourceFile(path, content, self._last_outline)
        except UnreadableError:
            return None
        self._last_outline = file.outline
        if not (place := file.places.get((strings[versions.owner[version]], strings[versions.signature[version]]))):
            return None
        return MethodText.of(file.lines, *place)


def _edits(old: MethodText, new: MethodText) -> list[LineEdit]:
    return edits(old.text.encode(), new.text.encode(), ignore_white_space=True)


def _unchanged(lines: Iterable[int], changes: Sequence[LineEdit]) -> Iterator[int]:
    """Follow lines into the new version, and drop those that were changed. Lines count from 0."""
    for line in lines:
        earlier = [edit for edit in changes if edit.old_start <= line]
        if all(edit.old_start + edit.removed <= line for edit in earlier):
            yield line + sum(edit.added - edit.removed for edit in earlier)
