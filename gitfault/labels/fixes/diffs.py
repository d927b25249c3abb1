"""What a commit's diff looks like, from the mined history: the classifier's features, and hashes to find copies."""

import numpy as np

from gitfault.history.columns import Floats, Ints, Mask, Numbers, Rows, spans
from gitfault.history.tables import NONE, ChangeKind, History


class CommitDiffs:
    """The versions that some commits made. Every answer has one entry for each of these commits."""

    def __init__(self, history: History, commits: Rows) -> None:
        self._history, self._commits = history, history.commits.take(commits)
        # A commit's versions lie together, in the order of the commits.
        starts, ends = np.searchsorted(history.versions.commit, np.array([commits, commits + 1], np.int32))
        self._places, rows = spans(starts, ends - starts)
        self._versions = history.versions.take(rows)
        self._is_method = self._versions.signature > 0
        self._is_new, self._is_removed = self._has(ChangeKind.INTRODUCED), self._has(ChangeKind.REMOVED)
        self._is_edited = self._has(ChangeKind.BODY | ChangeKind.DECLARATION)

    def edited_methods(self) -> Floats:
        return self._sum(self._is_edited & self._is_method)

    def changes_code(self) -> Mask:
        """Whether more than comments, layout and places changed."""
        return self._sum(self._has(ChangeKind.CODE | ChangeKind.REMOVED)) > 0

    def features(self) -> dict[str, Floats]:
        features = {}
        for name, count in self._counts().items():
            features[name], features[f"any {name}"] = np.log1p(count), (count > 0).astype(float)
        is_small = (features["any edited methods"] > 0) & (features["edited methods"] < np.log1p(3.5))
        features["small edit with a test"] = is_small * features["any test files"]
        return features

    def change_hashes(self) -> Ints:
        """Equal for commits that make the same change, and the negative of that for one that undoes it."""
        digests, previous = self._history.versions.digest, self._versions.previous
        return self._wrapping_sum(self._versions.digest - digests[previous] * (previous != NONE))

    def base_hashes(self) -> Ints:
        """Equal for commits that change the very same versions, which only parallel branches can."""
        return self._wrapping_sum(_scrambled(self._versions.previous + 1))

    def signature_hashes(self) -> Ints:
        """Equal for commits that change methods of the same signatures."""
        return self._wrapping_sum(_scrambled(self._versions.signature + 1))

    def _counts(self) -> dict[str, Numbers]:
        commits, versions, is_method = self._commits, self._versions, self._is_method
        edited = self._is_edited & is_method
        return {
            "further production files": np.maximum(commits.production_files - 1, 0),
            "test files": commits.test_files,
            "new test files": commits.tests_added,
            "other files": commits.other_files - commits.changelog,
            "change logs": commits.changelog.astype(int),
            "new files": self._sum(self._is_new & ~is_method),
            "removed files": self._sum(self._is_removed & ~is_method),
            "edits outside methods": self._sum(self._is_edited & ~is_method),
            "edited methods": self._sum(edited),
            "new methods": self._sum(self._is_new & is_method),
            "removed methods": self._sum(self._is_removed & is_method),
            "edited declarations": self._sum(self._has(ChangeKind.DECLARATION) & is_method),
            "renamed or moved methods": self._sum(
                self._has(ChangeKind.RENAMED | ChangeKind.MOVED | ChangeKind.CLASS_MOVED)
            ),
            "clauses written": self._sum(versions.written * edited),
            "clauses erased": self._sum(versions.erased * edited),
            "clauses of new methods": self._sum(versions.written * self._is_new),
            "conditions changed": self._sum(versions.conditions_changed * edited),
        }

    def _has(self, change: ChangeKind) -> Mask:
        return np.asarray(self._versions.change & int(change) > 0)

    def _sum(self, values: Numbers) -> Floats:
        return np.bincount(self._places, values, len(self._commits)).astype(float)

    def _wrapping_sum(self, values: Ints) -> Ints:
        sums = np.zeros(len(self._commits), np.uint64)
        np.add.at(sums, self._places, values)
        return sums.view(np.int64)


def _scrambled(numbers: Ints) -> Ints:
    """Make sums of different numbers differ."""
    spread = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(spread ^ (spread >> np.uint64(29)))
