"""What the study needs to know of one project: its classes at each release that has a successor."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Ints, Rows
from gitfault.labels.past import LabelledPast
from gitfault.research.arisholm.models import ClassRows
from gitfault.research.metrics.classes import class_tables
from gitfault.research.metrics.release_labels import CommitsByUnit, ReleaseLabels, flags
from gitfault.research.own_model import OwnModelRows
from gitfault.research.releases import Milestone
from gitfault.storage.cache import Cache


class ReleaseClasses(NamedTuple):
    name: str
    classes: ClassRows
    methods: OwnModelRows
    class_of_method: Rows


@dataclass(frozen=True, slots=True)
class ArisholmData:
    name: str
    cache: Cache
    releases: list[str]
    release: Rows  # of each class
    classes: ClassRows
    methods: OwnModelRows
    class_of_method: Rows

    @classmethod
    def of(cls, name: str, past: LabelledPast, parts: Sequence[ReleaseClasses]) -> "ArisholmData":
        counts = [len(part.classes.faulty) for part in parts]
        starts = np.cumsum(counts) - counts
        return cls(
            name,
            past.cache,
            [part.name for part in parts],
            np.repeat(np.arange(len(parts)), counts),
            ClassRows(*(np.concatenate([getattr(p.classes, f.name) for p in parts]) for f in fields(ClassRows))),
            OwnModelRows(*(np.concatenate([getattr(p.methods, f.name) for p in parts]) for f in fields(OwnModelRows))),
            np.concatenate([part.class_of_method + start for part, start in zip(parts, starts, strict=True)]),
        )


def release_rows(
    past: LabelledPast, releases: Sequence[Milestone], wanted: range, test_failures: Mapping[str, int]
) -> Iterator[ReleaseClasses]:
    positions = [release.position for release in releases]
    of_files, of_methods = (ReleaseLabels(past, positions, unit, as_of=past.moment) for unit in ("file", "method"))
    for number, (classes, x) in zip(wanted, class_tables(past, positions, wanted, test_failures), strict=True):
        snapshot = Snapshot(past, past.moment.back_at(positions[number]))
        faults = _fault_shares(snapshot.versions.method, of_methods.fixed_in(number + 1))
        methods = OwnModelRows(
            MethodFeatures(snapshot).matrix(), snapshot.statements, faults, np.full(len(snapshot), snapshot.moment.time)
        )
        row_of_path = {path: row for row, path in enumerate(classes.paths)}
        owners = np.array([row_of_path.get(path, -1) for path in past.history.texts(snapshot.versions.path)], np.intp)
        labelled = ClassRows(x, flags(classes.files, of_files.fixed_in(number + 1)))
        yield ReleaseClasses(releases[number].name, labelled, methods.take(owners >= 0), owners[owners >= 0])


def _fault_shares(methods: Ints, fixes: CommitsByUnit) -> Floats:
    """As in the product, a fix that changes n methods counts 1/n for each."""
    reach = Counter(commit for commits in fixes.values() for commit in commits)
    shares = {method: sum(sorted(1 / reach[commit] for commit in commits)) for method, commits in fixes.items()}
    return np.array([shares.get(method, 0.0) for method in methods.tolist()])
