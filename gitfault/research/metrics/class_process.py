"""The process measures of Arisholm's Table 1.

The paper counts change requests and their change packages. Here a commit is a package, and the commits that name one
issue are a request.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from gitfault.git.commits import Message, messages
from gitfault.history.columns import Floats, Rows
from gitfault.labels.fixes import THRESHOLD
from gitfault.labels.past import LabelledPast
from gitfault.labels.trackers import Issue, Tracker, named_ids
from gitfault.research.metrics.release_labels import changes_its_unit, intervals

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


class RequestType(Enum):
    """The values are the paper's abbreviations."""

    LARGE_REQUIREMENT = "CLL"
    MEDIUM_REQUIREMENT = "CFL"
    SMALL_REQUIREMENT = "CKL"
    REFACTORING = "M"
    CRITICAL_FAULT = "CE"
    FAULT = "E"


@dataclass(frozen=True, slots=True)
class ChangePackage:
    commit: int
    developer: int
    experience: int  # the requests that its developer worked on before
    test_failures: int
    lines: dict[int, tuple[int, int]]  # for each file, the logical lines added and deleted
    message: Message


@dataclass(frozen=True, slots=True)
class ChangeRequest:
    type: RequestType
    packages: list[ChangePackage]


def change_requests(
    past: LabelledPast, releases: Sequence[int], test_failures: Mapping[str, int]
) -> list[list[ChangeRequest]]:
    """Return the requests of each release, as they were known at that release."""
    ids, interval, tracker = past.history.ids, intervals(past.moment, releases), past.fixes.tracker
    lines = {commit: files for commit, files in _lines_by_commit(past).items() if interval[commit] < len(releases)}
    texts = messages(past.repo, [ids[commit] for commit in lines])
    worked_on: defaultdict[int, set[str]] = defaultdict(set)
    grouped: list[defaultdict[str, list[ChangePackage]]] = [defaultdict(list) for _ in releases]
    for commit in sorted(
        lines, key=lambda commit: (past.moment.entered[commit], texts[ids[commit]].committed, ids[commit])
    ):
        message, developer = texts[ids[commit]], int(past.people[commit])
        named = [issue.id for issue in tracker.named(message.text)] or named_ids(message.text) or [message.commit]
        experience = len(worked_on[developer]) - (named[0] in worked_on[developer])
        worked_on[developer].add(named[0])
        package = ChangePackage(
            commit, developer, experience, test_failures.get(message.commit, 0), lines[commit], message
        )
        grouped[interval[commit]][named[0]].append(package)

    requests = []
    for position, groups in zip(releases, grouped, strict=True):
        release = past.moment.back_at(position)
        is_fix = past.fixes.likelihoods(release) >= THRESHOLD
        requests.append(
            [
                ChangeRequest(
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
    versions = past.history.versions.take(np.flatnonzero(changes_its_unit(past, "file")))
    lines: dict[int, dict[int, tuple[int, int]]] = {}
    columns = (versions.commit, versions.file, versions.written, versions.erased)
    for commit, file, written, erased in zip(*(column.tolist() for column in columns), strict=True):
        added, deleted = lines.setdefault(commit, {}).get(file, (0, 0))
        lines[commit][file] = added + written, deleted + erased
    return lines


def _settled_issue(packages: list[ChangePackage], tracker: Tracker, time: int) -> Issue | None:
    """An export shows an issue's last state, which says nothing about a time at which it was still open."""
    return next((issue for issue in tracker.named(packages[0].message.text)[:1] if (issue.settled or 0) <= time), None)


def _type_of(packages: list[ChangePackage], issue: Issue | None, is_fix: bool) -> RequestType:
    subjects = [package.message.subject for package in packages]
    if is_fix:
        rank = f"{issue.priority} {issue.severity}".strip() if issue else ""
        critical = _CRITICAL_RANK.search(rank) if rank else any(map(_CRITICAL_WORDS.search, subjects))
        return RequestType.CRITICAL_FAULT if critical else RequestType.FAULT
    if (issue and _REFACTORING_WORDS.search(issue.kind)) or all(map(_REFACTORING_WORDS.search, subjects)):
        return RequestType.REFACTORING
    size = sum(added + deleted for package in packages for added, deleted in package.lines.values())
    if size < MEDIUM_LINES:
        return RequestType.SMALL_REQUIREMENT
    return RequestType.MEDIUM_REQUIREMENT if size < LARGE_LINES else RequestType.LARGE_REQUIREMENT


_RELEASES_BACK = (1, 2, 3)
_SHARED_NAMES = ("numberFilesChanged", "numberDevInvolved", "numberTestFailed", "numberPastCr", "nLinesIn", "nLinesOut")
PROCESS_MEASURES = (
    *(f"nm{back}_{kind.value}_CR" for back in _RELEASES_BACK for kind in RequestType),
    *("numberCRs", "numberCpsForClass", "numberCps", *_SHARED_NAMES),
    *(kind.value + name for kind in RequestType for name in ("_CR", "_Cps", "numberCps", *_SHARED_NAMES)),
)


@dataclass(slots=True)
class _Tally:
    """What some requests did to one class, and how far they reached beyond it."""

    requests: int = 0
    own_packages: int = 0
    packages: int = 0
    files: set[int] = field(default_factory=set)
    developers: set[int] = field(default_factory=set)
    test_failures: int = 0
    experience: int = 0
    lines_in: int = 0
    lines_out: int = 0

    def row(self) -> tuple[int, ...]:
        reach = self.requests, self.own_packages, self.packages, len(self.files), len(self.developers)
        return *reach, self.test_failures, self.experience, self.lines_in, self.lines_out


def process_measures(requests: Sequence[Sequence[ChangeRequest]], release: int, files: Rows) -> Floats:
    """Return a row for each of `files` at a release, with the columns of PROCESS_MEASURES."""
    identities = files.tolist()
    columns = []
    for back in _RELEASES_BACK:
        earlier = requests[release - back] if release >= back else ()
        for kind in RequestType:
            counts = Counter(file for request in earlier if request.type is kind for file in _files_of(request))
            columns.append(np.array([counts[file] for file in identities], float))
    for kinds in (list(RequestType), *([kind] for kind in RequestType)):
        tallies = _tally([request for request in requests[release] if request.type in kinds])
        block = np.zeros((len(files), len(_Tally().row())))
        for row, file in enumerate(identities):
            if file in tallies:
                block[row] = tallies[file].row()
        columns.append(block)
    return np.column_stack(columns)


def _files_of(request: ChangeRequest) -> set[int]:
    return {file for package in request.packages for file in package.lines}


def _tally(requests: list[ChangeRequest]) -> dict[int, _Tally]:
    tallies: dict[int, _Tally] = {}
    for request in requests:
        files, developers = _files_of(request), {package.developer for package in request.packages}
        test_failures = sum(package.test_failures for package in request.packages)
        for file in files:
            tally = tallies.setdefault(file, _Tally())
            tally.requests += 1
            tally.packages += len(request.packages)
            tally.files |= files
            tally.developers |= developers
            tally.test_failures += test_failures
        for package in request.packages:
            for file, (added, deleted) in package.lines.items():
                tally = tallies[file]
                tally.own_packages += 1
                tally.experience += package.experience
                tally.lines_in += added
                tally.lines_out += deleted
    return tallies
