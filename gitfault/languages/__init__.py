"""The languages on the JVM. Each one that is read has a `Language` and a folder of its own."""

from typing import TYPE_CHECKING

from gitfault.languages.java import JAVA
from gitfault.languages.kotlin import KOTLIN
from gitfault.languages.language import Language

if TYPE_CHECKING:
    from gitfault.languages.outline import Outline

LANGUAGES = (JAVA, KOTLIN)
_BY_SUFFIX = {language.suffix: language for language in LANGUAGES}
SUFFIXES = tuple(_BY_SUFFIX)
TEST_FILE_ENDINGS = tuple(ending for language in LANGUAGES for ending in language.test_file_endings)
# By suffix, also of the languages that are not read
NAMES = {language.suffix: language.name for language in LANGUAGES} | {
    ".scala": "Scala",
    ".groovy": "Groovy",
    ".clj": "Clojure",
    ".aj": "AspectJ",
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language:
    """The path must end in one of `SUFFIXES`."""
    return _BY_SUFFIX[suffix_of(path)]


def language_in(path: str, source: bytes) -> Language:
    """The text overrules the suffix, because IntelliJ renames a file in one commit and converts it in the next."""
    named = language_of(path)
    return next((language for language in (named, *LANGUAGES) if language.could_be(source)), named)


def read_outline(path: str, source: bytes, earlier: "Outline | None" = None) -> "Outline":
    """`earlier` is a similar file's outline, which only saves time."""
    language = language_in(path, source)
    return language.reader.read_outline(source, earlier if earlier and earlier.language == language.name else None)
