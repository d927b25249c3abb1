"""The names of a method's own measures, and the keys that join calls. Using them loads no parser."""

from zlib import crc32

# Counted as text, in the code without its comments and white space.
CONTENT = {
    "null_tests": b"=null",
    "null_returns": b"returnnull",
    "returns": b"return",
    "throws": b"thrownew",
    "minuses": b"-",
    "negations": b"!",
    "assignments": b"=",
    "locks": b"synchronized",
    "deprecations": b"@Deprecated",
}
MEASURES = (
    "statements",
    "local_variables",
    "parameters",
    "lines",
    "comment_lines",
    "complexity",
    "paths",
    "nesting",
    "catches",
    "logic",
    "call_sites",
    "literals",
    "characters",
    "visibility",
    "is_constructor",
    "doubts",
    *CONTENT,
)
MAX_MEASURE = 2**31 - 1  # The count of paths grows exponentially.


def name_of(signature: str) -> str:
    return signature.partition("(")[0]


def call_key(name: bytes, arity: int) -> int:
    """Calls are joined to methods by name and arity. The arity is in the low bits, so a name can stand alone."""
    return crc32(name) & ~15 | min(arity, 15)
