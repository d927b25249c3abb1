"""What the user adds to the evidence: a pattern, and the exports of an issue tracker."""

import json
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.commits import messages
from gitfault.git.repository import Repository
from gitfault.git.worktree import working_file
from gitfault.labels.fixes.issues import Issue, Outcome, System, Tracker
from gitfault.settings import Settings
from gitfault.storage.cache import Cache, Entry, fingerprint

# Raise it with any change to how exports are read.
_KIND = "issues"


@dataclass(frozen=True)
class Export:
    name: str
    key: str
    stored: Entry

    @cached_property
    def issues(self) -> list[Issue]:
        return [
            Issue(System(system), issue_id, is_bug, kind, priority, severity, Outcome(outcome), reported, settled)
            for system, issue_id, is_bug, kind, priority, severity, outcome, reported, settled in json.loads(
                bytes(self.stored.buffers[0])
            )
        ]


class Sources:
    def __init__(self, repo: Repository, settings: Settings, cache: Cache) -> None:
        self._repo = repo
        self._pattern = settings.fix_pattern
        self._search = _compile(self._pattern) if self._pattern else None
        self.exports = [_load(name, _content(repo, name), cache) for name in settings.issues]
        self.key = fingerprint(self._pattern, settings.include, [export.key for export in self.exports])

    @property
    def has_pattern(self) -> bool:
        return self._search is not None

    def matches_pattern(self, message: str) -> bool:
        return bool(self._search and self._search(message))

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(issue for export in self.exports for issue in export.issues)

    @cached_property
    def head(self) -> str | None:
        return self._repo.find_commit("HEAD")

    @cached_property
    def overtaken_head(self) -> str | None:
        """HEAD, if issues were settled after it. It is the present, so it alone may know of them."""
        if not self.exports or not self.head:
            return None
        latest = max(export.stored.values["latest"] for export in self.exports)
        return self.head if latest > messages(self._repo, [self.head])[self.head].committed else None


def _compile(pattern: str) -> Callable[[str], object]:
    # The pattern may come with a stranger's repository, and RE2 takes linear time whatever it is given.
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors, options.case_sensitive = False, False
    try:
        search: Callable[[str], object] = re2.compile(f"(?m){pattern}", options).search
    except (re2.error, UnicodeError) as error:
        complaint = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise InputError(
            f"fault.fixPattern is {pattern!r}, which is no regular expression: {complaint}",
            hint="Use RE2's syntax, which has no lookaround or back references. A config file needs \\\\ for \\.",
        ) from error
    return search


def _content(repo: Repository, name: str) -> bytes:
    # Only a personal setting can name a file outside the repository. A link inside it is not followed.
    outside = name.startswith("~/") or Path(name).is_absolute()
    file = Path(name).expanduser() if outside else None if repo.bare else working_file(repo, name)
    try:
        if file:
            return file.read_bytes()
        if not (committed := repo.attempt("cat-file", "blob", f"HEAD:{Path(name).as_posix()}")).returncode:
            return committed.stdout
        complaint = "no such file, or a symbolic link"
    except OSError as error:
        complaint = error.strerror or str(error)
    raise InputError(
        f"can't read the tracker's export {name}: {complaint}",
        hint="fault.issues takes a path from the root of the repository, or in git config an absolute one.",
    )


def _load(name: str, content: bytes, cache: Cache) -> Export:
    key = fingerprint(blake2b(content).hexdigest())
    if not (entry := cache.read(_KIND, key)):
        from gitfault.labels.fixes.exports import read_export

        issues = read_export(name, content)
        rows = json.dumps([astuple(issue) for issue in issues], default=lambda member: member.value)
        entry = Entry({"latest": max(issue.settled or issue.reported or 0 for issue in issues)}, [rows.encode()])
        cache.write(_KIND, key, entry, keep=100)
    return Export(name, key, entry)
