"""Splits what a commit did to a method into edits that another method could need too. Clean-ups are left out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from gitfault.unfixed_copies.findings import EditKind
from gitfault.unfixed_copies.statements import VARIABLE, MethodCode, Statement, is_text

_MOST_REMOVED, _MOST_ADDED = 8, 16  # statements in one place. More is a rewrite.
_MOST_TOKENS = 300  # in an edited statement. A longer one is a table, and slow to compare.
_LEAST_LIKENESS = 0.5  # of the tokens of a statement and of the one that it became
_GUARD_REACH = 6  # statements after a guard, among which the guarded one is sought
_TYPE_SIGNS = frozenset(b"< > ? , . ( ) [ ] :".split())
_DECLARING = _TYPE_SIGNS | {VARIABLE, *b"= var val int long boolean".split()}
_EXITS = frozenset(b"return throw break continue".split())
_BLOCK_OPENERS = frozenset(b"try else finally catch do".split())
# What a clean-up takes out of a statement and puts into it, as shapes: "OUT => IN"
_CLEAN_UP = re.compile(
    b"|".join(
        [
            rb"""[\d"']\S* => (?:\w+ \. )?[A-Z][A-Z\d_]+""",  # A literal gets a name.
            rb".*\bnew .* => .*(?:- >|: :).*",  # An anonymous class becomes a lambda.
            rb"(?:size|length).* => .*isEmpty.*",
            rb" => [A-Z]\w* \.|[A-Z]\w* \. => ",  # the class before a static member
            rb" => (?:@ \w+ ?)+|(?:@ \w+ )+=> ",  # annotations
        ]
    )
)
# A text of three words or more, without the signs of a query or a pattern. In a clause, \1 stands for its spaces.
_SENTENCE = re.compile(rb'"(?:[^\x01=?*]*\x01){2}[^=?*]*')
# Type arguments, and the brackets of an array, which may follow its type or its name
_TYPE_DETAILS = re.compile(rb"<(?:[A-Z?][\w.,?<>\[\]]*)?>|\[\]")
_NOTHING = Statement((), ())


class Hunk(NamedTuple):
    """Positions of statements in the old and the new version."""

    removed: range
    added: range

    @property
    def size(self) -> int:
        return len(self.removed) + len(self.added)


@dataclass(frozen=True, slots=True)
class StatementEdit:
    kind: EditKind
    hunk: Hunk
    anchor: int  # the old statement that a twin must have: the edited or guarded one, or one beside an insertion
    core: range  # the tokens of the anchor that a twin must have
    result: Statement | None  # what the anchor became, or the main statement that was inserted
    taken_out: Statement  # only the tokens that differ
    put_in: Statement

    @property
    def inserts(self) -> bool:
        return self.kind.startswith("added")

    @property
    def put_in_members(self) -> set[bytes]:
        """The variables, fields and methods that the edit names without an object or a class before them."""
        tokens = self.result.tokens if self.result else ()
        unqualified = {token for before, token in pairwise((b"", *tokens)) if before != b"." and token[:1].islower()}
        return unqualified.intersection(self.put_in.tokens)

    @property
    def differing(self) -> list[bytes]:
        return [*self.taken_out.shape, *self.put_in.shape]


class MethodEdits:
    def __init__(self, old: MethodCode, new: MethodCode) -> None:
        self.old, self.new = old, new
        self._old, self._new = old.statements, new.statements
        # The declarations are left out, because a twin has its own.
        before, after = ([statement.tokens for statement in code.statements[1:]] for code in (old, new))
        self.hunks = [
            Hunk(range(old_start + 1, old_stop + 1), range(new_start + 1, new_stop + 1))
            for action, old_start, old_stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes()
            if action != "equal"
        ]
        self.edits = [edit for hunk in self.hunks for edit in self._edits_in(hunk)]

    def _edits_in(self, hunk: Hunk) -> Iterator[StatementEdit]:
        if len(hunk.removed) > _MOST_REMOVED or len(hunk.added) > _MOST_ADDED:
            return
        if self._only_regroups(hunk) or self._only_exits_early(hunk):
            return
        added = [self._new[position] for position in hunk.added if _matters(self._new[position])]
        unpaired = []
        for position in hunk.removed:
            if not _matters(self._old[position]):
                continue
            if result := _successor(self._old[position], added):
                added.remove(result)
                yield from self._changed(hunk, position, result)
            else:
                unpaired.append(position)
        added = [statement for statement in added if not self._only_declares(statement)]
        main = max(added, key=lambda statement: len(statement.words), default=None)
        for position in unpaired:
            old = self._old[position]
            kind: EditKind = "changed statement" if main else "removed statement"
            yield StatementEdit(kind, hunk, position, range(len(old.tokens)), main, old, main or _NOTHING)
        if main and not unpaired and not self._only_structures(hunk, added):
            yield from self._inserted(hunk, added[0] if added[0].is_condition else main)

    def _changed(self, hunk: Hunk, position: int, new: Statement) -> Iterator[StatementEdit]:
        old = self._old[position]
        opcodes = SequenceMatcher(None, old.tokens, new.tokens, autojunk=False).get_opcodes()
        spans = [(range(*ends[:2]), range(*ends[2:])) for action, *ends in opcodes if action != "equal"]
        if not spans:
            return
        taken_out = old.part([at for in_old, _ in spans for at in in_old])
        put_in = new.part([at for _, in_new in spans for at in in_new])
        core = range(spans[0][0].start, spans[-1][0].stop)
        if not any(word[:1].isalpha() for word in old.part(core).words) or len(core) == 1:
            # One token more on each side tells `a > b` from `a >= b`.
            core = range(max(core.start - 1, 0), min(core.stop + 1, len(old.tokens)))
        kind: EditKind = "changed condition" if old.is_condition else "changed statement"
        edit = StatementEdit(kind, hunk, position, core, new, taken_out, put_in)
        if not self._is_clean_up(edit, old, new):
            yield edit

    def _inserted(self, hunk: Hunk, main: Statement) -> Iterator[StatementEdit]:
        before, after = hunk.removed.start - 1, hunk.removed.start
        if main.is_condition and (guarded := self._first_use(set(main.variables), after)):
            yield StatementEdit("added guard", hunk, *guarded, main, _NOTHING, main)
            return
        kind: EditKind = "added guard" if main.is_condition else "added statement"
        # A guard needs the code that it guards, which is the code after it.
        for anchor in [after] if main.is_condition and after < len(self._old) else [before, after]:
            if 0 < anchor < len(self._old):
                yield StatementEdit(kind, hunk, anchor, _main_call(self._old[anchor]), main, _NOTHING, main)

    def _first_use(self, variables: set[bytes], start: int) -> tuple[int, range] | None:
        """Return the position of a statement, and that of the variable in it."""
        for position, statement in enumerate(self._old[start : start + _GUARD_REACH], start):
            for at, token in enumerate(statement.tokens):
                if token in variables and not statement.is_logging:
                    return position, range(at, at + 1)
        return None

    def _only_regroups(self, hunk: Hunk) -> bool:
        """Return whether an expression only moved into a variable, or out of one."""
        if not hunk.removed or not hunk.added or len(hunk.removed) == len(hunk.added):
            return False
        old, new = (
            {token for position in positions for token in body[position].shape if not _is_class(token)}
            for body, positions in ((self._old, hunk.removed), (self._new, hunk.added))
        )
        return old ^ new <= _DECLARING

    def _only_exits_early(self, hunk: Hunk) -> bool:
        """Return whether a condition was only turned round, to leave the block instead of entering it."""
        if len(hunk.removed) != 1 or len(hunk.added) != 2:
            return False
        old, new, last = self._old[hunk.removed[0]], self._new[hunk.added[0]], self._new[hunk.added[1]]
        is_same_test = old.is_condition and (old.words, old.variables) == (new.words, new.variables)
        return is_same_test and last.tokens[0] in _EXITS

    def _only_declares(self, statement: Statement) -> bool:
        """A new variable does nothing by itself. Each of its uses is an edit of its own."""
        if statement.is_condition or b"=" not in statement.tokens:
            return False
        target = statement.part(range(statement.tokens.index(b"=")))
        if b"." in target.tokens or not all(token in _DECLARING or _is_class(token) for token in target.shape):
            return False
        return len(target.tokens) > len(target.variables) == 1 and self.old.tokens.isdisjoint(target.variables)

    def _only_structures(self, hunk: Hunk, added: Sequence[Statement]) -> bool:
        """Return whether the added statements only open a block, or only guard logging."""
        if all(statement.tokens[0] in _BLOCK_OPENERS for statement in added):
            return True
        if not all(statement.is_condition or statement.tokens[0] in _BLOCK_OPENERS for statement in added):
            return False
        last = max(position for position in hunk.added if self._new[position] in added)
        return any(statement.is_logging for statement in self._new[last + 1 : last + 2])

    def _is_clean_up(self, edit: StatementEdit, old: Statement, new: Statement) -> bool:
        summary = b" ".join(edit.taken_out.shape) + b" => " + b" ".join(edit.put_in.shape)
        before, after = (_TYPE_DETAILS.sub(b"", b"".join(statement.tokens)) for statement in (old, new))
        return (
            before == after
            or self._only_renames(edit)
            or _only_rewords(edit, old)
            or bool(_CLEAN_UP.fullmatch(summary))
        )

    def _only_renames(self, edit: StatementEdit) -> bool:
        old_names, new_names = edit.taken_out.tokens, edit.put_in.tokens
        swaps_variables = set(edit.differing) == {VARIABLE} and bool(old_names and new_names)
        return swaps_variables and self.new.tokens.isdisjoint(old_names) and self.old.tokens.isdisjoint(new_names)


def _matters(statement: Statement) -> bool:
    return not statement.is_logging and len(statement.tokens) <= _MOST_TOKENS


def _successor(old: Statement, added: Sequence[Statement]) -> Statement | None:
    """Return the added statement that the old one most likely became."""
    counts = Counter(old.tokens)

    def likeness(new: Statement) -> float:
        shared = (counts & Counter(new.tokens)).total()
        return (shared / len(old.tokens) + shared / len(new.tokens)) / 2 if old.is_condition == new.is_condition else 0

    best = max(added, key=likeness, default=None)
    return best if best and likeness(best) >= _LEAST_LIKENESS else None


def _main_call(statement: Statement) -> range:
    """Return where the longest name of a call stands, or else the whole statement."""
    tokens = statement.tokens
    start = 1 if statement.is_condition else 0  # `if (` is no call.
    calls = [at for at in range(start, len(tokens) - 1) if tokens[at + 1] == b"(" and tokens[at][:1].isalpha()]
    longest = max(calls, key=lambda at: len(tokens[at]), default=None)
    return range(len(tokens)) if longest is None else range(longest, longest + 2)


def _is_class(token: bytes) -> bool:
    return token[:1].isupper() and not token[1:].isupper()


def _only_rewords(edit: StatementEdit, old: Statement) -> bool:
    """Return whether the edit is to a message."""
    in_arguments_of_error = old.tokens[0] == b"throw" and edit.core.start >= len(("throw", "new", "Error"))
    return (in_arguments_of_error and any(map(is_text, old.tokens))) or any(map(_SENTENCE.fullmatch, edit.differing))
