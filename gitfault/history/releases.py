"""Releases from tags, mapped to the mainline, and the snapshots at which to measure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from gitfault.git.commits import walk
from gitfault.git.refs import Tag, peel
from gitfault.git.repository import Repository
from gitfault.history.columns import Ints
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY, NONE

SHORTEST_GAP = 120 * DAY
LONGEST_GAP = 240 * DAY

_RELEASE = re.compile(
    r"""
    (?P<prefix> (?:[a-z][\w./-]*?[-_/@])? (?:v|r|rel|release|version)? )
    (?P<version> (?:\d{1,3}|20\d\d(?=\D)) (?:[._-]\d{1,3}){1,3} | (?<=v)\d{1,2} )
    (?: [._-](?:final|release|ga|incubating|incubator) | \.\d{8,14}-r )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOT_A_RELEASE = re.compile(
    r"(?<![a-z])(?:archive|backport|nightly|snapshot|build|root|start|before|after|pre|post|branch|merge|test"
    r"|alpha|beta|rc|cr|milestone)(?![a-z])|\d[._-]$|\d{8}",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Release:
    name: str
    commit: str  # the tagged one, which need not be an ancestor
    time: int
    position: int  # of its merge base on the mainline
    version: tuple[int, ...]


def version_of(tag: str) -> tuple[int, ...] | None:
    """Return the numbers of a final release's tag, and None for a candidate, a nightly build or any other tag."""
    found = _RELEASE.fullmatch(tag)
    if not found or _NOT_A_RELEASE.search(found["prefix"]):
        return None
    return tuple(map(int, re.findall(r"\d+", found["version"])))


def release_tags(repo: Repository, moment: Moment, tags: Iterable[Tag], globs: Sequence[str]) -> list[Release]:
    """List every release tag that existed at a moment, in the order of the mainline."""
    moment = moment.committed
    named = [
        tag for tag in tags if (any(fnmatchcase(tag.name, glob) for glob in globs) if globs else version_of(tag.name))
    ]
    tagged = zip(named, peel(repo, [tag.target for tag in named]), strict=True)
    commits = {tag.name: commit for tag, commit in tagged if commit}
    if not commits:
        return []
    index, bases = moment.history.index, _merge_bases(moment)
    aside: dict[str, tuple[int, int]] = {}  # commits that are no ancestors: merge base and time

    def place(commit: str) -> tuple[int, int]:
        return aside.get(commit) or (bases[index[commit]], int(moment.times[index[commit]]))

    for commit in walk(repo, set(commits.values()), [moment.commit_id]):
        # Where dates are out of order, git lists some ancestors too.
        if commit.id not in index or not moment.known[index[commit.id]]:
            aside[commit.id] = max((place(parent)[0] for parent in commit.parents), default=NONE), commit.authored
    releases = []
    for name, commit_id in commits.items():
        position, time = place(commit_id)
        descends = position == moment.position and commit_id != moment.commit_id
        if position != NONE and time <= moment.times[moment.commit] and not descends:
            version = version_of(name) or tuple(map(int, re.findall(r"\d{1,9}", name)))
            releases.append(Release(name, commit_id, time, position, version))
    return sorted(releases, key=lambda release: (release.position, release.time, release.version, release.name))


def one_for_each_base(tags: Sequence[Release]) -> list[Release]:
    """Tags with one merge base are one release, named by the earliest."""
    return list({release.position: release for release in reversed(tags)}.values())[::-1]


def snapshots(calendar: Ints, releases: Iterable[Release]) -> list[int]:
    """Choose mainline positions: releases, thinned where they are dense and filled by the calendar where they lack.

    One pass from oldest to newest, so that nothing later changes an earlier choice.
    """
    released = np.array(sorted({release.position for release in releases}), np.intp)
    chosen: list[int] = []
    last = calendar[0]
    while True:
        earliest, latest = np.searchsorted(calendar, [last + SHORTEST_GAP, last + LONGEST_GAP]).tolist()
        upcoming = released[np.searchsorted(released, earliest) :][:1].tolist()
        position = min([*upcoming, latest])
        if position >= len(calendar):
            return chosen
        chosen.append(position)
        last = calendar[position]


def _merge_bases(moment: Moment) -> list[int]:
    """For each ancestor, the position of the newest mainline commit that it descends from."""
    history = moment.history
    positions = np.full(len(history.ids), NONE)
    positions[moment.mainline] = np.arange(len(moment.mainline))
    bases: list[int] = positions.tolist()
    for commit in np.flatnonzero(moment.known & (positions == NONE)).tolist():
        bases[commit] = max((bases[parent] for parent in history.parents(commit)), default=NONE)
    return bases
