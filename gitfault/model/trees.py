"""Small regression trees as plain arrays. LightGBM grows them, but loading it would double the time of a push."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gitfault.history.columns import Floats, Ints, Matrix, Rows

LEAVES = 8
SPLITS = LEAVES - 1  # The answers to all of a tree's questions fit in one byte.
NODES = SPLITS + LEAVES  # The splits come first.


@dataclass(frozen=True, slots=True)
class Trees:
    """A row for each tree. Their leaves add up."""

    columns: Rows  # that each split asks about
    limits: Matrix
    children: Rows  # of each node: at most the limit, and above it. A leaf is its own child.
    values: Floats  # of each node: the mean of the leaves below it

    @classmethod
    def from_lists(cls, lists: Mapping[str, Any]) -> "Trees":
        return cls(
            np.array(lists.get("columns", ()), np.intp).reshape(-1, SPLITS),
            np.array(lists.get("limits", ()), np.float32).reshape(-1, SPLITS),
            np.array(lists.get("children", ()), np.intp).reshape(-1, NODES, 2),
            np.array(lists.get("values", ()), float).reshape(-1, NODES),
        )

    def as_lists(self) -> dict[str, Any]:
        return {name: getattr(self, name).ravel().tolist() for name in self.__dataclass_fields__}

    def __len__(self) -> int:
        return len(self.values)

    def predict(self, features: Matrix) -> Floats:
        *_, leaves = self._walk(np.tile(np.arange(2**SPLITS), (len(self), 1)))
        total = np.zeros(len(features))
        for values, answers in zip(np.take_along_axis(self.values, leaves, 1), self._answers(features), strict=True):
            total += values.take(answers)
        return total

    def contributions(self, features: Matrix) -> Floats:
        """Credit each step down a tree to the column that decided it."""
        totals = np.zeros(features.size)
        first_of_row = np.arange(len(features)) * features.shape[1]
        for nodes, below in pairwise(self._walk(self._answers(features))):
            steps = np.take_along_axis(self.values, below, 1) - np.take_along_axis(self.values, nodes, 1)
            columns = np.take_along_axis(self.columns, nodes % SPLITS, 1)
            totals += np.bincount((first_of_row + columns).ravel(), steps.ravel(), features.size)
        return totals.reshape(features.shape)

    def _answers(self, features: Matrix) -> Ints:
        """For each tree and row, a bit for each split."""
        by_column = np.ascontiguousarray(features.T)
        answers = np.zeros((len(self), len(features)), np.uint8)
        for bits, columns, limits in zip(answers, self.columns, self.limits, strict=True):
            for column, limit in zip(columns[::-1], limits[::-1], strict=True):
                bits += bits
                bits += (by_column[column] > limit).view(np.uint8)
        return answers

    def _walk(self, answers: Ints) -> Iterator[Ints]:
        nodes, trees = np.zeros(answers.shape, np.intp), np.arange(len(self))[:, None]
        yield nodes
        while (nodes < SPLITS).any():
            yield (nodes := self.children[trees, nodes, answers >> nodes & 1])


NO_TREES = Trees.from_lists({})
