"""Features from what has happened to the method itself, and to its file, package and module."""

from collections.abc import Iterator

import numpy as np

from gitfault.features.activity import Activity, ActivityKind
from gitfault.features.feature import Direction, Feature, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Rows, distinct, exact, numbered
from gitfault.history.tables import LINE_HALF_LIVES_DAYS
from gitfault.languages.production import source_root

_FIXES, _CHANGES, _WRITING = ActivityKind.FIXES, ActivityKind.CHANGES, ActivityKind.WRITING
_RAISES, _LOWERS = Direction.RAISES, Direction.LOWERS
_NEVER_DAYS = 10_000
_MOST_METHODS_OF_A_FOCUSED_COMMIT = 60


def own_changes(snapshot: Snapshot, activity: Activity) -> Iterator[Feature]:
    size, changes = snapshot.statements + 3.0, snapshot.changes
    for topic, kind, half_lives in (
        (Topic.OWN_FIXES, _FIXES, (365, 1500)),
        (Topic.OWN_CHANGES, _CHANGES, (365, 1500)),
        (Topic.AGE, _WRITING, (60, 1500)),
    ):
        for half_life in half_lives:
            yield Feature(topic, f"{kind}_{half_life}", activity.recent(kind, half_life).of_method / size, _RAISES)
    yield Feature(Topic.OWN_CHANGES, "busy_months", activity.busy_months.of_method / size, _RAISES)
    recent_count = snapshot.by_method(activity.edits * activity.decay[365])
    yield Feature(Topic.OWN_CHANGES, "recent_change_count", recent_count, _RAISES)
    yield Feature(Topic.OWN_CHANGES, "change_count", snapshot.by_method(activity.edits), _RAISES)
    yield Feature(Topic.OWN_CHANGES, "idle_days", activity.days_since(activity.edits, never=_NEVER_DAYS), _LOWERS)
    growth = activity.edits * (changes.added - changes.deleted) * activity.decay[1500]
    yield Feature(Topic.OWN_CHANGES, "growth", snapshot.by_method(growth).clip(0) / size, _RAISES)
    work = activity.writes * np.sqrt(changes.written + 1.0) * activity.decay[365]
    with_tests = work * (snapshot.past.history.commits.test_files[activity.commits] > 0)
    yield Feature(Topic.OWN_CHANGES, "written_with_tests", snapshot.by_method(with_tests) / size, _RAISES)


def ages(snapshot: Snapshot, activity: Activity) -> Iterator[Feature]:
    at_last_change = snapshot.past.history.measures.take(snapshot.rows)
    days_unchanged = snapshot.days[snapshot.versions.commit]
    yield Feature(Topic.AGE, "mean_line_age", at_last_change.mean_age_days + days_unchanged, _LOWERS)
    yield Feature(Topic.AGE, "age", snapshot.most_by_method(activity.days, default=_NEVER_DAYS))
    for column, half_life in enumerate(LINE_HALF_LIVES_DAYS):
        fresh = at_last_change.fresh_share[:, column] * np.exp2(-days_unchanged / half_life)
        usual = np.average(fresh, weights=snapshot.statements)
        yield Feature(Topic.AGE, f"fresh_lines_{half_life}", fresh / (usual + 1e-3), _RAISES)
    moved_in = 1 - snapshot.changes.written / np.maximum(snapshot.changes.clauses, 1)
    yield Feature(Topic.AGE, "share_from_older_code", snapshot.by_method(snapshot.is_introduction * moved_in))
    first_commit_size = snapshot.by_method(snapshot.is_introduction * activity.commit_size)
    yield Feature(Topic.AGE, "methods_in_first_commit", first_commit_size)


def of_file(snapshot: Snapshot, activity: Activity, difficulty: Floats) -> Iterator[Feature]:
    file, size = snapshot.file_of_method, snapshot.file_statements + 20.0
    for topic, kind, half_lives in (
        (Topic.FILE_FIXES, _FIXES, (365, 1500)),
        (Topic.FILE_CHANGES, _CHANGES, (60, 365)),
        (Topic.FILE_CHANGES, _WRITING, (1500,)),
    ):
        for half_life in half_lives:
            density = activity.recent(kind, half_life).of_file / size
            yield Feature(topic, f"file_{kind}_{half_life}", density[file], _RAISES)
    yield Feature(Topic.FILE_CHANGES, "file_busy_months", (activity.busy_months.of_file / size)[file], _RAISES)
    fixes_for_difficulty = (activity.recent(_FIXES, 1500).of_file + 100) / (np.bincount(file, difficulty) + 100)
    yield Feature(Topic.FILE_FIXES, "file_fixes_for_its_code", fixes_for_difficulty[file], _RAISES)
    outside_methods = (snapshot.changes.signature == 0) & ~snapshot.is_introduction
    field_changes = activity.by_file(outside_methods * activity.decay[365] / np.sqrt(activity.commit_size))
    yield Feature(Topic.FILE_CHANGES, "field_changes", field_changes[file], _RAISES)
    cochanged = _mean_of_cochanged_files(snapshot, activity, np.log1p(activity.recent(_FIXES, 365).of_file / size))
    yield Feature(Topic.NEIGHBOURS, "fixes_of_cochanged_files", cochanged[file], _RAISES)


def of_package(snapshot: Snapshot, activity: Activity) -> Iterator[Feature]:
    def density(group_of_file: Rows, kind: ActivityKind, half_life: int, pseudo_size: int) -> Floats:
        amounts = np.bincount(group_of_file, activity.recent(kind, half_life).of_file)
        sizes = np.bincount(group_of_file, snapshot.file_statements) + pseudo_size
        return (amounts / sizes)[group_of_file[snapshot.file_of_method]]

    for kind, half_life in ((_FIXES, 60), (_FIXES, 1500), (_CHANGES, 365), (_WRITING, 60)):
        values = density(snapshot.package_of_file, kind, half_life, 100)
        yield Feature(Topic.PACKAGE, f"package_{kind}_{half_life}", values, _RAISES)
    _, module_of_file = numbered(map(source_root, snapshot.paths))
    yield Feature(Topic.PACKAGE, "module_fixes", density(module_of_file, _FIXES, 365, 300), _RAISES)


def _mean_of_cochanged_files(snapshot: Snapshot, activity: Activity, values: Floats) -> Floats:
    """For each file, a mean over the other files of its commits, in which recent and small commits count most."""
    count = len(values)
    is_focused = activity.commit_size <= _MOST_METHODS_OF_A_FOCUSED_COMMIT
    counted = activity.writes & (snapshot.file_of_change < count) & is_focused
    commits, files = np.divmod(distinct(activity.commits[counted] * count + snapshot.file_of_change[counted]), count)
    other_files = np.bincount(commits)[commits] - 1
    mean_of_others = (np.bincount(commits, values[files])[commits] - values[files]) / np.maximum(other_files, 1)
    weights = np.exp2(-snapshot.days[commits] / 730) * (other_files > 0) / (other_files + 1)
    total = np.bincount(files, exact(weights * mean_of_others), count)
    return total / (np.bincount(files, exact(weights), count) + 0.2)
