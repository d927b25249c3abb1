"""Reads a line of a stack trace, and finds the names of the source in those that a compiler made up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitfault.languages import SUFFIXES

# As in "at app//shop.Cart$1.lambda$add$0(Cart.java:12) ~[shop.jar:1.0]"
_FRAME = re.compile(
    r"(?:at\s+)?(?:\S*/)?(?P<owner>[^\s/(]+)\.(?P<name>[^\s.(][^.(]*?)\s?\((?:"
    rf"(?P<file>[^\s():]+(?:{'|'.join(map(re.escape, SUFFIXES))}))(?::(?P<line>\d{{1,9}}))?"
    r"|Unknown Source(?::\d+)?|Native Method|SourceFile(?::\d+)?)\).*"
)
_COMPILED_NAME = re.compile(r"(?=.*\$)(?P<owner>[^\s/(#]+)\.(?P<name>[^\s.(]+)")
# Kotlin's classes for an interface's bodies, for one file of a class of several, and for a file's composable lambdas
_HELPER_CLASS = re.compile(r"\$DefaultImpls|(?<=\w)__\w+Kt\b|ComposableSingletons\$")
# Around a method's name: lambda$add$0, access$add, add$default, add$lambda$0, add-Ab3x, total_delegate$lambda$0
_NAME_WITHIN = re.compile(r"(?:lambda\$|access\$)?(.+?)(?:_delegate)?(?:[-$].*)?")
_CONSTRUCTORS = ("<init>", "new", "_init_")
_STATIC_INITIALIZERS = ("<clinit>", "static")


class Origin(NamedTuple):
    """Where a frame's code may have been written."""

    class_name: str  # with `$` before a nested class's name
    method_names: tuple[str, ...]  # the likeliest first. With none, only the line tells.


class Frame(NamedTuple):
    owner: str
    name: str
    file_name: str
    line: int  # 0 if it is not given

    @property
    def is_constructor(self) -> bool:
        return self._written_name in _CONSTRUCTORS

    @property
    def initializes(self) -> bool:
        """Whether it runs a constructor or an initialiser."""
        return self._written_name in _CONSTRUCTORS + _STATIC_INITIALIZERS

    def origins(self) -> Iterator[Origin]:
        """Yield its own class, then each around that: a Kotlin lambda in `Cart.total` is the class `Cart$total$1`."""
        parts = _HELPER_CLASS.sub("", self.owner).split("$")
        is_lambda_in_lambda = self.name.startswith(("lambda$null$", "lambda-"))
        yield Origin("$".join(parts), () if is_lambda_in_lambda else (self.name, self._written_name))
        for count in reversed(range(1, len(parts))):
            yield Origin("$".join(parts[:count]), (parts[count],) if parts[count].isidentifier() else ())

    @property
    def _written_name(self) -> str:
        found = _NAME_WITHIN.fullmatch(self.name)
        return found[1] if found else self.name


def read_frame(text: str) -> Frame | None:
    """It may also be a compiled name alone, such as `Cart$total$1.invoke`."""
    if found := _FRAME.fullmatch(text):
        return Frame(found["owner"], found["name"], found["file"] or "", int(found["line"] or 0))
    found = _COMPILED_NAME.fullmatch(text)
    return Frame(found["owner"], found["name"], "", 0) if found else None
