"""Carries each clause's origin through a commit, past renames and moves, and says which old clauses it touched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gitfault.history.mining.comparison import Comparison
from gitfault.history.mining.trees import Version
from gitfault.history.tables import NONE, BlameKind
from gitfault.languages.clauses import Substitution
from gitfault.languages.outline import ParsedMethod

_MOST_SOURCES = 8  # of one clause, to try as the start of a moved run


@dataclass(slots=True, eq=False)
class MethodChange:
    """One method through one commit."""

    path: str
    old: Version | None
    new: ParsedMethod | None
    comparison: Comparison
    with_its_file: bool = False  # if its path or class changed, then so did those of all the file's methods
    others: Sequence[Version] = ()  # in a merge, its versions in the other parents
    converted_origins: list[int] | None = None  # of its clauses, if it was only converted to another language

    origins: list[int] = field(default_factory=list)
    # Clauses that nothing explains yet, by position. An added one maps to the origin of the one that it replaces.
    added: dict[int, int] = field(default_factory=dict)
    removed: set[int] = field(default_factory=set)
    reordered: Sequence[int] = ()


def carry_origins(changes: Sequence[MethodChange], origin_replacing: Callable[[int], int]) -> None:
    """Fill in all origins. `origin_replacing` gives this commit's origin for a clause that replaces another."""
    renames = {rename for change in changes for rename in change.comparison.renames}
    for change in changes:
        _apply_edits(change, renames)
        if change.others:
            _take_from_other_parents(change)
    _follow_moves(changes)
    for change in changes:
        origins = change.origins
        own = {earlier: origin_replacing(earlier) for earlier in dict.fromkeys(change.added.values())}
        for position, earlier in change.added.items():
            origins[position] = own[earlier]


def blames(change: MethodChange) -> dict[tuple[int, BlameKind], int]:
    """Count the old clauses that a change touched, by origin and role."""
    if not change.old or not (old_origins := change.old.origins):
        return {}
    modifiers_changed = set(change.comparison.modifiers_changed)
    touched = [
        (old_origins[position], BlameKind.MODIFIERS if position in modifiers_changed else BlameKind.REMOVED)
        for position in sorted(change.removed)
    ]
    touched += [(old_origins[position], BlameKind.REORDERED) for position in change.reordered]
    for old_start, removed, new_start, added in change.comparison.edits if change.added else ():
        inserts = not change.added.keys().isdisjoint(range(new_start, new_start + added))
        if inserts and change.removed.isdisjoint(range(old_start, old_start + removed)):
            if old_start:
                touched.append((old_origins[old_start - 1], BlameKind.BEFORE_INSERTION))
            if old_start + removed < len(old_origins):
                touched.append((old_origins[old_start + removed], BlameKind.AFTER_INSERTION))
    counts: dict[tuple[int, BlameKind], int] = {}
    for entry in touched:
        counts[entry] = counts.get(entry, 0) + 1
    return counts


def _apply_edits(change: MethodChange, renames: set[Substitution]) -> None:
    if change.converted_origins is not None:
        change.origins = change.converted_origins
        return
    before = change.old.origins if change.old else []
    after, kept_from = change.origins, 0
    for old_start, removed, new_start, added in change.comparison.edits:
        after += before[kept_from:old_start]
        after += [NONE] * added
        kept_from = old_start + removed
        change.removed.update(range(old_start, kept_from))
        replaced = before[old_start:kept_from] + [before[kept_from - 1] if removed else NONE] * added
        change.added.update(zip(range(new_start, new_start + added), replaced, strict=False))
    after += before[kept_from:]
    for old, new, substitutions in change.comparison.lookalikes:
        if substitutions <= renames:
            after[new] = before[old]
            change.removed.remove(old)
            del change.added[new]


def _take_from_other_parents(change: MethodChange) -> None:
    """A merge wrote only the clauses that no parent has, and removed only those that all have."""
    now = _fingerprints(change.new)
    for other in change.others:
        origin_of = dict(zip(_fingerprints(other), other.origins, strict=True))
        for position in [position for position in change.added if now[position] in origin_of]:
            change.origins[position] = origin_of[now[position]]
            del change.added[position]
        before = _fingerprints(change.old)
        change.removed = {position for position in change.removed if before[position] in origin_of}


def _follow_moves(changes: Sequence[MethodChange]) -> None:
    sources: dict[int, list[tuple[MethodChange, int]]] = {}
    for change in changes if any(change.added for change in changes) else ():
        if change.removed:
            before = _fingerprints(change.old)
            for position in change.comparison.distinctive:
                if position in change.removed:
                    sources.setdefault(before[position], []).append((change, position))
    moved: list[tuple[MethodChange, int]] = []
    for change in changes if sources else ():
        now = _fingerprints(change.new)
        for position in [position for position in change.added if now[position] in sources]:
            if position in change.added:
                candidates = sources[now[position]][:_MOST_SOURCES]
                source, run = max(
                    ((source, _run(change, position, source, at)) for source, at in candidates),
                    key=lambda found: (len(found[1]), found[0] is change),
                )
                assert source.old
                for new, old in run:
                    change.origins[new] = source.old.origins[old]
                    del change.added[new]
                    moved.append((source, old))
                if source is change:
                    change.reordered = [*change.reordered, *(old for _, old in run)]
    # Only now, since code that was in several places may be gathered in one, and the other way round.
    for source, old in moved:
        source.removed.discard(old)


def _run(change: MethodChange, new: int, source: MethodChange, old: int) -> list[tuple[int, int]]:
    """Extend a match both ways, as far as added and removed clauses are the same."""
    now, before = _fingerprints(change.new), _fingerprints(source.old)
    run = [(new, old)]
    for direction in (-1, 1):
        here, there = new + direction, old + direction
        while here in change.added and there in source.removed and now[here] == before[there]:
            run.append((here, there))
            here, there = here + direction, there + direction
    return run


def _fingerprints(method: ParsedMethod | Version | None) -> Sequence[int]:
    return memoryview(method.fingerprints if method else b"").cast("I")
