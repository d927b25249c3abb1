"""What a file's path tells about whether it is production code.

A path can prove that a file does not ship, as `src/test/java` does. A word in a module's name only raises a doubt,
which `shipping.py` settles with the help of the build.
"""

import re
from enum import Enum, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple


class Role(StrEnum):
    PRODUCTION = "production"
    TEST = "test"
    SAMPLE = "sample or documentation"
    BUILD = "build logic or resource"
    GENERATED = "generated"
    VENDORED = "vendored"
    EXCLUDED = "excluded by fault.exclude"


class Strength(Enum):
    """How much a folder's name suggests that its code does not ship."""

    STRONG = auto()  # `examples`, `shop-demo`
    IF_PREFIXED = auto()  # `shop-samples` beside `shop-core`, but not `blood-samples`
    WEAK = auto()  # `sample-service`


class Doubt(NamedTuple):
    folder: str  # with a closing slash
    role: Role
    strength: Strength


class Place(NamedTuple):
    """What is known of all files in one folder."""

    root: str  # the folders above the package, with a closing slash
    role: Role  # PRODUCTION unless the path proves otherwise
    doubts: tuple[Doubt, ...]  # outermost first
    in_source_set: bool  # such as src/main/java, where the layout keeps tests apart


def _by_word(words_of_role: dict[Role, str]) -> dict[str, Role]:
    return {word: role for role, words in words_of_role.items() for word in words.split()}


_SURE_FOLDERS = _by_word({
    Role.TEST: "javatests testdata tst",
    Role.BUILD: "buildsrc build-logic .mvn .github archetype-resources",
    Role.GENERATED: "generated generated-sources generated-src src-generated src-gen gen-src",
    Role.VENDORED: "third_party node_modules",
})  # fmt: skip
# These suggest a role only as a folder's whole name.
_DOUBTFUL_FOLDERS = _by_word({
    Role.TEST: "test testing it",
    Role.SAMPLE: "doc userguide snippets",
    Role.BUILD: "resources",
    Role.GENERATED: "gen",
    Role.VENDORED: "third-party",
})  # fmt: skip
# These mean little else in a name.
_CLEAR_WORDS = _by_word({
    Role.TEST: "testcases itest itests integrationtest tck jmh jcstress microbench microbenchmark microbenchmarks",
    Role.SAMPLE: "examples demos quickstart",
})  # fmt: skip
# These are as clear at the end of a name.
_CLEAR_LAST_WORDS = _by_word({Role.SAMPLE: "example demo"})
# A business may deal in these: samples of blood, benchmark rates.
_AMBIGUOUS_WORDS = _by_word({
    Role.TEST: "tests its bench benchmark benchmarks",
    Role.SAMPLE: "sample samples tutorial tutorials docs documentation",
    Role.BUILD: "archetype archetypes",
    Role.GENERATED: "generated",
})  # fmt: skip
_FILLER_WORDS = {"app", "apps", "application", "project", "projects", "code", "android", "java", "kotlin"}
_TEST_WORDS = {"test", "tests"}
_KINDS_OF_TEST = {"integration", "it", "unit", "smoke", "e2e", "functional", "acceptance", "fuzz", "perf"}
_TEST_SOURCE_SETS = {*_TEST_WORDS, "testcases", "it", "its", "itest", "jmh", "jcstress"}

# The last one counts: a module may lie below a folder named src, and a sample project in a test's source set.
_SOURCE_SET = re.compile(
    r"""(?:.*/)?src/(?:
          [^/]+/(?:java(?:\d*|-[^/]*)|kotlin|groovy|scala)
        | (?:main|test|it|site|[^/]*(?:Main|Test|-examples|-test))/(?P<other>resources[^/]*|generated|[^/]*gen-java)
    )/""",
    re.DOTALL | re.VERBOSE,
)
_PACKAGE_START = re.compile(r"(?:^|/)(?=(?:org|com|net|io|edu|gov|javax|jakarta)/)")
_PLAIN_ROOT = re.compile(
    r"(?:^|/)(?:src|java|source|sources)/(?:etc/)?"
    r"(?:(?:main|java|tests?|testcases|examples?|samples?|tutorials?|site|docs?)/)?"
)
# Kotlin Multiplatform without source sets, as in `core/jvm/test/flow`
_PLATFORM_TESTS = re.compile(r"(?:^|/)(?:common|jvm|js|native)/test/")
_WORD = re.compile(r"[A-Z]+(?![a-z0-9])|[A-Z]?[a-z0-9]+")


def place_of(path: str) -> Place:
    return _place_of_folder(path[: path.rfind("/") + 1])


def source_root(path: str) -> str:
    """Return the folders above the package, with a closing slash."""
    return place_of(path).root


def role_of_path(path: str) -> Role:
    """Return PRODUCTION for all that might ship."""
    return Role.BUILD if path.endswith((".gradle", ".gradle.kts")) else place_of(path).role


def words_in_name(name: str) -> list[str]:
    words = [word.lower() for word in _WORD.findall(name)]
    return words[2:] if words[:2] in (["com", "example"], ["org", "example"]) else words


@lru_cache(maxsize=50_000)
def _place_of_folder(folder: str) -> Place:
    source_set = _SOURCE_SET.match(folder)
    found = source_set or _PACKAGE_START.search(folder) or _PLAIN_ROOT.search(folder) or _PLATFORM_TESTS.search(folder)
    root = folder[: found.end()] if found else folder
    if source_set and source_set["other"]:
        role = _place_of_root(root, True).role
        other = Role.BUILD if source_set["other"].startswith("resources") else Role.GENERATED
        return Place(root, other if role is Role.PRODUCTION else role, (), True)
    return _place_of_root(root, bool(source_set) or root.endswith("src/main/"))


@lru_cache(maxsize=50_000)
def _place_of_root(root: str, in_source_set: bool) -> Place:
    names = root.split("/")[:-1]
    doubts = []
    for depth, name in enumerate(names):
        # In src/ab-test/src/main, the first src only holds modules.
        is_source_set = depth > 0 and names[depth - 1] == "src" and names[depth + 1 : depth + 2] != ["src"]
        if role := _sure_role(name, is_source_set=is_source_set, is_module=in_source_set and not is_source_set):
            return Place(root, role, (), in_source_set)
        # A module of this name holds code, such as REST resources. Below src, the folder holds a template of a project.
        if name == "resources" and in_source_set and "src" not in names[:depth]:
            continue
        if suggested := _suggested_role(name):
            doubts.append(Doubt("/".join(names[: depth + 1]) + "/", *suggested))
    return Place(root, Role.PRODUCTION, tuple(doubts), in_source_set)


def _sure_role(name: str, *, is_source_set: bool, is_module: bool) -> Role | None:
    """`is_module` is for the folders above a source set such as src/main, whose names prove less."""
    words = words_in_name(name)
    if role := _SURE_FOLDERS.get(name.lower()):
        return role
    if is_source_set and words[-1:] != ["main"] and _TEST_SOURCE_SETS.intersection(words):
        return Role.TEST
    if is_source_set and name == "site":
        return Role.SAMPLE
    if {"testsuite", "testsuites"}.intersection(words):
        return Role.TEST
    if len(words) > 1 and words[-1] in _TEST_WORDS and words[-2] in _KINDS_OF_TEST:
        return Role.TEST
    # Without source sets, tests have a folder of their own. Eclipse's is a bundle, such as org.shop.tests.ui.
    if not is_module and (_TEST_WORDS.intersection(name.lower().split(".")) or name == "testcases"):
        return Role.TEST
    return None


def _suggested_role(name: str) -> tuple[Role, Strength] | None:
    if role := _DOUBTFUL_FOLDERS.get(name.lower()):
        return role, Strength.STRONG
    words = [word for word in words_in_name(name) if word not in _FILLER_WORDS]
    if not words:
        return None
    if role := next(filter(None, map(_CLEAR_WORDS.get, words)), _CLEAR_LAST_WORDS.get(words[-1])):
        return role, Strength.STRONG
    if _TEST_WORDS.intersection(words) and _KINDS_OF_TEST.intersection(words):
        return Role.TEST, Strength.STRONG
    if role := _AMBIGUOUS_WORDS.get(words[-1]):
        return role, Strength.STRONG if len(words) == 1 else Strength.IF_PREFIXED
    weak_words = _AMBIGUOUS_WORDS | _CLEAR_LAST_WORDS | {"test": Role.TEST}
    return next(((weak_words[word], Strength.WEAK) for word in words if word in weak_words), None)
