"""Which version of the code `rank` reads, and which of its methods may be listed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.errors import InputError, UsageError
from gitfault.git.pathspecs import matching
from gitfault.git.ranges import read_range
from gitfault.history.columns import Mask, Rows, among
from gitfault.history.inventory import Inventory
from gitfault.history.releases import Release
from gitfault.history.tables import id_numbers
from gitfault.pipeline.changes import touched
from gitfault.pipeline.marks import marks_for
from gitfault.pipeline.project import Pending, Project, Source
from gitfault.review.changes import bases_since
from gitfault.review.marks import Mark, covered

LAST_RELEASE = "release"


@dataclass(frozen=True, slots=True)
class Candidates:
    """Each mask has a value for each row of an inventory."""

    chosen: Mask
    in_paths: Mask
    reviewed: Mask  # among the chosen
    total_statements: int  # that a budget is a share of

    @property
    def unreviewed(self) -> Rows:
        return np.flatnonzero(self.chosen & ~self.reviewed)


@dataclass(frozen=True, slots=True)
class CodeToRank:
    """A version of the code, and the commits that it is compared with."""

    project: Project
    source: Source
    at: str | None  # the revision of `--at`, after which nothing may be known
    marks: set[Mark]
    bases: tuple[str, ...] = ()  # Only methods that differ from all of these commits count.
    is_change: bool = False
    since: str | None = None
    last_patch: str | None = None  # a later release from the branch of `since`
    only: frozenset[str] | None = None  # the ids of the only methods that may be listed

    @classmethod
    def of(
        cls, project: Project, range: str | None, *, staged: bool, at: str | None, since: str | None
    ) -> "CodeToRank":
        if (range is not None) + staged + (since is not None) > 1:
            raise UsageError(
                "a range, --staged and --since each say which changes count", hint="Give only one of them."
            )
        if staged and at is not None:
            raise UsageError("the index is later than any commit", hint="Leave out --staged or --at.")
        if staged and project.repo.bare:
            raise InputError("a bare clone has no index", hint="Give a range instead, such as main..topic")
        if range is not None:
            change = read_range(project.repo, range, at=at)
            return cls(project, change.tip, at, marks_for(project, change.tip, at), change.bases, is_change=True)
        source = Pending.INDEX if staged else Pending.WORKING_TREE if at is None else at
        commit = project.resolve(source).base
        marks = marks_for(project, source, at)
        if staged:
            return cls(project, source, at, marks, (commit,), is_change=True)
        if since is None:
            return cls(project, source, at, marks)
        if since != LAST_RELEASE:
            bases, since = bases_since(project.repo, commit, since)
            return cls(project, source, at, marks, bases, since=since)
        release, *patches = _last_releases(project, source)
        last_patch = next((patch.name for patch in reversed(patches) if patch.commit != release.commit), None)
        return cls(project, source, at, marks, (release.commit,), since=release.name, last_patch=last_patch)

    def candidates(self, inventory: Inventory, pathspecs: Sequence[str]) -> Candidates:
        in_paths = np.ones(len(inventory), bool)
        if pathspecs:
            in_paths = inventory.in_files(matching(self.project.repo, inventory.paths, pathspecs))
        chosen = in_paths
        if self.bases:
            chosen = chosen & among(inventory.table.id, touched(self.project, self.source, self.bases).table.id)
        if self.only is not None:
            chosen = chosen & among(inventory.table.id, id_numbers(self.only))
        total = inventory.table.statements[chosen if self.is_change else in_paths].sum()
        return Candidates(chosen, in_paths, chosen & covered(inventory, self.marks), int(total))


def _last_releases(project: Project, source: Source) -> list[Release]:
    """Return the tags that branch from the mainline last, the earliest first."""
    releases = project.release_tags(project.past(source).moment)
    if not releases:
        raise InputError(
            "no tag looks like a release",
            hint="Run `git fetch --tags`, name the tags with fault.releaseTags, or give a revision: --since REV",
        )
    return [release for release in releases if release.position == releases[-1].position]
