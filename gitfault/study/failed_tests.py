"""Reads the failures of system tests, which Arisholm measures and git does not know. This module needs no extra."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gitfault.errors import InputError

_HINT = "It is CSV with the heading `commit,failures`, and then a commit's id and a count on each line."
_SHORTEST_ID = 7


def read_test_failures(file: Path | None, commits: Sequence[str]) -> Counter[str]:
    """Count the failures of each of `commits`. The file may also hold the commits of other repositories."""
    failures: Counter[str] = Counter()
    if file is None:
        return failures
    by_start: dict[str, list[str]] = {}
    for commit in commits:
        by_start.setdefault(commit[:_SHORTEST_ID], []).append(commit)
    for start, count in _rows(file):
        matches = [commit for commit in by_start.get(start[:_SHORTEST_ID], ()) if commit.startswith(start)]
        if len(matches) > 1:
            raise InputError(f"{start} in {file} is the start of several commits", hint="Write its id in full.")
        failures.update(dict.fromkeys(matches, count))
    if not failures:
        raise InputError(f"{file} names no commit of this history", hint=_HINT)
    return failures


def _rows(file: Path) -> list[tuple[str, int]]:
    reader = csv.DictReader(io.StringIO(file.read_text("utf-8-sig", "replace")), restval="", skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            commit, count = row.get("commit", "").strip().lower(), row.get("failures", "").strip()
            if not (re.fullmatch(r"[0-9a-f]{7,64}", commit) and re.fullmatch(r"[0-9]{1,9}", count)):
                raise InputError(f"{file}, line {reader.line_num}: no commit and count", hint=_HINT)
            rows.append((commit, int(count)))
    except csv.Error as error:
        raise InputError(f"{file} is not CSV: {error}", hint=_HINT) from error
    return rows
