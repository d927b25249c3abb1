"""Splits a file into its members, and parses only those that an earlier version did not have."""

import re
from collections.abc import Sequence
from operator import attrgetter

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages import cutting
from gitfault.languages.cutting import Located
from gitfault.languages.java.methods import is_self_contained, read_initializer, read_method
from gitfault.languages.java.syntax import GRAMMAR, METHODS, TYPES, parse, parse_with_repairs, translated
from gitfault.languages.measures import INITIALIZER, STATIC_INITIALIZER
from gitfault.languages.outline import Outline, ParsedMethod, Piece, Placed, assemble
from gitfault.languages.parsing import text_of
from gitfault.languages.testing_frameworks import is_test, without_lifecycle_methods
from gitfault.languages.text import UnreadableError

_MOST_MISSES_IN_A_ROW = 64  # Each miss searches the rest of the file, so a rewritten file must not try them all.
_DEEPEST_CLASS = 100
_ALWAYS_PARSED = TYPES | {"package_declaration"}
_FOR_MEMBERS, _FOR_ENUM_CONSTANTS = b";", b",z"  # stand-ins
_COMMA, _SLASH = b",/"
_OWNER = attrgetter("owner")
_IMPORTS = re.compile(rb"\nimport [\w.* ]+;(?>(?:\s*import [\w.* ]+;)*)")
_COMMENT_LITERAL_OR_BLOCK = re.compile(rb"""[/"'{]|->""")
_LOOSE_PARTS = QueryCursor(
    Query(
        GRAMMAR,
        """
        [(method_declaration) (constructor_declaration) (compact_constructor_declaration)] @method
        [(line_comment) (block_comment)] @comment
        [(string_literal) (character_literal)] @literal
        [(enum_constant) (expression_statement) (local_variable_declaration) (if_statement)] @start
        [(lambda_expression) (block) (switch_expression)] @code
        """,
    )
)


def read_outline(source: bytes, earlier: Outline | None = None) -> Outline:
    """The result never depends on `earlier`, which only saves time."""
    whole = translated(source)
    source = _without_imports(whole)
    pieces = _read_changed(source, earlier.pieces) if earlier else None
    if pieces is None:
        source, root = parse_with_repairs(source)
        pieces = _JavaSplitter(source, {}).split(root)
        has_code = any(piece.methods or piece.other_clauses for piece in pieces)
        if root.has_error and not has_code and b"class" not in source:
            raise UnreadableError("it can't be read as Java")
    return assemble(without_lifecycle_methods(pieces, whole), earlier, len(source), "Java")


def find_comments(source: bytes) -> Sequence[Located]:
    return _LOOSE_PARTS.captures(parse(source)).get("comment", ())


def _without_imports(source: bytes) -> bytes:
    """Imports change often, are slow to parse and tell nothing. Their lines stay."""
    found = _IMPORTS.search(source)
    if not found or source.find(b'"""', 0, found.start()) >= 0:
        return source
    return source[: found.start()] + b"\n" * found[0].count(b"\n") + source[found.end() :]


def _read_changed(source: bytes, known: list[Piece]) -> list[Piece] | None:
    """Parse the file with a short stand-in for each run of known members. Return None if a full parse could differ."""
    hollow = bytearray()
    runs: dict[int, list[Piece]] = {}
    run: list[Piece] = []
    run_stand_in = b""
    position = misses = 0
    # Nested classes often have equal members, above all in generated code. So each is looked for in its own class.
    later_declarations = iter([piece.text for piece in known if piece.other_clauses and piece.owner is None][1:])
    class_start, class_end = 0, len(source)
    for index, piece in enumerate(known):
        text, owner, _, other_clauses = piece
        if other_clauses and owner is None:
            class_start, class_end = _class_span(source, text, next(later_declarations, None), position)
        # A comment is a piece of its own only above a class or package. Above a member it would be part of that.
        if owner is None or (text[-1] == _SLASH and not _stands_above(source, text, known[index + 1].text, position)):
            continue
        stand_in = _FOR_ENUM_CONSTANTS if text[0] == _COMMA else _FOR_MEMBERS
        if stand_in is not run_stand_in or not source.startswith(text, position):
            found = source.find(text, max(position, class_start), class_end)
            between = source[position:found] if found > 0 else b""
            # After anything else, such as a new annotation, the text is only the tail of a member.
            if found < position or (between and stand_in is _FOR_MEMBERS and not between.endswith((b";", b"}", b"{"))):
                misses += 1
                if misses > _MOST_MISSES_IN_A_ROW:
                    break
                continue
            hollow += between
            run = runs[len(hollow)] = []
            hollow += stand_in
            position, run_stand_in = found, stand_in
        run.append(piece)
        position += len(text)
        misses = 0
    hollowed = bytes(hollow) + source[position:]
    try:
        root = parse(hollowed)
    except UnreadableError:
        return None
    if root.has_error:
        return None
    pieces = _JavaSplitter(hollowed, runs).split(root)
    return None if runs else pieces


def _class_span(source: bytes, declaration: bytes, next_declaration: bytes | None, position: int) -> tuple[int, int]:
    """Return where a class starts, and where the next one does. A declaration that has changed sets no limit."""
    start = max(source.find(declaration, position), position)
    end = source.find(next_declaration, start + 1) if next_declaration else -1
    return start, end if end >= 0 else len(source)


def _stands_above(source: bytes, comment: bytes, following: bytes, position: int) -> bool:
    return source.startswith(following, source.find(comment, position) + len(comment))


class _JavaSplitter:
    """Turns a syntax tree into pieces, and takes each run out of `runs` that stands where it stood before."""

    def __init__(self, source: bytes, runs: dict[int, list[Piece]]) -> None:
        self._source = source
        self._runs = runs
        self._pieces: list[Piece] = []
        self._position = 0
        self._package = ""

    def split(self, root: Node) -> list[Piece]:
        self._members(root.children, "", 0)
        self._take(len(self._source), None)
        return self._pieces

    def _members(self, nodes: list[Node], scope: str, depth: int) -> None:
        for index, node in enumerate(nodes):
            kind, owner = node.type, scope or self._package
            if kind in METHODS:
                self._method(node, owner)
            elif kind == ";":
                self._run(node.start_byte, node.end_byte, owner)
            elif kind == "import_declaration":
                if index + 1 == len(nodes) or nodes[index + 1].type != kind:
                    self._take(node.end_byte, owner)
            elif kind == "package_declaration":
                self._package = next((text_of(part) for part in node.children if "identifier" in part.type), "")
                self._take(node.end_byte, None)
            elif kind in TYPES and depth < _DEEPEST_CLASS and (body := node.child_by_field_name("body")):
                self._type(node, body, _within(owner, node), depth)
            elif kind == "enum_body_declarations":
                self._take(node.start_byte + 1, None)
                self._members(node.children[1:], scope, depth)
            elif kind == "ERROR" and depth < _DEEPEST_CLASS:
                self._members([part for part in node.children if part.type in METHODS | TYPES], scope, depth + 1)
                self._take(node.end_byte, None)
            elif kind == "block_comment":
                # A licence or a class's documentation is long and seldom changes, so it is a piece of its own.
                if index + 1 < len(nodes) and nodes[index + 1].type in _ALWAYS_PARSED:
                    self._take(node.end_byte, owner)
            elif kind == "enum_constant":
                self._enum_constant(node, owner)
            elif node.is_named and kind != "line_comment":
                self._other(node, owner, reusable=not node.has_error)

    def _type(self, node: Node, body: Node, scope: str, depth: int) -> None:
        header = self._source[node.start_byte : body.start_byte]
        literals, comments = [], []
        for part in node.children if _COMMENT_LITERAL_OR_BLOCK.search(header) else ():
            if part.start_byte < body.start_byte:
                found = _LOOSE_PARTS.captures(part)
                literals += found.get("literal", [])
                comments += found.get("comment", [])
        code = cutting.without_comments(header, node.start_byte, comments, literals)
        self._take(body.start_byte + 1, None, other_clauses=cutting.cut(code, ()))
        self._members(body.children, scope, depth + 1)
        self._take(body.end_byte, None)

    def _method(self, node: Node, owner: str) -> None:
        if method := read_method(node, owner):
            placed = () if is_test(method) else (self._place(method, node),)
            self._take(node.end_byte, owner if is_self_contained(node) else None, placed)
        else:
            self._other(node, owner, reusable=not node.has_error)

    def _enum_constant(self, node: Node, owner: str) -> None:
        """Its piece can be reused if it starts with the comma after the constant before."""
        start = self._position
        if start in self._runs and self._source[start : node.end_byte] == _FOR_ENUM_CONSTANTS:
            self._run(start, node.end_byte, owner)
        else:
            self._other(node, owner, reusable=self._source[start] == _COMMA and not node.has_error)

    def _other(self, node: Node, owner: str, *, reusable: bool) -> None:
        """A field, an initialiser or an enum constant may hold code of its own, and methods in an anonymous class."""
        origin, end = node.byte_range
        text = self._source[origin:end]
        parts = _LOOSE_PARTS.captures(node) if _COMMENT_LITERAL_OR_BLOCK.search(text) else {}
        placed: list[Placed] = []
        inner_methods: list[Node] = []
        for inner in sorted(parts.get("method", ()), key=lambda inner: inner.start_byte):
            is_outermost = not inner_methods or inner.start_byte >= inner_methods[-1].end_byte
            if is_outermost and (method := read_method(inner, _within(owner, node))):
                placed.append(self._place(method, inner))
                inner_methods.append(inner)
        inner_ranges = [range(*inner.byte_range) for inner in inner_methods]
        has_code = any(all(code.start_byte not in inner for inner in inner_ranges) for code in parts.get("code", ()))
        if has_code and (value := _value_of(node)):
            initializer = read_initializer(node, owner, f"{_initializer_name(node)}()", value, inner_methods)
            placed, other_clauses = [self._place(initializer, node), *placed], b""
        else:
            literals = [
                part for part in parts.get("literal", ()) if all(part.start_byte not in r for r in inner_ranges)
            ]
            code = cutting.without_comments(text, origin, [*parts.get("comment", ()), *inner_methods], literals)
            other_clauses = cutting.cut(code, [start.start_byte - origin for start in parts.get("start", ())])
        self._take(end, owner if reusable else None, tuple(placed), other_clauses)

    def _run(self, start: int, end: int, owner: str) -> None:
        run = self._runs.get(start)
        if run and start == self._position and {*map(_OWNER, run)} == {owner}:
            self._pieces += self._runs.pop(start)
            self._position = end
        else:
            self._take(end, None)

    def _place(self, method: ParsedMethod, node: Node) -> Placed:
        first = self._source.count(b"\n", self._position, node.start_byte)
        last = first + self._source.count(b"\n", node.start_byte, node.end_byte)
        return Placed(method, node.start_byte - self._position, first, last)

    def _take(self, end: int, owner: str | None, methods: tuple[Placed, ...] = (), other_clauses: bytes = b"") -> None:
        if end > self._position:
            self._pieces.append(Piece(self._source[self._position : end], owner, methods, other_clauses))
            self._position = end


def _within(owner: str, node: Node) -> str:
    return ".".join(filter(None, (owner, _declared_name(node))))


def _declared_name(node: Node) -> str:
    return text_of((node.child_by_field_name("declarator") or node).child_by_field_name("name"))


def _initializer_name(node: Node) -> str:
    if node.type == "static_initializer":
        return STATIC_INITIALIZER
    return f"{_declared_name(node)}.{INITIALIZER}".removeprefix(".")


def _value_of(member: Node) -> Node | None:
    """Return where the code of a block, a field or an enum constant starts."""
    if member.type == "block":
        return member
    if member.type == "static_initializer":
        return member.children[-1]
    if member.type == "enum_constant":
        return member.child_by_field_name("arguments") or member.child_by_field_name("body")
    values = (declarator.child_by_field_name("value") for declarator in member.children_by_field_name("declarator"))
    return next(filter(None, values), None)
