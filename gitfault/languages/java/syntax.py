"""The parser, and what lets it read the Java that its grammar lacks."""

import re

import tree_sitter_java
from tree_sitter import Language as Grammar
from tree_sitter import Node

from gitfault.languages.brackets import COMMENT, LITERAL, balanced, without_unclosed_literals
from gitfault.languages.parsing import BoundedParser, blanked, without_conflicts
from gitfault.languages.text import normalized

GRAMMAR = Grammar(tree_sitter_java.language())
METHODS = frozenset({"method_declaration", "constructor_declaration", "compact_constructor_declaration"})
TYPES = frozenset(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))

_BODIES = frozenset({"class_body", "interface_body", "enum_body", "enum_body_declarations"})
_PARSER = BoundedParser(GRAMMAR, "Java")

# An escaped backslash starts no Unicode escape. Control characters that are no white space mean nothing to the syntax.
_ESCAPED_UNIT = rb"u++(?!000[0-8bBeEfF]|001)[0-9a-fA-F]{4}"
_UNICODE_ESCAPES = re.compile(rb"\\(?:\\|%b(?:\\%b)*)" % (_ESCAPED_UNIT, _ESCAPED_UNIT))

_ANNOTATION = rb"""@\w{1,200}+(?>(?:\.\w{1,200}+){0,20})(?:\((?>(?:[^()"]|"[^"\n]*+"){0,200})\))?"""
# Valid Java that tree-sitter-java 0.23 rejects. Comments and literals are matched only to be passed over.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"""
      %b | %b
    | (?P<annotations> (?:%b\s{0,200}+){1,5}) (?=\.\.\.|<)
    | \bimport\s+ (?P<module> module) \s+\w
    | \b(?P<keyword> case|instanceof)\b
    | (?P<end_of_file> \x1a)\s*\Z
    """
    % (COMMENT, LITERAL, _ANNOTATION),
    re.VERBOSE | re.DOTALL,
)
_PATTERN_TOKEN = re.compile(rb"\s*+(%b|%b|[\w$\x80-\xff]++|[.,<>?&()\[\]])" % (COMMENT, _ANNOTATION), re.DOTALL)
_MOST_PATTERN_TOKENS = 500


def translated(source: bytes) -> bytes:
    """Return the source as javac's lexer gets it, with its Unicode escapes translated."""
    source = normalized(source)
    return _UNICODE_ESCAPES.sub(_unescaped, source) if b"\\" in source and b"\\u" in source else source


def _unescaped(escapes: re.Match[bytes]) -> bytes:
    if escapes[0] == b"\\\\":
        return escapes[0]
    units = bytes.fromhex(escapes[0].translate(None, b"\\u").decode())
    # An escaped line end closes a comment but starts no new line. So does a lone CR, which `normalized` left none of.
    return units.decode("utf-16-be", "surrogatepass").encode(errors="surrogatepass").replace(b"\n", b"\r")


def parse(source: bytes) -> Node:
    root = _PARSER.parse(source)
    if root.has_error and (simplified := _simplified(source)) != source:
        return _PARSER.parse(source, simplified)
    return root


def parse_with_repairs(source: bytes) -> tuple[bytes, Node]:
    """Repair a merge conflict or unbalanced brackets, if there are errors. Every line keeps its number."""
    root = parse(source)
    if root.has_error and (resolved := without_conflicts(source)) != source:
        source, root = resolved, parse(resolved)
    if root.has_error:
        plain = without_unclosed_literals(source)
        closed = balanced(plain, plain)
        if closed != source and _count_members(closed_root := parse(closed)) >= _count_members(root):
            return closed, closed_root
    return source, root


def _count_members(root: Node) -> int:
    """Count the methods that stand directly in a type. Where indentation misleads, there are fewer."""
    found, holders = 0, [root]
    while holders:
        holder = holders.pop()
        for node in holder.children:
            if node.type in METHODS:
                found += holder.type in _BODIES
            elif node.type in TYPES or node.type in _BODIES:
                holders.append(node)
    return found


def _simplified(source: bytes) -> bytes:
    """Blank the syntax that the parser does not know. Only the parser sees this, so a change there still counts."""
    simplified = bytearray(source)
    for found in _UNKNOWN_TO_GRAMMAR.finditer(source):
        if found["keyword"]:
            for start, end in _pattern_parts(source, found.end(), is_label=found["keyword"] == b"case"):
                simplified[start:end] = blanked(source[start:end])
        elif found.lastgroup:
            simplified[slice(*found.span(found.lastgroup))] = blanked(found[found.lastgroup])
    return bytes(simplified)


def _pattern_parts(source: bytes, position: int, *, is_label: bool) -> list[tuple[int, int]]:
    """Return the ranges to blank so that only one name is left of the pattern that starts at `position`."""
    tokens: list[re.Match[bytes]] = []
    depth, is_record = 0, False
    while len(tokens) < _MOST_PATTERN_TOKENS and (token := _PATTERN_TOKEN.match(source, position)):
        depth += (token[1] == b"(") - (token[1] == b")")
        if depth < 0 or (not depth and tokens and token[1] == b"when"):
            break
        if not token[1].startswith(b"/"):
            tokens.append(token)
        position = token.end()
        if not is_label and not depth and token[1] in (b")", b"&", b"?"):
            is_record = token[1] == b")"
            break
    names = [token for token in tokens if token[1][:1].isalpha() and token[1] != b"final"]
    if depth > 0 or not names or not (is_label or is_record):
        return []
    return [token.span(1) for token in tokens if token is not names[0]]
