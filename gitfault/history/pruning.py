"""Cuts a history down to its recent commits, so that checking a push costs the same however long the history is.

The result is a `History` like any other, and mining can go on in it. It holds:

- the whole tree at one commit of the mainline, the cut, with the origin of every clause;
- everything about the later commits;
- of the older commits that these refer to, only their row in `Commits`.

A question that needs more raises `OlderHistoryNeededError`, and must be put to the whole history.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gitfault.history.columns import Ints, Mask, Table, distinct, spans
from gitfault.history.moment import Moment, chain_mask, latest_files
from gitfault.history.pages import ClauseData, pack_pages, read_clauses
from gitfault.history.tables import (
    BEFORE_THE_CUT,
    NONE,
    Blames,
    Callees,
    Commits,
    Events,
    Files,
    LayoutChanges,
    Lines,
    MergeParents,
    Origins,
    Segment,
    VersionMeasures,
    Versions,
)


class PrunedHistory(NamedTuple):
    segment: Segment
    older_commits: Ints  # for each commit up to the cut, its row in the whole history


class _Renumbering:
    """Keeps some rows of a table, and gives the new position of each. NONE and dropped rows become NONE."""

    def __init__(self, kept: Ints, count: int) -> None:
        self.kept = kept
        self._positions = np.full(count + 1, NONE, np.int32)
        self._positions[kept] = np.arange(len(kept))

    @classmethod
    def of(cls, used: Iterable[Ints], count: int) -> "_Renumbering":
        rows = distinct(np.concatenate(list(used)))
        return cls(rows[rows != NONE], count)

    def __call__(self, rows: Ints) -> Ints:
        return self._positions[rows]


def prune(tip: Moment, cut: Moment) -> PrunedHistory:
    """`cut` is an earlier moment of the tip's mainline, whose commit changes production code."""
    history, is_recent = tip.history, tip.known & ~cut.known
    events = history.events.where(is_recent[history.events.commit])
    made = np.flatnonzero(is_recent[history.versions.commit])
    used_versions = (cut.live_versions, made, history.versions.previous[made], events.version)
    kept = _Renumbering.of(used_versions, len(history.versions)).kept
    # Versions lie in the order of their commits, which will be: the older ones, the cut, the recent ones.
    made_by = history.versions.commit[kept]
    version = _Renumbering(kept[np.lexsort((made_by == cut.commit, is_recent[made_by]))], len(history.versions))
    versions = history.versions.take(version.kept)

    clauses = read_clauses(history, versions)
    blames = history.blames.where(is_recent[history.versions.commit[history.blames.version]])
    origin = _Renumbering.of((clauses.origins, blames.origin), len(history.origins))
    origins = history.origins.take(origin.kept)
    files = _files(cut, is_recent)
    lines = history.lines.where(np.isin(history.lines.blob, files.blob))
    merge_parents = history.merge_parents.where(is_recent[history.merge_parents.commit])

    named = (versions.commit, origins.commit, files.commit, files.made, merge_parents.parent)
    older = _Renumbering.of((*named, history.commits.parent[is_recent]), len(history.ids)).kept
    older = older[~is_recent[older] & (older != cut.commit)]
    # The cut comes twice. Its first row stands for all that was before it.
    older = np.append(older, [cut.commit, cut.commit])
    commit = _Renumbering(np.append(older, np.flatnonzero(is_recent)), len(history.ids))
    before_the_cut, cut_row = len(older) - 2, len(older) - 1

    commits = history.commits.take(commit.kept)
    commits.parent = np.where(is_recent[commit.kept], commit(commits.parent), NONE)
    commits.parent[cut_row] = before_the_cut
    # With this time, and a file, it starts the calendar where the whole history has it.
    commits.time[before_the_cut], commits.odd_dates[before_the_cut] = cut.calendar[-1], 0
    files.commit, files.made = commit(files.commit), commit(files.made)
    first_file = files.where(files.commit == cut_row).take([0])
    first_file.commit = before_the_cut
    files = Files.joined([first_file, files])

    texts = (commits.author, versions.path, versions.owner, versions.signature, lines.owner, lines.signature)
    string = _Renumbering.of(
        (np.zeros(1, int), *texts, files.path, files.blob, files.readable, files.skipped), len(history.strings)
    )
    commits.author = string(commits.author)
    files.path, files.blob = string(files.path), string(files.blob)
    files.readable, files.skipped = string(files.readable), string(files.skipped)
    lines.blob, lines.owner, lines.signature = string(lines.blob), string(lines.owner), string(lines.signature)
    versions.path, versions.owner = string(versions.path), string(versions.owner)
    versions.signature = string(versions.signature)

    identity = _identities(versions.method, len(history.versions))
    versions.method, versions.file, files.file = (
        identity[versions.method],
        identity[versions.file],
        identity[files.file],
    )
    versions.commit, versions.previous = commit(versions.commit), version(versions.previous)
    _, callee_rows = spans(versions.callees_offset, versions.callees)
    versions.callees_offset = np.cumsum(versions.callees) - versions.callees
    pages = pack_pages(versions, ClauseData(clauses.fingerprints, origin(clauses.origins)), first_page=0)
    origins.commit, origins.earlier = commit(origins.commit), origin(origins.earlier)
    blames.version, blames.origin = version(blames.version), origin(blames.origin)
    merge_parents.commit, merge_parents.parent = commit(merge_parents.commit), commit(merge_parents.parent)

    at_cut = Events.zeros(len(cut.live_versions))
    at_cut.commit, at_cut.version, at_cut.sign = cut.commit, cut.live_versions, 1
    events = Events.joined([at_cut, events])
    events.commit, events.version = commit(events.commit), version(events.version)

    ids = [history.ids[row] for row in commit.kept.tolist()]
    ids[before_the_cut] = BEFORE_THE_CUT
    tables: dict[type[Table], Table] = {
        Commits: commits,
        MergeParents: merge_parents,
        Files: files,
        Versions: versions,
        VersionMeasures: history.measures.take(version.kept),
        Events: events,
        Origins: origins,
        Blames: blames,
        LayoutChanges: LayoutChanges.zeros(0),
        Callees: history.callees.take(callee_rows),
        Lines: lines,
    }
    return PrunedHistory(Segment(ids, history.texts(string.kept)[1:], pages, tables), older)


def _files(cut: Moment, is_recent: Mask) -> Files:
    """Keep each path's state at the cut, the recent rows, and the edits by which a generated file is judged."""
    files = cut.history.files
    at_cut = latest_files(cut.history, chain_mask(cut.history, cut.mainline))
    at_cut.commit = cut.commit
    is_older = cut.known[files.commit] & (files.commit != cut.commit)
    edits_of_generated = files.where(is_older & files.generated & (files.made == files.commit))
    return Files.joined([edits_of_generated, at_cut, files.where(is_recent[files.commit])])


def _identities(methods: Ints, count: int) -> Ints:
    """A method's identity is the row of its first version, and so becomes that of its first version that is kept."""
    identity = np.full(count + 1, NONE)
    old, first = np.unique(methods, return_index=True)
    identity[old] = first
    return identity
