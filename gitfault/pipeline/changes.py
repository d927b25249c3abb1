"""Joins a change to the methods at its two ends."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from gitfault.git.objects import read_blobs, tree_files
from gitfault.history.columns import Rows, among
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE, id_numbers
from gitfault.pipeline.project import Project, Source
from gitfault.review.changes import differing, with_diff
from gitfault.review.results import RankedMethod

if TYPE_CHECKING:
    from gitfault.review.sources import MethodSources

_PATHS_ON_A_COMMAND_LINE = 50  # Windows allows 32,000 characters.


def touched(project: Project, source: Source, bases: Sequence[str]) -> Inventory:
    """Return the methods of `source` whose code none of the commits `bases` has."""
    project.mine([project.resolve(source).base, *bases])
    past, inventory = project.past(source), project.inventory(source)
    differs = differing(past.history, past.methods(past.moment), map(project.moment, bases))
    return inventory.take(np.flatnonzero(differs))


def located(project: Project, moment: Moment, rows: Rows) -> Inventory:
    """List some of the versions that are live at a moment. Only their own files are read for the lines."""
    history = moment.history
    files = moment.live_files.where(np.isin(moment.live_files.path, history.versions.path[rows]))
    return Inventory.of_versions(history, rows, files, project.lines_in(history, files))


def at_changed_lines(
    project: Project, source: Source, methods: Sequence[RankedMethod], base: str | None
) -> tuple[RankedMethod, ...]:
    """Point each method at its first line that differs from the base, and count the lines that do."""
    if not (methods and base):
        return tuple(with_diff(method, b"", None, b"") for method in methods)
    moment, ids = project.moment(base), id_numbers(method.id for method in methods)
    live, files = moment.history.versions.take(moment.live_versions), moment.live_files
    rows = moment.live_versions[among(live.id, ids) & np.isin(live.path, files.path[files.skipped == NONE])]
    before = {method.id: method for method in located(project, moment, rows).methods()}
    old = read_sources(project, base, (method.path for method in before.values()))
    new = read_sources(project, source, (method.path for method in methods))
    pairs = ((now, before.get(now.id)) for now in methods)
    return tuple(with_diff(now, new[now.path], then, old[then.path] if then else b"") for now, then in pairs)


def method_sources(project: Project, source: Source, methods: Sequence[Method]) -> "MethodSources":
    from gitfault.review.sources import MethodSources

    inventory = project.inventory(source)
    rows = np.flatnonzero(among(inventory.table.id, id_numbers(method.id for method in methods)))
    row_by_id = {method.id: row for method, row in zip(inventory.methods(rows), rows.tolist(), strict=True)}
    files = read_sources(project, source, (method.path for method in methods))
    return MethodSources(project.past(source), row_by_id, files)


def read_sources(project: Project, source: Source, paths: Iterable[str]) -> dict[str, bytes]:
    """Read files as `source` has them. One that can't be read is empty."""
    if not (wanted := set(paths)):
        return {}
    pending = project.resolve(source)
    few = len(wanted) <= _PATHS_ON_A_COMMAND_LINE
    files = tree_files(project.repo, pending.base, *wanted) if few else project.files(pending.base)
    blobs = {path: blob for blob, path in files if path in wanted}
    blobs |= {path: new for path, _, new in pending.changes if new and path in wanted}
    contents = read_blobs(project.repo, blobs, pending.contents)
    return {path: contents.get(path, b"") for path in wanted}
