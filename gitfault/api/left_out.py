"""What gitfault did not rank or could not read, so that no list passes for more complete than it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gitfault.api.project import Project, Source
from gitfault.git.pathspecs import matching
from gitfault.git.ranges import Change, changed_paths
from gitfault.git.worktree import staged_paths
from gitfault.history.tables import NONE
from gitfault.languages import NAMES, SUFFIXES, suffix_of
from gitfault.languages.production import Role, role_of_path, source_root
from gitfault.review.push import SOURCE_FILES
from gitfault.review.results import UnreadFile
from gitfault.storage.cache import Entry, fingerprint

_KEPT_ENTRIES = 6


@dataclass(frozen=True, slots=True)
class SourceRoot:
    path: str
    role: Role
    files: int


def source_roots(project: Project, source: Source) -> tuple[SourceRoot, ...]:
    """Count the source files of each role below each root. A repeated `rank` gets them without the history."""
    pending = project.resolve(source)
    key = fingerprint(project.history_key, project.scope, pending.base, pending.changes)
    if entry := project.cache.read("roots", key):
        rows = entry.values
    else:
        past = project.past(source)
        paths = {file.path for file in project.files(pending.base) if file.path.endswith(SUFFIXES)}
        roles = {path: role_of_path(path) for path in paths if not project.scope.is_mined(path)}
        roles |= zip(past.history.texts(past.moment.live_files.path), past.roles(past.moment), strict=True)
        files = Counter((source_root(path).rstrip("/") or ".", role) for path, role in roles.items())
        rows = sorted((root, role, count) for (root, role), count in files.items())
        project.cache.write("roots", key, Entry(rows), keep=_KEPT_ENTRIES)
    return tuple(SourceRoot(root, Role(role), count) for root, role, count in rows)


def unread_files(
    project: Project, source: Source, bases: Sequence[str], pathspecs: Sequence[str] = ()
) -> tuple[UnreadFile, ...]:
    """List the production files that a range or the index changes, and that gitfault can't read."""
    if isinstance(source, str):
        # What a merge only brings in is equal to one of the bases.
        differing = [{*changed_paths(project.repo, Change(source, (base,)), SOURCE_FILES)} for base in bases]
        paths = [*set.intersection(*differing)] if differing else []
    else:
        paths = staged_paths(project.repo, SOURCE_FILES)
    if pathspecs and paths:
        paths = [*matching(project.repo, paths, pathspecs)]
    unread = [
        UnreadFile(path, f"{NAMES[suffix_of(path)]} is not supported")
        for path in paths
        if not path.endswith(SUFFIXES) and project.scope.seems_to_ship(path)
    ]
    if mined := set(filter(project.scope.is_mined, paths)):
        past = project.past(source)
        if (past.moment.live_files.skipped != NONE).any():
            files = past.production_files(past.moment)
            files = files.where(files.skipped != NONE)
            skipped = map(UnreadFile, past.history.texts(files.path), past.history.texts(files.skipped))
            unread += [file for file in skipped if file.path in mined]
    return tuple(sorted(unread, key=lambda file: file.path))
