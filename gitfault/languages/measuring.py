"""Turns the parts of a method's syntax tree into its clauses and measures, in the same way for every language."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from gitfault.languages import clauses, cutting
from gitfault.languages.cutting import Located
from gitfault.languages.measures import MAX_MEASURE, Measures
from gitfault.languages.outline import ParsedMethod, digest_of

_TODO = re.compile(rb"TODO|FIXME|XXX|[Hh]ack|[Ww]orkaround")
_DEPRECATED = re.compile(rb"@(?:\w+\.)*Deprecated\b")
_DEFAULT_LABEL = re.compile(rb"(?:default|else)\b")
# Without white space, the call `newCart(` would be the same code as `new Cart(`.
_CALL_THAT_STARTS_WITH_NEW = re.compile(rb"new(?<![\w$]new)[A-Z]\w*\s*\(")
# `a++ + b` must not get the digest that gitfault 0.1 gave to `a + ++b`, or a mark of that would hold for it.
_THREE_SIGNS = re.compile(rb"[\w)\]](?:\+\+\+|---)[\w(]")


@dataclass(slots=True)
class Parts:
    """The nodes within one method. A reader's query names its captures after these fields."""

    statements: Sequence[Node] = ()  # that hold no others, apart from the next two kinds
    returns: Sequence[Node] = ()
    throws: Sequence[Node] = ()
    ifs: Sequence[Node] = ()
    loops: Sequence[Node] = ()
    switches: Sequence[Node] = ()
    guards: Sequence[Node] = ()  # `try` and `synchronized`
    elses: Sequence[Node] = ()
    catches: Sequence[Node] = ()
    cases: Sequence[Node] = ()
    dividers: Sequence[Node] = ()  # start a clause, and are no statement
    logic: Sequence[Node] = ()  # branches within an expression
    variables: Sequence[Node] = ()
    assignments: Sequence[Node] = ()
    calls: Sequence[Node] = ()
    creations: Sequence[Node] = ()
    comments: Sequence[Located] = ()
    literals: Sequence[Located] = ()
    null_tests: Sequence[Node] = ()
    null_returns: Sequence[Node] = ()
    minuses: Sequence[Node] = ()
    negations: Sequence[Node] = ()
    locks: Sequence[Node] = ()


class Declaration(NamedTuple):
    owner: str
    signature: str
    parameters: int = 0
    visibility: int = 0  # from 0 for private to 3 for public
    is_constructor: bool = False
    size: int = 0  # in bytes, up to the body


class _Event(NamedTuple):
    """The start of a control structure, or of one of its arms."""

    start: int
    end: int  # 0 for an arm
    kind: str


def measure(
    declaration: Declaration, text: bytes, origin: int, code: bytearray, parts: Parts, callees: Iterable[int]
) -> ParsedMethod:
    """`text` starts at byte `origin` of the parts' source, and `code` is what `without_comments` made of it."""
    compact = cutting.squeezed(bytes(code))
    digest = digest_of(compact + b"\0" * _ambiguities(code, compact))
    header = code[: declaration.size]
    if b"{" in header:  # An annotation's braces must not split the declaration.
        code[: len(header)] = header.replace(b"{", b"(").replace(b"}", b")")

    simple = [*parts.statements, *parts.returns, *parts.throws]
    controls = len(parts.ifs) + len(parts.loops) + len(parts.switches) + len(parts.guards)
    starts = [part.start_byte - origin for part in (*simple, *parts.dividers)]
    paths, nesting, branches = 1, 0, 0
    if controls:
        events = _events(parts, code, origin)
        starts += [event.start for event in events]
        paths, nesting = _paths_and_nesting(events, code)
        branches = sum([event.kind in ("if", "loop", "catch", "case") for event in events])
    lines = cutting.cut(code, starts)
    if not declaration.size:  # The first clause always is the declaration.
        lines = (b"()\n" + lines).rstrip()

    comments = [text[comment.start_byte - origin : comment.end_byte - origin] for comment in parts.comments]
    measures = Measures(
        statements=len(simple) + controls + 1,
        local_variables=len(parts.variables),
        parameters=declaration.parameters,
        lines=text.count(b"\n") + 1,
        comment_lines=len(comments) + b"".join(comments).count(b"\n"),
        complexity=1 + branches + len(parts.logic),
        paths=paths,
        nesting=nesting,
        catches=len(parts.catches),
        logic=len(parts.logic),
        call_sites=len(parts.calls),
        literals=len(parts.literals),
        characters=len(compact),
        visibility=declaration.visibility,
        is_constructor=declaration.is_constructor,
        todo_comments=len([*filter(_TODO.search, comments)]),
        null_tests=len(parts.null_tests),
        null_returns=len(parts.null_returns),
        returns=len(parts.returns),
        throws=len(parts.throws),
        minuses=len(parts.minuses),
        negations=len(parts.negations),
        assignments=len(parts.assignments),
        locks=len(parts.locks),
        deprecations=bool(_DEPRECATED.search(header)),
    )
    keys = array("I", sorted(callees)).tobytes()
    return ParsedMethod(
        declaration.owner, declaration.signature, digest, lines, clauses.fingerprints(lines), measures, keys
    )


def _ambiguities(code: bytearray, compact: bytes) -> int:
    """Count the places where the code without its white space could be other code."""
    has_three_signs = b"+++" in compact or b"---" in compact
    return len(_CALL_THAT_STARTS_WITH_NEW.findall(code)) + bool(has_three_signs and _THREE_SIGNS.search(compact))


def _events(parts: Parts, code: bytearray, origin: int) -> list[_Event]:
    structures = (("if", parts.ifs), ("loop", parts.loops), ("switch", parts.switches), ("guard", parts.guards))
    events = [
        _Event(node.start_byte - origin, node.end_byte - origin, kind) for kind, nodes in structures for node in nodes
    ]
    for kind, nodes in (("else", parts.elses), ("catch", parts.catches), ("case", parts.cases)):
        for node in nodes:
            start = node.start_byte - origin
            is_default = kind == "case" and _DEFAULT_LABEL.match(code, start)
            events.append(_Event(start, 0, "default" if is_default else kind))
    return sorted(events)


@dataclass(slots=True)
class _Structure:
    end: int
    depth: int
    closed_paths: int  # through the arms that have ended, and past them all
    open_paths: int  # through the current arm


def _paths_and_nesting(events: list[_Event], code: bytearray) -> tuple[int, int]:
    """Count acyclic paths: statements in sequence multiply, and a branch's arms add. `else if` does not nest."""
    stack = [_Structure(len(code) + 2, 0, 0, 1)]
    deepest, else_end = 0, -1
    for start, end, kind in [*events, _Event(len(code) + 1, 0, "end")]:
        while stack[-1].end <= start:
            ended = stack.pop()
            through = max(ended.closed_paths + ended.open_paths, 1)
            stack[-1].open_paths = min(stack[-1].open_paths * through, MAX_MEASURE)
        top = stack[-1]
        if end:
            continues = kind == "if" and else_end > 0 and code[else_end:start].isspace()
            depth = top.depth + (not continues)
            deepest = max(deepest, depth)
            # An `if`, a loop and a switch can be passed by. A switch has no arm before its first label.
            stack.append(_Structure(end, depth, int(kind != "guard"), int(kind != "switch")))
        elif kind != "end":
            leaves_no_way_past = kind in ("else", "default")
            top.closed_paths, top.open_paths = top.closed_paths + top.open_paths - leaves_no_way_past, 1
        else_end = start + len("else") if kind == "else" else -1
    return stack[0].open_paths, deepest
