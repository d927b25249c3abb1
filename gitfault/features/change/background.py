"""What was known of each method, file and package before a change: its risk, and the faults of earlier changes.

A place's "standing" is its risk by the model of methods, whatever the change does to it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from gitfault.git.repository import encode
from gitfault.history.columns import Column, Floats, Ints, Rows, Table, distinct, exact, numbered
from gitfault.history.edits import Edits
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY
from gitfault.labels.induced import InducedFaults
from gitfault.labels.past import LabelledPast

REMEMBERED = 5 * 365 * DAY
_HALF_LIFE = 1000 * DAY
# Pseudo-counts, which keep a place with little code or few changes near the project's average
_AVERAGE_STATEMENTS, _AVERAGE_FAULTS = 10, 1


class Places(Table):
    """Methods, files or packages, in the order of their keys. A row of zeros means that nothing is known."""

    key = Column(np.uint64)  # a method's id, or a hash of a path
    statements = Column(np.int32)
    standing = Column(np.float32)  # the log of its expected faults for each statement, over the project's average
    top_share = Column(np.float32)  # the share of the project's statements in places with this standing or a higher one
    work = Column(np.float32)  # how much was lately written here
    fault_rate = Column(np.float32)  # the log of the faults that this work brought in, over the project's average
    fixes = Column(np.int32)  # that were traced to this work

    def find(self, keys: Ints) -> "Places":
        found = Places.zeros(len(keys))
        if len(self):
            nearest = self.take(np.minimum(np.searchsorted(self.key, keys), len(self) - 1))
            found.records[nearest.key == keys] = nearest.records[nearest.key == keys]
        return found


class Background(NamedTuple):
    methods: Places
    files: Places
    packages: Places

    @classmethod
    def empty(cls) -> "Background":
        return cls(Places.zeros(0), Places.zeros(0), Places.zeros(0))

    @classmethod
    def at(cls, past: LabelledPast, moment: Moment, log_density: Floats, induced: InducedFaults) -> "Background":
        """`log_density` is the standing risk of each of `past.methods(moment)`."""
        history, rows = past.history, past.methods(moment)
        live, totals = history.versions.take(rows), _Totals.at(past, moment, log_density, induced)
        paths, file = numbered(history.texts(live.path))
        folders, package_of_file = numbered(map(_folder, paths))

        def groups(identity: Ints, group_of_method: Rows, count: int) -> Rows:
            """For each version, the group in which its method or file is now, or `count` if that is gone."""
            group_of_identity = np.full(len(history.versions), count)
            group_of_identity[identity[rows]] = group_of_method
            return group_of_identity[identity]

        ids, method = np.unique(live.id, return_inverse=True)
        package = package_of_file[file]
        return cls(
            totals.places(ids, method, groups(history.versions.method, method, len(ids))),
            totals.places(_keys(paths), file, groups(history.versions.file, file, len(paths))),
            totals.places(_keys(folders), package, groups(history.versions.file, package, len(folders))),
        )

    def of(self, edits: Edits) -> "Background":
        """Return a row of each table for each edit, by where the method was before the change."""
        positions, path_of_edit = np.unique(edits.before.path, return_inverse=True)
        paths = edits.history.texts(positions)
        return Background(
            self.methods.find(edits.versions.id),
            self.files.find(_keys(paths)[path_of_edit]),
            self.packages.find(_keys(map(_folder, paths))[path_of_edit]),
        )


@dataclass(frozen=True, slots=True)
class _Totals:
    """The amounts that are summed over each place."""

    statements: Ints  # of each live method
    expected: Floats  # its expected faults, scaled so that the project's total is its number of statements
    changes: Rows  # the versions that recent commits made
    work: Floats  # of each change; older ones count less
    faults: Floats
    fixes: Rows  # with `faulty_versions`, as in `InducedFaults`
    faulty_versions: Rows

    @classmethod
    def at(cls, past: LabelledPast, moment: Moment, log_density: Floats, induced: InducedFaults) -> "_Totals":
        history = past.history
        statements = history.measures_of(past.methods(moment)).statements + 1
        expected = statements * np.exp(log_density)
        ages = moment.time - moment.times
        is_recent = moment.known & (ages <= REMEMBERED)
        changes = past.changes[is_recent[history.versions.commit[past.changes]]]
        versions = history.versions.take(changes)
        decay = np.exp2(-ages[versions.commit] / _HALF_LIFE)
        sizes = exact(np.sqrt(versions.written + 0.3 * versions.erased) * np.where(versions.signature > 0, 1, 0.3))
        # A large commit brings in fewer faults for each clause than a small one.
        work = sizes / np.maximum(np.bincount(versions.commit, sizes)[versions.commit], 1) ** 0.35
        counted = induced.known_at(moment) & is_recent[history.versions.commit[induced.versions]]
        return cls(
            statements,
            exact(expected * statements.sum() / expected.sum()),
            changes,
            exact(work * decay),
            exact(induced.faults(moment)[changes] * decay),
            induced.fixes[counted],
            induced.versions[counted],
        )

    def places(self, keys: Ints, place_of_method: Rows, place_of_version: Rows) -> Places:
        count, places = len(keys), Places.zeros(len(keys))
        places.key, places.statements = keys, np.bincount(place_of_method, self.statements)
        expected = np.bincount(place_of_method, self.expected)
        places.standing = np.log((expected + _AVERAGE_STATEMENTS) / (places.statements + _AVERAGE_STATEMENTS))
        _, level = np.unique(-places.standing, return_inverse=True)
        places.top_share = np.cumsum(np.bincount(level, places.statements))[level] / places.statements.sum()

        place = place_of_version[self.changes]
        work, faults = (np.bincount(place, amounts, count + 1)[:count] for amounts in (self.work, self.faults))
        usual_faults = work * self.faults.sum() / (self.work.sum() + 1e-9)
        places.work, places.fault_rate = work, np.log((faults + _AVERAGE_FAULTS) / (usual_faults + _AVERAGE_FAULTS))
        place_and_fix = distinct(place_of_version[self.faulty_versions] << 32 | self.fixes)
        places.fixes = np.bincount(place_and_fix >> 32, minlength=count + 1)[:count]
        return places.take(np.argsort(keys))


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


def _keys(paths: Iterable[str]) -> Ints:
    return np.frombuffer(b"".join(blake2b(encode(path), digest_size=8).digest() for path in paths), "<u8")
