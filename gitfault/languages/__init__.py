"""The languages on the JVM. Each one that is read has a `Language` and a folder of its own."""

from typing import TYPE_CHECKING

from gitfault.languages.java import JAVA
from gitfault.languages.language import Language

if TYPE_CHECKING:
    from gitfault.languages.outline import Outline

LANGUAGES = (JAVA,)
_BY_SUFFIX = {language.suffix: language for language in LANGUAGES}
SUFFIXES = tuple(_BY_SUFFIX)
TEST_FILE_ENDINGS = tuple(ending for language in LANGUAGES for ending in language.test_file_endings)
# By suffix, also of the languages that are not read
NAMES = {language.suffix: language.name for language in LANGUAGES} | {
    ".kt": "Kotlin",
    ".scala": "Scala",
    ".groovy": "Groovy",
}


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :]


def language_of(path: str) -> Language:
    """The path must end in one of `SUFFIXES`."""
    return _BY_SUFFIX[suffix_of(path)]


def read_outline(path: str, source: bytes, earlier: "Outline | None" = None) -> "Outline":
    """`earlier` is a similar file's outline, which only saves time."""
    return language_of(path).reader.read_outline(source, earlier)
