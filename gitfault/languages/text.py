"""The text of a source file. Readers and views of code both start here, so they agree on every line's number."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

_LINE_END = re.compile(r"\r\n?|\n")
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")


class UnreadableError(Exception):
    """The bytes are not source code."""


def text_lines(source: bytes, *, errors: str = "replace") -> list[str]:
    """Return the lines without their ends. Line N of a method or a clause is item N - 1."""
    lines = _LINE_END.split(_decode(source, errors=errors))
    return lines if lines[-1] else lines[:-1]


def normalized(source: bytes) -> bytes:
    """Return the source without a byte order mark, as UTF-8 if it was UTF-16, and with a line feed ending each line.

    Other encodings can't be told apart with certainty, and a guess could differ between two versions of one file.
    They all agree with ASCII, so their bytes are kept as they are.
    """
    try:
        if not source.isascii():
            source = _decode(source, errors="surrogateescape").encode(errors="surrogateescape")
    except UnicodeError as error:
        raise UnreadableError("it is binary") from error
    if b"\0" in source[:8000]:
        raise UnreadableError("it is binary, or UTF-16 without a byte order mark")
    return _LONE_CARRIAGE_RETURN.sub(b"\n", source) if b"\r" in source else source


def _decode(source: bytes, *, errors: str) -> str:
    return source.decode("utf-16" if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig", errors)
