"""All that is particular to Kotlin."""

import re

from gitfault.languages.language import Language

_DECLARATIONS = (re.compile(rb"fun [\w<`][\w<>.,:? `]{0,200}\("), re.compile(rb"val \w+(?:: | = | by )"))
_NOT_CODE = re.compile(rb'[*"]|//|\w\Z')  # what may stand before them on their line, in Java


def _could_be_kotlin(source: bytes) -> bool:
    starts = (found.start() for pattern in _DECLARATIONS for found in pattern.finditer(source))
    return any(not _NOT_CODE.search(source, source.rfind(b"\n", 0, start) + 1, start) for start in starts)


def _file_class(stem: str) -> str:
    """The compiler puts the top-level functions of `cart.kt` into the class `CartKt`."""
    name = re.sub(r"\W", "_", stem)
    return f"{name[:1].upper()}{name[1:]}Kt"


KOTLIN = Language(
    name="Kotlin",
    suffix=".kt",
    lexer="kotlin",
    keywords=frozenset(
        b"abstract as break by catch class companion const constructor continue do else enum false final finally for "
        b"fun if import in init inline interface internal is it lateinit null object open override package private "
        b"protected public return super suspend this throw true try typealias val var vararg when while".split()
    ),
    test_file_endings=("Test.kt", "Tests.kt", "TestCase.kt"),
    reader_module="gitfault.languages.kotlin.outline",
    could_be=_could_be_kotlin,
    file_class=_file_class,
    inline_function=re.compile(r"\binline (?:[a-z]+ )*fun\b"),
)
