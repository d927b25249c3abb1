"""Reads one method: its name, its clauses and its measures."""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages import clauses
from gitfault.languages.java import cutting
from gitfault.languages.java.syntax import JAVA, text_of
from gitfault.languages.measures import CONTENT, MAX_MEASURE, Measures, call_key
from gitfault.languages.outline import ParsedMethod, digest_of

_PARTS = Query(
    JAVA,
    """
    [(expression_statement) (local_variable_declaration) (return_statement) (throw_statement) (break_statement)
     (continue_statement) (assert_statement) (yield_statement) (explicit_constructor_invocation)] @simple
    (if_statement) @if
    [(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
    (switch_expression) @switch
    [(try_statement) (try_with_resources_statement) (synchronized_statement)] @guard
    "else" @else
    (catch_clause) @catch
    (switch_label) @case
    (finally_clause) @finally
    ["&&" "||" (ternary_expression)] @logic
    (variable_declarator) @variable
    (method_invocation) @call
    (object_creation_expression) @creation
    [(line_comment) (block_comment)] @comment
    [(string_literal) (character_literal)] @literal
    """,
)
_CURSOR = QueryCursor(_PARTS)
_NAME, _BODY, _ARGUMENTS, _TYPE = (JAVA.field_id_for_name(name) or 0 for name in ("name", "body", "arguments", "type"))
_MOST_RECENT = 8000
_DOUBT = re.compile(rb"TODO|FIXME|XXX|[Hh]ack|[Ww]orkaround")
_NOT_ERASED_TYPE = re.compile(r"/\*.*?\*/|//.*|@[\w.]+(?:\([^)]*\))?|\bfinal\b|\b[a-z][\w$]*\.(?=\w)", re.DOTALL)


# By text. A quarter of the methods parsed were read a moment ago: on another branch, or under another comment.
_recent: dict[bytes, ParsedMethod] = {}


def read_method(node: Node, owner: str) -> ParsedMethod | None:
    text = node.text or b""
    if known := _recent.get(text):
        return ParsedMethod(owner, *known[1:])
    method = _read(node, text, owner)
    if method and is_self_contained(node):
        if len(_recent) > _MOST_RECENT:
            _recent.clear()
        _recent[text] = method
    return method


def is_self_contained(method: Node) -> bool:
    """Whether its text means the same wherever it stands. A compact constructor takes its record's components."""
    return not method.has_error and method.type != "compact_constructor_declaration"


def _read(node: Node, text: bytes, owner: str) -> ParsedMethod | None:
    body, name = node.child_by_field_id(_BODY), node.child_by_field_id(_NAME)
    if not body or not name:
        return None
    origin = node.start_byte
    find = _CURSOR.captures(node).get
    comments, literals, calls, simple = find("comment", ()), find("literal", ()), find("call", ()), find("simple", ())
    code = cutting.without_comments(text, origin, comments, literals)
    compact = cutting.squeezed(bytes(code))

    header = code[: body.start_byte - origin]
    if b"{" in header:  # An annotation's braces must not split the declaration.
        code[: len(header)] = header.replace(b"{", b"(").replace(b"}", b")")
    controls = [(*part.byte_range, kind) for kind in ("if", "loop", "switch", "guard") for part in find(kind, ())]
    starts = [part.start_byte - origin for part in (*simple, *find("finally", ()))]
    paths, nesting, branches = 1, 0, 0
    if controls:
        arms = [(part.start_byte, 0, kind) for kind in ("else", "catch", "case") for part in find(kind, ())]
        events = sorted(controls + arms)
        starts += [start - origin for start, _, _ in events]
        paths, nesting = _paths_and_nesting(events, code, origin)
        branches = len(find("if", ())) + len(find("loop", ())) + len(find("catch", ()))
        branches += sum([code.startswith(b"case", start - origin) for start, _, kind in arms if kind == "case"])
    lines = cutting.cut(code, starts)

    types, logic = _parameter_types(node), len(find("logic", ()))
    has_varargs = bool(types) and types[-1].endswith("...") and b"..." in header
    remarks = [text[comment.start_byte - origin : comment.end_byte - origin] for comment in comments]
    modifiers = header[: name.start_byte - origin].split()
    measures = Measures(
        len(simple) + len(controls) + 1,
        len(find("variable", ())) - has_varargs,  # The grammar declares them as it does a variable.
        len(types),
        text.count(b"\n") + 1,
        len(remarks) + b"".join(remarks).count(b"\n"),
        1 + branches + logic,
        paths,
        nesting,
        len(find("catch", ())),
        logic,
        len(calls),
        len(literals),
        len(compact),
        3 if b"public" in modifiers else 2 if b"protected" in modifiers else 0 if b"private" in modifiers else 1,
        node.type != "method_declaration",
        len([*filter(_DOUBT.search, remarks)]),
        *map(compact.count, CONTENT.values()),
    )
    signature = f"{text_of(name)}({', '.join(types)})"
    callees = _callees(calls, find("creation", ()), text, origin)
    return ParsedMethod(owner, signature, digest_of(compact), lines, clauses.fingerprints(lines), measures, callees)


def _parameter_types(method: Node) -> list[str]:
    declaring = method
    if method.type == "compact_constructor_declaration" and method.parent and method.parent.parent:
        declaring = method.parent.parent  # It takes its record's components.
    parameters = declaring.child_by_field_name("parameters")
    types = []
    for parameter in parameters.named_children if parameters else ():
        if parameter.type == "formal_parameter":
            written = text_of(parameter.child_by_field_id(_TYPE)) + text_of(parameter.child_by_field_name("dimensions"))
        elif parameter.type == "spread_parameter":
            written = text_of(parameter).partition("...")[0] + "..."
        else:
            continue
        types.append(written if written.isidentifier() else _erased(written))
    return types


@lru_cache(maxsize=10_000)
def _erased(written: str) -> str:
    """Return a type as an overload knows it: without type arguments, annotations or package."""
    if "<" in written:
        written = written[: written.index("<")] + written[written.rfind(">") + 1 :]
    return "".join(_NOT_ERASED_TYPE.sub("", written).split())


def _callees(calls: Sequence[Node], creations: Sequence[Node], text: bytes, origin: int) -> bytes:
    keys = set()
    for nodes, field in ((calls, _NAME), (creations, _TYPE)):
        for call in nodes:
            name, arguments = call.child_by_field_id(field), call.child_by_field_id(_ARGUMENTS)
            if name and arguments:
                start, end = name.byte_range
                named = arguments.named_child_count
                # Each argument but the last has its comma, and comments are children too.
                keys.add(_key_of(text[start - origin : end - origin], named and arguments.child_count - named - 1))
    return array("I", sorted(keys)).tobytes()


@lru_cache(maxsize=50_000)
def _key_of(written: bytes, arity: int) -> int:
    return call_key(written.partition(b"<")[0].rpartition(b".")[2], max(arity, 0))


def _paths_and_nesting(events: list[tuple[int, int, str]], code: bytearray, origin: int) -> tuple[int, int]:
    """Count acyclic paths: statements in sequence multiply, and a branch's arms add. `else if` does not nest."""
    # Each open structure: its end, the paths of its closed arms, those of its open arm, its depth.
    stack = [[len(code) + origin + 2, 0, 1, 0]]
    deepest, else_end = 0, -1
    for start, end, kind in [*events, (len(code) + origin + 1, 0, "end")]:
        while stack[-1][0] <= start:
            _, closed, current, _ = stack.pop()
            stack[-1][2] = min(stack[-1][2] * max(closed + current, 1), MAX_MEASURE)
        top = stack[-1]
        if end:
            continues = kind == "if" and else_end > 0 and code[else_end - origin : start - origin].isspace()
            depth = top[3] + (not continues)
            deepest = max(deepest, depth)
            # An `if`, a loop and a switch can be passed by. A switch has no arm before its first label.
            stack.append([end, int(kind != "guard"), int(kind != "switch"), depth])
        elif kind != "end":
            leaves_no_way_past = kind == "else" or code.startswith(b"default", start - origin)
            top[1:3] = top[1] + top[2] - leaves_no_way_past, 1
        else_end = start + len("else") if kind == "else" else -1
    return stack[0][2], deepest
