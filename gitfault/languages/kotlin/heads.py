"""Reads the start of a declaration: its annotations and modifiers, its keyword and its name."""

import re
from typing import NamedTuple

from gitfault.languages.kotlin import lexer

NAME = rb"`[^`\n]++`|[\w$\x80-\xff]++"
_MODIFIERS = (
    b"public protected private internal abstract final open override sealed data enum annotation inner value inline "
    b"companion const lateinit suspend operator infix tailrec external expect actual header impl"
).replace(b" ", b"|")
_PART = re.compile(
    rb"""
      (?P<modifier> (?:%b)\b(?=\s+[\w@/]) | fun(?=\s+interface\b) )
    | (?P<keyword> (?:fun|val|var|class|interface|object|typealias)\b | constructor(?=\s*\() | init(?=\s*[{/]) )
    | (?P<annotation> @(?:\w+\s*:\s*)?(?:[\w.$\x80-\xff]++(?:<[^<>\n]*>)?|(?=\[)) | context(?=\() )
    """
    % _MODIFIERS,
    re.VERBOSE,
)
_PLAIN_HEAD = re.compile(rb"((?>(?:(?:%b) )*))(fun(?= (?!interface))|va[lr](?= )|class(?= ))" % _MODIFIERS)
_ARGUMENTS = re.compile(rb"[(\[]")
_NAME = re.compile(rb"\s*+(%b)" % NAME)
_NOT_IN_A_NAME = bytes.maketrans(b"()#", b"___")  # They would read as part of the signature.
_MOST_PARTS = 100


class Head(NamedTuple):
    start: int
    end: int  # after the keyword
    keyword: bytes  # empty if no declaration starts here, or an enum's entry does
    modifiers: list[bytes]

    @property
    def visibility(self) -> int:
        """As for Java: from 0 for private to 3 for public."""
        levels = {b"private": 0, b"internal": 1, b"protected": 2}
        return next((levels[modifier] for modifier in self.modifiers if modifier in levels), 3)


def head_at(source: bytes, start: int) -> Head:
    if plain := _PLAIN_HEAD.match(source, start):  # Most are, and this is much quicker.
        return Head(start, plain.end(), plain[2], plain[1].split())
    modifiers: list[bytes] = []
    position = after_annotations = start
    for _ in range(_MOST_PARTS):
        if not (part := _PART.match(source, position)):
            break
        end = part.end()
        if part[0] == b"object" and not modifiers and not _NAME.match(source, end):
            break  # Without a name it is an expression.
        if part["keyword"]:
            return Head(start, end, part[0], modifiers)
        if part["modifier"]:
            modifiers.append(part[0])
        elif arguments := _ARGUMENTS.match(source, end):
            end = lexer.end_of(source, arguments)
        position = lexer.skip_comments(source, end)
        after_annotations = after_annotations if modifiers else position
    return Head(start, after_annotations, b"", [])


def name_at(source: bytes, position: int = 0) -> str:
    found = _NAME.match(source, position)
    return found[1].strip(b"`").translate(_NOT_IN_A_NAME).decode(errors="surrogateescape") if found else ""
