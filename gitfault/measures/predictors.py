"""The measures that the model ranks by, under the topic that each speaks of.

Small constants in denominators are pseudo-counts: they keep a tiny method, file or package from looking extreme.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from gitfault.git.repository import encode
from gitfault.history.tables import LINE_HALF_LIVES_DAYS, Floats, Rows, Table
from gitfault.java.production import source_root
from gitfault.measures.activity import HALF_LIVES_DAYS, Activity, Kind
from gitfault.measures.calls import Calls
from gitfault.measures.snapshot import Snapshot

NEVER_DAYS = 10_000
_FOCUSED_COMMIT = 20  # methods
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Topic(StrEnum):
    OWN_FIXES = "own fixes"
    OWN_CHANGES = "own changes"
    NEW_CODE = "new code"
    FILE_FIXES = "file fixes"
    FILE_CHANGES = "file changes"
    PACKAGE = "package"
    BRANCHING = "branching"
    CONTENT = "content"
    COMMENTS = "comments"
    UNIQUENESS = "uniqueness"
    RESEMBLANCE = "resemblance"
    NEIGHBOURS = "neighbours"


_Predictor = tuple[Topic, str, Table]


class Predictors:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.activity = Activity(snapshot)
        self.calls = Calls(snapshot)
        self._size = snapshot.statements.astype(float)
        families = (
            self._own_history,
            self._ages,
            self._surroundings,
            self._code,
            self._uniqueness,
            self._resemblance,
            self._neighbours,
        )
        found = list(chain.from_iterable(family() for family in families))
        self.topics = [topic for topic, _, _ in found]
        self.columns = {name: column for _, name, column in found}

    def matrix(self, rows: Rows | slice = slice(None)) -> Table:
        return np.array([column[rows] for column in self.columns.values()], np.float32).T

    def _own_history(self) -> Iterator[_Predictor]:
        snapshot, activity = self.snapshot, self.activity
        for topic, kind in (
            (Topic.OWN_FIXES, Kind.FIXES),
            (Topic.OWN_CHANGES, Kind.CHANGES),
            (Topic.NEW_CODE, Kind.WRITING),
        ):
            for half_life in HALF_LIVES_DAYS:
                yield topic, f"{kind}_{half_life}", activity.heat(kind, half_life).of_method / (self._size + 3)
        yield Topic.OWN_FIXES, "fix_count", snapshot.by_method(activity.edits * activity.likelihood)
        yield Topic.OWN_CHANGES, "recent_change_count", snapshot.by_method(activity.edits * activity.decay[365])
        yield Topic.OWN_CHANGES, "change_count", snapshot.by_method(activity.edits)

    def _ages(self) -> Iterator[_Predictor]:
        snapshot, activity = self.snapshot, self.activity
        ages = snapshot.past.history.table("ages").take(snapshot.rows)
        waited = snapshot.days[snapshot.versions["commit"]]
        yield Topic.NEW_CODE, "mean_line_age", ages["mean_days"] + waited
        yield Topic.NEW_CODE, "age", snapshot.most_by_method(activity.days, default=NEVER_DAYS)
        for column, half_life in enumerate(LINE_HALF_LIVES_DAYS):
            fresh = ages["fresh"][:, column] * np.exp2(-waited / half_life)
            yield Topic.NEW_CODE, f"fresh_lines_{half_life}", fresh / (np.average(fresh, weights=self._size) + 1e-3)
        moved_in = 1 - snapshot.changed("written") / np.maximum(snapshot.changed("clauses"), 1)
        yield Topic.NEW_CODE, "born_extracted", snapshot.by_method(snapshot.is_birth * moved_in)
        yield Topic.NEW_CODE, "born_among", snapshot.by_method(snapshot.is_birth * activity.commit_size)

    def _surroundings(self) -> Iterator[_Predictor]:
        snapshot, activity = self.snapshot, self.activity
        file, file_size = snapshot.file_of_method, activity.file_statements
        roots: dict[str, int] = {}
        module = np.array([roots.setdefault(source_root(path), len(roots)) for path in snapshot.paths])

        def among(groups: Rows, heat: Floats, pseudo_size: int) -> Floats:
            return (np.bincount(groups, heat) / (np.bincount(groups, file_size) + pseudo_size))[groups[file]]

        for kind in Kind:
            for half_life in HALF_LIVES_DAYS:
                heat = activity.heat(kind, half_life).of_file
                topic = Topic.FILE_FIXES if kind is Kind.FIXES else Topic.FILE_CHANGES
                yield topic, f"file_{kind}_{half_life}", (heat / (file_size + 20))[file]
                yield Topic.PACKAGE, f"package_{kind}_{half_life}", among(snapshot.package_of_file, heat, 100)
        yield Topic.PACKAGE, "module_fixes", among(module, activity.heat(Kind.FIXES, 365).of_file, 300)

        idle = np.full(len(file_size) + 1, float(NEVER_DAYS))
        focused = activity.writes & (activity.commit_size <= _FOCUSED_COMMIT)
        np.minimum.at(idle, snapshot.file_of_change[focused], activity.days[focused])
        yield Topic.FILE_CHANGES, "file_idle_days", idle[file]
        outside_methods = (snapshot.changed("signature") == 0) & ~snapshot.is_birth
        yield (
            Topic.FILE_CHANGES,
            "field_changes",
            activity.by_file(outside_methods * activity.decay[365] / np.sqrt(activity.commit_size))[file],
        )
        work = activity.writes * activity.decay[1500] / activity.commit_size
        tested = snapshot.past.history.commits["test_files"][activity.commits] > 0
        yield (
            Topic.FILE_CHANGES,
            "changed_with_tests",
            ((activity.by_file(work * tested) + 0.1) / (activity.by_file(work) + 0.2))[file],
        )

    def _code(self) -> Iterator[_Predictor]:
        snapshot, own = self.snapshot, self.snapshot.own
        file, file_size = snapshot.file_of_method, self.activity.file_statements
        yield Topic.BRANCHING, "nesting", own["nesting"]
        yield Topic.BRANCHING, "catches", own["catches"]
        yield Topic.BRANCHING, "logic_density", own["logic"] / self._size
        yield (
            Topic.BRANCHING,
            "complexity_in_file",
            own["complexity"] / np.maximum.reduceat(own["complexity"], snapshot.first_of_file)[file],
        )
        for name in (
            "statements",
            "parameters",
            "local_variables",
            "deprecations",
            "null_returns",
            "locks",
            "is_constructor",
        ):
            yield Topic.CONTENT, name, own[name]
        for name in ("literals", "returns", "minuses", "characters", "call_sites"):
            yield Topic.CONTENT, f"{name}_density", own[name] / self._size
        yield Topic.CONTENT, "fan_out", self.calls.counts
        yield Topic.CONTENT, "share_of_file", self._size / file_size[file]
        yield Topic.COMMENTS, "comment_density", own["comment_lines"] / self._size
        yield Topic.COMMENTS, "doubts", own["doubts"]

    def _uniqueness(self) -> Iterator[_Predictor]:
        """Boilerplate is seldom wrong, and code that does what nothing else does is."""
        snapshot, calls, own = self.snapshot, self.calls, self.snapshot.own
        shape = np.bincount(calls.caller, calls.keys, len(snapshot)).astype(np.int64)
        for name in ("statements", "call_sites", "complexity", "assignments"):
            shape = shape * 1_000_003 + own[name]
        lookalikes = _count_of_equals(shape)
        yield Topic.UNIQUENESS, "lookalikes", lookalikes
        yield Topic.UNIQUENESS, "clones", _count_of_equals(snapshot.versions["digest"])
        yield (
            Topic.UNIQUENESS,
            "rare_calls",
            calls.over_calls(1 / np.maximum(np.bincount(calls.called, minlength=calls.size), 1)),
        )
        unique_share = np.bincount(snapshot.file_of_method, self._size / lookalikes) / self.activity.file_statements
        yield Topic.UNIQUENESS, "file_uniqueness", unique_share[snapshot.file_of_method]

    def _resemblance(self) -> Iterator[_Predictor]:
        """How the project's other methods fared that make the same calls, or bear the same words."""
        snapshot, calls = self.snapshot, self.calls
        heats = {
            kind: self.activity.heat(kind, half_life).of_method
            for kind, half_life in ((Kind.FIXES, 1500), (Kind.CHANGES, 365))
        }
        share = 1 / np.maximum(calls.counts, 1)
        for kind, heat in heats.items():
            lifts = _lifts_of_others(calls.caller, calls.called, heat * share, self._size * share, 30)
            yield Topic.RESEMBLANCE, f"{kind}_of_same_calls", np.bincount(calls.caller, lifts, len(snapshot)) * share
        worst = np.full(len(snapshot), -1.0)
        np.maximum.at(
            worst,
            calls.caller,
            _lifts_of_others(calls.caller, calls.called, heats[Kind.FIXES] * share**0.5, self._size * share**0.5, 30),
        )
        yield Topic.RESEMBLANCE, "fixes_of_worst_call", worst

        names, parameters = zip(*map(_words, snapshot.signatures), strict=True)
        for name, words, kind in (("name", names, Kind.FIXES), ("parameters", parameters, Kind.CHANGES)):
            counts = np.fromiter(map(len, words), np.intp)
            holder = np.repeat(np.arange(len(snapshot)), counts)
            _, word = np.unique(np.fromiter(chain.from_iterable(words), np.uint32), return_inverse=True)
            lifts = _lifts_of_others(holder, word, heats[kind], self._size, 60)
            yield (
                Topic.RESEMBLANCE,
                f"{kind}_of_same_{name}",
                np.bincount(holder, lifts, len(snapshot)) / np.maximum(counts, 1),
            )

    def _neighbours(self) -> Iterator[_Predictor]:
        snapshot, activity, calls = self.snapshot, self.activity, self.calls
        fan_in = calls.from_callers(np.ones(len(snapshot)))
        yield (
            Topic.NEIGHBOURS,
            "fixes_of_callees",
            calls.from_callees(activity.heat(Kind.FIXES, 1500).of_method / (fan_in + 1)),
        )
        yield (
            Topic.NEIGHBOURS,
            "writing_of_callees",
            calls.from_callees(activity.heat(Kind.WRITING, 60).of_method / (fan_in + 1)),
        )
        yield (
            Topic.NEIGHBOURS,
            "changes_of_callers",
            calls.from_callers(activity.heat(Kind.CHANGES, 365).of_method / np.maximum(calls.counts, 1)),
        )


def _count_of_equals(values: Table) -> Table:
    _, kind, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[kind]


def _lifts_of_others(holder: Rows, word: Rows, heat: Floats, size: Floats, pseudo_size: int) -> Floats:
    """For each use of a word, the log of the heat for each statement in the other methods that use it."""
    own_heat, own_size = heat[holder], size[holder]
    others_heat = np.maximum(np.bincount(word, own_heat)[word] - own_heat, 0)
    return np.log((others_heat + pseudo_size) / (np.bincount(word, own_size)[word] - own_size + pseudo_size))


@lru_cache(maxsize=200_000)
def _words(signature: str) -> tuple[list[int], list[int]]:
    """The words of the name, and the types of the parameters."""
    name, _, parameters = signature.partition("(")
    return [crc32(word.lower().encode()) for word in _WORD.findall(name)], list(
        map(crc32, encode(parameters.partition(")")[0]).split(b", "))
    )
