"""What a change is compared with, which methods it touches, and where."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np

from gitfault.errors import InputError
from gitfault.git.ranges import commit_time, last_commit_before
from gitfault.git.repository import Repository
from gitfault.history.columns import Mask, Rows, among
from gitfault.history.method import Method
from gitfault.history.moment import Moment, day_of
from gitfault.history.tables import DAY, History, Versions
from gitfault.languages.text import text_lines
from gitfault.review.results import Diff, RankedMethod

_DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_TIME_AGO = re.compile(r"(\d{1,6})[ .]?(day|week|month|year)s?(?:[ .]ago)?", re.IGNORECASE)


def differing(history: History, rows: Rows, bases: Iterable[Moment]) -> Mask:
    """For each of these versions, whether its code differs from that at every base.

    So a merge counts only for what no parent has, and neither layout, a move nor a change that was undone counts.
    """
    versions = history.versions.take(rows)
    differs = np.ones(len(versions), bool)
    for base in bases:
        before = base.history.versions.take(base.live_versions)
        differs &= ~among(versions.id ^ versions.digest, before.id ^ before.digest)
        # A cherry-picked method has another id on each branch.
        same_code = before.where(among(before.digest, versions.digest[differs]))
        known = set(_names_and_digests(base.history, same_code))
        differs[differs] = [method not in known for method in _names_and_digests(history, versions.where(differs))]
    return differs


def with_diff(method: RankedMethod, source: bytes, before: Method | None, source_before: bytes) -> RankedMethod:
    """Point at the first changed line, or the one after a deletion. The method is compared alone, as it may move."""
    if before is None:
        return replace(method, diff=Diff(method.end_line - method.start_line + 1, 0, is_new=True))
    from gitfault.git.diff import edits

    old, new = _text(before, source_before), _text(method, source)
    found = edits(old, new, ignore_white_space=True) or edits(old, new)
    line = min(method.start_line + found[0].new_start, method.end_line) if found else method.start_line
    lines = tuple(method.start_line + offset for edit in found for offset in edit.new_lines)
    removed_above = tuple(method.start_line + edit.new_start for edit in found if not edit.added)
    diff = Diff(len(lines), sum(edit.removed for edit in found), lines=lines, removed_above=removed_above)
    return replace(method, line=line, diff=diff)


def bases_since(repo: Repository, tip: str, since: str) -> tuple[tuple[str, ...], str]:
    """Return the commit that a revision or a date stands for, and its name. A date before all commits has none."""
    if commit := repo.find_commit(since):
        return (commit,), since
    day = _parse_day(since, today=day_of(commit_time(repo, tip)))
    base = last_commit_before(repo, tip, (day - day_of(0)).days * DAY)
    return (base,) if base else (), day.isoformat()


def _names_and_digests(history: History, versions: Versions) -> Iterable[tuple[str, str, int]]:
    texts = history.texts
    return zip(texts(versions.owner), texts(versions.signature), versions.digest.tolist(), strict=True)


def _text(method: Method, source: bytes) -> bytes:
    lines = text_lines(source, errors="backslashreplace")  # Letters of another encoding must stay distinct.
    return "".join(f"{line}\n" for line in lines[method.start_line - 1 : method.end_line]).encode()


def _parse_day(text: str, *, today: date) -> date:
    """Git would take any word for a date, and count back from the clock. So this accepts only what is clear."""
    try:
        if ago := _TIME_AGO.fullmatch(text):
            return today - timedelta(days=round(int(ago[1]) * _DAYS_IN[ago[2].lower()]))
        return datetime.fromisoformat(text).date()
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"unknown revision or date: {text!r}",
            hint="--since takes a revision, `release`, or a date such as 2026-03-01 or '3 months ago'.",
        ) from error
