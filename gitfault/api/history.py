"""The public questions about the past."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from gitfault.api.inspect import FixReport, LogEntry, list_fixes, method_log, trace_fixes
from gitfault.api.opening import Location, Options, each, find_row, open_at
from gitfault.git.ranges import commits_of, read_range
from gitfault.history.method import Method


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
        return list_fixes(project, at or "HEAD")
    change = read_range(project.repo, range, at=at)
    return list_fixes(project, change.tip, set(commits_of(project.repo, change)))


def szz(
    path: Location, commits: Sequence[str], *, at: str | None = None, **options: Unpack[Options]
) -> list[FixReport]:
    """Find the commits that brought in what each of `commits` mends, whatever its message says."""
    project, _ = open_at(path, at, options)
    return trace_fixes(project, each(commits), at or "HEAD")


def log(
    path: Location, target: str, *, at: str | None = None, all: bool = False, **options: Unpack[Options]
) -> MethodLog:
    """List the commits that changed a method. With `all`, changes of comments or layout count too."""
    project, source = open_at(path, at, options)
    inventory = project.inventory(source)
    row = find_row(target, inventory, project)
    return MethodLog(inventory[row], tuple(method_log(project, source, row, with_layout=all)))
