"""Where does code still stand that a fix changed elsewhere?"""

from collections.abc import Sequence
from typing import Unpack

from gitfault.api.opening import Location, Options, each, open_at
from gitfault.errors import UsageError
from gitfault.git.ranges import read_range
from gitfault.pipeline import notes
from gitfault.pipeline.copies import in_paths, missed_by_change, missed_by_fixes, without_reviewed
from gitfault.pipeline.marks import is_checked_out, marks_for
from gitfault.unfixed_copies.findings import UnfixedCopies


def unfixed(
    path: Location = ".",
    range: str | None = None,
    *,
    paths: Sequence[str] = (),
    at: str | None = None,
    top: int | None = None,
    **options: Unpack[Options],
) -> UnfixedCopies:
    """List the places that past fixes missed, or that the commits of a range missed. The likeliest comes first."""
    if top is not None and top < 1:
        raise UsageError(f"top is {top}", hint="Ask for one finding at least.")
    project, source = open_at(path, at, options)
    on_range = []
    if range is None:
        copies = missed_by_fixes(project, source)
    else:
        change = read_range(project.repo, range, at=at)
        source, copies = change.tip, missed_by_change(project, change)
        on_range += [notes.EMPTY_RANGE] if change.is_empty else []
        on_range += [] if project.repo.bare or is_checked_out(project, source) else [notes.NOT_CHECKED_OUT]
    copies = in_paths(project, copies, each(paths))
    unreviewed = without_reviewed(copies, marks_for(project, source, at))
    return UnfixedCopies(
        commit=project.resolve(source).base,
        unfixed=tuple(unreviewed[:top]),
        found=len(unreviewed),
        reviewed=len(copies) - len(unreviewed),
        of_change=range is not None,
        notes=(*notes.on_project(project), *on_range),
    )
