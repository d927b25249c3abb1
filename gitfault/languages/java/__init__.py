"""All that is particular to Java."""

import re

from gitfault.languages.language import Language

_PACKAGE = re.compile(rb"package (?<![^\r\n]package )[\w.]+([;\r\n])")


def _could_be_java(source: bytes) -> bool:
    package = _PACKAGE.search(source)
    return package[1] == b";" if package else b";" in source and b"\0" not in source


JAVA = Language(
    name="Java",
    suffix=".java",
    lexer="java",
    keywords=frozenset(
        b"abstract assert boolean break byte case catch char class continue default do double else enum extends "
        b"false final finally float for if implements import instanceof int interface long native new null package "
        b"private protected public return short static strictfp super switch synchronized this throw throws "
        b"transient true try var void volatile while yield".split()
    ),
    test_file_endings=("Test.java", "Tests.java", "TestCase.java"),
    reader_module="gitfault.languages.java.outline",
    could_be=_could_be_java,
)
