"""Finds where Kotlin's brackets, comments and literals end. They nest, so no single pattern can."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitfault.languages.cutting import Span

_CHARACTER_OR_NAME = rb"'(?:\\u[0-9a-fA-F]{4}|\\.|[^'\\\n]{1,4})'|`[^`\n]*+`"
# A pattern is searched for much faster if each of its choices starts with a plain character.
_OPENER = rb"""//|/\*|"(?:"")?|\$\$"(?:"")?"""
_PLAIN = rb"""[^][(){}/"'`$]++|"[^"\\$\n]++"|//[^\n]*+"""


def _plain_code(depth: int) -> bytes:
    """Return a pattern for code with nothing difficult in it, so that most brackets cost no step in Python."""
    brackets = rb"|[({\[]%b[)}\]]" % _plain_code(depth - 1) if depth else b""
    return rb"(?>(?:%b%b)*)" % (_PLAIN, brackets)


_IN_CODE = re.compile(rb"%b([][(){}]|%b|%b|[/'`$]|\Z)" % (_plain_code(5), _OPENER, _CHARACTER_OR_NAME))
_IN_COMMENT = re.compile(rb"(/\*|\*/)")
# For each opener, what matters inside it. After `$$`, a single `$` starts no template.
_INSIDE = {
    **dict.fromkeys((b"(", b"[", b"{", b"${"), _IN_CODE),
    b"//": re.compile(rb"[^\n]*+()"),
    b"/*": _IN_COMMENT,
    b'"': re.compile(rb'(\\.|\$\{|"|(?=\n))'),
    b'"""': re.compile(rb'(\$\{|"{3,})'),
    b'$$"': re.compile(rb'(\\.|"|(?=\n))'),
    b'$$"""': re.compile(rb'("{3,})'),
}
_COMMENT_OR_LITERAL = re.compile(rb"%b|%b" % (_OPENER, _CHARACTER_OR_NAME))
_PLAIN_COMMENT = rb"/\*(?>(?:[^*/]++|\*(?!/)|/(?!\*))*)\*/"  # with none nested in it
_SPACE = re.compile(rb"\s*+(?>(?:(?://[^\n]*+|%b)\s*+)*)" % _PLAIN_COMMENT)

OPENERS = rb"\(|\{|\[|%b|%b" % (_OPENER, _CHARACTER_OR_NAME)  # a pattern for all that `end_of` can pass over


class CommentsAndLiterals(NamedTuple):
    comments: list[Span]
    literals: list[Span]


def end_of(source: bytes, opener: re.Match[bytes]) -> int:
    """Return the end of the brackets, comment or literal that `opener` starts. If it is open, the source's end."""
    inside = _INSIDE.get(opener[0])
    if inside is None:
        return opener.end()
    stack, position = [inside], opener.end()
    while stack and (found := stack[-1].search(source, position)):
        token, position = found[1], found.end()
        if stack[-1] is _IN_CODE:
            if token in b")]}":  # or the end of the source
                stack.pop()
            elif inside := _INSIDE.get(token):
                stack.append(inside)
        elif token in (b"/*", b"${"):
            stack.append(_INSIDE[token])
        elif not token.startswith(b"\\"):
            stack.pop()
    return len(source) if stack else position


def skip_comments(source: bytes, position: int) -> int:
    """Return where the next code starts."""
    while (space := _SPACE.match(source, position)) and source.startswith(b"/*", position := space.end()):
        position = next(at_top_level(source, position, _IN_COMMENT))[1]
    return position


def at_top_level(source: bytes, position: int, pattern: re.Pattern[bytes]) -> Iterator[tuple[re.Match[bytes], int]]:
    """Yield each match outside brackets, comments and literals, and where it ends. `pattern` must include `OPENERS`."""
    while found := pattern.search(source, position):
        position = end_of(source, found) if found[0] in _INSIDE else found.end()
        yield found, position


def comments_and_literals(source: bytes) -> CommentsAndLiterals:
    spans = CommentsAndLiterals([], [])
    for found, end in at_top_level(source, 0, _COMMENT_OR_LITERAL):
        if not found[0].startswith(b"`"):
            (spans.comments if found[0].startswith(b"/") else spans.literals).append(Span(found.start(), end))
    return spans
