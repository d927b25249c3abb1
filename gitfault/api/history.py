"""The public questions about the past."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.git.ranges import commits_of, read_range
from gitfault.history.method import Method
from gitfault.labels.reports import FixReport, LogEntry, list_fixes, method_log, trace_fixes
from gitfault.review.targets import find_row


@dataclass(frozen=True, slots=True)
class MethodLog:
    method: Method
    commits: tuple[LogEntry, ...]  # newest first


def fixes(
    path: Location = ".", range: str | None = None, *, at: str | None = None, **options: Unpack[Options]
) -> list[FixReport]:
    """List the commits that count as fixes, newest first."""
    project, _ = open_at(path, at, options)
    if range is None:
        return list_fixes(project.past(at or "HEAD"))
    change = read_range(project.repo, range, at=at)
    return list_fixes(project.past(change.tip), set(commits_of(project.repo, change)))


def szz(
    path: Location, commits: Sequence[str], *, at: str | None = None, **options: Unpack[Options]
) -> list[FixReport]:
    """Find the commits that brought in the bug that each of `commits` fixes, whatever its message says."""
    project, _ = open_at(path, at, options)
    ids = list(dict.fromkeys(project.resolve(revision).base for revision in each(commits)))
    project.mine([project.resolve(at or "HEAD").base, *ids])
    reports: dict[str, FixReport] = {}
    for tip in (at or "HEAD", *ids):  # A commit that `at` lacks is judged by its own past.
        if tip not in reports and (remaining := [commit for commit in ids if commit not in reports]):
            reports |= trace_fixes(project.past(tip), remaining)
    return [reports[commit] for commit in ids]


def log(
    path: Location, target: str, *, at: str | None = None, all: bool = False, **options: Unpack[Options]
) -> MethodLog:
    """List the commits that changed a method. With `all`, changes of comments or layout count too."""
    project, source = open_at(path, at, options)
    inventory = project.inventory(source)
    row = find_row(target, inventory, project.repo)
    return MethodLog(inventory[row], tuple(method_log(project.past(source), row, with_layout=all)))
