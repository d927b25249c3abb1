"""What differs between two versions of a method, clause by clause."""

from collections.abc import Sequence
from typing import NamedTuple

from gitfault.git.diff import LineEdit, edits
from gitfault.languages import clauses
from gitfault.languages.clauses import Substitution
from gitfault.languages.outline import ParsedMethod

# A shorter clause, like `return null`, turns up anywhere by chance. It counts as moved only beside a longer one.
_DISTINCTIVE_BYTES = 20
_MOST_LOOKALIKES = 4


class Lookalike(NamedTuple):
    """Two clauses that differ only in words. They are one clause if the commit renamed those words."""

    old: int
    new: int
    substitutions: set[Substitution]


class Comparison(NamedTuple):
    edits: Sequence[LineEdit] = ()
    conditions_changed: int = 0
    elses_added: int = 0
    elses_deleted: int = 0
    distinctive: Sequence[int] = ()  # removed clauses that can be recognised elsewhere
    lookalikes: Sequence[Lookalike] = ()
    renames: Sequence[Substitution] = ()  # of names that the method declares
    modifiers_changed: Sequence[int] = ()  # removed clauses that came back with other modifiers or annotations

    @classmethod
    def of_fingerprints(cls, old: bytes, new: bytes) -> "Comparison":
        """Compare versions whose text is not at hand."""
        before, after = (f"{prints.hex(chr(10), 4)}\n".encode() if prints else b"" for prints in (old, new))
        return cls(edits(before, after))


def compare(old: ParsedMethod | None, new: ParsedMethod | None) -> Comparison:
    before = old.clauses.split(b"\n") if old and old.clauses else []
    if not (old and new and before and new.clauses):
        return Comparison(
            [LineEdit(0, len(before), 0, len(new.fingerprints) // 4 if new else 0)],
            elses_added=new.clauses.split(b"\n").count(b"else") if new else 0,
            elses_deleted=before.count(b"else"),
            distinctive=[index for index, clause in enumerate(before) if len(clause) >= _DISTINCTIVE_BYTES],
        )
    if old.fingerprints == new.fingerprints:
        return Comparison()
    after = new.clauses.split(b"\n")
    changes = edits(old.clauses.replace(b" ", b"") + b"\n", new.clauses.replace(b" ", b"") + b"\n")
    conditions = elses_added = elses_deleted = 0
    distinctive: list[int] = []
    lookalikes: list[Lookalike] = []
    renames: list[Substitution] = []
    modifiers_changed: list[int] = []
    for edit in changes:
        removed = before[edit.old_start : edit.old_start + edit.removed]
        added = after[edit.new_start : edit.new_start + edit.added]
        elses_added += added.count(b"else")
        elses_deleted += removed.count(b"else")
        distinctive += [
            index for index, clause in enumerate(removed, edit.old_start) if len(clause) >= _DISTINCTIVE_BYTES
        ]
        if removed and added:
            conditions += min(sum(map(clauses.is_condition, removed)), sum(map(clauses.is_condition, added)))
            _find_lookalikes(removed, added, edit, lookalikes, renames)
            modifiers_changed += _find_changed_modifiers(removed, added, edit)
    return Comparison(
        changes, conditions, elses_added, elses_deleted, distinctive, lookalikes, renames, modifiers_changed
    )


def _find_changed_modifiers(removed: list[bytes], added: list[bytes], edit: LineEdit) -> list[int]:
    if not any(map(clauses.has_modifiers, removed + added)):
        return []
    bare = set(map(clauses.without_modifiers, added))
    return [index for index, clause in enumerate(removed, edit.old_start) if clauses.without_modifiers(clause) in bare]


def _find_lookalikes(
    removed: list[bytes], added: list[bytes], edit: LineEdit, lookalikes: list[Lookalike], renames: list[Substitution]
) -> None:
    waiting: dict[bytes, list[int]] = {}
    for index in reversed(range(len(removed))):
        waiting.setdefault(clauses.punctuation(removed[index]), []).append(index)
    for new_index, clause in enumerate(added):
        if candidates := waiting.get(clauses.punctuation(clause)):
            old_index = candidates.pop()
            swapped, declared = clauses.substitutions(removed[old_index], clause)
            if 0 < len(swapped) <= _MOST_LOOKALIKES:
                lookalikes.append(Lookalike(edit.old_start + old_index, edit.new_start + new_index, swapped))
                # A declaration in which much else changed too declares something else.
                if len(swapped) <= len(declared) + 1:
                    renames += declared
