"""Features from what has happened to the method itself."""

import numpy as np

from gitfault.features.activity import Activity, Kind
from gitfault.features.method.topics import Family, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.tables import LINE_HALF_LIVES_DAYS

_NEVER_DAYS = 10_000


def changes(snapshot: Snapshot, activity: Activity) -> Family:
    size = snapshot.statements + 3.0
    for topic, kind, half_lives in (
        (Topic.OWN_FIXES, Kind.FIXES, (365, 1500)),
        (Topic.OWN_CHANGES, Kind.CHANGES, (365, 1500)),
        (Topic.AGE, Kind.WRITING, (60, 1500)),
    ):
        for half_life in half_lives:
            yield topic, f"{kind}_{half_life}", activity.heat(kind, half_life).of_method / size
    yield Topic.OWN_CHANGES, "busy_months", activity.busy_months.of_method / size
    yield Topic.OWN_CHANGES, "recent_change_count", snapshot.by_method(activity.edits * activity.decay[365])
    yield Topic.OWN_CHANGES, "change_count", snapshot.by_method(activity.edits)
    yield Topic.OWN_CHANGES, "idle_days", activity.days_since(activity.edits, never=_NEVER_DAYS)
    growth = activity.edits * (snapshot.changes.added - snapshot.changes.deleted) * activity.decay[1500]
    yield Topic.OWN_CHANGES, "growth", snapshot.by_method(growth).clip(0) / size
    work = activity.writes * np.sqrt(snapshot.changes.written + 1.0) * activity.decay[365]
    with_tests = work * (snapshot.past.history.commits.test_files[activity.commits] > 0)
    share = (snapshot.by_method(with_tests) + 1e-3) / (snapshot.by_method(work) + 2e-3)
    yield Topic.OWN_CHANGES, "written_with_tests", share


def ages(snapshot: Snapshot, activity: Activity) -> Family:
    at_last_change = snapshot.past.history.measures.take(snapshot.rows)
    waited = snapshot.days[snapshot.versions.commit]
    yield Topic.AGE, "mean_line_age", at_last_change.mean_age_days + waited
    yield Topic.AGE, "age", snapshot.most_by_method(activity.days, default=_NEVER_DAYS)
    for column, half_life in enumerate(LINE_HALF_LIVES_DAYS):
        fresh = at_last_change.fresh_share[:, column] * np.exp2(-waited / half_life)
        usual = np.average(fresh, weights=snapshot.statements)
        yield Topic.AGE, f"fresh_lines_{half_life}", fresh / (usual + 1e-3)
    moved_in = 1 - snapshot.changes.written / np.maximum(snapshot.changes.clauses, 1)
    yield Topic.AGE, "born_extracted", snapshot.by_method(snapshot.is_birth * moved_in)
    yield Topic.AGE, "born_among", snapshot.by_method(snapshot.is_birth * activity.commit_size)
