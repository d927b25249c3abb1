"""The names of a method's own measures, and the keys that join calls. Using them loads no parser."""

from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

# Code outside methods is read as methods of these names. That of a field or enum constant is `NAME.<initializer>`.
INITIALIZER = "<initializer>"
STATIC_INITIALIZER = "<static-initializer>"

_Count = TypeVar("_Count")


class Measures(NamedTuple, Generic[_Count]):
    """What is counted in a method's code: numbers for one method, or columns for many."""

    statements: _Count
    local_variables: _Count
    parameters: _Count
    lines: _Count
    comment_lines: _Count
    complexity: _Count
    paths: _Count
    nesting: _Count
    catches: _Count
    logic: _Count
    call_sites: _Count
    literals: _Count
    characters: _Count
    visibility: _Count
    is_constructor: _Count
    todo_comments: _Count
    null_tests: _Count
    null_returns: _Count
    returns: _Count
    throws: _Count
    minuses: _Count
    negations: _Count
    assignments: _Count
    locks: _Count
    deprecations: _Count


NO_MEASURES: Measures[int] = Measures._make([0] * len(Measures._fields))
MAX_MEASURE = 2**31 - 1  # The count of paths grows exponentially.


def name_of(signature: str) -> str:
    return signature.partition("(")[0]


def unnumbered(signature: str) -> str:
    """Drop the `#2` that tells a method from another of the same signature in its class."""
    return signature[: signature.rfind(")") + 1]


def is_initializer(signature: str) -> bool:
    return name_of(signature).endswith((INITIALIZER, STATIC_INITIALIZER))


def call_key(name: bytes, arity: int) -> int:
    """Calls are joined to methods by name and arity. The arity is in the low bits, so a name can stand alone."""
    return crc32(name) & ~15 | min(arity, 15)
