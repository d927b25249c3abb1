"""The production methods at one moment and the changes that led to them, as the columns that features are made of."""

from functools import cached_property

import numpy as np

from gitfault.features.names import Names
from gitfault.history.columns import Floats, Mask, Numbers, Rows, exact, numbered
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY, NONE, ChangeKind, Versions
from gitfault.labels.past import LabelledPast


class Snapshot:
    def __init__(self, past: LabelledPast, moment: Moment) -> None:
        self.past = past
        self.moment = moment
        self.rows = past.methods(moment)
        self.versions = past.history.versions.take(self.rows)
        self.own = past.history.measures_of(self.rows)
        self.statements = self.own.statements

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def days(self) -> Floats:
        """The age of each commit."""
        return (self.moment.time - self.moment.times) / DAY

    @cached_property
    def change_rows(self) -> Rows:
        """The known versions that introduced or changed code, also of methods that are gone by now."""
        changes = self.past.changes
        return changes[self.moment.known[self.past.history.versions.commit[changes]]]

    @cached_property
    def changes(self) -> Versions:
        return self.past.history.versions.take(self.change_rows)

    @cached_property
    def is_introduction(self) -> Mask:
        return self.changes.change & ChangeKind.INTRODUCED > 0

    @cached_property
    def method_of_change(self) -> Rows:
        """For each change, the position of its method, or the count of methods if it is not among them."""
        return self._position_by_identity[self.changes.method]

    def by_method(self, amounts: Numbers) -> Floats:
        """Sum an amount for each change over each method."""
        sums = np.bincount(self.method_of_change, exact(amounts), len(self) + 1).astype(float)
        return sums[self.position_of_identity]

    def most_by_method(self, amounts: Numbers, default: float) -> Floats:
        most = np.full(len(self) + 1, -np.inf)
        np.maximum.at(most, self.method_of_change, amounts.astype(float))
        return np.where(np.isinf(most), default, most)[self.position_of_identity]

    @cached_property
    def position_of_identity(self) -> Rows:
        """Each method's own position. A merge can leave two methods with one identity, which then share one."""
        return self._position_by_identity[self.versions.method]

    @cached_property
    def file_of_method(self) -> Rows:
        """Number the files from 0, in the order of their paths."""
        paths = self.versions.path
        return np.cumsum(np.concatenate([[0], paths[1:] != paths[:-1]])[: len(paths)])

    @cached_property
    def first_of_file(self) -> Rows:
        return np.flatnonzero(np.diff(self.file_of_method, prepend=-1))

    @cached_property
    def file_of_change(self) -> Rows:
        """For each change, the file in which its method is now or was last, or the count of files if that is gone."""
        live, count = self.moment.live_files, len(self.first_of_file)
        identities = live.file[np.searchsorted(live.path, self.versions.path[self.first_of_file])]
        number = np.full(len(self.past.history.versions), count)
        number[identities[identities != NONE]] = np.flatnonzero(identities != NONE)
        now = np.append(self.file_of_method, count)[self.method_of_change]
        return np.where(now < count, now, number[self.changes.file])

    @cached_property
    def paths(self) -> list[str]:
        """One for each file."""
        return self.past.history.texts(self.versions.path[self.first_of_file])

    @cached_property
    def signatures(self) -> list[str]:
        return self.past.history.texts(self.versions.signature)

    @cached_property
    def names(self) -> Names:
        signatures, of_method = np.unique(self.versions.signature, return_inverse=True)
        return Names(self.past.history.texts(signatures), of_method)

    @cached_property
    def file_statements(self) -> Floats:
        return np.bincount(self.file_of_method, self.statements).astype(float)

    @cached_property
    def package_of_file(self) -> Rows:
        return numbered(path.rpartition("/")[0] for path in self.paths)[1]

    @cached_property
    def _position_by_identity(self) -> Rows:
        positions = np.full(len(self.past.history.versions), len(self))
        positions[self.versions.method] = np.arange(len(self))
        return positions
