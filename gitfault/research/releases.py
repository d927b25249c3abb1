"""Chooses the releases at which a dataset or a study measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from gitfault.errors import InputError, UsageError
from gitfault.git.refs import Tag
from gitfault.git.repository import Repository
from gitfault.history.moment import Moment, day_of
from gitfault.history.releases import Release, one_for_each_base, release_tags, snapshots
from gitfault.labels.past import LabelledPast

_CHOICES = "--releases takes all, major, snapshots, or names and globs of tags with commas between them."


@dataclass(frozen=True, slots=True)
class Milestone:
    name: str
    position: int  # on the mainline


def choose_releases(
    past: LabelledPast, tags: Sequence[Tag], wanted: Sequence[str], *, at_least: int
) -> list[Milestone]:
    """`wanted` is one of `all`, `major` and `snapshots`, or else names and globs of tags."""
    if not wanted:
        raise UsageError("--releases is empty", hint=_CHOICES)
    chosen = _releases(past, tags, wanted)
    if len(chosen) < at_least:
        found = ", ".join(release.name for release in chosen) or "none"
        raise InputError(
            f"too few releases in {repo_name(past.repo)}: "
            f"this needs {at_least}, and `{','.join(wanted)}` gives {found}",
            hint=f"{_CHOICES} Snapshots need no tags, and come every four to eight months.",
        )
    return chosen


def repo_name(repo: Repository) -> str:
    folder = repo.root.parent if repo.root.name == ".git" else repo.root
    return folder.name.removesuffix(".git")


def _releases(past: LabelledPast, tags: Sequence[Tag], wanted: Sequence[str]) -> list[Milestone]:
    if list(wanted) not in (["all"], ["major"], ["snapshots"]):
        found = release_tags(past.repo, past.moment, tags, wanted)
        if unknown := [glob for glob in wanted if not any(fnmatchcase(release.name, glob) for release in found)]:
            raise InputError(f"no tag in this history matches {unknown[0]!r}", hint=_CHOICES)
    else:
        found = release_tags(past.repo, past.moment, tags, past.settings.release_tags)
        if wanted[0] == "snapshots":
            return _snapshots(past.moment, one_for_each_base(found))
        if wanted[0] == "major":
            found = _one_for_each_major(found)
    return [Milestone(release.name, release.position) for release in one_for_each_base(found)]


def date_of(moment: Moment) -> str:
    return day_of(moment.observed_until).isoformat()


def _one_for_each_major(tags: Sequence[Release]) -> list[Release]:
    """Keep the first tag of each X.0.0, which may be spelled X.0 or X."""
    first: dict[int, Release] = {}
    for tag in tags:
        if tag.version and tag.version[0] and not any(tag.version[1:]):
            first.setdefault(tag.version[0], tag)
    return list(first.values())


def _snapshots(moment: Moment, releases: list[Release]) -> list[Milestone]:
    names = {release.position: release.name for release in releases}
    return [
        Milestone(names.get(at) or date_of(moment.back_at(at)), at)
        for at in snapshots(moment.calendar_of_all_commits, releases)
    ]
