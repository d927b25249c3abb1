"""The parser, and the repairs that let it read what its grammar lacks."""

import re
from itertools import count
from time import thread_time

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Tree

from gitfault.languages.java.brackets import balanced
from gitfault.languages.outline import UnreadableError

JAVA = Language(tree_sitter_java.language())
METHODS = frozenset({"method_declaration", "constructor_declaration", "compact_constructor_declaration"})
TYPES = frozenset(f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type"))

_BODIES = frozenset({"class_body", "interface_body", "enum_body", "enum_body_declarations"})
_PARSER = Parser(JAVA)
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Valid Java that tree-sitter-java 0.23 rejects. Each group is blanked, which keeps every line in its place.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"""
      ((?:@\w{1,200}(?:\.\w{1,200}){0,20}(?:\([^()]{0,200}\))?\s{0,200}){1,5})(?=\.\.\.)  # annotated varargs
    | \bimport\ +(module)\ +\w                                         # a module import
    | \bcase\ +(final\b|@[\w.]{1,200})                                 # a modifier in a pattern
    | \b(?:case|instanceof)\ +((?:\w{1,200}\.){1,20})(?=[A-Z]\w{0,200}\()  # a qualified record pattern
    """,
    re.VERBOSE,
)
_CONFLICT_MARKER = re.compile(rb"^(?:(<{7})|(\|{7}|={7})|(>{7}))(?: .*)?\r?$", re.MULTILINE)

# The parser's recovery from errors takes quadratic time. Sound or half-typed code is far from each of these bounds.
_HARMLESS_BYTES = 32_000
_CHUNK_BYTES = 16_384
_MOST_CPU_SECONDS = 1, 1e-6  # for a file, and for each byte: five times what Java takes
_MOST_REPORTS = 35_000  # of progress, which bounds the tree's memory. 4 MB of Java make 30,000.
_MOST_SCRAPS = 5000
_ENDLESS_TYPE_ARGUMENTS = re.compile(rb"<(?:[\w\s.,?\[\]]++<){300}")  # These stall it where it can't be stopped.


def parse(source: bytes) -> Node:
    if not _ENDLESS_TYPE_ARGUMENTS.search(source):
        if len(source) <= _HARMLESS_BYTES:
            return _PARSER.parse(source).root_node
        # A tree that was read in chunks is slow to give its text. One without errors is reused whole.
        if (trial := _parse_within_bounds(source)) and not trial.root_node.has_error:
            return _PARSER.parse(source, trial).root_node
        if trial and not _is_scraps(trial.root_node):
            del trial
            return _PARSER.parse(source).root_node
    raise UnreadableError("it can't be read as Java")


def _parse_within_bounds(source: bytes) -> Tree | None:
    """Only a parse that reads through a callback can be stopped."""
    for_file, for_byte = _MOST_CPU_SECONDS
    deadline = thread_time() + for_file + for_byte * len(source)
    reports = count()
    try:
        return _PARSER.parse(
            lambda offset, _: source[offset : offset + _CHUNK_BYTES],
            progress_callback=lambda *_: next(reports) > _MOST_REPORTS or thread_time() > deadline,
        )
    except ValueError:
        _PARSER.reset()
        return None


def _is_scraps(root: Node) -> bool:
    return root.child_count > _MOST_SCRAPS or any(
        node.is_error and node.child_count > _MOST_SCRAPS for node in root.children
    )


def text_of(node: Node | None) -> str:
    # Escapes keep two names apart that differ only in bytes that are not UTF-8.
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def repair(source: bytes) -> bytes:
    """Mend what stops the parser. Every line keeps its number."""
    blanked = _blanked(source)
    closed = balanced(blanked)
    return closed if closed != blanked and _members(closed) >= _members(blanked) else blanked


def _members(source: bytes) -> int:
    """Count the methods that stand directly in a type. Where indentation misleads, there are fewer."""
    found, holders = 0, [parse(source)]
    while holders:
        holder = holders.pop()
        for node in holder.children:
            if node.type in METHODS:
                found += holder.type in _BODIES
            elif node.type in TYPES or node.type in _BODIES:
                holders.append(node)
    return found


def _blanked(source: bytes) -> bytes:
    """Blank syntax that the parser does not know, and the other side of each merge conflict."""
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
