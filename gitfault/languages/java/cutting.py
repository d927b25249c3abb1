"""Cuts the text of Java into clauses, without its comments and layout."""

from collections.abc import Iterable
from itertools import pairwise

from tree_sitter import Node

_SPACE = b" \t\r\n\f"
_ONE_CLAUSE_A_LINE = bytes.maketrans(b"\t\r\n\f{}\0", b"    \n\n\n")
# Inside a literal these are content, so they get stand-ins. A text block's indentation is layout.
_LITERAL = bytes.maketrans(b" \t{}", b"\1\2\3\4")
_TEXT_BLOCK = bytes.maketrans(b"{}", b"\3\4")


def without_comments(text: bytes, origin: int, comments: Iterable[Node], literals: Iterable[Node]) -> bytearray:
    """Blank the comments and shield the literals of `text`, which starts at byte `origin` of the nodes' source."""
    code = bytearray(text)
    for comment in comments:
        start, end = comment.byte_range
        code[start - origin : end - origin] = b" " * (end - start)
    for literal in literals:
        start, end = literal.byte_range
        content = text[start - origin : end - origin]
        code[start - origin : end - origin] = content.translate(_TEXT_BLOCK if b"\n" in content else _LITERAL)
    return code


def squeezed(code: bytes) -> bytes:
    return code.translate(None, _SPACE)


def cut(code: bytearray, starts: Iterable[int]) -> bytes:
    """Return the clauses, one a line. They begin at `starts` and after each brace."""
    pieces = [code[start:end] for start, end in pairwise([0, *sorted(starts), len(code)])]
    lines = b"\0".join(pieces).translate(_ONE_CLAUSE_A_LINE).replace(b"final ", b"").split(b"\n")
    return b"\n".join([clause for line in lines if (clause := line.strip(b" );,"))])
