"""All that is particular to Java."""

from gitfault.languages.language import Language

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
)
