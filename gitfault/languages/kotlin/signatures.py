"""Names functions, constructors and accessors as Java code and stack traces know them. It needs no parser."""

import re
from typing import NamedTuple

from gitfault.languages.kotlin import lexer
from gitfault.languages.kotlin.heads import NAME, name_at

_TYPE_ARGUMENTS = re.compile(rb"<(?>(?:[^<>]|(?<=-)>)*)(?<!-)>")
_PARENTHESES = re.compile(rb"\([^()]*+\)")
_DEEPEST_TYPE = 20
_IN_PARAMETERS = re.compile(rb"->|,|<|>|=|\)|%b" % lexer.OPENERS)
_NAME_AND_PARAMETERS = re.compile(rb"(?<![\w$\x80-\xff])(%b)\s*+(\()" % NAME)
_PROPERTY = re.compile(rb"\s*+(?:(?P<receiver>[^:=\n]*)\.)?(?P<name>%b)\s*+(?::(?P<type>[^=\n]*))?" % NAME)
_PARAMETER = re.compile(rb"(?P<vararg>\bvararg\s+(?:va[lr]\s+)?)?(?<![@\w])(?:%b)\s*+:" % NAME)
_ANNOTATION = re.compile(rb"@[\w.:]+")
_NOT_ERASED_TYPE = re.compile(rb"\b[a-z]\w*\.(?=\w)|[\s?`]|&.*")
_PLAIN_PARAMETERS = re.compile(rb"(?>(?:\s*+\w++: [A-Z][A-Za-z0-9]*+(?:<[\w, ?*]++>)?\??+,?+)*)\s*+\)")
_PLAIN_TYPE = re.compile(rb": (\w+)")
_OPENING = re.compile(rb"\(")


class Signature(NamedTuple):
    name: str
    parameters: list[str]
    receiver: str = ""  # of an extension. On the JVM it is the first parameter.
    start: int = 0  # of its parameters, in the code that it was read from
    end: int = 0

    def __str__(self) -> str:
        return f"{self.name}({', '.join(filter(None, (self.receiver, *self.parameters)))})"


class Property(NamedTuple):
    name: str
    type: str
    receiver: str

    def accessor(self, *, is_setter: bool) -> Signature:
        is_question = self.name.startswith("is") and self.name[2:3].isupper()
        noun = self.name.removeprefix("is") if is_question else self.name[:1].upper() + self.name[1:]
        if is_setter:
            return Signature(f"set{noun}", [self.type or "Any"], self.receiver)
        return Signature(self.name if is_question else f"get{noun}", [], self.receiver)


def function_at(code: bytes, position: int) -> Signature | None:
    """`code` has no comments, and `position` is after `fun`."""
    for found in _NAME_AND_PARAMETERS.finditer(code, position):
        before = code[position : found.start()].replace(b"->", b"")
        if (
            found[1] != b"suspend"
            and before.count(b"(") == before.count(b")")
            and before.count(b"<") == before.count(b">")
        ):
            receiver = _erased(code[position : found.start()].rstrip().removesuffix(b"."))
            return constructor_at(code, found.start(2), name_at(found[1]))._replace(receiver=receiver)
    return None


def constructor_at(code: bytes, position: int, name: str) -> Signature:
    """Read the first list of parameters from `position` on."""
    opening = _OPENING.search(code, position)
    if not opening:
        return Signature(name, [], start=position, end=position)
    if plain := _PLAIN_PARAMETERS.match(code, opening.end()):  # Most are, and this is much quicker.
        return Signature(
            name, [*map(bytes.decode, _PLAIN_TYPE.findall(plain[0]))], start=opening.start(), end=plain.end()
        )
    types: list[str] = []
    start, end = opening.end(), len(code)
    type_end, depth = 0, 0  # In a default value, after `type_end`, `<` is an operator.
    for found, end in lexer.at_top_level(code, start, _IN_PARAMETERS):
        token = found[0]
        if token in (b"<", b">") and not type_end:
            depth += 1 if token == b"<" else -1
        elif token == b"=" and not type_end:
            type_end = found.start()
        elif token == b")" or (token == b"," and depth <= 0):
            types += _parameter_type(code[start : type_end or found.start()])
            start, type_end, depth = end, 0, 0
            if token == b")":
                break
    return Signature(name, types, start=opening.start(), end=end)


def property_at(declaration: bytes) -> Property:
    """`declaration` is what stands between `val` or `var` and the value or the first accessor."""
    found = _PROPERTY.match(_without(_TYPE_ARGUMENTS, declaration))
    if not found:
        return Property("", "", "")
    return Property(name_at(found["name"]), _erased(found["type"] or b""), _erased(found["receiver"] or b""))


def _parameter_type(parameter: bytes) -> list[str]:
    """Return a list of one, or none for what follows a last comma."""
    found = _PARAMETER.search(parameter)
    return [_erased(parameter[found.end() :]) + "..." * (b"vararg " in parameter[: found.end()])] if found else []


def _erased(written: bytes) -> str:
    """Return a type as an overload knows it: without type arguments, annotations, package or `?`."""
    written = written.strip()
    if not written.isalnum():
        written = _without(_TYPE_ARGUMENTS, written)
        if b"->" in written:
            return "Function"
        written = _NOT_ERASED_TYPE.sub(b"", _ANNOTATION.sub(b"", _without(_PARENTHESES, written))).translate(
            None, b"(),"
        )
    return written.decode(errors="surrogateescape")


def _without(innermost: re.Pattern[bytes], text: bytes) -> bytes:
    for _ in range(_DEEPEST_TYPE):
        text, count = innermost.subn(b"", text)
        if not count:
            break
    return text
