"""Tells the methods that JUnit, TestNG or kotlin.test runs. They are tests in whichever folder they lie."""

import re

from gitfault.languages.outline import ParsedMethod, Piece

_TEST = re.compile(
    rb"@(?:\w+\.)*(?:(?:Parameterized|Repeated)?Test|Test(?:Factory|Template)"
    rb"|(?:Before|After)(?:Each|All|Class|Method|Test|Suite|Groups))\b(?!\.)|@org\.(?:junit|testng)\."
)
# Other libraries have annotations of these names too, as AspectJ has `@Before`.
_LIFECYCLE = re.compile(rb"@(?:Before|After|Theory|DataProvider|(?:Parameterized\.)?Parameters)\b")
_FRAMEWORK_IMPORT = re.compile(rb"import org\.(?:junit|testng)\.")


def is_test(method: ParsedMethod) -> bool:
    return _is_annotated(method, _TEST)


def without_lifecycle_methods(pieces: list[Piece], source: bytes) -> list[Piece]:
    """Drop the methods that are part of tests if the file imports a test framework."""
    first_member = next((piece.text for piece in pieces if piece.methods), b"")
    if not _FRAMEWORK_IMPORT.search(source, 0, source.find(first_member.lstrip())):
        return pieces
    # Such a piece depends on the imports, so it gets no owner and is always read again.
    return [
        Piece(piece.text, None) if piece.methods and _is_annotated(piece.methods[0].method, _LIFECYCLE) else piece
        for piece in pieces
    ]


def _is_annotated(method: ParsedMethod, annotation: re.Pattern[bytes]) -> bool:
    declaration = method.clauses.partition(b"\n")[0]
    return b"@" in declaration and bool(annotation.search(declaration))
