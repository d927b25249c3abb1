"""Features from what has happened to the method's file, package and module."""

import numpy as np

from gitfault.features.activity import Activity, Kind
from gitfault.features.method.topics import Family, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Rows, distinct, exact, numbered
from gitfault.languages.production import source_root

_FOCUSED_COMMIT = 60  # methods


def file(snapshot: Snapshot, activity: Activity, intricacy: Floats) -> Family:
    of_method, size = snapshot.file_of_method, snapshot.file_statements + 20.0
    for topic, kind, half_lives in (
        (Topic.FILE_FIXES, Kind.FIXES, (365, 1500)),
        (Topic.FILE_CHANGES, Kind.CHANGES, (60, 365)),
        (Topic.FILE_CHANGES, Kind.WRITING, (1500,)),
    ):
        for half_life in half_lives:
            yield topic, f"file_{kind}_{half_life}", (activity.heat(kind, half_life).of_file / size)[of_method]
    yield Topic.FILE_CHANGES, "file_busy_months", (activity.busy_months.of_file / size)[of_method]
    surprise = (activity.heat(Kind.FIXES, 1500).of_file + 100) / (np.bincount(of_method, intricacy) + 100)
    yield Topic.FILE_FIXES, "file_fixes_for_its_code", surprise[of_method]
    outside_methods = (snapshot.changes.signature == 0) & ~snapshot.is_birth
    field_changes = activity.by_file(outside_methods * activity.decay[365] / np.sqrt(activity.commit_size))
    yield Topic.FILE_CHANGES, "field_changes", field_changes[of_method]
    fixed = np.log1p(activity.heat(Kind.FIXES, 365).of_file / size)
    yield Topic.NEIGHBOURS, "fixes_of_cochanged_files", _of_cochanged(snapshot, activity, fixed)[of_method]


def package(snapshot: Snapshot, activity: Activity) -> Family:
    def among(groups: Rows, kind: Kind, half_life: int, pseudo_size: int) -> Floats:
        heat = np.bincount(groups, activity.heat(kind, half_life).of_file)
        return (heat / (np.bincount(groups, snapshot.file_statements) + pseudo_size))[groups[snapshot.file_of_method]]

    for kind, half_life in ((Kind.FIXES, 60), (Kind.FIXES, 1500), (Kind.CHANGES, 365), (Kind.WRITING, 60)):
        yield Topic.PACKAGE, f"package_{kind}_{half_life}", among(snapshot.package_of_file, kind, half_life, 100)
    _, modules = numbered(map(source_root, snapshot.paths))
    yield Topic.PACKAGE, "module_fixes", among(modules, Kind.FIXES, 365, 300)


def _of_cochanged(snapshot: Snapshot, activity: Activity, of_file: Floats) -> Floats:
    """For each file, a mean over the other files of its commits, in which recent and small commits count most."""
    count = len(of_file)
    counted = activity.writes & (snapshot.file_of_change < count) & (activity.commit_size <= _FOCUSED_COMMIT)
    pairs = distinct(activity.commits[counted].astype(np.int64) * count + snapshot.file_of_change[counted])
    commits, files = np.divmod(pairs, count)
    company = np.bincount(commits)[commits] - 1
    others = (np.bincount(commits, of_file[files])[commits] - of_file[files]) / np.maximum(company, 1)
    weights = np.exp2(-snapshot.days[commits] / 730) * (company > 0) / (company + 1)
    return np.bincount(files, exact(weights * others), count) / (np.bincount(files, exact(weights), count) + 0.2)
