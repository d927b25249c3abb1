"""All that is particular to Kotlin."""

import re

from gitfault.languages.language import Language

# Comments are matched only to be passed over.
_DECLARATION = re.compile(
    rb"/\*.*?(?:\*/|\Z)|//[^\n]*|\b(fun +[\w<`][\w<>.,:? `]{0,200}\(|val \w+(?:: | = | by ))", re.DOTALL
)


def _could_be_kotlin(source: bytes) -> bool:
    return any(found[1] for found in _DECLARATION.finditer(source))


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
)
