"""Finds the terms of many messages at once. A term is two neighbouring words, or a word with a mark for its place."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from gitfault.history.columns import Floats, Rows
from gitfault.labels.fixes.wording import END_OF_SUBJECT, KIND_OF, words_of

UNKNOWN, _ANYWHERE, _IN_SUBJECT, _FIRST = _MARKS = "?", "*", "s:", "^"
_PREFIXES = ("<id>", "<url>", "<number>", "<hash>", END_OF_SUBJECT)  # The first word is the one after these.


class Found(NamedTuple):
    messages: Rows  # with `terms`, each term of each message once
    terms: Rows
    damping: Floats  # for each message; it keeps a long one from convincing by its length alone


class Vocabulary:
    """Numbers the words, and by them the terms. Each word also stands for its kind."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(dict.fromkeys([*_MARKS, *_PREFIXES, *KIND_OF, *KIND_OF.values(), *words]))
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._kinds = self._numbered(map(KIND_OF.get, self._words, self._words))
        self.term_count = len(self._words) ** 2

    def terms(self, firsts: Iterable[str], seconds: Iterable[str]) -> Rows:
        return self._numbered(firsts) * len(self._words) + self._numbered(seconds)

    def spelling(self, term: int) -> tuple[str, str]:
        first, second = divmod(term, len(self._words))
        return self._words[first], self._words[second]

    def find(self, texts: Sequence[str]) -> Found:
        lists = list(map(words_of, texts))
        lengths = np.fromiter(map(len, lists), np.intp, len(lists))
        words, owners = self._numbered(chain.from_iterable(lists)), np.repeat(np.arange(len(lists)), lengths)
        in_subject = np.flatnonzero(np.cumsum(words == self._numbers[END_OF_SUBJECT]) == owners)
        followed = np.flatnonzero(owners[1:] == owners[:-1])
        proper = np.flatnonzero(~np.isin(words, self._numbered(_PREFIXES), kind="table"))
        first = proper[np.diff(owners[proper], prepend=-1) > 0]
        size, starts, keys = len(self._words), owners * self.term_count, []
        for form in (words, self._kinds[words]):
            own = starts + form
            keys += [
                own + self._numbers[_ANYWHERE] * size,
                own[in_subject] + self._numbers[_IN_SUBJECT] * size,
                own[first] + self._numbers[_FIRST] * size,
                own[followed + 1] + form[followed] * size,
            ]
        ordered = np.sort(np.concatenate(keys))
        messages, terms = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], self.term_count)
        return Found(messages, terms, (3.0 * lengths + 10) ** -0.25)

    def _numbered(self, words: Iterable[str]) -> Rows:
        return np.fromiter(map(self._numbers.get, words, repeat(self._numbers[UNKNOWN])), np.intp)
