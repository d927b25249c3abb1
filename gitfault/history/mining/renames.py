"""Follows a method's body where a commit gave its name to another method.

A method with the same signature before and after a commit is normally one method. But if a commit renames A to B and
B to C, then the new B is the old A.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from gitfault.git.repository import encode
from gitfault.history.mining.comparison import Comparison, Lookalike
from gitfault.history.mining.matching import Unmatched
from gitfault.history.mining.origins import MethodChange
from gitfault.history.mining.trees import FileState, Version
from gitfault.languages.measures import call_key, name_of
from gitfault.languages.outline import ParsedMethod

_SAME_BODY = 0.65  # the share of clauses that two bodies must have in common
_DISTINCTIVE_CLAUSES = 3  # A shorter body can be equal to another by chance.
_MOST_PAIRS = 10_000
_MOST_HELPERS = 200


@dataclass(eq=False)
class _Old:
    """A body that is no longer under its name. `change` is the edit that replaced it, if the name still exists."""

    version: Version
    body: frozenset[int]
    change: MethodChange | None = None
    gone: Unmatched | None = None


@dataclass(eq=False)
class _New:
    path: str
    method: ParsedMethod
    body: frozenset[int]
    change: MethodChange | None = None
    came: Unmatched | None = None


def follow_bodies(
    changes: list[MethodChange], gone: list[Unmatched], came: list[Unmatched], before: Mapping[str, FileState]
) -> tuple[list[MethodChange], list[Unmatched], list[Unmatched]]:
    """Return the same three lists, with each reused name joined to the method whose body it now has."""
    olds, news = [], []
    for change in changes if gone or came or len(changes) > 1 else ():
        if change.old and change.new and change.new.signature and change.comparison.edits:
            old_body, new_body = _body(change.old), _body(change.new)
            if _likeness(old_body, new_body) < 1 - _SAME_BODY and not _now_delegates(old_body, change.new, came):
                olds.append(_Old(change.old, old_body, change))
                news.append(_New(change.path, change.new, new_body, change))
    if not olds or (len(olds) + len(gone)) * (len(news) + len(came)) > _MOST_PAIRS:
        return changes, gone, came
    olds += [_Old(before[one.path].methods[one.method.key], _body(one.method), gone=one) for one in gone]
    news += [_New(one.path, one.method, _body(one.method), came=one) for one in came]

    pairs = _confirmed(list(_same_bodies(olds, news)))
    paired: set[_Old | _New] = {side for pair in pairs for side in pair}
    replaced = {side.change for side in paired}
    result = [change for change in changes if change not in replaced]
    result += [_change(new.path, old.version, new.method) for old, new in pairs]
    result += [_change(old.version.path, old.version, None) for old in olds if _is_left(old, paired, replaced)]
    result += [_change(new.path, None, new.method) for new in news if _is_left(new, paired, replaced)]
    return (
        result,
        [old.gone for old in olds if old.gone and old not in paired],
        [new.came for new in news if new.came and new not in paired],
    )


def _same_bodies(olds: list[_Old], news: list[_New]) -> Iterator[tuple[_Old, _New]]:
    """Pair the most alike first. Methods that only vanished and appeared are left to `matching`."""
    candidates = [
        (likeness, old, new)
        for old, new in product(olds, news)
        if old.change is not new.change and old.version.signature and new.method.signature
        if (likeness := _likeness(old.body, new.body)) >= _SAME_BODY
        if old.version.path == new.path or len(old.body) >= _DISTINCTIVE_CLAUSES
        if not _is_extracted_or_inlined(old, new)
    ]
    taken: set[_Old | _New] = set()
    for _, old, new in sorted(candidates, key=lambda candidate: -candidate[0]):
        if old not in taken and new not in taken:
            taken |= {old, new}
            yield old, new


def _confirmed(pairs: list[tuple[_Old, _New]]) -> list[tuple[_Old, _New]]:
    """A short body counts only in a chain, where one name both lost its body and got another's."""
    chained = ({old.change for old, _ in pairs} & {new.change for _, new in pairs}) - {None}
    return [
        (old, new)
        for old, new in pairs
        if len(old.body) >= _DISTINCTIVE_CLAUSES or old.change in chained or new.change in chained
    ]


def _now_delegates(old_body: frozenset[int], new: ParsedMethod, came: list[Unmatched]) -> bool:
    """Whether a method's body gave way to a call of a new method. That one may pass the work on to another."""
    is_shortened = len(_body(new)) < _DISTINCTIVE_CLAUSES <= len(old_body)
    return is_shortened and any(_calls(new.callees, one.method.signature) for one in came[:_MOST_HELPERS])


def _is_extracted_or_inlined(old: _Old, new: _New) -> bool:
    """A method that hands its body to a helper, or takes over its helper's, stays the same method."""
    extracted = old.change and old.change.new and _calls(old.change.new.callees, new.method.signature)
    inlined = new.change and new.change.old and _calls(new.change.old.callees, old.version.signature)
    return bool(extracted or inlined)


def _calls(callees: bytes, signature: str) -> bool:
    name = encode(name_of(signature))
    return not {call_key(name, arity) for arity in range(16)}.isdisjoint(memoryview(callees).cast("I"))


def _is_left(side: _Old | _New, paired: set[_Old | _New], replaced: set[MethodChange | None]) -> bool:
    """Whether the other half of its edit went to another method."""
    return side.change is not None and side.change in replaced and side not in paired


def _change(path: str, old: Version | None, new: ParsedMethod | None) -> MethodChange:
    before, after = (method.fingerprints if method else b"" for method in (old, new))
    comparison = Comparison.of_fingerprints(before, after)
    if old and new and comparison.edits:
        comparison = _with_rename(comparison, old.signature, new.signature)
    return MethodChange(path, old, new, comparison)


def _with_rename(comparison: Comparison, old_signature: str, new_signature: str) -> Comparison:
    """Fingerprints don't show that only the name changed. The declaration and its calls must keep their origins."""
    old_name, new_name = name_of(old_signature), name_of(new_signature)
    first = comparison.edits[0]
    replaces_declaration = first.old_start == first.new_start == 0 and first.removed and first.added
    same_parameters = old_signature.removeprefix(old_name) == new_signature.removeprefix(new_name)
    if old_name == new_name or not (replaces_declaration and same_parameters):
        return comparison
    rename = encode(old_name), encode(new_name)
    return comparison._replace(lookalikes=[Lookalike(0, 0, {rename})], renames=[rename])


def _body(method: Version | ParsedMethod) -> frozenset[int]:
    """The first clause is the declaration."""
    return frozenset(memoryview(method.fingerprints).cast("I")[1:])


def _likeness(one: frozenset[int], other: frozenset[int]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)
