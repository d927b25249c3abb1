"""A source file for people to read: its lines, and where its clauses and comments are. Mining needs none of this."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from gitfault.languages import language_in, read_outline
from gitfault.languages.clauses import WORD, words_of
from gitfault.languages.java import JAVA
from gitfault.languages.outline import Key, Outline
from gitfault.languages.text import text_lines


class Clause(NamedTuple):
    code: bytes  # as in `ParsedMethod.clauses`: on one line, without comments
    first_line: int
    last_line: int


def former_digests(path: str, source: bytes) -> dict[int, list[int]]:
    """Map the digests that gitfault 0.1 gave to the methods of a readable file to their first lines."""
    if not path.endswith(JAVA.suffix):
        return {}
    from gitfault.languages.java import former_digests

    return former_digests.former_digests(source)


class SourceFile:
    """Raises `UnreadableError` for bytes that are not source code. `earlier` is as for `read_outline`."""

    def __init__(self, path: str, source: bytes, earlier: Outline | None = None) -> None:
        self.language = language_in(path, source)
        self.outline: Outline = read_outline(path, source, earlier)
        self.lines = text_lines(source)
        self.places = {key: (first, last) for key, first, last in self.outline.lines()}

    def clauses(self, key: Key) -> list[Clause]:
        """Return a method's clauses, in the order of its fingerprints. The first is its declaration."""
        start = self._method_starts[key]
        words = WORD.finditer(self._code, start)
        clauses, line = [], self.places[key][0]
        for code in self.outline.methods[key].clauses.split(b"\n"):
            # A clause has the code's words in their order, but for some that it leaves out.
            found = [next((match for match in words if match[0] == word), None) for word in words_of(code)]
            lines = [self._line_at(match.start()) for match in found if match] or [line]
            clauses.append(Clause(code, lines[0], line := lines[-1]))
        return clauses

    def comment_above(self, key: Key) -> str:
        """Return the comments on the lines directly above a method, such as its documentation."""
        first = end = self.places[key][0] - 1
        while first and first in self._comment_lines:
            first -= 1
        return "\n".join(self.lines[first:end])

    def fields(self, owner: str) -> list[str]:
        """Return what a class declares without code of its own, such as fields, each on one line."""
        declarations, end = [], 0
        for piece in self.outline.pieces:
            start, end = end, end + len(piece.text)
            if piece.owner == owner and piece.other_clauses and not piece.methods:
                declarations.append(" ".join(self._code[start:end].decode(errors="replace").split()))
        return declarations

    @cached_property
    def _text(self) -> bytes:
        return b"".join(piece.text for piece in self.outline.pieces)

    @cached_property
    def _code(self) -> bytes:
        """The text with spaces in place of its comments."""
        code = bytearray(self._text)
        for start, end in self._comments:
            code[start:end] = b" " * (end - start)
        return bytes(code)

    @cached_property
    def _comments(self) -> list[tuple[int, int]]:
        comments = self.language.reader.find_comments(self._text)
        return [(comment.start_byte, comment.end_byte) for comment in comments]

    @cached_property
    def _comment_lines(self) -> set[int]:
        """The lines that hold a comment and no code."""
        starts = self._line_starts
        lines = {line for start, end in self._comments for line in range(self._line_at(start), self._line_at(end) + 1)}
        return {line for line in lines if not self._code[starts[line - 1] : starts[line]].strip()}

    @cached_property
    def _method_starts(self) -> dict[Key, int]:
        pieces = self.outline.pieces
        piece_starts = accumulate((len(piece.text) for piece in pieces[:-1]), initial=0)
        starts = [
            start + placed.offset
            for piece, start in zip(pieces, piece_starts, strict=False)
            for placed in piece.methods
        ]
        return dict(zip(self.places, starts, strict=True))

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._text.split(b"\n")), initial=0))

    def _line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)
