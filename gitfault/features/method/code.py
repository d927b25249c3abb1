"""Features from the code alone."""

import numpy as np

from gitfault.features.calls import Calls
from gitfault.features.method.topics import Family, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, UntypedArray

_COUNTS = {
    Topic.BRANCHING: ("nesting", "catches"),
    Topic.CONTENT: (
        "statements", "parameters", "local_variables", "deprecations", "null_returns", "locks", "is_constructor",
    ),
    Topic.COMMENTS: ("todo_comments",),
}  # fmt: skip
_DENSITIES = {
    Topic.BRANCHING: ("logic", "negations", "null_tests"),
    Topic.CONTENT: ("literals", "returns", "throws", "minuses", "assignments", "characters", "lines", "call_sites"),
    Topic.COMMENTS: ("comment_lines",),
}


def count_lookalikes(snapshot: Snapshot, calls: Calls) -> UntypedArray:
    """For each method, how many have its shape and make its calls."""
    shape = np.bincount(calls.caller, calls.keys, len(snapshot)).astype(np.int64)
    for name in ("statements", "call_sites", "complexity", "assignments"):
        shape = shape * 1_000_003 + getattr(snapshot.own, name)
    return _count_of_equals(shape)


def intricacy(snapshot: Snapshot, lookalikes: UntypedArray) -> Floats:
    """A first guess at how much can be wrong in each method, in statements' worth."""
    own = snapshot.own
    guess = (own.complexity + 0.5 * own.call_sites + 0.3 * own.comment_lines) / np.sqrt(lookalikes)
    return guess * (snapshot.statements.sum() / guess.sum())


def content(snapshot: Snapshot, calls: Calls, intricacy: Floats) -> Family:
    own, size, file = snapshot.own, snapshot.statements.astype(float), snapshot.file_of_method
    yield from ((topic, name, getattr(own, name)) for topic, names in _COUNTS.items() for name in names)
    yield from (
        (topic, f"{name}_density", getattr(own, name) / size) for topic, names in _DENSITIES.items() for name in names
    )
    yield Topic.BRANCHING, "paths_density", np.log1p(own.paths) / size
    most_in_file = np.maximum.reduceat(own.complexity, snapshot.first_of_file)
    yield Topic.BRANCHING, "complexity_in_file", own.complexity / most_in_file[file]
    yield Topic.CONTENT, "intricacy", intricacy / (size + 1)
    yield Topic.CONTENT, "is_one_liner", size <= 2
    yield Topic.CONTENT, "fan_out", calls.counts
    yield Topic.CONTENT, "library_calls", calls.over_calls(calls.namesakes == 0) / (size + 1)
    yield Topic.CONTENT, "share_of_file", size / snapshot.file_statements[file]
    for topic, name in ((Topic.BRANCHING, "complexity"), (Topic.COMMENTS, "todo_comments")):
        yield topic, f"file_{name}", (np.bincount(file, getattr(own, name)) / (snapshot.file_statements + 20))[file]


def uniqueness(snapshot: Snapshot, calls: Calls, lookalikes: UntypedArray) -> Family:
    """Boilerplate is seldom wrong, and code that does what nothing else does is."""
    yield Topic.UNIQUENESS, "lookalikes", lookalikes
    yield Topic.UNIQUENESS, "clones", _count_of_equals(snapshot.versions.digest)
    rarity = 1 / np.maximum(np.bincount(calls.called, minlength=calls.size), 1)
    yield Topic.UNIQUENESS, "rare_calls", calls.over_calls(rarity)
    unique_share = np.bincount(snapshot.file_of_method, snapshot.statements / lookalikes) / snapshot.file_statements
    yield Topic.UNIQUENESS, "file_uniqueness", unique_share[snapshot.file_of_method]


def _count_of_equals(values: UntypedArray) -> UntypedArray:
    _, kind, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[kind]
