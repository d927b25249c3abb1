"""Follows the methods of a file that a commit converted to another language, such as from Java to Kotlin.

Converted code is the same code in other words, so each of its clauses keeps the origin of the one that it came from.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from gitfault.history.mining.comparison import Comparison, compare
from gitfault.history.mining.matching import ANY_LIKENESS, Unmatched, match_by
from gitfault.history.mining.origins import MethodChange
from gitfault.history.mining.trees import Version
from gitfault.languages import LANGUAGES
from gitfault.languages.clauses import words_of
from gitfault.languages.measures import is_initializer, name_of

_KEYWORDS = frozenset().union(*(language.keywords for language in LANGUAGES))
_ACCESSOR_PREFIX = re.compile(rb"\b(?:get|set|is|m)(?=[A-Z])")  # `cart.getTotal()` and `mTotal` become `total`.
_LEAST_SHARE_OF_OLD_WORDS = 0.5  # A method with fewer was written anew.
_MOST_CLAUSES_WITH_A_WORD = 50  # A more common word tells nothing, and would make the search quadratic.


@dataclass(eq=False)
class _Method:
    unmatched: Unmatched

    @cached_property
    def clauses(self) -> list[set[bytes]]:
        """The words of each clause that a conversion keeps."""
        code = _ACCESSOR_PREFIX.sub(b"", self.unmatched.method.clauses).lower()
        return [set(words_of(clause)) - _KEYWORDS for clause in code.split(b"\n")] if code else []

    @cached_property
    def tokens(self) -> set[Hashable]:
        return {word for clause in self.clauses for word in clause}

    @property
    def name(self) -> str:
        return name_of(self.unmatched.method.signature)

    @property
    def arity(self) -> int:
        return self.unmatched.method.measures.parameters

    @property
    def initializes(self) -> bool:
        return bool(self.unmatched.method.measures.is_constructor) or is_initializer(self.name)


@dataclass(eq=False)
class _ConvertedFile:
    outside_methods: _Method
    methods: list[_Method]

    @cached_property
    def tokens(self) -> set[Hashable]:
        return self.outside_methods.tokens.union(*(method.tokens for method in self.methods))

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.outside_methods.unmatched.path)


# From the surest sign to the weakest: what the two must share, and how alike they must be besides.
_FILE_RULES: Sequence[tuple[Callable[[_ConvertedFile], Hashable], float]] = (
    (lambda file: file.path.with_suffix(""), ANY_LIKENESS),
    (lambda file: file.path.stem, 0.3),
    (lambda file: None, 0.6),
)
_METHOD_RULES: Sequence[tuple[Callable[[_Method], Hashable], float]] = (
    (lambda method: (method.unmatched.class_name, method.name, method.arity), ANY_LIKENESS),
    (lambda method: (method.name, method.arity), 0.2),
    (lambda method: method.name, 0.2),
    (lambda method: method.initializes or method, 0.2),  # A constructor often becomes an `init` block.
    (lambda method: None, 0.5),
)


def follow_conversions(
    gone: list[Unmatched], came: list[Unmatched], version_of: Callable[[Unmatched], Version]
) -> tuple[list[MethodChange], list[Unmatched], list[Unmatched]]:
    """Return the changes of the converted files, and the methods of the other files that went and came."""
    languages_gone, languages_came = ({item.method.language for item in items} - {""} for items in (gone, came))
    changes: list[MethodChange] = []
    for old_language in sorted(languages_gone):
        for new_language in sorted(languages_came - {old_language}):
            pairs = match_by(_FILE_RULES, _whole_files(gone, old_language), _whole_files(came, new_language))
            changes += [change for old, new in pairs for change in _changes(old, new, version_of)]
            done = {
                method.unmatched for pair in pairs for file in pair for method in (file.outside_methods, *file.methods)
            }
            gone, came = ([item for item in items if item not in done] for items in (gone, came))
    return changes, gone, came


def _whole_files(items: list[Unmatched], language: str) -> list[_ConvertedFile]:
    files = {item.path: _ConvertedFile(_Method(item), []) for item in items if item.method.language == language}
    for item in items:
        if item.path in files and item.method.signature:
            files[item.path].methods.append(_Method(item))
    return list(files.values())


def _changes(
    old_file: _ConvertedFile, new_file: _ConvertedFile, version_of: Callable[[Unmatched], Version]
) -> Iterator[MethodChange]:
    pairs = [
        (old_file.outside_methods, new_file.outside_methods),
        *match_by(_METHOD_RULES, old_file.methods, new_file.methods),
    ]
    old_of = {new: old for old, new in pairs}
    for new in (new_file.outside_methods, *new_file.methods):
        old, path, method = old_of.get(new), new.unmatched.path, new.unmatched.method
        version = version_of(old.unmatched) if old else None
        # Without a method of its own to come from, it may come from a field or from a part of any method.
        sources = [old] if old else [old_file.outside_methods, *old_file.methods]
        old_clauses = [clause for source in sources for clause in source.clauses]
        word_count = min(len(new.tokens), len((old or new).tokens))
        if old_clauses and len(new.tokens & old_file.tokens) >= _LEAST_SHARE_OF_OLD_WORDS * word_count:
            old_origins = [origin for source in sources for origin in version_of(source.unmatched).origins]
            origins = [old_origins[position] for position in _align(old_clauses, new.clauses)]
            yield MethodChange(path, version, method, Comparison(), with_its_file=True, converted_origins=origins)
        else:
            comparison = compare(old.unmatched.method if old else None, method)
            yield MethodChange(path, version, method, comparison, with_its_file=True)
    # Accessors and constructors that became properties
    paired = set(old_of.values())
    for old in old_file.methods:
        if old not in paired:
            yield MethodChange(old.unmatched.path, version_of(old.unmatched), None, Comparison(), converted_origins=[])


def _align(old: list[set[bytes]], new: list[set[bytes]]) -> Iterator[int]:
    """For each new clause, yield the old one with the most words in common. Among equals it is the next in order."""
    holders: dict[bytes, list[int]] = {}
    for position, words in enumerate(old):
        for word in words:
            holders.setdefault(word, []).append(position)
    telling = {word: positions for word, positions in holders.items() if len(positions) <= _MOST_CLAUSES_WITH_A_WORD}
    previous = -1
    for words in new:
        shared = Counter(position for word in words for position in telling.get(word, ()))
        expected = min(previous + 1, len(old) - 1)
        ranked = (
            (-count / len(words | old[position]), position < expected, abs(position - expected), position)
            for position, count in shared.items()
        )
        previous = min(ranked)[-1] if shared else expected
        yield previous
