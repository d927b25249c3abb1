"""Joins calls to the methods that they may mean, by name and arity."""

import numpy as np

from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, UntypedArray, exact, spans


class Calls:
    """Without types, a call is shared equally among the methods that fit it."""

    def __init__(self, snapshot: Snapshot) -> None:
        history, versions = snapshot.past.history, snapshot.versions
        self.counts: UntypedArray = versions.callees
        self.caller, positions = spans(versions.callees_offset, self.counts)
        self.keys: UntypedArray = history.callees.key[positions]
        own_keys = snapshot.names.call_keys | np.minimum(snapshot.own.parameters, 15)
        distinct, numbers = np.unique(np.concatenate([own_keys, self.keys]), return_inverse=True)
        self.own, self.called, self.size = numbers[: len(snapshot)], numbers[len(snapshot) :], len(distinct)
        self.namesakes = np.bincount(self.own, minlength=self.size)

    def from_callers(self, amounts: UntypedArray) -> Floats:
        """Sum an amount over the methods that call each method."""
        return (np.bincount(self.called, exact(amounts)[self.caller], self.size) / np.maximum(self.namesakes, 1))[
            self.own
        ]

    def from_callees(self, amounts: UntypedArray) -> Floats:
        """Sum an amount over the project's methods that each method calls."""
        return self.over_calls(np.bincount(self.own, amounts, self.size) / np.maximum(self.namesakes, 1))

    def over_calls(self, of_key: UntypedArray) -> Floats:
        return np.bincount(self.caller, of_key[self.called], len(self.own)).astype(float)
