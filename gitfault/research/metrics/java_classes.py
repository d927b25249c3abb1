"""Reads a file as one class, as Arisholm does: its public type, with the members of every type in the file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages.java.methods import read_method
from gitfault.languages.java.syntax import GRAMMAR, METHODS, TYPES, parse_with_repairs, translated
from gitfault.languages.parsing import text_of
from gitfault.research.metrics.java_members import MemberCode, declared_types, read_code, type_name

_FIELDS = frozenset({"field_declaration", "constant_declaration", "enum_constant", "formal_parameter"})
_MEMBERS = METHODS | _FIELDS | {"static_initializer", "block", "annotation_type_element_declaration"}
_INNER_METHODS = QueryCursor(Query(GRAMMAR, "[(method_declaration) (constructor_declaration)] @method"))


class MethodHeader(NamedTuple):
    name: str
    arity: int
    takes_varargs: bool
    returns: str  # a class as written, or nothing
    is_query: bool  # it returns a value

    def accepts(self, arity: int) -> bool:
        return arity == self.arity or (self.takes_varargs and arity >= self.arity - 1)


class Field(NamedTuple):
    name: str
    type: str
    is_static: bool


class Member(NamedTuple):
    """A method, a declaration of fields, an enum constant or an initialiser."""

    code: MemberCode
    method: MethodHeader | None = None
    fields: tuple[Field, ...] = ()
    statements: int = 1
    complexity: int = 0  # zero for all but a method with a body
    lines: int = 0
    comment_lines: int = 0


@dataclass(frozen=True, slots=True)
class ClassFacts:
    package: str
    name: str
    last_line: int
    modifiers: int
    extends: tuple[str, ...]
    implements: tuple[str, ...]
    imports: tuple[str, ...]  # as written, with any `.*`
    static_imports: tuple[str, ...]
    own_types: frozenset[str]  # the types and type variables that the file declares
    members: tuple[Member, ...]
    members_by_text: dict[bytes, Member]
    outer_comment_lines: int  # between the members

    @property
    def qualified(self) -> str:
        return f"{self.package}.{self.name}".removeprefix(".")


def read_class(source: bytes, stem: str, earlier: ClassFacts | None = None) -> ClassFacts | None:
    """Return None for a file without a type. An `earlier` version of the file only saves time."""
    _, root = parse_with_repairs(translated(source))
    types = [node for node in root.children if node.type in TYPES]
    if not types:
        return None
    main = max(types, key=lambda node: ("public" in _modifiers(node), _name(node) == stem))
    nodes = list(_declarations(types))
    known = earlier.members_by_text if earlier else {}
    # A constant of an interface reads like a field of a class, so the kind is part of the key.
    texts = [(node, node.type.encode() + (node.text or b"")) for node in nodes if node.type in _MEMBERS]
    members = {text: known.get(text) or _read_member(node) for node, text in texts}
    return ClassFacts(
        package=next((_dotted(node) for node in root.children if node.type == "package_declaration"), ""),
        name=_name(main),
        last_line=root.end_point.row + bool(root.end_point.column),
        modifiers=len(_modifiers(main)),
        extends=_supertypes(main, "superclass", "extends_interfaces"),
        implements=_supertypes(main, "super_interfaces"),
        imports=_imports(root, static=False),
        static_imports=_imports(root, static=True),
        own_types=frozenset(name for node in nodes if node.type in TYPES for name in _names_declared(node)),
        members=tuple(members[text] for _, text in texts),
        members_by_text=members,
        outer_comment_lines=sum(node.end_point.row - node.start_point.row + 1 for node in nodes if node.is_extra),
    )


def _declarations(types: list[Node]) -> Iterator[Node]:
    """Yield the types, and all that stands directly in them. A record's components are its fields."""
    waiting = types[::-1]
    while waiting:
        yield (node := waiting.pop())
        if node.type in TYPES:
            for part in filter(None, map(node.child_by_field_name, ("body", "parameters"))):
                waiting += part.named_children[::-1]
        elif node.type == "enum_body_declarations":
            waiting += node.named_children[::-1]
        elif node.type in _MEMBERS:
            yield from _methods_within(node)


def _methods_within(member: Node) -> list[Node]:
    """The outermost methods of anonymous classes in a field, an enum constant or an initialiser."""
    if member.type in METHODS or b"{" not in (member.text or b""):
        return []
    outermost: list[Node] = []
    for method in sorted(_INNER_METHODS.captures(member).get("method", ()), key=lambda node: node.start_byte):
        if not outermost or method.start_byte >= outermost[-1].end_byte:
            outermost.append(method)
    return outermost


def _read_member(node: Node) -> Member:
    code = read_code(node, without=_methods_within(node))
    if node.type not in METHODS:
        declared = declared_types(node) if node.type in _FIELDS else {}
        is_static = node.type in ("constant_declaration", "enum_constant") or "static" in _modifiers(node)
        return Member(code, fields=tuple(Field(name, written, is_static) for name, written in declared.items()))
    parameters, returns = node.child_by_field_name("parameters"), node.child_by_field_name("type")
    kinds = [part.type for part in parameters.named_children] if parameters else []
    arity = kinds.count("formal_parameter") + kinds.count("spread_parameter")
    is_query = bool(returns and returns.type != "void_type")
    method = MethodHeader(
        _name(node), arity, "spread_parameter" in kinds, type_name(returns) if returns else _name(node), is_query
    )
    if not (read := read_method(node, "")):
        return Member(code, method)
    measures = read.measures._asdict()
    return Member(
        code, method, (), *(measures[name] for name in ("statements", "complexity", "lines", "comment_lines"))
    )


def _name(node: Node) -> str:
    return text_of(node.child_by_field_name("name"))


def _modifiers(node: Node) -> list[str]:
    return [
        word.type for part in node.children if part.type == "modifiers" for word in part.children if not word.is_named
    ]


def _names_declared(node: Node) -> list[str]:
    parameters = node.child_by_field_name("type_parameters")
    variables = (part for variable in parameters.named_children for part in variable.children) if parameters else ()
    return [_name(node), *(text_of(part) for part in variables if part.type == "type_identifier")]


def _supertypes(node: Node, *clauses: str) -> tuple[str, ...]:
    listed = [part for clause in node.children if clause.type in clauses for part in clause.named_children]
    types = [part for item in listed for part in (item.named_children if item.type == "type_list" else [item])]
    return tuple(filter(None, map(type_name, types)))


def _dotted(node: Node) -> str:
    return ".".join(
        text_of(part) for part in node.children if part.type in ("identifier", "scoped_identifier", "asterisk")
    )


def _imports(root: Node, *, static: bool) -> tuple[str, ...]:
    imports = (node for node in root.children if node.type == "import_declaration")
    return tuple(_dotted(node) for node in imports if any(part.type == "static" for part in node.children) == static)
