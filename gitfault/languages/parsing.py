"""Runs a tree-sitter parser within bounds that are counted in steps, and so are the same on every machine."""

import re
from collections.abc import Iterator

from tree_sitter import Language as Grammar
from tree_sitter import LogType, Node, Parser, Point

from gitfault.languages.text import UnreadableError

# The parser sees every byte outside ASCII as a letter, so a name stays whole in any encoding and with any sign in it.
_MASK = bytes.maketrans(bytes(range(128, 256)) + b"\r", b"z" * 128 + b"\n")
# A character of two bytes in Shift_JIS, and in GBK, Big5 or CP949. Its second byte may look like `\` or `{`.
_DOUBLE_BYTE_CHARACTERS = (re.compile(rb"[\x81-\x9f\xe0-\xfc][\x40-\xfc]"), re.compile(rb"[\x81-\xfe][\x40-\xfe]"))
_POSSIBLE_SECOND_BYTE = re.compile(rb"[\x81-\xfe][@\[\\\]^`{|}~]")

# A step is one of the parser's reports of progress, about 130 bytes of sound code.
_MOST_STEPS = 35_000  # This bounds the tree's memory.
_STEPS_BETWEEN_CHECKS = 100
_MOST_STEPS_WITH_ERRORS = 60  # Recovery from errors takes quadratic time and memory. Half-typed code needs few steps.
_HARMLESS_BYTES = 8000  # No text this short is slow to parse, and it is quicker to hand over in one piece.
_CHUNK_BYTES = 1024
_MOST_READS_OF_A_CHUNK = 50  # Each comment that is never closed makes the parser read to the end of the file again.
_MOST_OPEN_TYPE_ARGUMENTS = 300  # More stall the parser where it can't be stopped.
_ENDLESS_TYPE_ARGUMENTS = re.compile(rb"""<(?:[^<>;{}"=]++<){%d}""" % _MOST_OPEN_TYPE_ARGUMENTS)
_CONFLICT_MARKER = re.compile(rb"^(?:(<{7})|(\|{7}|={7})|(>{7}))(?: .*)?\r?$", re.MULTILINE)


class BoundedParser:
    def __init__(self, grammar: Grammar, language_name: str) -> None:
        self._parser = Parser(grammar)
        self._small_parser = Parser(grammar)
        self._refusal = f"it can't be read as {language_name}"

    def parse(self, source: bytes, simplified: bytes | None = None) -> Node:
        """The parser sees `simplified`, if given, which is as long as `source`. The nodes' text is the source's."""
        if source.count(b"<") > _MOST_OPEN_TYPE_ARGUMENTS and _ENDLESS_TYPE_ARGUMENTS.search(source):
            raise UnreadableError(self._refusal)
        shown = simplified or source
        root = self._parse(source, shown)
        other_readings = (self._parse(source, masked) for masked in _double_byte_readings(shown))
        return next((other for other in other_readings if not other.has_error), root) if root.has_error else root

    def _parse(self, source: bytes, shown: bytes) -> Node:
        """Pause now and then, and follow one step in the parser's log. Only the log tells of errors, and it is slow."""
        masked = shown.translate(_MASK)
        if len(source) <= _HARMLESS_BYTES and masked == source:
            return self._small_parser.parse(source).root_node
        run = _Run(masked)
        self._parser.reset()
        while run.is_within_bounds:
            del self._parser.logger
            if run.is_logged:
                self._parser.logger = run.log
            try:
                tree = self._parser.parse(run.read, progress_callback=run.should_pause)
            except ValueError:  # It was paused, and the next call goes on from there.
                run.plan_next_steps()
            else:
                run.text = source  # The tree reads its nodes' text through `run.read`.
                return tree.root_node
        raise UnreadableError(self._refusal)


class _Run:
    """Counts what one parse has cost so far."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.is_logged = False
        self._reads_left = (len(text) // _CHUNK_BYTES + 20) * _MOST_READS_OF_A_CHUNK
        self._steps = self._steps_with_errors = 0
        self._pause_at = _STEPS_BETWEEN_CHECKS
        self._saw_error = False

    @property
    def is_within_bounds(self) -> bool:
        return self._steps < _MOST_STEPS and self._steps_with_errors < _MOST_STEPS_WITH_ERRORS and self._reads_left > 0

    def read(self, offset: int, _point: Point) -> bytes:
        self._reads_left -= 1
        return self.text[offset : offset + _CHUNK_BYTES]

    def log(self, _kind: LogType, message: str) -> None:
        self._saw_error = self._saw_error or message.startswith(("skip_token", "recover"))

    def should_pause(self, _offset: int, _has_error: bool) -> bool:
        self._steps += 1
        return self._steps >= self._pause_at or self._reads_left <= 0

    def plan_next_steps(self) -> None:
        """The log stays on for as long as each step has an error."""
        self._steps_with_errors += self._saw_error
        self.is_logged = self._saw_error or not self.is_logged
        self._saw_error = False
        self._pause_at = self._steps + (1 if self.is_logged else _STEPS_BETWEEN_CHECKS)


def _double_byte_readings(source: bytes) -> Iterator[bytes]:
    if not source.isascii() and _POSSIBLE_SECOND_BYTE.search(source):
        yield from (pattern.sub(b"zz", source) for pattern in _DOUBLE_BYTE_CHARACTERS)


def text_of(node: Node | None) -> str:
    # Escapes keep two names apart that differ only in bytes that are not UTF-8.
    return (node.text or b"").decode(errors="surrogateescape") if node else ""


def without_conflicts(source: bytes) -> bytes:
    """Blank the markers and the other side of each merge conflict."""
    spans = []
    opened, theirs = False, None
    for marker in _CONFLICT_MARKER.finditer(source):
        if marker[1]:
            opened, theirs = True, None
            spans.append(marker.span())
        elif marker[2] and opened and theirs is None:
            theirs = marker.start()
        elif marker[3] and theirs is not None:
            spans.append((theirs, marker.end()))
            opened, theirs = False, None
    resolved = bytearray(source)
    for start, end in spans:
        resolved[start:end] = blanked(source[start:end])
    return bytes(resolved)


def blanked(text: bytes) -> bytes:
    """Return as many spaces, with the line ends kept."""
    return re.sub(rb"[^\n]", b" ", text)
