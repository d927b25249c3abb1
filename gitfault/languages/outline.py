"""A file as the miner sees it: its methods by name, and the code outside them. A reader makes one from pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

from gitfault.languages import clauses
from gitfault.languages.generated import is_marked_generated
from gitfault.languages.measures import NO_MEASURES, Measures

Key = tuple[str, str]  # a method's owner and signature
OUTSIDE_METHODS: Key = ("", "")  # plain fields and declarations: all code outside the methods


class ParsedMethod(NamedTuple):
    """An outermost method, constructor or initialiser, or under an empty signature a file's other code."""

    owner: str  # the qualified class
    signature: str
    digest: int  # of the code, without comments and layout
    clauses: bytes
    fingerprints: bytes
    measures: Measures[int]
    callees: bytes  # a `call_key` of four bytes for each distinct call
    language: str = ""  # the name of the one that the file is written in. Only OUTSIDE_METHODS has it.

    @property
    def key(self) -> Key:
        return self.owner, self.signature


class Placed(NamedTuple):
    method: ParsedMethod
    offset: int  # in the text of its piece
    first_line: int  # counted from the line on which its piece starts
    last_line: int


class Piece(NamedTuple):
    """One member with the comments before it, or the text between members. Pieces tile their file."""

    text: bytes
    owner: str | None  # None if its meaning depends on what surrounds it, so that it must always be parsed
    methods: tuple[Placed, ...] = ()
    other_clauses: bytes = b""  # those outside methods


# A file has a hundred pieces and thousands of versions, so `map` and `filter` loop over the pieces with these.
_TEXT, _METHODS, _OTHER_CLAUSES = map(attrgetter, ("text", "methods", "other_clauses"))


@dataclass(frozen=True, slots=True)
class Outline:
    pieces: list[Piece]
    methods: dict[Key, ParsedMethod]  # with OUTSIDE_METHODS
    texts: dict[Key, bytes]  # each method as written, with the comments above it
    namesakes: dict[Key, int]  # the number of methods for each name that several have
    generated: bool
    size: int  # in bytes

    @property
    def language(self) -> str:
        return self.methods[OUTSIDE_METHODS].language

    def lines(self) -> Iterator[tuple[Key, int, int]]:
        """Yield each method's first and last line, counted from 1."""
        keys, line = iter(self.methods), 1
        for piece in self.pieces:
            for placed in piece.methods:
                yield next(keys), line + placed.first_line, line + placed.last_line
            line += piece.text.count(b"\n")


def digest_of(code: bytes) -> int:
    return int.from_bytes(blake2b(code, digest_size=8).digest())


def assemble(pieces: list[Piece], earlier: Outline | None, size: int, language: str) -> Outline:
    methods: dict[Key, ParsedMethod] = {}
    texts: dict[Key, bytes] = {}
    namesakes: dict[Key, int] = {}
    for piece in filter(_METHODS, pieces):
        for placed in piece.methods:
            method = placed.method
            key = method.owner, method.signature
            if key in methods:  # Two initialisers, two anonymous classes in one field, or a file that does not compile.
                namesakes[key] = namesakes.get(key, 1) + 1
                method = method._replace(signature=f"{method.signature}#{namesakes[key]}")
                key = method.key
            methods[key] = method
            texts[key] = piece.text
    other_clauses = b"\n".join(filter(None, map(_OTHER_CLAUSES, pieces)))
    if earlier and earlier.methods[OUTSIDE_METHODS].clauses == other_clauses:
        methods[OUTSIDE_METHODS] = earlier.methods[OUTSIDE_METHODS]
    else:
        digest = digest_of(other_clauses.replace(b" ", b""))
        methods[OUTSIDE_METHODS] = ParsedMethod(
            *OUTSIDE_METHODS, digest, other_clauses, clauses.fingerprints(other_clauses), NO_MEASURES, b"", language
        )
    header = next((index for index, piece in enumerate(pieces) if piece.other_clauses or piece.methods), len(pieces))
    is_generated = is_marked_generated(b"".join(map(_TEXT, pieces[: header + 1])))
    return Outline(pieces, methods, texts, namesakes, is_generated, size)
