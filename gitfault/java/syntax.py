"""The parser, and the repairs that let it read what its grammar lacks."""

import re

import tree_sitter_java
from tree_sitter import Language, Node, Parser

JAVA = Language(tree_sitter_java.language())
METHODS = frozenset({"method_declaration", "constructor_declaration", "compact_constructor_declaration"})
TYPES = frozenset(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))

_PARSER = Parser(JAVA)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Valid Java that tree-sitter-java 0.23 rejects. Each group is blanked, which keeps every line in its place.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"""
      (@[\w.]{1,200}\ *)(?=(?:@[\w.]{1,200}\ *){0,4}\.\.\.)           # annotated varargs
    | \bimport\ +(module)\ +\w                                         # a module import
    | \bcase\ +(final)\b                                               # a modifier in a pattern
    | \b(?:case|instanceof)\ +((?:\w{1,200}\.){1,20})(?=[A-Z]\w{0,200}\()  # a qualified record pattern
    """,
    re.VERBOSE,
)
_CONFLICT_MARKER = re.compile(rb"^(?:(<{7})|(\|{7}|={7})|(>{7}))(?: .*)?\r?$", re.MULTILINE)


def parse(source: bytes) -> Node:
    return _PARSER.parse(source).root_node


def text_of(node: Node | None) -> str:
    # Escapes keep two names apart that differ only in bytes that are not UTF-8.
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def repair(source: bytes) -> bytes:
    """Blank what stops the parser: syntax that it does not know, and the other side of each merge conflict."""
    spans = [found.span(found.lastindex or 0) for found in _UNKNOWN_TO_GRAMMAR.finditer(source)]
    opened, theirs = False, None
    for marker in _CONFLICT_MARKER.finditer(source):
        if marker[1]:
            opened, theirs = True, None
            spans.append(marker.span())
        elif marker[2] and opened and theirs is None:
            theirs = marker.start()
        elif marker[3] and theirs is not None:
            spans.append((theirs, marker.end()))
            opened, theirs = False, None
    repaired = bytearray(source)
    for start, end in spans:
        repaired[start:end] = source[start:end].translate(_BLANK)
    return bytes(repaired)
