"""What one member of a class refers to, and its Halstead measures. Nothing here depends on the rest of its file."""

import math
import re
from typing import Literal, NamedTuple

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages.java.syntax import GRAMMAR
from gitfault.languages.parsing import text_of

_LONGEST_CHAIN = 8  # A receiver that is further from a known type stays unknown.
_PARTS = QueryCursor(
    Query(
        GRAMMAR,
        """
        (method_invocation) @call
        (object_creation_expression) @creation
        [(local_variable_declaration) (formal_parameter) (enhanced_for_statement) (resource) (catch_formal_parameter)
         (instanceof_expression) (lambda_expression) (spread_parameter)] @declaration
        (scoped_type_identifier) @qualified
        (type_identifier) @type
        (type_parameter (type_identifier) @type_variable)
        (field_access object: (this) field: (identifier) @own_field)
        """,
    )
)
_TOKEN = re.compile(
    r"""(?s://[^\n]*|/\*.*?\*/)|("{3}(?s:\\.|[^\\])*?"{3}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w.]*|[\w$]+"""
    r"""|->|::|\+\+|--|&&|\|\||(?:<<|[-+*/%&|^<>=!])=?|[^\s)\]}])"""
)
_KEYWORD = re.compile(
    "abstract|assert|break|case|catch|class|continue|default|do|else|enum|extends|final|finally|for|if|implements"
    "|instanceof|interface|native|new|private|protected|public|return|static|strictfp|switch|synchronized|throw"
    "|throws|transient|try|void|volatile|while|yield"
)
_OPERAND = re.compile(r"""[\w$"']""")


class ChainLink(NamedTuple):
    """One link of `a.b().c()`. A chain starts at a type, at a name declared elsewhere, at `this` or at `super`."""

    kind: Literal["type", "name", "this", "super", "unknown", "field", "call"]
    name: str = ""
    arity: int = 0


Chain = tuple[ChainLink, ...]
_UNKNOWN: Chain = (ChainLink("unknown"),)


class MemberCode(NamedTuple):
    calls: tuple[Chain, ...]  # one for each call site, constructors included
    types: frozenset[str]  # as written
    names: frozenset[str]  # the words that may be fields of its own class
    volume: float
    effort: float


def read_code(member: Node, *, without: list[Node]) -> MemberCode:
    """`without` are the methods within it that are members of their own."""
    parts, text = _PARTS.captures(member), text_of(member)
    for method in without:
        inside = range(*method.byte_range)
        parts = {kind: [node for node in nodes if node.start_byte not in inside] for kind, nodes in parts.items()}
        text = text.replace(text_of(method), "", 1)
    variables: dict[str, str] = {}
    for declaration in sorted(parts.get("declaration", ()), key=lambda node: node.start_byte):
        variables |= declared_types(declaration)
    calls = [_chain(call, variables, _LONGEST_CHAIN) for call in parts.get("call", ())]
    for creation in parts.get("creation", ()):
        created = type_name(creation.child_by_field_name("type"))
        calls.append((ChainLink("type", created), ChainLink("call", created.rpartition(".")[2], _arity(creation))))

    whole = [*parts.get("type", ()), *parts.get("qualified", ())]
    types = {type_name(node) for node in whole if node.parent and node.parent.type != "scoped_type_identifier"}
    types -= {"var", *map(text_of, parts.get("type_variable", ()))}
    tokens = list(filter(None, _TOKEN.findall(text)))
    names = {
        word
        for before, word, after in zip(["", *tokens], tokens, tokens[1:], strict=False)
        if before != "." and after != "("
    }
    names = set(filter(str.isidentifier, names)) - variables.keys() | set(map(text_of, parts.get("own_field", ())))
    return MemberCode(tuple(sorted(calls)), frozenset(types), frozenset(names), *_halstead(tokens))


def type_name(node: Node | None) -> str:
    """Return a class or interface as written, without its arguments. Primitives and arrays have no name."""
    while node and node.type in ("generic_type", "annotated_type", "catch_type"):
        node = node.named_children[-1 if node.type == "annotated_type" else 0]
    return "".join(text_of(node).split()) if node and node.type.endswith("type_identifier") else ""


def declared_types(declaration: Node) -> dict[str, str]:
    """Return the type of each variable that a node declares."""
    field = declaration.child_by_field_name
    if parameters := field("parameters"):  # A lambda. Those of its parameters that have a type are found again.
        return dict.fromkeys(map(text_of, parameters.named_children or [parameters]), "")
    caught = next((part for part in declaration.children if part.type == "catch_type"), None)
    written = type_name(field("type") or field("right") or caught)
    types = {text_of(field("name")): written} if field("name") else {}
    for declarator in declaration.children:
        if declarator.type == "variable_declarator":
            value = declarator.child_by_field_name("value")
            inferred = type_name(value.child_by_field_name("type")) if written == "var" and value else written
            types[text_of(declarator.child_by_field_name("name"))] = inferred
    return types


def _chain(node: Node | None, variables: dict[str, str], links_left: int) -> Chain:
    if node is None or node.type == "this":
        return (ChainLink("this"),)
    field = node.child_by_field_name
    match node.type if links_left else "":
        case "super":
            return (ChainLink("super"),)
        case "identifier":
            name = text_of(node)
            return (ChainLink("type", variables[name]) if name in variables else ChainLink("name", name),)
        case "object_creation_expression" | "cast_expression":
            return (ChainLink("type", type_name(field("type"))),)
        case "parenthesized_expression":
            return _chain(node.named_child(0), variables, links_left - 1)
        case "field_access":
            return (*_chain(field("object"), variables, links_left - 1), ChainLink("field", text_of(field("field"))))
        case "method_invocation":
            return (
                *_chain(field("object"), variables, links_left - 1),
                ChainLink("call", text_of(field("name")), _arity(node)),
            )
    return _UNKNOWN


def _arity(call: Node) -> int:
    arguments = call.child_by_field_name("arguments")
    return sum(not argument.is_extra for argument in arguments.named_children) if arguments else 0


def _halstead(tokens: list[str]) -> tuple[float, float]:
    """Return volume and effort. Keywords and punctuation are operators, and a pair of brackets is one."""
    distinct = set(tokens)
    operands = {token for token in distinct if _OPERAND.match(token) and not _KEYWORD.fullmatch(token)}
    if not operands:
        return 0, 0
    volume = len(tokens) * math.log2(len(distinct))
    difficulty = (len(distinct) - len(operands)) / 2 * sum(token in operands for token in tokens) / len(operands)
    return volume, volume * difficulty
