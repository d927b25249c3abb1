"""The signatures of some methods as numbers. Many share a name or their parameters, and each is read once."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from gitfault.git.repository import encode
from gitfault.history.columns import Ints, Rows, numbered, spans
from gitfault.languages.measures import call_key

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Uses(NamedTuple):
    """A row for each use of a word by a method."""

    method: Rows
    word: Rows  # numbered from 0


class Names:
    def __init__(self, signatures: Sequence[str], of_method: Rows) -> None:
        parts = [signature.partition("(") for signature in signatures]
        self._names, name = numbered([name for name, _, _ in parts])
        self._parameters, parameters = numbered([parameters for _, _, parameters in parts])
        self._name_of_method, self._parameters_of_method = name[of_method], parameters[of_method]

    @cached_property
    def call_keys(self) -> Ints:
        """Without the arity."""
        return np.array([call_key(encode(name), 0) for name in self._names], np.uint32)[self._name_of_method]

    @cached_property
    def words(self) -> Uses:
        return _uses(self._names, self._name_of_method, _words)

    @cached_property
    def parameter_types(self) -> Uses:
        return _uses(self._parameters, self._parameters_of_method, lambda text: text.partition(")")[0].split(", "))


def _uses(texts: list[str], text_of_method: Rows, split: Callable[[str], list[str]]) -> Uses:
    words = [*map(split, texts)]
    counts = np.fromiter(map(len, words), np.intp)
    method, positions = spans((np.cumsum(counts) - counts)[text_of_method], counts[text_of_method])
    return Uses(method, numbered(chain.from_iterable(words))[1][positions])


@lru_cache(maxsize=100_000)
def _words(name: str) -> list[str]:
    return [*map(str.lower, _WORD.findall(name))]
