"""Cuts code into clauses, without its comments and layout."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, Protocol

_SPACE = b" \t\r\n\f"
_ONE_CLAUSE_A_LINE = bytes.maketrans(b"\t\r\n\f{}\0", b"    \n\n\n")
# Inside a literal these are content, so control characters stand in for them.
_LITERAL = bytes.maketrans(b" \t{}\f\n", b"\1\2\3\4\5\6")
_PLUSES_APART, _MINUSES_APART = re.compile(rb"\+\s+\+"), re.compile(rb"-\s+-")  # Two are quicker to find than one.
# Without its space, `a + ++b` would read as `a++ + b`. The first space after a lone sign is therefore content too.
_SPACE_AFTER_LONE_SIGN = re.compile(rb"(?<![+-])(?:\+\+|--)*([+-])(\s)\s*(?=\1)")
_FINAL = re.compile(rb"final (?<![\w$\x80-\xff]final )")


class Located(Protocol):
    """A node of a syntax tree, or a `Span`."""

    @property
    def start_byte(self) -> int: ...

    @property
    def end_byte(self) -> int: ...


class Span(NamedTuple):
    start_byte: int
    end_byte: int


def without_comments(text: bytes, origin: int, comments: Iterable[Located], literals: Iterable[Located]) -> bytearray:
    """Return `text`, as long as it was, with all that is layout as white space. It starts at byte `origin`."""
    code = bytearray(text)
    for comment in comments:
        start, end = comment.start_byte - origin, comment.end_byte - origin
        code[start:end] = b" " * (end - start)
    for literal in literals:
        start, end = literal.start_byte - origin, literal.end_byte - origin
        content = text[start:end]
        code[start:end] = _text_block(content) if b"\n" in content else content.translate(_LITERAL)
    if _PLUSES_APART.search(code) or _MINUSES_APART.search(code):
        for position in [found.start(2) for found in _SPACE_AFTER_LONE_SIGN.finditer(code)]:
            code[position] = 1
    return code


def _text_block(literal: bytes) -> bytes:
    """As for javac, the indentation that all lines share is layout, and so is the white space that ends a line."""
    first, *others = literal.split(b"\n")
    margin = min((len(line) - len(line.lstrip()) for line in others if line.strip()), default=0)
    contents = [first.rstrip(), *(line[margin:].rstrip() for line in others)]
    # Each keeps its length, so that positions in the code stay true.
    lines = (
        content.translate(_LITERAL).ljust(len(line)) for content, line in zip(contents, (first, *others), strict=True)
    )
    return b"\6".join(lines)


def squeezed(code: bytes) -> bytes:
    return code.translate(None, _SPACE)


def cut(code: bytearray, starts: Iterable[int]) -> bytes:
    """Return the clauses, one a line. They begin at `starts` and after each brace."""
    pieces = [code[start:end] for start, end in pairwise([0, *sorted(starts), len(code)])]
    lines = _FINAL.sub(b"", b"\0".join(pieces).translate(_ONE_CLAUSE_A_LINE)).split(b"\n")
    return b"\n".join([clause for line in lines if (clause := line.strip(b" );,"))])
