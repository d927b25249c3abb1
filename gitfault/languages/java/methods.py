"""Reads one method or initialiser: its name, its clauses and its measures."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages import cutting
from gitfault.languages.java.syntax import GRAMMAR
from gitfault.languages.measures import call_key
from gitfault.languages.measuring import Declaration, Parts, measure
from gitfault.languages.outline import ParsedMethod
from gitfault.languages.parsing import text_of

_PARTS = QueryCursor(
    Query(
        GRAMMAR,
        """
        [(expression_statement) (local_variable_declaration) (break_statement) (continue_statement)
         (assert_statement) (yield_statement) (explicit_constructor_invocation)] @statements
        (return_statement) @returns
        (throw_statement) @throws
        (if_statement) @ifs
        [(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loops
        (switch_expression) @switches
        [(try_statement) (try_with_resources_statement) (synchronized_statement)] @guards
        "else" @elses
        (catch_clause) @catches
        (switch_label) @cases
        (finally_clause) @dividers
        ["&&" "||" (ternary_expression)] @logic
        (variable_declarator) @variables
        (assignment_expression) @assignments
        (method_invocation) @calls
        (object_creation_expression) @creations
        [(line_comment) (block_comment)] @comments
        [(string_literal) (character_literal)] @literals
        (null_literal) @null_tests
        ["-" "--" "-="] @minuses
        "!" @negations
        "synchronized" @locks
        """,
    )
)
_NAME, _BODY, _ARGUMENTS, _TYPE, _VALUE = (
    GRAMMAR.field_id_for_name(name) or 0 for name in ("name", "body", "arguments", "type", "value")
)
_MOST_RECENT_BYTES = 8_000_000  # of their text. Their clauses take about as much again.
_BYTES_OF_AN_ENTRY = 300
_NOT_ERASED_TYPE = re.compile(r"/\*.*?\*/|//.*|@\w+(?:\.\w+)*(?:\([^)]*\))?|\bfinal\b|\b[a-z][\w$]*\.(?=\w)", re.DOTALL)


class _RecentMethods(dict[bytes, ParsedMethod]):
    """By text. A quarter of the methods parsed were read a moment ago: on another branch, or under another comment."""

    _bytes = 0

    def add(self, text: bytes, method: ParsedMethod) -> None:
        if self._bytes > _MOST_RECENT_BYTES:
            self.clear()
            self._bytes = 0
        self[text] = method
        self._bytes += len(text) + _BYTES_OF_AN_ENTRY


_recent = _RecentMethods()


def read_method(node: Node, owner: str) -> ParsedMethod | None:
    """Return None for a method without a body."""
    text = node.text or b""
    if known := _recent.get(text):
        return known if known.owner == owner else known._replace(owner=owner)
    method = _read(node, text, owner)
    if method and is_self_contained(node):
        _recent.add(text, method)
    return method


def is_self_contained(method: Node) -> bool:
    """Whether its text means the same wherever it stands. A compact constructor takes its record's components."""
    return not method.has_error and method.type != "compact_constructor_declaration"


def read_initializer(
    node: Node, owner: str, signature: str, value: Node, inner_methods: Sequence[Node]
) -> ParsedMethod:
    """Read a block, a field or an enum constant, whose code starts at `value`. Its `inner_methods` are not its own."""
    text, origin = node.text or b"", node.start_byte
    inner = [range(*method.byte_range) for method in inner_methods]
    own = {
        kind: [part for part in parts if not any(part.start_byte in method for method in inner)]
        for kind, parts in _PARTS.captures(node).items()
    }
    parts = Parts(**own)
    parts.variables = [variable for variable in parts.variables if variable.parent != node]
    if value.type != "block":
        parts.statements = [value, *parts.statements]
    code = cutting.without_comments(text, origin, [*parts.comments, *inner_methods], parts.literals)
    return _measure(Declaration(owner, signature, size=value.start_byte - origin), text, origin, code, parts)


def _read(node: Node, text: bytes, owner: str) -> ParsedMethod | None:
    body, name = node.child_by_field_id(_BODY), node.child_by_field_id(_NAME)
    if not body or not name:
        return None
    origin, types = node.start_byte, _parameter_types(node)
    parts = Parts(**_PARTS.captures(node))
    if types and types[-1].endswith("..."):  # The grammar declares these as it does a variable.
        parts.variables = [variable for variable in parts.variables if variable.start_byte > body.start_byte]
    code = cutting.without_comments(text, origin, parts.comments, parts.literals)
    modifiers = code[: name.start_byte - origin].split()
    declaration = Declaration(
        owner,
        f"{text_of(name)}({', '.join(types)})",
        len(types),
        3 if b"public" in modifiers else 2 if b"protected" in modifiers else 0 if b"private" in modifiers else 1,
        node.type != "method_declaration",
        body.start_byte - origin,
    )
    return _measure(declaration, text, origin, code, parts)


def _measure(declaration: Declaration, text: bytes, origin: int, code: bytearray, parts: Parts) -> ParsedMethod:
    if parts.null_tests:  # The query finds every `null`, which is quicker than to let it look around each.
        holders = [null.parent for null in parts.null_tests if null.parent]
        parts.null_returns = [holder for holder in holders if holder.type == "return_statement"]
        parts.null_tests = [holder for holder in holders if _is_comparison(holder)]
    if parts.variables:
        initialized = [variable for variable in parts.variables if variable.child_by_field_id(_VALUE)]
        parts.assignments = [*parts.assignments, *initialized]
    return measure(declaration, text, origin, code, parts, _callees(parts, text, origin))


def _is_comparison(node: Node) -> bool:
    operator = node.child_by_field_name("operator")
    return operator is not None and operator.type in ("==", "!=")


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


def _callees(parts: Parts, text: bytes, origin: int) -> set[int]:
    keys = set()
    for nodes, field in ((parts.calls, _NAME), (parts.creations, _TYPE)):
        for call in nodes:
            name, arguments = call.child_by_field_id(field), call.child_by_field_id(_ARGUMENTS)
            if name and arguments:
                start, end = name.byte_range
                named = arguments.named_child_count
                # Each argument but the last has its comma, and comments are children too.
                keys.add(_key_of(text[start - origin : end - origin], named and arguments.child_count - named - 1))
    return keys


@lru_cache(maxsize=50_000)
def _key_of(written: bytes, arity: int) -> int:
    return call_key(written.partition(b"<")[0].rpartition(b".")[2], max(arity, 0))
