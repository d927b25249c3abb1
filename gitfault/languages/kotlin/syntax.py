"""The parser, and what lets it read the Kotlin that its grammar lacks."""

import re

import tree_sitter_kotlin
from tree_sitter import Language as Grammar
from tree_sitter import Node

from gitfault.languages.parsing import BoundedParser, blanked

GRAMMAR = Grammar(tree_sitter_kotlin.language())
_PARSER = BoundedParser(GRAMMAR, "Kotlin")

# Valid Kotlin that tree-sitter-kotlin 1.1 rejects
_ANNOTATION = re.compile(rb"(?<![\w)])@(?:\w+:)?[A-Z][\w.]*+(?:\([^()]*+\))?")
_KEYWORD_AS_NAME = re.compile(
    rb"\b(?=(?:get|set|open|override|final|inner|operator|internal|external|suspend|sealed|enum|annotation|data|value"
    rb"|expect|actual|header|constructor|init|dynamic|where|by|out|inline|infix|public|private|abstract|const|import)"
    rb"\b(?! +[a-z]|\(\)\s*[={]))\w"
)
_SPACE_BEFORE_BRACE = re.compile(rb"(?<=[\w)}]) (?=\})")  # In an object on one line, the grammar wants a `;` there.
_GUARD_OF_CASE = re.compile(rb"(?<=[\w)]) if [^\n{]*?(?=->)")


def parse(source: bytes) -> Node:
    """`source` has no comments or literals."""
    root = _PARSER.parse(source)
    if not root.has_error:
        return root
    simplified = source
    for unknown in (_ANNOTATION, _GUARD_OF_CASE):
        simplified = unknown.sub(lambda found: blanked(found[0]), simplified)
    simplified = _SPACE_BEFORE_BRACE.sub(b";", _KEYWORD_AS_NAME.sub(b"z", simplified))
    return _PARSER.parse(source, simplified) if simplified != source else root
