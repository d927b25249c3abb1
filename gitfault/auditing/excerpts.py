"""Turns a method into the text that a reader gets: its numbered lines, and what it uses of its own file.

The text depends only on the file as it was then. It holds no date, rank or line number of the file, because any of
them could tell a control from the other methods.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from gitfault.auditing.store import Question, line_checksum
from gitfault.auditing.versions import MethodVersion
from gitfault.git.diff import edits
from gitfault.git.objects import Absent, BlobReader
from gitfault.git.repository import Repository
from gitfault.history.inventory import class_of
from gitfault.languages.measures import name_of
from gitfault.languages.outline import Key
from gitfault.languages.source import SourceFile

# All in characters
_LONGEST_PART = 10_000
_LONGEST_LINE = 300
_ROOM_FOR_COMMENT = 1200
_LONGEST_DECLARATION = 200
_ROOM_FOR_DECLARATIONS = 800
_ROOM_FOR_CALLEES = 1200

_CALL = re.compile(r"(?<![\w.])(?:this\.)?(\w+) ?[({]")
_NAME = re.compile(r"\w+")
_CLASS_NAME = re.compile(r"\b(?:class|enum|interface|object|record) (\w+)")
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A method, or one part of a long method."""

    id: str  # a hash of the text, and so no hint of the rank or of being a control
    text: str
    question: Question
    shows_change: bool
    digests: Mapping[str | Key, int]  # of each method that the text shows, by its id or its name


class _Line(NamedTuple):
    number: int | None  # within the method, from 1. A removed line has none.
    sign: str
    text: str


def make_excerpts(
    repo: Repository, versions: Sequence[MethodVersion], uncommitted: Mapping[str, bytes | Absent], room: int
) -> Iterator[Excerpt]:
    """A method whose file is missing gets no excerpt.

    `uncommitted` holds the blobs that git has not stored, and `room` is the characters that a prompt has for excerpts.
    """
    longest_part = min(room // 2, _LONGEST_PART)  # The other half is for the context and the line numbers.
    with BlobReader(repo) as blobs:

        @lru_cache(maxsize=4)
        def parsed(path: str, blob: str) -> SourceFile | None:
            content = uncommitted[blob] if blob in uncommitted else next(blobs.read([blob]))
            return SourceFile(path, content) if isinstance(content, bytes) else None

        for version in sorted(versions, key=lambda version: version.blob):
            old_lines = []
            if (before := version.before) and (old_file := parsed(before.path, before.blob)):
                old_lines = _lines_of(old_file, before.key)
            if file := parsed(version.path, version.blob):
                yield from _excerpts_of(version, file, old_lines, longest_part)


def _excerpts_of(
    version: MethodVersion, file: SourceFile, old_lines: list[str], longest_part: int
) -> Iterator[Excerpt]:
    source = _lines_of(file, version.key)
    parts = _split(_numbered(source, old_lines if version.shows_change else source), longest_part)
    checksums = tuple(map(line_checksum, source))
    owner, signature = version.key
    for index, part in enumerate(parts):
        code = "\n".join(line.text for line in part)
        callees = _callees(file, version.key, code)
        context = [*_declarations(file, owner, code), *(line for key in callees for line in _code_of(file, key))]
        which_part = f", part {index + 1} of {len(parts)} of {signature}" if len(parts) > 1 else ""
        text = "\n".join(
            [
                _one_line(f"{file.language.name}, in {class_of(owner, version.path)}{which_part}"),
                *(["Context:", *(f"  {line}" for line in context)] if context else []),
                "Method:",
                *(f"  {line}" for line in _comment_of(file, version.key)),
                *(f"{line.number or ''}{line.sign} {line.text}" for line in part if line.text.strip()),
            ]
        )
        digests: dict[str | Key, int] = {key: file.outline.methods[key].digest for key in (version.key, *callees)}
        yield Excerpt(
            id="m" + blake2b(f"{version.digest} {text}".encode(), digest_size=5).hexdigest(),
            text=text,
            question=Question(version.digest, version.statements, index + 1, len(parts), checksums),
            shows_change=version.shows_change,
            digests=digests | {version.id: int(version.digest, 16)},
        )


def _numbered(lines: list[str], old_lines: list[str]) -> list[_Line]:
    """Number a method's lines, and mark how they differ from the old ones."""
    numbered = [_Line(number, "|", text) for number, text in enumerate(_dedented(lines), 1)]
    old_texts = _dedented(old_lines)
    old, new = ("".join(f"{line}\n" for line in side).encode() for side in (old_lines, lines))
    for edit in reversed(edits(old, new, ignore_white_space=True)):
        place = slice(edit.new_start, edit.new_start + edit.added)
        removed = [_Line(None, "-", text) for text in old_texts[edit.old_start : edit.old_start + edit.removed]]
        numbered[place] = [*removed, *(line._replace(sign="+") for line in numbered[place])]
    return numbered


def _split(lines: list[_Line], longest_part: int) -> list[list[_Line]]:
    """Cut a long method into parts of about equal length."""
    total = sum(len(line.text) + 1 for line in lines)
    count = -(-total // longest_part)
    parts: list[list[_Line]] = [[] for _ in range(count)]
    characters_before = 0
    for line in lines:
        parts[characters_before * count // total].append(line)
        characters_before += len(line.text) + 1
    return parts


def _lines_of(file: SourceFile, key: Key) -> list[str]:
    first, last = file.places[key]
    return file.lines[first - 1 : last]


def _code_of(file: SourceFile, key: Key) -> list[str]:
    return [line for line in _dedented(_lines_of(file, key)) if line]


def _comment_of(file: SourceFile, key: Key) -> list[str]:
    """The start of the comment above a method, which says what the method should do."""
    lines = _dedented(file.comment_above(key).split("\n"))
    return _that_fit([line for line in lines if line.strip("* ")], _ROOM_FOR_COMMENT)


def _declarations(file: SourceFile, owner: str, code: str) -> list[str]:
    """The header of the method's class, and the fields that its code names."""
    class_name = owner.rpartition(".")[2]
    headers = (
        piece.other_clauses.decode(errors="replace") for piece in file.outline.pieces if piece.text.endswith(b"{")
    )
    header = [text for text in headers if class_name in _CLASS_NAME.findall(text)][:1]
    used = {name for name in _NAME.findall(code) if name.encode() not in file.language.keywords}
    fields = [
        field
        for field in file.fields(owner)
        if any(name in used and not _is_type_name(name) for name in _declared_names(field))
    ]
    return _that_fit([_one_line(text, _LONGEST_DECLARATION) for text in header + fields], _ROOM_FOR_DECLARATIONS)


def _declared_names(declaration: str) -> list[str]:
    return _NAME.findall(re.split(r"[=(]", declaration)[0])


def _callees(file: SourceFile, caller: Key, code: str) -> list[Key]:
    """The methods of this file that the code calls, as many of the shortest as there is room for."""
    names = {(owner, signature): name_of(signature) for owner, signature in (caller, *file.places)}
    called = set(_CALL.findall(code)) - {names[caller]}
    lengths = {key: sum(map(len, _code_of(file, key))) for key in file.places if names[key] in called}
    room = _ROOM_FOR_CALLEES
    return [key for key in sorted(lengths, key=lengths.__getitem__) if (room := room - lengths[key]) >= 0]


def _is_type_name(name: str) -> bool:
    """By the convention of all JVM languages: `Cart`, but neither `cart` nor `MAX_ITEMS`."""
    return name[:1].isupper() and not name.isupper()


def _dedented(lines: list[str]) -> list[str]:
    texts = (_CONTROL_CHARACTERS.sub(" ", line.expandtabs(2)).rstrip() for line in lines)
    return [_one_line(text) for text in textwrap.dedent("\n".join(texts)).split("\n")] if lines else []


def _one_line(text: str, longest: int = _LONGEST_LINE) -> str:
    """No source text may start a line of its own, where it could pass for a method's heading."""
    text = _CONTROL_CHARACTERS.sub(" ", text)
    return text if len(text) <= longest else f"{text[:longest]} [cut]"


def _that_fit(lines: list[str], room: int) -> list[str]:
    return [line for line in lines if (room := room - len(line)) >= 0]
