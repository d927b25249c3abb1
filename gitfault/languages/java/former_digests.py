"""The digests that gitfault 0.1 gave to methods. Users' marks hold them, so nothing here may change.

Most are the same today. The others overlooked something, such as the spaces in a text block.
"""

import re
from collections.abc import Iterator

from tree_sitter import Parser, Query, QueryCursor

from gitfault.languages.brackets import balanced, without_unclosed_literals
from gitfault.languages.cutting import squeezed
from gitfault.languages.java.syntax import GRAMMAR, METHODS
from gitfault.languages.outline import digest_of
from gitfault.languages.parsing import blanked

_PARTS = Query(
    GRAMMAR,
    f"""
    [{" ".join(f"({kind})" for kind in sorted(METHODS))}] @method
    [(line_comment) (block_comment)] @comment
    [(string_literal) (character_literal)] @literal
    """,
)
_LITERAL = bytes.maketrans(b" \t{}", b"\1\2\3\4")
_TEXT_BLOCK = bytes.maketrans(b"{}", b"\3\4")
_LEFT_OUT_OF_A_FILE_WITH_ERRORS = re.compile(
    rb"""
      ((?:@\w{1,200}(?:\.\w{1,200}){0,20}(?:\([^()]{0,200}\))?\s{0,200}){1,5})(?=\.\.\.)
    | \bcase\ +(final\b|@[\w.]{1,200})
    | \b(?:case|instanceof)\ +((?:\w{1,200}\.){1,20})(?=[A-Z]\w{0,200}\()
    """,
    re.VERBOSE,
)


def former_digests(source: bytes) -> dict[int, list[int]]:
    """Map former digests to their methods' first lines. The parser has no bounds, so the file must be readable."""
    lines: dict[int, list[int]] = {}
    for reading in _readings(source):
        for digest, line in _digests(reading):
            lines.setdefault(digest, []).append(line)
    return lines


def _readings(source: bytes) -> list[bytes]:
    """A file with errors was read in one of two ways."""
    if not Parser(GRAMMAR).parse(source).root_node.has_error:
        return [source]
    shortened = bytearray(source)
    for found in _LEFT_OUT_OF_A_FILE_WITH_ERRORS.finditer(source):
        shortened[slice(*found.span(found.lastindex or 0))] = blanked(found[found.lastindex or 0])
    closed = without_unclosed_literals(bytes(shortened))
    return [bytes(shortened), balanced(closed, closed)]


def _digests(source: bytes) -> Iterator[tuple[int, int]]:
    code = bytearray(source)
    parts = QueryCursor(_PARTS).captures(Parser(GRAMMAR).parse(source).root_node)
    for start, end in (comment.byte_range for comment in parts.get("comment", ())):
        code[start:end] = b" " * (end - start)
    for start, end in (literal.byte_range for literal in parts.get("literal", ())):
        code[start:end] = code[start:end].translate(_TEXT_BLOCK if b"\n" in code[start:end] else _LITERAL)
    for start, end in (method.byte_range for method in parts.get("method", ())):
        yield digest_of(squeezed(bytes(code[start:end]))), len(source[: start + 1].splitlines())
