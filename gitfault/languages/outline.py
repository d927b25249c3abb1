"""A file as the miner sees it: its methods by name, and the rest. Each language's reader makes one from pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

from gitfault.languages import clauses
from gitfault.languages.generated import is_marked_generated
from gitfault.languages.measures import NO_MEASURES, Measures

Key = tuple[str, str]  # a method's owner and signature
OUTSIDE_METHODS: Key = ("", "")  # plain fields and declarations: all code outside the methods


class ParsedMethod(NamedTuple):
    """An outermost method, constructor or initialiser, or under an empty signature all the rest of a file."""

    owner: str  # the qualified class
    signature: str
    digest: int  # of the code, without comments and layout
    clauses: bytes
    fingerprints: bytes
    measures: Measures[int]
    callees: bytes  # a `call_key` of four bytes for each distinct call
    language: str = ""  # the name of the one that the file is written in. Only the rest of a file has it.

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
    rest: bytes = b""  # its clauses outside methods


# A file has a hundred pieces and thousands of versions, so loops over pieces are left to these where they can be.
_TEXT, _METHODS, _REST = map(itemgetter, (0, 2, 3))


@dataclass(frozen=True, slots=True)
class Outline:
    pieces: list[Piece]
    methods: dict[Key, ParsedMethod]  # with OUTSIDE_METHODS
    texts: dict[Key, bytes]  # each method as written, with the comments above it
    twins: dict[Key, int]  # the number of methods for each name that several have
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
    twins: dict[Key, int] = {}
    for text, _, placed_methods, _ in filter(_METHODS, pieces):
        for placed in placed_methods:
            method = placed.method
            key = method.owner, method.signature
            if key in methods:  # Two initialisers, two anonymous classes in one field, or a file that does not compile.
                twins[key] = twins.get(key, 1) + 1
                method = method._replace(signature=f"{method.signature}#{twins[key]}")
                key = method.key
            methods[key] = method
            texts[key] = text
    rest = b"\n".join(filter(None, map(_REST, pieces)))
    if earlier and earlier.methods[OUTSIDE_METHODS].clauses == rest:
        methods[OUTSIDE_METHODS] = earlier.methods[OUTSIDE_METHODS]
    else:
        digest = digest_of(rest.replace(b" ", b""))
        methods[OUTSIDE_METHODS] = ParsedMethod(
            *OUTSIDE_METHODS, digest, rest, clauses.fingerprints(rest), NO_MEASURES, b"", language
        )
    header = next((index for index, piece in enumerate(pieces) if piece.rest or piece.methods), len(pieces))
    return Outline(pieces, methods, texts, twins, is_marked_generated(b"".join(map(_TEXT, pieces[: header + 1]))), size)
