"""Features from the code alone."""

from collections.abc import Iterator

import numpy as np

from gitfault.features.calls import Calls
from gitfault.features.feature import Feature, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Ints, count_equal


def count_same_shape(snapshot: Snapshot, calls: Calls) -> Ints:
    """For each method, how many methods have its size and branching, and make its calls."""
    own = snapshot.own
    shape = np.bincount(calls.caller, calls.keys, len(snapshot)).astype(np.int64)
    for counts in (own.statements, own.call_sites, own.complexity, own.assignments):
        shape = shape * 1_000_003 + counts
    return count_equal(shape)


def difficulty(snapshot: Snapshot, same_shape: Ints) -> Floats:
    """A first guess at how much can be wrong in each method, scaled so that the total is the number of statements."""
    own = snapshot.own
    guess = (own.complexity + 0.5 * own.call_sites + 0.3 * own.comment_lines) / np.sqrt(same_shape)
    return guess * (snapshot.statements.sum() / guess.sum())


def branching(snapshot: Snapshot) -> Iterator[Feature]:
    own, size = snapshot.own, snapshot.statements
    most_in_file = np.maximum.reduceat(own.complexity, snapshot.first_of_file)[snapshot.file_of_method]
    yield Feature(Topic.BRANCHING, "nesting", own.nesting)
    yield Feature(Topic.BRANCHING, "catches", own.catches)
    yield Feature(Topic.BRANCHING, "logic_density", own.logic / size)
    yield Feature(Topic.BRANCHING, "negations_density", own.negations / size)
    yield Feature(Topic.BRANCHING, "null_tests_density", own.null_tests / size)
    yield Feature(Topic.BRANCHING, "paths_density", np.log1p(own.paths) / size)
    yield Feature(Topic.BRANCHING, "complexity_in_file", own.complexity / most_in_file)
    yield Feature(Topic.BRANCHING, "file_complexity", _density_in_file(snapshot, own.complexity))


def content(snapshot: Snapshot, calls: Calls, difficulty: Floats) -> Iterator[Feature]:
    own, size = snapshot.own, snapshot.statements
    yield Feature(Topic.CONTENT, "statements", size)
    yield Feature(Topic.CONTENT, "parameters", own.parameters)
    yield Feature(Topic.CONTENT, "local_variables", own.local_variables)
    yield Feature(Topic.CONTENT, "deprecations", own.deprecations)
    yield Feature(Topic.CONTENT, "null_returns", own.null_returns)
    yield Feature(Topic.CONTENT, "locks", own.locks)
    yield Feature(Topic.CONTENT, "is_constructor", own.is_constructor)
    yield Feature(Topic.CONTENT, "literals_density", own.literals / size)
    yield Feature(Topic.CONTENT, "returns_density", own.returns / size)
    yield Feature(Topic.CONTENT, "throws_density", own.throws / size)
    yield Feature(Topic.CONTENT, "minuses_density", own.minuses / size)
    yield Feature(Topic.CONTENT, "assignments_density", own.assignments / size)
    yield Feature(Topic.CONTENT, "characters_density", own.characters / size)
    yield Feature(Topic.CONTENT, "lines_density", own.lines / size)
    yield Feature(Topic.CONTENT, "call_sites_density", own.call_sites / size)
    yield Feature(Topic.CONTENT, "difficulty", difficulty / (size + 1))
    yield Feature(Topic.CONTENT, "is_one_liner", size <= 2)
    yield Feature(Topic.CONTENT, "fan_out", calls.counts)
    yield Feature(Topic.CONTENT, "library_calls", calls.over_calls(calls.namesakes == 0) / (size + 1))
    yield Feature(Topic.CONTENT, "share_of_file", size / snapshot.file_statements[snapshot.file_of_method])


def comments(snapshot: Snapshot) -> Iterator[Feature]:
    own = snapshot.own
    yield Feature(Topic.COMMENTS, "todo_comments", own.todo_comments)
    yield Feature(Topic.COMMENTS, "comment_lines_density", own.comment_lines / snapshot.statements)
    yield Feature(Topic.COMMENTS, "file_todo_comments", _density_in_file(snapshot, own.todo_comments))


def uniqueness(snapshot: Snapshot, calls: Calls, same_shape: Ints) -> Iterator[Feature]:
    """Boilerplate is seldom wrong. Code that does what no other code does is wrong more often."""
    file = snapshot.file_of_method
    yield Feature(Topic.UNIQUENESS, "same_shape", same_shape)
    yield Feature(Topic.UNIQUENESS, "clones", count_equal(snapshot.versions.digest))
    rarity = 1 / np.maximum(np.bincount(calls.called, minlength=calls.size), 1)
    yield Feature(Topic.UNIQUENESS, "rare_calls", calls.over_calls(rarity))
    unique_share = np.bincount(file, snapshot.statements / same_shape) / snapshot.file_statements
    yield Feature(Topic.UNIQUENESS, "file_uniqueness", unique_share[file])


def _density_in_file(snapshot: Snapshot, counts: Ints) -> Floats:
    file = snapshot.file_of_method
    return (np.bincount(file, counts) / (snapshot.file_statements + 20))[file]
