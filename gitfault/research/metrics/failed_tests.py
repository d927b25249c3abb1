"""Reads the failures of system tests, which Arisholm measures and git does not know."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gitfault.errors import InputError
from gitfault.storage.files import decode_text
from gitfault.storage.spreadsheets import find_table, plain

_HINT = "It is CSV with the heading `commit,failures`, and then a commit's id and a count on each line."
_COLUMNS = ("commit", "failures")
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


def _rows(file: Path) -> Iterator[tuple[str, int]]:
    text = decode_text(file.read_bytes())
    if not (table := find_table(str(file), text, set(_COLUMNS).issubset, hint=_HINT)):
        raise InputError(f"{file} has no heading with the columns commit and failures", hint=_HINT)
    heading, records = table
    columns = [list(map(plain, heading)).index(name) for name in _COLUMNS]
    for line, cells in records:
        if any(cell.strip() for cell in cells[len(heading) :]):
            raise InputError(f"{file}, line {line}: {len(cells)} cells stand under {len(heading)} headings", hint=_HINT)
        commit, count = ("".join(cells[column : column + 1]).strip() for column in columns)
        if not re.fullmatch(r"[0-9a-fA-F]{7,64}", commit):
            raise InputError(f"{file}, line {line}: {commit[:80]!r} is not a commit's id", hint=_HINT)
        # Data frames write 3.0 for 3. With three zeros it could be a thousand.
        if not (whole := re.fullmatch(r"([0-9]{1,9})(?:[.,]00?)?", count)):
            raise InputError(f"{file}, line {line}: {count[:80]!r} is not a count of failures", hint=_HINT)
        yield commit.lower(), int(whole[1])
