"""The shipped logistic model of a commit's message and diff. training/train_fixes.py makes it.

A term is two neighbouring words, or one word with a mark for its place in the message.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gitfault.history.columns import Floats, Ints, Rows
from gitfault.labels.fixes.glossary import Meaning, look_up
from gitfault.labels.fixes.messages import END_OF_SUBJECT, GROUP_OF, DeclaredType, ParsedMessage, words_in_message

THRESHOLD = 0.5
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Weights and scores are whole thousandths of a log-odds, so that no sum depends on its order.
UNIT = 1000
_BATCH = 500  # messages, whose terms then fit the processor's cache

# These are set, not learnt: few of the labelled commits are Conventional, or in another language than English.
_WEIGHT_OF_TYPE = {DeclaredType.NOTHING: 0, DeclaredType.FIX: 2 * UNIT, DeclaredType.OTHER: -3 * UNIT}
_LEAST_SCORE = {Meaning.FIX: 5 * UNIT // 2, Meaning.SYMPTOM: 3 * UNIT // 2}
_MOST_SCORE = {Meaning.OTHER_WORK: -2 * UNIT, Meaning.NOT_THE_PRODUCT: -4 * UNIT}

UNKNOWN, _ANYWHERE, _IN_SUBJECT, _FIRST = _PLACES = "?", "*", "s:", "^"
_PREFIXES = ("<id>", "<url>", "<number>", "<hash>", END_OF_SUBJECT)  # The first word is the one after these.


def chances(scores: Ints) -> Floats:
    return np.round(0.5 + 0.5 * np.tanh(scores / (2 * UNIT)), 3)


class FoundTerms(NamedTuple):
    messages: Rows  # with `terms`, each term of each message once
    terms: Rows
    damping: Floats  # for each message; it keeps a long one from scoring high by its length alone


class Vocabulary:
    """Numbers the words, and by them the terms. Each word also stands for its group."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(dict.fromkeys([*_PLACES, *_PREFIXES, *GROUP_OF, *GROUP_OF.values(), *words]))
        self._numbers = {word: number for number, word in enumerate(self._words)}
        self._groups = self._numbered(map(GROUP_OF.get, self._words, self._words))
        self.term_count = len(self._words) ** 2

    def terms(self, firsts: Iterable[str], seconds: Iterable[str]) -> Rows:
        return self._numbered(firsts) * len(self._words) + self._numbered(seconds)

    def spelling(self, term: int) -> tuple[str, str]:
        first, second = divmod(term, len(self._words))
        return self._words[first], self._words[second]

    def find(self, texts: Sequence[str]) -> FoundTerms:
        """Work on all texts at once: a message, a term and its two words are packed into one number."""
        lists = list(map(words_in_message, texts))
        lengths = np.fromiter(map(len, lists), np.intp, len(lists))
        words, messages = self._numbered(chain.from_iterable(lists)), np.repeat(np.arange(len(lists)), lengths)
        in_subject = np.flatnonzero(np.cumsum(words == self._numbers[END_OF_SUBJECT]) == messages)
        followed = np.flatnonzero(messages[1:] == messages[:-1])
        not_prefixes = np.flatnonzero(~np.isin(words, self._numbered(_PREFIXES), kind="table"))
        first = not_prefixes[np.diff(messages[not_prefixes], prepend=-1) > 0]
        size, starts, keys = len(self._words), messages * self.term_count, []
        for form in (words, self._groups[words]):
            own = starts + form
            keys += [
                own + self._numbers[_ANYWHERE] * size,
                own[in_subject] + self._numbers[_IN_SUBJECT] * size,
                own[first] + self._numbers[_FIRST] * size,
                own[followed + 1] + form[followed] * size,
            ]
        ordered = np.sort(np.concatenate(keys))
        owners, terms = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], self.term_count)
        return FoundTerms(owners, terms, (3.0 * lengths + 10) ** -0.25)

    def _numbered(self, words: Iterable[str]) -> Rows:
        return np.fromiter(map(self._numbers.get, words, repeat(self._numbers[UNKNOWN])), np.intp)


@dataclass(frozen=True)
class Classifier:
    """A commit's score is that of its message plus that of its diff."""

    bias: int
    terms: Mapping[str, Mapping[str, int]]  # the weights, by a term's first and second word
    shape: Mapping[str, tuple[float, int]]  # each diff feature's mean and weight: an average diff scores 0

    def score_messages(self, messages: Sequence[ParsedMessage]) -> Ints:
        vocabulary, weights = self._numbered_terms
        scores: list[int] = []
        for start in range(0, len(messages), _BATCH):
            found = vocabulary.find([message.text for message in messages[start : start + _BATCH]])
            totals = np.bincount(found.messages, weights[found.terms]) * found.damping
            scores += (self.bias + np.rint(totals).astype(int)).tolist()
        return np.fromiter(map(_with_set_weights, messages, scores), np.int32)

    def score_diffs(self, features: Mapping[str, Floats]) -> Ints:
        parts = [np.rint((features[name] - mean) * weight) for name, (mean, weight) in self.shape.items()]
        return np.asarray(np.sum(parts, axis=0), np.int32)

    @cached_property
    def _numbered_terms(self) -> tuple[Vocabulary, Ints]:
        firsts = chain.from_iterable([first] * len(seconds) for first, seconds in self.terms.items())
        seconds = list(chain.from_iterable(self.terms.values()))
        vocabulary = Vocabulary([*self.terms, *seconds])
        weights = np.zeros(vocabulary.term_count, np.int16)
        weights[vocabulary.terms(firsts, seconds)] = [weight for row in self.terms.values() for weight in row.values()]
        return vocabulary, weights


@cache
def shipped_classifier() -> Classifier:
    return Classifier(**json.loads(WEIGHTS_FILE.read_bytes()))


def _with_set_weights(message: ParsedMessage, learnt_score: int) -> int:
    meaning = look_up(message.text).meaning
    score = max(learnt_score, _LEAST_SCORE.get(meaning, learnt_score))
    return min(score, _MOST_SCORE.get(meaning, score)) + _WEIGHT_OF_TYPE[message.declared]
