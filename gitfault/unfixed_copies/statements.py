"""A method's code as tokens, in a form that looks past the names of variables and fields."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gitfault.git.repository import encode
from gitfault.languages.clauses import WORD, is_condition, tokens_of
from gitfault.languages.measures import name_of
from gitfault.languages.outline import Key

Tokens = tuple[bytes, ...]

VARIABLE = b"$"
_VARIABLE_NAME = re.compile(rb"_*[a-z\x80-\xff]")
_NAME_PART = re.compile(rb"[A-Z]?[a-z]{2,}|[A-Z]+(?![a-z])|\d+")
# `this.` and the package in a qualified class name
_QUALIFIER = re.compile(rb"\bthis\.|(?<![\w.])(?:javax?|kotlinx?|org|com|io|net)\.(?:[a-z]\w*\.)+(?=[A-Z])")
_LOGGER = rb"\w*(?:[Ll]ogger|LOGGER)|(?:\w+_|\w*[a-z](?=L))?(?:[Ll]og|LOG)|Timber|System\.(?:out|err)"
_LOGGING_CALL = rb"log(?:[A-Z]\w*)?|debug|trace|warn|printStackTrace|is(?:Debug|Trace|Info)\w*"
_LOGGING = re.compile(rb"\b(?:%s)(?:\(\))? *\.|\b(?:%s) *\(|^println\(" % (_LOGGER, _LOGGING_CALL))


class Statement(NamedTuple):
    """One clause, or some of its tokens."""

    tokens: Tokens
    shape: Tokens  # the tokens, with VARIABLE for each variable and field
    is_condition: bool = False
    is_logging: bool = False

    @property
    def variables(self) -> list[bytes]:
        return [token for token, shape in zip(self.tokens, self.shape, strict=True) if shape == VARIABLE]

    @property
    def words(self) -> set[bytes]:
        return words_in(self.shape)

    @property
    def expression(self) -> range:
        """The tokens without an `if (`, a `return` or the left side of an assignment."""
        tokens = self.tokens
        if self.is_condition:
            return range(2, len(tokens) - 1)
        start = tokens.index(b"=") + 1 if b"=" in tokens and b"(" not in tokens[: tokens.index(b"=")] else 0
        return range(start or tokens[0] == b"return", len(tokens))

    def part(self, positions: Sequence[int]) -> "Statement":
        return Statement(tuple(self.tokens[at] for at in positions), tuple(self.shape[at] for at in positions))


@dataclass(frozen=True)
class MethodCode:
    class_name: bytes  # without its package and outer classes
    name: bytes
    statements: Sequence[Statement]  # The first is the declaration.
    file_text: bytes

    @classmethod
    def read(cls, key: Key, clauses: bytes, keywords: frozenset[bytes], file_text: bytes) -> "MethodCode":
        owner, signature = key
        statements = [_statement(clause, keywords) for clause in clauses.split(b"\n")]
        return cls(encode(owner.rpartition(".")[2]), encode(name_of(signature)), statements, file_text)

    @cached_property
    def tokens(self) -> set[bytes]:
        return {token for statement in self.statements for token in statement.tokens}

    @cached_property
    def purpose(self) -> set[bytes]:
        """The parts of the names that tell what the method is for: its own, its class's, and its parameters' types."""
        return name_parts([self.class_name, self.name, *self.statements[0].words])

    @cached_property
    def shapes(self) -> set[Tokens]:
        return {statement.shape for statement in self.statements}


def words_in(shape: Iterable[bytes]) -> set[bytes]:
    """Return the tokens that are neither signs nor variables: calls, types, constants, literals and keywords."""
    return {token for token in shape if token != VARIABLE and (len(token) > 1 or WORD.match(token))}


def name_parts(names: Iterable[bytes]) -> set[bytes]:
    """Split `readUTF8` into `read`, `utf` and `8`."""
    return {part.lower() for name in names for part in _NAME_PART.findall(name)}


def is_text(token: bytes) -> bool:
    return token.startswith(b'"')


def _statement(clause: bytes, keywords: frozenset[bytes]) -> Statement:
    tokens = tokens_of(_QUALIFIER.sub(b"", clause)) or [clause]
    tokens += [b")"] * (tokens.count(b"(") - tokens.count(b")"))  # A clause comes without its last brackets.
    shape = tuple(
        VARIABLE if following != b"(" and token not in keywords and _VARIABLE_NAME.match(token) else token
        for token, following in pairwise([*tokens, b""])
    )
    return Statement(tuple(tokens), shape, is_condition(clause), bool(_LOGGING.search(clause)))
