"""Balances the brackets of half-typed code by its indentation, so that one broken member does not swallow the next."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

_CLOSER = {b"{": b"}", b"(": b")", b"[": b"]"}
COMMENT = rb"//[^\n\r]*+|/\*.*?(?:\*/|\Z)"
LITERAL = rb"""\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\\?\Z)|"(?>(?:\\[^\n]|[^"\\\n])*)"|'(?>(?:\\[^\n]|[^'\\\n])*)'"""
_TOKEN = re.compile(
    rb"""(?P<comment> %b) | %b | (?P<unclosed> ["'][^\n]*) | [^\s{}()\[\];"'/]+ | \S""" % (COMMENT, LITERAL),
    re.VERBOSE | re.DOTALL,
)
_TAB_WIDTH = 4
_MOST_UNBALANCED = 100  # With more, the file is not half-typed code.


class _Token(NamedTuple):
    text: bytes
    end: int
    line: int
    indent: int  # of its line


class _Open(NamedTuple):
    closer: bytes
    line: int
    indent: int  # of the line on which its statement starts


def without_unclosed_literals(source: bytes) -> bytes:
    return _TOKEN.sub(lambda found: b"" if found["unclosed"] else found[0], source)


def balanced(source: bytes, plain: bytes, top_level_words: Container[bytes] = ()) -> bytes:
    """Add the closers that are lacking and blank those that are spare. Every line keeps its number.

    `plain` is as long as the source, and has comments and literals as in Java. A line that is not indented and starts
    with one of `top_level_words` closes even the outermost bracket.
    """
    counts = Counter(found[0] for found in _TOKEN.finditer(plain))
    lacking = {closer: counts[opener] - counts[closer] for opener, closer in _CLOSER.items()}
    if not 0 < sum(map(abs, lacking.values())) <= _MOST_UNBALANCED:
        return source
    parts: list[bytes] = []
    stack: list[_Open] = []
    end, line, statement = 0, -1, None
    for token in _tokens(plain):
        is_top_level = token.line > line and not token.indent and token.text in top_level_words
        while (
            stack
            and lacking[stack[-1].closer] > 0
            and (is_top_level or _has_left(stack, token, starts_line=token.line > line))
        ):
            lacking[stack[-1].closer] -= 1
            parts.append(stack.pop().closer)
            if parts[-1] != b"}" and stack and stack[-1].closer == b"}":
                parts.append(b";")
            statement = None
        parts.append(source[end : token.end])
        end, line = token.end, token.line
        statement = token.indent if statement is None else statement
        if token.text in _CLOSER:
            stack.append(_Open(_CLOSER[token.text], line, statement))
        elif token.text in lacking:
            fits = stack and stack[-1].closer == token.text
            is_too_deep = fits and line > stack[-1].line and token.indent > stack[-1].indent
            if lacking[token.text] < 0 and (is_too_deep or not fits):
                lacking[token.text] += 1
                parts[-1] = parts[-1][:-1] + b" "
            elif fits:
                statement = stack.pop().indent
        if token.text in (b"{", b"}", b";"):
            statement = None
    return b"".join([*parts, *(bracket.closer for bracket in reversed(stack)), source[end:]])


def _has_left(stack: list[_Open], token: _Token, *, starts_line: bool) -> bool:
    """Whether `token` can't be inside the innermost open bracket."""
    inner = stack[-1]
    if token.text in _CLOSER.values():
        return token.text != inner.closer or (starts_line and token.indent < inner.indent)
    return starts_line and len(stack) > 1 and token.indent <= inner.indent and token.text not in (b"case", b"default")


def _tokens(source: bytes) -> Iterator[_Token]:
    end = line = indent = 0
    for found in _TOKEN.finditer(source):
        if b"\n" in (space := source[end : found.start()]):
            line += 1
            indent = len(space.rpartition(b"\n")[2].expandtabs(_TAB_WIDTH))
        end = found.end()
        if not found["comment"]:
            yield _Token(found[0], end, line, indent)
