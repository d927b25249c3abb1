"""Code as a list of clauses: a declaration, a statement without those nested in it, an `else`, a `case`.

Neither layout nor comments show in a clause, so history that is kept by clause looks past both.
"""

import re
from array import array
from zlib import crc32

_CONDITION = re.compile(rb"(?:if|while|for|switch|when ) *\(")
WORD = re.compile(rb"([\w$\x80-\xff]+)")
_NOT_PUNCTUATION = bytes(byte for byte in range(256) if WORD.match(bytes([byte]))) + b" "
_NOT_TYPES = frozenset(b"return new throw case else instanceof assert yield extends implements throws do".split())
_KEYWORDS = _NOT_TYPES | frozenset(
    b"public protected private static final abstract synchronized volatile transient native default "
    b"void boolean byte short int long char float double var true false null".split()
)
# In Kotlin a name may follow these, as one follows a type where it is declared.
_OPERATOR_WORDS = frozenset(b"in is as by to until downTo step and or xor shl shr ushr".split())
_TYPE_OPENERS = frozenset(b"class interface enum record".split())
# Not `synchronized` or `volatile`: to drop one of these is a usual way to write a bug.
_MODIFIERS = tuple(b"public protected private internal static abstract default strictfp open override".split())
_MODIFIER = re.compile(rb"@[\w.:]+(?:\((?:[^()]|\([^()]*\))*\))?|\b(?:%s) |\) *throws .*" % b"|".join(_MODIFIERS))

_TOKEN = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$\x80-\xff]+|\S""")

Substitution = tuple[bytes, bytes]


def fingerprints(clauses: bytes) -> bytes:
    """Return four bytes for each clause."""
    return array("I", map(crc32, clauses.replace(b" ", b"").split(b"\n"))).tobytes() if clauses else b""


def is_condition(clause: bytes) -> bool:
    return bool(_CONDITION.match(clause))


def has_modifiers(clause: bytes) -> bool:
    return clause.startswith(_MODIFIERS) or b"@" in clause or b"throws " in clause


def without_modifiers(clause: bytes) -> bytes:
    """Drop modifiers, annotations, declared exceptions and spaces."""
    return _MODIFIER.sub(b"", clause).replace(b" ", b"").rstrip(b")")


def words_of(clauses: bytes) -> list[bytes]:
    return WORD.findall(clauses)


def tokens_of(clause: bytes) -> list[bytes]:
    """Split a clause into words, whole literals and single signs."""
    return _TOKEN.findall(clause)


def punctuation(clause: bytes) -> bytes:
    return clause.translate(None, _NOT_PUNCTUATION)


def substitutions(old: bytes, new: bytes) -> tuple[set[Substitution], set[Substitution]]:
    """Return the words that turn one clause into the other, and those of them that the clause declares."""
    before, after = WORD.split(old), WORD.split(new)
    swapped: set[Substitution] = set()
    declared: set[Substitution] = set()
    if len(before) == len(after):
        for at in range(1, len(before), 2):
            if before[at] != after[at]:
                swapped.add((before[at], after[at]))
                if _declares(before, at) and after[at] not in _KEYWORDS:
                    declared.add((before[at], after[at]))
    return swapped, declared


def _declares(parts: list[bytes], at: int) -> bool:
    if at < 3 or parts[at] in _KEYWORDS or parts[at][:1].isdigit():
        return False
    previous, gap, following = parts[at - 2], parts[at - 1], parts[at + 1].strip()
    is_kotlin_parameter = following.startswith(b":") and gap.rstrip().endswith((b"(", b",")) and b"fun" in parts
    if previous in _TYPE_OPENERS or is_kotlin_parameter:
        return True
    if previous in _OPERATOR_WORDS and gap.isspace():
        return False
    after_type = previous not in _NOT_TYPES if gap.isspace() else gap[:1] in b">[." and gap.rstrip()[-1:] in b">]"
    return after_type and (following[:1] in b"=,:()" if following else at + 2 == len(parts))
