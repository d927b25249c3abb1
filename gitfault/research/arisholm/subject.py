"""What the study needs to know of one project: its classes at each release that has a successor."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Ints
from gitfault.labels.past import LabelledPast
from gitfault.model.evaluation import Floats
from gitfault.research.arisholm.models import Instances
from gitfault.research.learners import Indices
from gitfault.research.metrics.class_table import class_tables
from gitfault.research.metrics.release_labels import CommitsByUnit, ReleaseLabels, flags
from gitfault.research.own_model import Methods
from gitfault.research.releases import Milestone, name_of
from gitfault.storage.cache import Cache


class ReleaseRows(NamedTuple):
    name: str
    classes: Instances
    methods: Methods
    class_of_method: Indices


@dataclass(frozen=True, slots=True)
class Subject:
    name: str
    cache: Cache
    releases: list[str]
    release: Indices  # of each class
    classes: Instances
    methods: Methods
    class_of_method: Indices

    @classmethod
    def of(cls, past: LabelledPast, parts: Sequence[ReleaseRows]) -> "Subject":
        counts = [len(part.classes.faulty) for part in parts]
        starts = np.cumsum(counts) - counts
        return cls(
            name_of(past.repo),
            past.cache,
            [part.name for part in parts],
            np.repeat(np.arange(len(parts)), counts),
            Instances(*(np.concatenate([getattr(p.classes, f.name) for p in parts]) for f in fields(Instances))),
            Methods(*(np.concatenate([getattr(p.methods, f.name) for p in parts]) for f in fields(Methods))),
            np.concatenate([part.class_of_method + start for part, start in zip(parts, starts, strict=True)]),
        )


def release_rows(
    past: LabelledPast, releases: Sequence[Milestone], wanted: range, test_failures: Mapping[str, int]
) -> Iterator[ReleaseRows]:
    positions = [release.position for release in releases]
    of_files, of_methods = (ReleaseLabels(past, positions, unit, as_of=past.moment) for unit in ("file", "method"))
    for number, (classes, x) in zip(wanted, class_tables(past, positions, wanted, test_failures), strict=True):
        snapshot = Snapshot(past, past.moment.back_at(positions[number]))
        faults = _fault_shares(snapshot.versions.method, of_methods.fixed_in(number + 1))
        methods = Methods(
            MethodFeatures(snapshot).matrix(), snapshot.statements, faults, np.full(len(snapshot), snapshot.moment.time)
        )
        row_of_path = {path: row for row, path in enumerate(classes.paths)}
        owners = np.array([row_of_path.get(path, -1) for path in past.history.texts(snapshot.versions.path)], np.intp)
        labelled = Instances(x, flags(classes.files, of_files.fixed_in(number + 1)))
        yield ReleaseRows(releases[number].name, labelled, methods.take(owners >= 0), owners[owners >= 0])


def _fault_shares(methods: Ints, fixes: CommitsByUnit) -> Floats:
    """As in the product, a fix that mends n methods counts 1/n for each."""
    reach = Counter(commit for commits in fixes.values() for commit in commits)
    shares = {method: sum(sorted(1 / reach[commit] for commit in commits)) for method, commits in fixes.items()}
    return np.array([shares.get(method, 0.0) for method in methods.tolist()])
