"""The issues of all exports that the settings name. Each export is parsed once, and then kept in the cache."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from gitfault.errors import InputError
from gitfault.git.config import personal_entries
from gitfault.git.objects import read_large_file
from gitfault.git.repository import Repository
from gitfault.git.worktree import working_file
from gitfault.labels.trackers.issues import Issue, System, mentioned_ids
from gitfault.storage.cache import Cache, Entry, fingerprint

_CACHE_KIND = "issues"


@dataclass(frozen=True)
class Export:
    name: str
    key: str
    cached: Entry

    @classmethod
    def load(cls, name: str, content: bytes, cache: Cache) -> "Export":
        key = fingerprint(blake2b(content).hexdigest())
        if not (entry := cache.read(_CACHE_KIND, key)):
            from gitfault.labels.trackers.exports import read_export

            issues = read_export(name, content)
            entry = Entry(max(issue.known_since for issue in issues), [json.dumps(issues).encode()])
            cache.write(_CACHE_KIND, key, entry, keep=100)
        return cls(name, key, entry)

    @property
    def latest_date(self) -> int:
        return self.cached.values

    @cached_property
    def issues(self) -> list[Issue]:
        return list(map(Issue._make, json.loads(bytes(self.cached.buffers[0]))))


@dataclass(frozen=True)
class Tracker:
    """If two exports hold the same issue, the later one wins."""

    exports: Sequence[Export] = ()
    remotes: Sequence[str] = ()  # the "owner/name" of each remote

    @classmethod
    def load(cls, repo: Repository, names: Sequence[str], cache: Cache) -> "Tracker":
        exports = [Export.load(name, _read_file(repo, name), cache) for name in names]
        return cls(exports, _remotes(repo) if exports else ())

    @property
    def key(self) -> str:
        return fingerprint([export.key for export in self.exports], self.remotes)

    @cached_property
    def issues(self) -> list[Issue]:
        return list({(issue.system, issue.id): issue for export in self.exports for issue in export.issues}.values())

    def named(self, message: str) -> list[Issue]:
        return [self.issues[position] for position in self.positions(message)]

    def positions(self, message: str) -> list[int]:
        """Find the `issues` that a message names. If its subject names any, those of its body are only background."""
        for text in (message.partition("\n")[0], message):
            positions = [
                by_id[issue_id]
                for system, by_id in self._positions.items()
                for issue_id in mentioned_ids(text, system, self._own_repositories)
                if issue_id in by_id
            ]
            if positions:
                return list(dict.fromkeys(positions))
        return []

    @cached_property
    def _positions(self) -> dict[System, dict[str, int]]:
        positions: dict[System, dict[str, int]] = {}
        for position, issue in enumerate(self.issues):
            positions.setdefault(issue.system, {})[issue.id] = position
        return positions

    @cached_property
    def _own_repositories(self) -> set[str]:
        """The export's own addresses come first, because the remotes differ from clone to clone."""
        return {issue.repository for issue in self.issues if issue.repository} or set(self.remotes)


def _remotes(repo: Repository) -> list[str]:
    addresses = [value.lower() for key, value in personal_entries(repo, "remote") if value and key.endswith(".url")]
    found = (re.search(r"[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", address) for address in addresses)
    return sorted({repository[1] for repository in found if repository})


def _read_file(repo: Repository, name: str) -> bytes:
    # Only a personal setting can name a file outside the repository. A link inside it is not followed.
    is_outside = name.startswith("~/") or Path(name).is_absolute()
    try:
        if is_outside:
            return Path(name).expanduser().read_bytes()
        if not repo.bare and (file := working_file(repo, name)):
            return file.read_bytes()
        if (committed := read_large_file(repo, "HEAD", Path(name).as_posix())) is not None:
            return committed
        cause = "no such file, or a symbolic link"
    except OSError as error:
        cause = error.strerror or str(error)
    raise InputError(
        f"can't read the tracker's export {name}: {cause}",
        hint="fault.issues takes a path from the root of the repository, or in git config an absolute one.",
    )
