"""Decides which method that vanished in a commit is which that appeared."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol, TypeVar

from gitfault.languages.clauses import words_of
from gitfault.languages.measures import name_of, unnumbered
from gitfault.languages.outline import ParsedMethod

_COMMON_TOKEN = 30  # A token that more candidates share tells nothing, and would make the search quadratic.
_CLOSEST_CANDIDATES = 5
_SAME_FILE = 0.4
_TRIVIAL_TOKENS = 30
ANY_LIKENESS = -1  # Unlike 0, this pairs the most alike first.


@dataclass(eq=False)
class Unmatched:
    """A method without a namesake on the other side of the commit."""

    path: str
    method: ParsedMethod
    path_after: str  # the path of its file after the commit

    @cached_property
    def tokens(self) -> set[Hashable]:
        words = words_of(self.method.clauses)
        return {*words, *pairwise(words)}

    @property
    def signature(self) -> str:
        """A constructor's name is its class's, and changes with it."""
        signature = unnumbered(self.method.signature)
        return signature[signature.index("(") :] if self.method.measures.is_constructor else signature

    @property
    def class_name(self) -> str:
        return self.method.owner.rpartition(".")[2]


@dataclass(eq=False)
class _WholeFile:
    path: str
    unmatched: list[Unmatched]

    @property
    def stem(self) -> str:
        """Without the suffix, which changes first when a file is converted to another language."""
        return self.path.rpartition("/")[2].rpartition(".")[0]

    @cached_property
    def tokens(self) -> set[Hashable]:
        tokens: set[Hashable] = {(self.stem, weight) for weight in range(3)}
        for item in self.unmatched:
            tokens |= {item.signature, *memoryview(item.method.fingerprints).cast("I")}
        return tokens


class _Comparable(Protocol):
    @cached_property
    def tokens(self) -> set[Hashable]: ...


Item = TypeVar("Item", bound=_Comparable)

# From the surest sign to the weakest: what two methods must share, and how alike they must be besides.
_RULES: tuple[tuple[Callable[[Unmatched], Hashable], float], ...] = (
    (lambda item: (item.path_after, item.class_name, item.signature), ANY_LIKENESS),
    (lambda item: (item.path_after, item.signature), 0.3),
    (lambda item: (item.class_name, item.method.digest), 0),
    (lambda item: item.method.digest, 0),
    (lambda item: (item.path_after, item.class_name, name_of(item.signature)), 0.25),
    (lambda item: (item.path_after, name_of(item.signature)), 0.4),
    (lambda item: (item.path_after, item.method.fingerprints[4:] or item), 0.3),
    (lambda item: item.signature, 0.55),
    (lambda item: item.path_after, 0.55),
    (lambda item: name_of(item.signature), 0.55),
    (lambda item: len(item.tokens) > _TRIVIAL_TOKENS or item, 0.7),
)


def match(gone: list[Unmatched], came: list[Unmatched]) -> list[tuple[Unmatched, Unmatched]]:
    """Pair them up. This also sets `path_after` in the methods of each file that moved."""
    if not gone or not came:
        return []
    pairs = _match_files(gone, came)
    gone, came = ([item for item in unmatched if item.method.signature] for unmatched in (gone, came))
    return pairs + match_by(_RULES, gone, came)


def _match_files(gone: list[Unmatched], came: list[Unmatched]) -> list[tuple[Unmatched, Unmatched]]:
    rules: tuple[tuple[Callable[[_WholeFile], Hashable], float], ...] = (
        (lambda file: (file.stem, *(item.method.digest for item in file.unmatched)), 0),
        (lambda file: file.stem.lower(), _SAME_FILE / 2),
        (lambda file: None, _SAME_FILE),
    )
    pairs = match_by(rules, _whole_files(gone), _whole_files(came))
    for old, new in pairs:
        for item in old.unmatched:
            item.path_after = new.path
    return [(old.unmatched[-1], new.unmatched[-1]) for old, new in pairs]


def _whole_files(unmatched: list[Unmatched]) -> list[_WholeFile]:
    """A file came or went as a whole if its code outside the methods did, which is the last of its items."""
    files = {item.path: _WholeFile(item.path, []) for item in unmatched if not item.method.signature}
    for item in unmatched if files else ():
        if item.path in files:
            files[item.path].unmatched.append(item)
    return list(files.values())


def match_by(
    rules: Sequence[tuple[Callable[[Item], Hashable], float]], gone: list[Item], came: list[Item]
) -> list[tuple[Item, Item]]:
    pairs: list[tuple[Item, Item]] = []
    for key, likeness in rules:
        if not gone or not came:
            break
        groups: dict[Hashable, tuple[list[Item], list[Item]]] = {}
        for item in gone:
            groups.setdefault(key(item), ([], []))[0].append(item)
        for item in came:
            if group := groups.get(key(item)):
                group[1].append(item)
        found = [pair for olds, news in groups.values() if news for pair in _most_alike(olds, news, likeness)]
        if found:
            pairs += found
            taken = {id(item) for pair in found for item in pair}
            gone, came = ([item for item in items if id(item) not in taken] for items in (gone, came))
    return pairs


def _most_alike(gone: list[Item], came: list[Item], likeness: float) -> list[tuple[Item, Item]]:
    if not likeness or (likeness == ANY_LIKENESS and len(gone) == len(came) == 1):
        return list(zip(gone, came, strict=False))
    scored = []
    for old, new in _candidates(gone, came):
        before, after = gone[old].tokens, came[new].tokens
        dice = 2 * len(before & after) / max(len(before) + len(after), 1)
        if dice >= likeness:
            scored.append((-dice, old, new))
    pairs, old_taken, new_taken = [], set(), set()
    for _, old, new in sorted(scored):
        if old not in old_taken and new not in new_taken:
            old_taken.add(old)
            new_taken.add(new)
            pairs.append((gone[old], came[new]))
    return pairs


def _candidates(gone: list[Item], came: list[Item]) -> list[tuple[int, int]]:
    if min(len(gone), len(came)) <= _CLOSEST_CANDIDATES * 2:
        return [(old, new) for old in range(len(gone)) for new in range(len(came))]
    holders: dict[Hashable, list[int]] = {}
    for old, item in enumerate(gone):
        for token in item.tokens:
            holders.setdefault(token, []).append(old)
    rare = {token: olds for token, olds in holders.items() if len(olds) <= _COMMON_TOKEN}
    candidates = []
    for new, item in enumerate(came):
        shared = Counter(old for token in item.tokens for old in rare.get(token, ()))
        closest = sorted(shared, key=lambda old: (-shared[old], old))[:_CLOSEST_CANDIDATES]
        candidates += [(old, new) for old in closest]
    return candidates
