"""Reads one member: a function, a constructor, an `init` block, a property, an enum's entry or a class's header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitfault.languages import cutting
from gitfault.languages.cutting import Span
from gitfault.languages.kotlin import lexer
from gitfault.languages.kotlin.heads import Head, head_at, name_at
from gitfault.languages.kotlin.parts import parts_of
from gitfault.languages.kotlin.signatures import Signature, constructor_at, function_at, property_at
from gitfault.languages.kotlin.syntax import parse
from gitfault.languages.measures import INITIALIZER
from gitfault.languages.measuring import Declaration, measure
from gitfault.languages.outline import ParsedMethod, Piece, Placed
from gitfault.languages.testing_frameworks import is_test

_LOGIC = re.compile(rb"\{\s*+[^\s}]|\b(?:if|when|try)\b|\?:|&&|\|\|")
_BODY = re.compile(rb"=|by(?<!\wby)\b|%b" % lexer.OPENERS)
_ACCESSOR = re.compile(
    rb"""(?<=\s) (?>(?:@[\w.:]+(?:\([^()]*\))?\s+ | (?:private|protected|internal|public|inline|actual)\s+)*)
    (?: (?P<getter> get\s*\(\s*\)) | set\s*\(\s*[\w`]+\s*(?::[^{=]*)?\) ) \s*(?::[^={]*)?(?=[{=][^=])
    | %b"""
    % lexer.OPENERS,
    re.VERBOSE,
)
_MAYBE_ACCESSOR = re.compile(rb"et(?<=\s[gs]et)\s*\(")
_ACCESSOR_WITHOUT_BODY = re.compile(rb"\s(?:private|protected|internal|@\S+)\s+set\Z")
_SUPERTYPES = re.compile(rb"[^(:<]*+(?:<[^(]*?>\s*)?(?=:)")  # with no parameters before them
_TRAILING_COMMA = re.compile(rb",(?=\s*+(?:[)\]>]|->))")


class _Frame(NamedTuple):
    """What the parser gets around a body, in place of its declaration. The grammar fails on many of those."""

    before: bytes
    after: bytes = b"\n"


_FUNCTION = _Frame(b"fun f()")
_CONSTRUCTOR = _Frame(b"class C {\nconstructor()", b"\n}\n")
_CLASS_HEADER = _Frame(b"class C ")
_ARGUMENTS = _Frame(b"fun f() = F")


class _Unit(NamedTuple):
    """The part of a member that is ranked as one method. Positions count from the member's start."""

    signature: Signature
    start: int
    body_start: int
    end: int
    frame: _Frame = _FUNCTION


def read_member(text: bytes, offset: int, owner: str, is_among_enum_entries: bool) -> Piece:
    """`text` starts with the comments above the member, and the member itself at `offset`."""
    member = _Member(text[offset:], owner)
    methods = []
    for unit in member.units(is_among_enum_entries):
        first_line = text.count(b"\n", 0, offset + unit.start)
        last_line = first_line + text.count(b"\n", offset + unit.start, offset + unit.end)
        methods.append(Placed(member.read(unit), offset + unit.start, first_line, last_line))
    if not methods:
        return Piece(text, owner, other_clauses=cutting.cut(member.code, ()))
    return Piece(text, owner, () if is_test(methods[0].method) else tuple(methods))


class _Member:
    def __init__(self, text: bytes, owner: str) -> None:
        self._text, self._owner = text, owner
        self._comments, self._literals = lexer.comments_and_literals(text)
        self.code = cutting.without_comments(text, 0, self._comments, self._literals)
        if b"," in text:  # A comma at the end of a list is layout: formatters add it.
            self.code = bytearray(_TRAILING_COMMA.sub(b" ", self.code))
        # The code with a number in place of each literal, so that nothing inside one is taken for syntax
        syntax = self.code.copy()
        for start, end in self._literals:
            syntax[start:end] = b"1".ljust(end - start)
        self._syntax = bytes(syntax)
        self._head: Head = head_at(self._syntax, 0)

    def units(self, is_among_enum_entries: bool) -> Iterator[_Unit]:
        """Yield none for a member without code, such as an abstract function or a plain property."""
        syntax, head, end = self._syntax, self._head, len(self.code.rstrip())
        class_name = self._owner.rpartition(".")[2]
        if head.keyword == b"fun":
            signature = function_at(syntax, head.end)
            if signature and (body_start := self._body_start(signature.end)) < end:
                yield _Unit(signature, 0, body_start, end)
        elif head.keyword in (b"val", b"var"):
            yield from self._units_of_property(end)
        elif head.keyword == b"constructor":
            signature = constructor_at(syntax, head.end, class_name)
            yield _Unit(signature, 0, signature.end, end, _CONSTRUCTOR)
        elif head.keyword == b"init":
            yield _Unit(Signature(INITIALIZER, []), 0, head.end, end)
        elif _LOGIC.search(syntax, head.end):
            if head.keyword in (b"class", b"object"):
                yield self._primary_constructor(class_name, end)
            elif is_among_enum_entries and not head.keyword and (arguments := syntax.find(b"(", head.end)) > 0:
                yield _Unit(Signature(f"{name_at(syntax, head.end)}.{INITIALIZER}", []), 0, arguments, end, _ARGUMENTS)

    def _primary_constructor(self, class_name: str, end: int) -> _Unit:
        """Its code is the parameters' default values, and the arguments for the superclass."""
        signature = constructor_at(self._syntax, self._head.end, class_name)
        supertypes = _SUPERTYPES.match(self._syntax, self._head.end)
        if supertypes or not signature.start < signature.end:
            return _Unit(Signature(class_name, []), 0, supertypes.end() if supertypes else end, end, _CLASS_HEADER)
        return _Unit(signature, 0, signature.start, end, _CLASS_HEADER)

    def _units_of_property(self, end: int) -> Iterator[_Unit]:
        """The first one starts with the property's declaration."""
        syntax, head = self._syntax, self._head
        tokens = lexer.at_top_level(syntax, head.end, _ACCESSOR) if _MAYBE_ACCESSOR.search(syntax) else ()
        accessors = [found for found, _ in tokens if b")" in found[0]]
        value_end, *ends = (len(self.code[:start].rstrip()) for start in (*(found.start() for found in accessors), end))
        value_start = self._body_start(head.end)
        has_logic = value_start < value_end and bool(_LOGIC.search(syntax, value_start, value_end))
        if not has_logic and not accessors:
            return
        declared = property_at(syntax[head.end : min(value_start, value_end)])
        if has_logic:
            yield _Unit(Signature(f"{declared.name}.{INITIALIZER}", []), 0, value_start, value_end)
        for accessor, accessor_end in zip(accessors, ends, strict=True):
            start = accessor.start() if has_logic or accessor is not accessors[0] else 0
            yield _Unit(declared.accessor(is_setter=not accessor["getter"]), start, accessor.end(), accessor_end)

    def _body_start(self, position: int) -> int:
        tokens = lexer.at_top_level(self._syntax, position, _BODY)
        return next((found.start() for found, _ in tokens if found[0] in (b"{", b"=", b"by")), len(self._syntax))

    def read(self, unit: _Unit) -> ParsedMethod:
        body = self._syntax[unit.body_start : unit.end]
        if body.endswith(b"set"):
            body = _ACCESSOR_WITHOUT_BODY.sub(b"", body)
        if body.startswith(b"by"):  # A delegate is read as the property's value.
            body = b"= " + body[len(b"by") :]
        source = unit.frame.before + body + unit.frame.after
        origin = len(unit.frame.before) - (unit.body_start - unit.start)  # where the unit would start in that source
        parts, callees = parts_of(parse(source), source)
        parts.comments, parts.literals = (
            [
                Span(start - unit.start + origin, end - unit.start + origin)
                for start, end in spans
                if unit.start <= start < unit.end
            ]
            for spans in (self._comments, self._literals)
        )
        declaration = Declaration(
            owner=self._owner,
            signature=str(unit.signature),
            parameters=len(unit.signature.parameters),  # without a receiver, which a call has before its dot
            visibility=self._head.visibility,
            is_constructor=unit.frame in (_CONSTRUCTOR, _CLASS_HEADER),
            size=unit.body_start - unit.start,
        )
        text, code = self._text[unit.start : unit.end], self.code[unit.start : unit.end]
        return measure(declaration, text, origin, code, parts, callees)
