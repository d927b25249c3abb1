"""Joins calls to the methods that they may mean, by name and arity."""

import numpy as np

from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Ints, Numbers, exact, spans


class Calls:
    """Without types, a call is shared equally among the methods that fit it.

    Each distinct name and arity has a number. `own` gives that of each method, and `called` that of each call, which
    is made by the method at the same place in `caller`. `namesakes` counts the methods that have each number.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        history, versions = snapshot.past.history, snapshot.versions
        self.counts: Ints = versions.callees
        self.caller, positions = spans(versions.callees_offset, self.counts)
        self.keys: Ints = history.callees.key[positions]
        own_keys = snapshot.names.call_keys | np.minimum(snapshot.own.parameters, 15)
        distinct, numbers = np.unique(np.concatenate([own_keys, self.keys]), return_inverse=True)
        self.own, self.called, self.size = numbers[: len(snapshot)], numbers[len(snapshot) :], len(distinct)
        self.namesakes = np.bincount(self.own, minlength=self.size)

    def from_callers(self, amounts: Numbers) -> Floats:
        """Sum an amount over the methods that call each method."""
        sums = np.bincount(self.called, exact(amounts)[self.caller], self.size)
        return (sums / np.maximum(self.namesakes, 1))[self.own]

    def from_callees(self, amounts: Numbers) -> Floats:
        """Sum an amount over the project's methods that each method calls."""
        return self.over_calls(np.bincount(self.own, amounts, self.size) / np.maximum(self.namesakes, 1))

    def over_calls(self, of_key: Numbers) -> Floats:
        return np.bincount(self.caller, of_key[self.called], len(self.own)).astype(float)
