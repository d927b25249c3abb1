"""Splits a file into its members by brackets and keywords, so that the parser gets one member at a time.

The grammar fails on some valid code. This way no failure reaches another function, and only changed members are read.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from gitfault.languages.brackets import balanced
from gitfault.languages.cutting import Span
from gitfault.languages.kotlin import lexer
from gitfault.languages.kotlin.heads import Head, head_at, name_at
from gitfault.languages.kotlin.members import read_member
from gitfault.languages.language import FILE_CLASS
from gitfault.languages.outline import Outline, Piece, assemble
from gitfault.languages.parsing import without_conflicts
from gitfault.languages.testing_frameworks import without_lifecycle_methods
from gitfault.languages.text import UnreadableError, normalized

_DEEPEST_CLASS = 100
_MOST_UNKNOWN_MEMBERS = 1000  # With more, the file is not Kotlin.
_KNOWN_PIECES_TRIED = 8
_LINE_END = re.compile(rb"[ \t\r]*+(?://[^\n]*+)?\n")
_TYPES = frozenset({b"class", b"interface", b"object"})
_IN_MEMBER = re.compile(rb"\n|;|,|\}|%b" % lexer.OPENERS)
_IMPORTS = re.compile(rb"(?>(?:\s*+import [\w.* `]++;?(?=\r?\n))+)")
_FILE_ANNOTATION = re.compile(rb"@file\s*:|#!")
_JVM_NAME = re.compile(rb'JvmName\s*\(\s*"(\w+)"')
_OBJECT_AS_VALUE = re.compile(rb"(?>(?:(?!\bget\()[^=])*)=\s*object\b")
# After these the member goes on, even if the next line looks like the start of another: `val f =` and `fun() {}`.
_CONTINUING = tuple(bytes([sign]) for sign in b"=.,:&|")
_TOP_LEVEL_WORDS = (b"fun", b"class", b"object", b"private", b"internal", b"public")


def read_outline(source: bytes, earlier: Outline | None = None) -> Outline:
    """The result never depends on `earlier`, which only saves time."""
    source = normalized(source)
    if b"\n<<<<<<<" in source:
        source = without_conflicts(source)
    known = earlier.pieces if earlier else []
    splitter = _KotlinSplitter(source, known)
    if not splitter.is_balanced:
        source = balanced(source, _with_plain_literals(source), _TOP_LEVEL_WORDS)
        splitter = _KotlinSplitter(source, known)
    return assemble(without_lifecycle_methods(splitter.pieces, source), earlier, len(source), "Kotlin")


def find_comments(source: bytes) -> list[Span]:
    return lexer.comments_and_literals(source).comments


def _with_plain_literals(source: bytes) -> bytes:
    """Give nested comments and literals a form that `balanced` understands."""
    plain, spans = bytearray(source), lexer.comments_and_literals(source)
    for start, end in spans.comments:
        if source.startswith(b"/*", start) and end - start >= len(b"/**/"):
            plain[start:end] = b"/*%b*/" % bytes(end - start - len(b"/**/"))
    for start, end in spans.literals:
        is_closed = end - start > 1 and source.endswith((b'"', b"'"), start, end)
        plain[start:end] = b'"%b"' % bytes(end - start - 2) if is_closed else b" " * (end - start)
    return bytes(plain)


@dataclass(frozen=True, slots=True)
class _Scope:
    owner: str
    depth: int = 0
    is_among_enum_entries: bool = False


class _KotlinSplitter:
    def __init__(self, source: bytes, known: list[Piece]) -> None:
        self.pieces: list[Piece] = []
        self.is_balanced = True
        self._source = source
        self._position = 0
        self._known = known
        self._known_index = {piece.text: index for index, piece in enumerate(known)}
        self._next_known = 0
        self._package = ""
        self._file_class = FILE_CLASS
        self._unknown_members = 0
        while self._members(None):
            self.is_balanced = False  # A brace closes nothing.
        self._take(len(source))

    def _members(self, scope: _Scope | None) -> bool:
        """Read up to the brace that closes a class, and return whether there is one. At top level there is no scope."""
        source = self._source
        while (start := lexer.skip_comments(source, self._position)) < len(source):
            if source.startswith(b"}", start):
                self._take(start + 1)
                return True
            if source.startswith((b";", b",", b")", b"]"), start):
                self._take(start + 1)
                if scope and source.startswith(b";", start):
                    scope = _Scope(scope.owner, scope.depth)
            elif scope or not self._file_header(start):
                own_scope = scope or _Scope(_within(self._package, self._file_class))
                if not self._add_known_members(own_scope):
                    self._member(start, own_scope)
        return False

    def _file_header(self, start: int) -> bool:
        source = self._source
        if imports := _IMPORTS.match(source, start):
            self._take(imports.end())
        elif source.startswith((b"package ", b"import "), start) or _FILE_ANNOTATION.match(source, start):
            end = self._end_of_line(start)
            if source.startswith(b"package ", start):
                self._package = ".".join(map(name_at, source[start + len(b"package ") : end].split(b".")))
            elif named := _JVM_NAME.search(source, start, end):
                self._file_class = named[1].decode()
            self._take(end)
        return self._position > start

    def _end_of_line(self, start: int) -> int:
        tokens = lexer.at_top_level(self._source, start, _IN_MEMBER)
        return next((found.start() for found, _ in tokens if found[0] in (b"\n", b";", b"//")), len(self._source))

    def _member(self, start: int, scope: _Scope) -> None:
        source = self._source
        head = head_at(source, start)
        if not head.keyword and not scope.is_among_enum_entries:
            self._unknown_members += 1
            if self._unknown_members > _MOST_UNKNOWN_MEMBERS:
                raise UnreadableError("it can't be read as Kotlin")
        end, has_members = self._end_of_member(head, scope)
        text, offset = source[self._position : end], start - self._position
        if has_members:
            self._class(text, offset, head, scope)
        elif head.keyword in _TYPES:
            self._add(_read(text, offset, self._owner_of_members(head, scope), False)._replace(owner=None))
        else:
            piece = _read(text, offset, scope.owner, scope.is_among_enum_entries)
            # One that ends with the file may have a bracket open, and would go on further in a longer file.
            is_reusable = head.keyword and end < len(source) and not (scope.is_among_enum_entries or _dangles(text))
            self._add(piece if is_reusable else piece._replace(owner=None))

    def _end_of_member(self, head: Head, scope: _Scope) -> tuple[int, bool]:
        """Return where its code ends, or where its members start if it has any, and whether it has."""
        source = self._source
        end = scanned = head.end  # `end` stays before the comments and white space that were scanned.
        is_entry = scope.is_among_enum_entries and not head.keyword
        may_have_members = head.keyword != b"fun" and scope.depth < _DEEPEST_CLASS
        awaits_constructor = head.keyword == b"class"  # The primary one may stand on a line of its own.
        next_code = 0
        for found, token_end in lexer.at_top_level(source, head.end, _IN_MEMBER):
            token = found[0]
            if code := source[scanned : found.start()].rstrip():
                end = scanned + len(code)
            scanned = token_end
            if token == b"\n":
                if token_end > next_code and end > head.start:
                    next_code = lexer.skip_comments(source, token_end)
                    following = self._keyword_after(end, next_code)
                    if following and not (following == b"constructor" and awaits_constructor):
                        return end, False
            elif token in (b";", b"}") or (token == b"," and is_entry):
                return end, False
            elif token == b"{" and may_have_members and self._opens_members(head, found.start(), is_entry):
                return found.end(), True
            elif not token.startswith(b"/"):
                end = token_end
                awaits_constructor = awaits_constructor and token != b"("
                may_have_members = may_have_members and token != b"{"
                self.is_balanced &= end < len(source) or source.endswith((b")", b"}", b'"'))
        last_code = source[scanned:].rstrip()
        return scanned + len(last_code) if last_code else end, False

    def _keyword_after(self, end: int, next_code: int) -> bytes:
        """Return the keyword of the member that starts at `next_code`, if the code up to `end` lets one start."""
        return b"" if self._source.endswith(_CONTINUING, 0, end) else head_at(self._source, next_code).keyword

    def _opens_members(self, head: Head, brace: int, is_entry: bool) -> bool:
        if head.keyword in (b"val", b"var"):
            return bool(_OBJECT_AS_VALUE.match(self._source, head.end, brace))
        return head.keyword in _TYPES or is_entry or not head.keyword

    def _class(self, header: bytes, offset: int, head: Head, scope: _Scope) -> None:
        owner = self._owner_of_members(head, scope)
        # A class's header is its own constructor. That of an enum's entry or a property belongs to the class around it.
        owner_of_header = owner if head.keyword in _TYPES else scope.owner
        piece = _read(header[:-1], offset, owner_of_header, scope.is_among_enum_entries)
        self._add(piece._replace(text=header, owner=None))
        is_closed = self._members(_Scope(owner, scope.depth + 1, b"enum" in head.modifiers))
        self.is_balanced &= is_closed

    def _owner_of_members(self, head: Head, scope: _Scope) -> str:
        name = name_at(self._source, head.end) or ("Companion" if b"companion" in head.modifiers else "")
        return _within(self._package if head.keyword in _TYPES and not scope.depth else scope.owner, name)

    def _add_known_members(self, scope: _Scope) -> bool:
        """Add the members that stand here as they did in the earlier version, and return whether there are any."""
        known, source, position = self._known, self._source, self._position
        nearby = range(self._next_known, min(self._next_known + _KNOWN_PIECES_TRIED, len(known)))
        first = last = next((index for index in nearby if source.startswith(known[index].text, position)), len(known))
        while last < len(known) and known[last].owner == scope.owner and source.startswith(known[last].text, position):
            position += len(known[last].text)
            last += 1
        if last == first or scope.is_among_enum_entries:
            return False
        # The others are known to end where they did, since the same member follows each. The last may go on further.
        next_code = lexer.skip_comments(source, position)
        starts_line = _LINE_END.match(source, position)
        if not (starts_line and (source.startswith(b"}", next_code) or self._keyword_after(position, next_code))):
            last -= 1
            position -= len(known[last].text)
        self.pieces += known[first:last]
        self._position, self._next_known = position, last
        return last > first

    def _add(self, piece: Piece) -> None:
        self.pieces.append(piece)
        self._position += len(piece.text)
        if piece.other_clauses or piece.methods:
            self._next_known = self._known_index.get(piece.text, self._next_known - 1) + 1

    def _take(self, end: int) -> None:
        if end > self._position:
            self._add(Piece(self._source[self._position : end], None))


_read = lru_cache(maxsize=8000)(read_member)  # for members that were read a moment ago, such as on another branch


def _dangles(member: bytes) -> bool:
    """Whether its last line holds only annotations or modifiers, which would belong to a member typed below them."""
    if member.endswith(b"}"):
        return False
    last_line = member.rpartition(b"\n")[2].lstrip()
    return head_at(last_line + b" fun", 0).end > len(last_line) + 1


def _within(owner: str, name: str) -> str:
    return ".".join(filter(None, (owner, name)))
