"""Finds the place in a twin that needs an edit too, as a reviewer would, and measures how well it fits."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from gitfault.unfixed_copies.edits import Hunk, MethodEdits, StatementEdit
from gitfault.unfixed_copies.statements import VARIABLE, MethodCode, Statement, Tokens, is_text, name_parts, words_in

_CONTEXT = 3  # statements on each side of a place
_NEARBY = 6  # statements on each side, among which a repair counts
_SHORT_EXPRESSION, _LONG_EXPRESSION = 2, 5.5  # see `_specificity`
_CHECKS = frozenset(b"assert check null require validate verify".split())


class MatchFeatures(NamedTuple):
    # How much of the old code the twin has
    matched: float
    share_matched: float
    has_expression: float
    variables_agree: float
    context: float
    same_before: float  # the statements directly beside the hunk
    same_after: float
    share_of_hunk: float
    share_of_hunks: float
    likeness: float  # of the two whole methods
    same_source: float  # A variable that the edit uses is set by the same call.
    # Whether the edit would apply to the twin
    missing_variables: float  # The edit uses variables that the twin lacks.
    new_variables: float  # It uses variables that the old method lacked too.
    needs_own_members: float  # It uses older members of the fixed class that the twin's class lacks.
    needs_new_members: float
    twin_has_words: float  # The twin has the names that the edit brought in.
    named_for_old: float  # `isStatic` is right to keep a `static` that the edit took out.
    named_for_new: float  # The edit put in what only the fixed method is named for.
    # The edit itself
    is_test: float  # a guard or a condition
    is_addition: float
    is_removal: float
    is_replacement: float
    is_moved: float
    tests_null: float
    only_variables: float
    has_text: float
    edit_tokens: float
    hunks: float
    hunk_size: float
    kept_elsewhere: float  # The fixed method still has the same statement.
    inserted_in_context: float
    inserted_between: float
    inserted_at_start: float  # of two methods with one name
    same_role: float  # The twin has the same name in another class.
    other_overload: float


class Match(NamedTuple):
    edit: StatementEdit
    position: int  # of the twin's statement
    features: MatchFeatures


class _Place(NamedTuple):
    edit: StatementEdit
    position: int  # of the twin's statement
    span: range  # the tokens of the edit's anchor that the twin has there
    variables: list[tuple[bytes, bytes]]  # in that span: each name in the old method, and in the twin


def find_matches(change: MethodEdits, twin: MethodCode) -> list[Match]:
    """Return the best place for each edit that the twin seems to lack."""
    if twin.statements[1:] == change.new.statements[1:]:
        return []
    new_names = change.new.tokens - change.old.tokens
    if twin.name in new_names or (twin.name == change.new.name and twin.class_name in new_names):
        return []  # The fixed method now leaves the work to its twin.
    return _Comparison(change, twin).matches()


class _Comparison:
    def __init__(self, change: MethodEdits, twin: MethodCode) -> None:
        self._change, self._twin_code = change, twin
        self._old, self._twin = change.old.statements, twin.statements

    def matches(self) -> list[Match]:
        best = (max(self._places(edit), key=self._fit, default=None) for edit in self._change.edits)
        places = list(filter(None, best))
        lacking = [place for place in places if not self._is_repaired(place)]
        if not lacking:
            return []
        edited, matched = {edit.hunk for edit in self._change.edits}, {place.edit.hunk for place in lacking}
        share = sum(hunk.size for hunk in matched) / sum(hunk.size for hunk in edited)
        return [Match(place.edit, place.position, self._features(place, share)) for place in lacking]

    def _places(self, edit: StatementEdit) -> Iterator[_Place]:
        """Yield each place with the edit's core, extended as far as the tokens agree."""
        anchor, core = self._old[edit.anchor], edit.core
        shape, wanted = anchor.shape, anchor.shape[core.start : core.stop]
        for position, statement in enumerate(self._twin[1:], 1):
            other = statement.shape
            if statement.is_logging or (wanted == shape and len(other) != len(shape)):
                continue
            for at in range(len(other) - len(wanted) + 1):
                if other[at] == wanted[0] and other[at : at + len(wanted)] == wanted:
                    if edit.inserts and core.start in anchor.expression and at not in statement.expression:
                        continue  # The twin sets this variable here, and does not use it.
                    before = _agreeing(shape[: core.start][::-1], other[:at][::-1])
                    span = range(core.start - before, core.start + _agreeing(shape[core.start :], other[at:]))
                    found = statement.part(range(at - before, at - before + len(span)))
                    variables = list(zip(anchor.part(span).variables, found.variables, strict=True))
                    if self._variables_fit(place := _Place(edit, position, span, variables)):
                        yield place

    def _variables_fit(self, place: _Place) -> bool:
        """If only variables tell what is edited, the twin must have the very same ones."""
        taken_out, put_in = place.edit.taken_out, place.edit.put_in
        telling = taken_out.variables if taken_out.shape == put_in.shape else []
        if place.edit.inserts and not self._old[place.edit.anchor].part(place.span).words:
            telling = put_in.variables if len(place.span) < len(self._old[place.edit.anchor].tokens) else []
        return all(self._aligned_names.get(name, name) == other for name, other in place.variables if name in telling)

    def _fit(self, place: _Place) -> float:
        return self._matched(place) + self._context(place)

    def _is_repaired(self, place: _Place) -> bool:
        return self._has_new_code(place.edit.hunk) or self._has_result(place) or self._has_other_guard(place)

    def _has_new_code(self, hunk: Hunk) -> bool:
        """Return whether the twin has the very statements that the fix left, between the same two."""
        new = _shapes(self._change.new.statements)[hunk.added.start - 1 : hunk.added.stop + 1]
        old = _shapes(self._old)[hunk.removed.start - 1 : hunk.removed.stop + 1]
        twin = _shapes(self._twin)
        return new != old and any(twin[start : start + len(new)] == new for start in range(len(twin)))

    def _has_other_guard(self, place: _Place) -> bool:
        """Return whether the edit adds a test of some variables, and the twin tests them earlier in its own way."""
        edit, names = place.edit, self._names(place)
        tested = set(edit.put_in.variables)
        if not (tested and edit.result and edit.result.is_condition) or edit.taken_out.tokens:
            return False
        in_twin = _tests({names.get(name, name) for name in tested}, self._twin[1 : place.position])
        return in_twin > _tests(tested, self._old[1 : edit.anchor])

    def _has_result(self, place: _Place) -> bool:
        """Return whether the twin has more statements like the edit's result than the old method had there."""
        edit, result = place.edit, place.edit.result
        if not result:
            return False
        words = edit.put_in.words - edit.taken_out.words - {b"if", b"while"}
        shape_tells = result.shape != self._old[edit.anchor].shape and len(result.words) > 2

        def count(body: Sequence[Statement], position: int, names: dict[bytes, bytes]) -> int:
            tokens = tuple(names.get(token, token) for token in result.tokens)
            needed = words.union(names.get(name, name) for name in edit.put_in.variables)
            start = 1 if result.is_condition else max(position - _NEARBY, 1)
            return sum(
                statement.tokens == tokens
                or (shape_tells and statement.shape == result.shape)
                or (bool(words) and needed.issubset(statement.tokens))
                for statement in body[start : position + _NEARBY + 1]
            )

        return count(self._twin, place.position, self._names(place)) > count(self._old, edit.anchor, {})

    def _features(self, place: _Place, share_of_hunks: float) -> MatchFeatures:
        edit, hunk, old, twin = place.edit, place.edit.hunk, self._change.old, self._twin_code
        anchor, has_expression = self._old[edit.anchor], self._has_expression(place)
        has_removed = [
            has_expression if at == edit.anchor else self._old[at].shape in twin.shapes for at in hunk.removed
        ]
        old_above, twin_above = self._old[: edit.anchor], self._twin[: place.position]
        context = log1p(self._context(place))
        offset = place.position - edit.anchor
        same_before, same_after = (self._agree(at, at + offset) for at in (hunk.removed.start - 1, hunk.removed.stop))
        names = self._names(place)
        used = {name: names.get(name, name) for name in edit.put_in.variables}
        absent = [name for name in edit.put_in_members if names.get(name, name) not in twin.file_text]
        taken_out, put_in = name_parts(edit.taken_out.tokens), name_parts(edit.put_in.tokens)
        return MatchFeatures(
            matched=log1p(self._matched(place)),
            share_matched=1 if has_expression else len(place.span) / len(anchor.tokens),
            has_expression=has_expression,
            variables_agree=_share([self._aligned_names.get(own, own) == other for own, other in place.variables], 1),
            context=context,
            same_before=same_before,
            same_after=same_after,
            share_of_hunk=_share(has_removed, 1),
            share_of_hunks=share_of_hunks,
            likeness=self._alignment.ratio(),
            same_source=any(_source(name, old_above) & _source(other, twin_above) for name, other in used.items()),
            missing_variables=any(name in old.tokens and other not in twin.tokens for name, other in used.items()),
            new_variables=bool(used.keys() - old.tokens - twin.tokens),
            needs_own_members=any(name in old.file_text for name in absent),
            needs_new_members=any(name not in old.file_text for name in absent),
            twin_has_words=_share([word in twin.tokens for word in edit.put_in.words - old.tokens], 0),
            named_for_old=bool((taken_out - put_in) & (twin.purpose - old.purpose)),
            named_for_new=bool((put_in - taken_out) & (old.purpose - twin.purpose)),
            is_test=edit.kind in ("added guard", "changed condition"),
            is_addition=edit.kind == "added statement",
            is_removal=edit.kind == "removed statement",
            is_replacement=edit.taken_out is anchor and edit.result is not None,
            is_moved=edit.taken_out in self._change.new.statements or edit.put_in in self._old,
            tests_null=b"null" in edit.put_in.tokens,
            only_variables=set(edit.differing) == {VARIABLE},
            has_text=any(map(is_text, edit.differing)),
            edit_tokens=log1p(len(edit.differing)),
            hunks=log1p(len(self._change.hunks)),
            hunk_size=log1p(hunk.size),
            kept_elsewhere=not edit.inserts and anchor in self._change.new.statements,
            inserted_in_context=edit.inserts * context,
            inserted_between=edit.inserts and same_before and same_after,
            inserted_at_start=edit.inserts and hunk.removed.start == 1 and old.name == twin.name,
            same_role=old.name == twin.name and old.class_name != twin.class_name,
            other_overload=old.name == twin.name and old.class_name == twin.class_name,
        )

    def _has_expression(self, place: _Place) -> bool:
        """Return whether the twin has the anchor's whole expression or a long part of it, in whatever statement."""
        anchor = self._old[place.edit.anchor]
        if anchor.shape == self._twin[place.position].shape:
            return True
        specificity, whole = _specificity(anchor.part(place.span).shape), anchor.expression
        is_whole = place.span.start <= whole.start and whole.stop <= place.span.stop
        return specificity >= (_SHORT_EXPRESSION if is_whole else _LONG_EXPRESSION)

    def _names(self, place: _Place) -> dict[bytes, bytes]:
        """Return the twin's names for the old method's variables."""
        return self._aligned_names | dict(place.variables)

    def _matched(self, place: _Place) -> float:
        same_names = sum(name == other for name, other in place.variables)
        return _specificity(self._old[place.edit.anchor].part(place.span).shape) + same_names / 2

    def _context(self, place: _Place) -> float:
        """Weigh the statements above and below the anchor that the twin has there too."""
        old, twin, anchor, found = self._old, self._twin, place.edit.anchor, place.position
        above = old[max(anchor - _CONTEXT, 1) : anchor], twin[max(found - _CONTEXT - 1, 1) : found]
        below = old[anchor + 1 : anchor + 1 + _CONTEXT], twin[found + 1 : found + 2 + _CONTEXT]
        return _shared_specificity(*above) + _shared_specificity(*below)

    def _agree(self, old_position: int, twin_position: int) -> bool:
        """Compare two statements. The starts of the two methods agree too, and so do their ends."""
        if 0 < old_position < len(self._old) and 0 < twin_position < len(self._twin):
            return self._old[old_position].shape == self._twin[twin_position].shape
        return (old_position, twin_position) in ((0, 0), (len(self._old), len(self._twin)))

    @cached_property
    def _alignment(self) -> "SequenceMatcher[Tokens]":
        old, twin = ([statement.shape for statement in body[1:]] for body in (self._old, self._twin))
        return SequenceMatcher(None, old, twin)

    @cached_property
    def _aligned_names(self) -> dict[bytes, bytes]:
        """The twin's names for the variables, by where each first stands in a statement that was not edited."""
        edited = {position for hunk in self._change.hunks for position in hunk.removed}
        names: dict[bytes, bytes] = {}
        for old_start, twin_start, size in self._alignment.get_matching_blocks():
            for step in range(1, size + 1):
                if old_start + step not in edited:
                    old, twin = self._old[old_start + step], self._twin[twin_start + step]
                    names = dict(zip(old.variables, twin.variables, strict=True)) | names
        parameters, twin_parameters = self._old[0].variables, self._twin[0].variables
        if len(parameters) == len(twin_parameters) and set(parameters).isdisjoint(twin_parameters):
            names = dict(zip(parameters, twin_parameters, strict=True)) | names
        return names


def _shapes(statements: Sequence[Statement]) -> list[Tokens]:
    """Return the shapes of a method's body, between an empty one for its start and one for its end."""
    return [(), *(statement.shape for statement in statements[1:]), ()]


def _agreeing(first: Tokens, second: Tokens) -> int:
    """Count the tokens that are the same from the start."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _specificity(shape: Tokens) -> float:
    """A name or a literal tells more about a statement than a sign or a variable does."""
    return len(words_in(shape)) + len(shape) / 5


def _shared_specificity(statements: Sequence[Statement], others: Sequence[Statement]) -> float:
    shapes = {other.shape for other in others}
    return sum(min(_specificity(statement.shape), 4) for statement in statements if statement.shape in shapes)


def _source(variable: bytes, earlier: Sequence[Statement]) -> set[bytes]:
    """Return the last call in the statement that last set a variable, if there is one."""
    for statement in reversed(earlier):
        if not statement.is_condition and (variable, b"=") in pairwise(statement.tokens):
            return set([token for token, following in pairwise(statement.tokens) if following == b"("][-1:])
    return set()


def _tests(variables: set[bytes], statements: Sequence[Statement]) -> int:
    """Count the conditions on all these variables, and the calls that check them, such as `requireNonNull`."""
    about_them = (statement for statement in statements if variables.issubset(statement.tokens))
    return sum(
        statement.is_condition or not _CHECKS.isdisjoint(name_parts(statement.words)) for statement in about_them
    )


def _share(answers: Sequence[bool], otherwise: float) -> float:
    return sum(answers) / len(answers) if answers else otherwise
