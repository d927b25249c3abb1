"""Arisholm's change requests from git: a commit is a change package, and those that name one issue are a request."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from gitfault.git.commits import Message, messages
from gitfault.labels.fixes import THRESHOLD, Issue, Tracker, named_ids
from gitfault.labels.past import LabelledPast
from gitfault.research.metrics.release_labels import edits, intervals

MEDIUM_LINES, LARGE_LINES = 20, 200  # added and deleted, over all of a request
_CRITICAL_RANK = re.compile(r"blocker|critical|highest|urgent|\bp[01]\b", re.IGNORECASE)
_CRITICAL_WORDS = re.compile(
    r"\b(?:crash|deadlock|hang(?:s|ing)?\b|corrupt|data loss|security|vulnerab|CVE-|regression|infinite loop|leak)",
    re.IGNORECASE,
)
_REFACTORING_WORDS = re.compile(
    r"\b(?:refactor|renam|clean.?up|simplif|extract|inline|reformat|reorgani[sz]|restructur|tidy|polish|unused"
    r"|unnecessary|redundant|dead code|warnings?\b|deprecated|tech(?:nical)?.debt)",
    re.IGNORECASE,
)


class ChangeType(Enum):
    """The values are the paper's abbreviations."""

    LARGE_REQUIREMENT = "CLL"
    MEDIUM_REQUIREMENT = "CFL"
    SMALL_REQUIREMENT = "CKL"
    REFACTORING = "M"
    CRITICAL_FAULT = "CE"
    FAULT = "E"


@dataclass(frozen=True, slots=True)
class Package:
    commit: int
    developer: int
    experience: int  # the requests that its developer worked on before
    test_failures: int
    lines: dict[int, tuple[int, int]]  # for each file, the logical lines added and deleted
    message: Message


@dataclass(frozen=True, slots=True)
class Request:
    type: ChangeType
    packages: list[Package]


def change_requests(
    past: LabelledPast, releases: Sequence[int], test_failures: Mapping[str, int]
) -> list[list[Request]]:
    """Return the requests of each release, as they were known at that release."""
    ids, interval, tracker = past.history.ids, intervals(past.moment, releases), past.fixes.tracker
    lines = {commit: files for commit, files in _lines_by_commit(past).items() if interval[commit] < len(releases)}
    texts = messages(past.repo, [ids[commit] for commit in lines])
    worked_on: defaultdict[int, set[str]] = defaultdict(set)
    grouped: list[defaultdict[str, list[Package]]] = [defaultdict(list) for _ in releases]
    for commit in sorted(
        lines, key=lambda commit: (past.moment.entered[commit], texts[ids[commit]].committed, ids[commit])
    ):
        message, developer = texts[ids[commit]], int(past.people[commit])
        named = [issue.id for issue in tracker.named(message.text)] or named_ids(message.text) or [message.commit]
        experience = len(worked_on[developer]) - (named[0] in worked_on[developer])
        worked_on[developer].add(named[0])
        package = Package(commit, developer, experience, test_failures.get(message.commit, 0), lines[commit], message)
        grouped[interval[commit]][named[0]].append(package)

    requests = []
    for position, groups in zip(releases, grouped, strict=True):
        release = past.moment.back_at(position)
        is_fix = past.fixes.likelihoods(release) >= THRESHOLD
        requests.append(
            [
                Request(
                    _type_of(
                        packages,
                        _settled_issue(packages, tracker, release.time),
                        any(is_fix[p.commit] for p in packages),
                    ),
                    packages,
                )
                for packages in groups.values()
            ]
        )
    return requests


def _lines_by_commit(past: LabelledPast) -> dict[int, dict[int, tuple[int, int]]]:
    versions = past.history.versions.take(np.flatnonzero(edits(past, "file")))
    lines: dict[int, dict[int, tuple[int, int]]] = {}
    columns = (versions.commit, versions.file, versions.written, versions.erased)
    for commit, file, written, erased in zip(*(column.tolist() for column in columns), strict=True):
        added, deleted = lines.setdefault(commit, {}).get(file, (0, 0))
        lines[commit][file] = added + written, deleted + erased
    return lines


def _settled_issue(packages: list[Package], tracker: Tracker, time: int) -> Issue | None:
    """An export shows an issue's last state, which says nothing about a time at which it was still open."""
    return next((issue for issue in tracker.named(packages[0].message.text)[:1] if (issue.settled or 0) <= time), None)


def _type_of(packages: list[Package], issue: Issue | None, is_fix: bool) -> ChangeType:
    subjects = [package.message.subject for package in packages]
    if is_fix:
        rank = f"{issue.priority} {issue.severity}".strip() if issue else ""
        critical = _CRITICAL_RANK.search(rank) if rank else any(map(_CRITICAL_WORDS.search, subjects))
        return ChangeType.CRITICAL_FAULT if critical else ChangeType.FAULT
    if (issue and _REFACTORING_WORDS.search(issue.kind)) or all(map(_REFACTORING_WORDS.search, subjects)):
        return ChangeType.REFACTORING
    size = sum(added + deleted for package in packages for added, deleted in package.lines.values())
    if size < MEDIUM_LINES:
        return ChangeType.SMALL_REQUIREMENT
    return ChangeType.MEDIUM_REQUIREMENT if size < LARGE_LINES else ChangeType.LARGE_REQUIREMENT
