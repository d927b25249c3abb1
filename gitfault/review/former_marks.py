"""Finds the methods that marks made by gitfault 0.1 stand for, where a method's digest or name has changed since."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from gitfault.git.commits import last_commit_to_add
from gitfault.git.objects import read_files
from gitfault.history.columns import among
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.history.moment import Moment
from gitfault.history.past import Past
from gitfault.history.tables import NONE, UNCOMMITTED
from gitfault.languages.source import former_digests
from gitfault.review.marks import MARKS_FILE, Mark


def unknown_marks(marks: Iterable[Mark], moment: Moment) -> list[Mark]:
    """Return the marks that name no version of any method in this past."""
    versions, listed = moment.history.versions, sorted(marks)
    known = (versions.id ^ versions.digest)[moment.known[versions.commit]]
    is_known = among(np.array([int(mark.id, 16) ^ int(mark.digest, 16) for mark in listed], np.uint64), known)
    return [mark for mark, found in zip(listed, is_known, strict=True) if not found]


def translate_marks(
    marks: Iterable[Mark], past: Past, inventory: Inventory, read_sources: Callable[[set[str]], Mapping[str, bytes]]
) -> dict[Mark, Mark]:
    """Map each mark whose code still stands to the mark that would be made for it today."""
    candidates = {mark: _candidates(mark, inventory) for mark in marks}
    sources = read_sources({method.path for methods in candidates.values() for method in methods})
    digests_in = cache(lambda path: former_digests(path, sources[path]))
    versions = past.methods(past.moment)
    translated = {}
    for mark, row_of in candidates.items():
        digest = int(mark.digest, 16)
        if fitting := [method for method in row_of if method.start_line in digests_in(method.path).get(digest, ())]:
            method = max(fitting, key=mark.fit)
            if mark.holds_for(method) or not _changed_unseen(mark, past, int(versions[row_of[method]])):
                translated[mark] = Mark.of(method)
    return translated


def _candidates(mark: Mark, inventory: Inventory) -> dict[Method, int]:
    """Return methods with their rows. A name outside ASCII may have been cut short, and the id made from that."""
    table, strings = inventory.table, inventory.strings
    rows = np.flatnonzero(table.id == int(mark.id, 16))
    if not len(rows):
        class_name = mark.target.partition("#")[0]
        owners = [strings.index(class_name)] if class_name in strings else _not_ascii(strings)
        rows = np.flatnonzero(np.isin(table.owner, owners))
    return dict(zip(inventory.methods(rows), rows.tolist(), strict=True))


def _not_ascii(strings: Sequence[str]) -> list[int]:
    return [position for position, text in enumerate(strings) if not text.isascii()]


def _changed_unseen(mark: Mark, past: Past, version: int) -> bool:
    """Whether the method's last change was one that the former digest overlooks, and may have come after the mark."""
    history, versions = past.history, past.history.versions
    digest = versions.digest[version]
    while (previous := int(versions.previous[version])) != NONE and versions.digest[previous] == digest:
        version = previous
    if previous == NONE:
        return False
    path, changed_in = history.strings[versions.path[previous]], int(versions.commit[version])
    source_before = read_files(past.repo, history.ids[versions.commit[previous]], path).get(path, b"")
    if int(mark.digest, 16) not in former_digests(path, source_before):
        return False
    marked_in = last_commit_to_add(past.repo, past.moment.commit_id, MARKS_FILE, mark.digest)
    if marked_in is None or history.ids[changed_in] in (marked_in, UNCOMMITTED):
        return True
    return not Moment.of(history, history.index[marked_in]).known[changed_in]
