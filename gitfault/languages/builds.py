"""Reads what Maven's and Gradle's build files say about each module. Nothing in them is run."""

import posixpath
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class BuildModule(NamedTuple):
    """Folders are relative to the repository's root, and end in a slash. The root itself is empty."""

    folder: str
    names: list[str]  # by which other modules depend on it
    dependencies: list[str]  # those of its production code
    published: bool | None  # None unless the module's own build file says so
    is_application: bool
    builds_documentation: bool
    submodules: list[str]  # that Maven builds by default
    source_folders: list[str]
    test_folders: list[str]
    title: str = ""  # Maven's <name>, which JaCoCo gives to the module's report


# No real build comes near these. They bound the time that the patterns below can take.
_MOST_LINES, _LONGEST_TEXT = 10_000, 300

_SKIPS_DEPLOY = re.compile(r"skip.*(?:deploy|publish|staging)|deploy.*skip", re.IGNORECASE)
BUILD_FILE_ENDINGS = ("pom.xml", ".gradle", ".gradle.kts")

_DEPLOY_PLUGINS = ("maven-deploy-plugin", "nexus-staging-maven-plugin", "central-publishing-maven-plugin")
_IMAGE_PLUGIN = re.compile(r"jib|docker")
_APPLICATION_PLUGIN = re.compile(r"application$|^war$|^org\.springframework\.boot$|spring.?boot|quarkus|micronaut")
_DOCUMENTATION_PLUGIN = re.compile(r"antora|asciidoctor")
_PUBLISHING_PLUGIN = re.compile(r"publish|deployed")

_GRADLE_COMMENT = re.compile(r"^[ \t]*/\*.*?(?:\*/|\Z)|(?<![:\S])//[^\n]*", re.DOTALL | re.MULTILINE)
_GRADLE_PLUGIN = re.compile(
    r"""(?:\bid|\bplugin)\s*[(:=]?\s*["']([\w.-]+)["'](?![^\n]*apply\W*false)
      | \balias\(libs\.plugins\.([\w.]+)\)(?![^\n]*apply\W*false)
      | ^[ \t]*`?(maven-publish|application|war)`?[ \t]*$""",
    re.VERBOSE | re.MULTILINE,
)
_GRADLE_DEPENDENCY = re.compile(
    r"""\b(?:api|implementation|compile|runtimeOnly|runtime)[\s(]+
        (?: project\s*\(\s*(?:path\s*[:=]\s*)?["']([^"']+) | projects\.([\w.]+) | ["'][\w.-]+:([\w.-]+)
          | libs\.([\w.]+) )""",
    re.VERBOSE,
)
_GRADLE_SOURCES = re.compile(r"\b(?:java|kotlin)\b[\s.{]*(?:srcDirs?|setSrcDirs)\b([^\n}]*)")
_GRADLE_PUBLISHING_OFF = re.compile(r"\b[pP]ublish\w*\b[^\n]{0,60}?[\s{.]enabled\s*=\s*false")
_TEST_BLOCK = re.compile(r"\btest|Test|\bjmh\b|[bB]enchmark")


def is_build_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name == "pom.xml" or (name.endswith((".gradle", ".gradle.kts")) and _is_gradle_module(path))


def read_modules(files: Mapping[str, bytes]) -> list[BuildModule]:
    """Describe one module for each folder with a readable build file. Maven's comes first where there are two."""
    modules: dict[str, BuildModule] = {}
    for path in sorted(files, key=lambda path: (not path.endswith("pom.xml"), path)):
        folder = path[: path.rfind("/") + 1]
        read = _maven_module if path.endswith("pom.xml") else _gradle_module
        if folder not in modules and (module := read(folder, files[path])):
            modules[folder] = module
    return list(modules.values())


def _is_gradle_module(path: str) -> bool:
    """Some builds name each file for its module, as in web/shop-web.gradle."""
    *folders, name = path.removesuffix(".kts").removesuffix(".gradle").split("/")
    return name == "build" or (bool(folders) and name.endswith(folders[-1]))


def _maven_module(folder: str, content: bytes) -> BuildModule | None:
    from xml.etree import ElementTree

    try:
        pom = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError):  # The last two are for unknown encodings.
        return None
    for element in pom.iter():
        element.tag = element.tag.rpartition("}")[2]
    properties = {element.tag: _text(element) for element in pom.iterfind("properties/*")}
    properties |= dict.fromkeys(("basedir", "project.basedir"), ".")

    def values(query: str, below: "Element" = pom) -> list[str]:
        texts = map(_text, below.iterfind(query))
        return [re.sub(r"\$\{([^${}]*)\}", lambda found: properties.get(found[1], found[0]), text) for text in texts]

    def folders(*queries: str) -> list[str]:
        return [_folder_below(folder, value) for query in queries for value in values(query)]

    plugins = {_text(plugin.find("artifactId")): plugin for plugin in pom.iterfind("build/plugins/plugin")}
    skips = [value for name, value in properties.items() if _SKIPS_DEPLOY.search(name)]
    for name in filter(plugins.__contains__, _DEPLOY_PLUGINS):
        skips += values("configuration/skip", plugins[name]) + values("configuration/skipPublishing", plugins[name])
    builds_image = any(map(_IMAGE_PLUGIN.search, plugins))
    helper = "build/plugins/plugin/executions/execution/goals[goal='{}']/../configuration/sources/source"
    return BuildModule(
        folder,
        names=[comparable_name(name) for name in values("artifactId")],
        title=_text(pom.find("name")),
        dependencies=[
            comparable_name(_text(dependency.find("artifactId")))
            for dependency in pom.iterfind("dependencies/dependency")
            if _text(dependency.find("scope")) != "test" and _text(dependency.find("type")) != "test-jar"
        ],
        # A service that ships as an image has no use for a deployed jar.
        published=False if "true" in skips and not builds_image else True if "false" in skips else None,
        is_application=builds_image or any(map(_APPLICATION_PLUGIN.search, plugins)),
        builds_documentation=any(map(_DOCUMENTATION_PLUGIN.search, plugins)),
        submodules=folders("modules/module", "subprojects/subproject", "profiles/profile[activation]/modules/module"),
        source_folders=folders("build/sourceDirectory", helper.format("add-source")),
        test_folders=folders("build/testSourceDirectory", helper.format("add-test-source")),
    )


def _text(element: "Element | None") -> str:
    return "" if element is None else (element.text or "").strip()[:_LONGEST_TEXT]


def _gradle_module(folder: str, content: bytes) -> BuildModule:
    lines = content.decode(errors="replace").splitlines()[:_MOST_LINES]
    script = _GRADLE_COMMENT.sub("", "\n".join(line[:_LONGEST_TEXT] for line in lines))
    plugins = ["".join(groups) for groups in _GRADLE_PLUGIN.findall(script)]
    in_test_block = _test_block_mask(script)

    def is_for_tests(found: re.Match[str]) -> bool:
        statement = script[max(script.rfind("\n", 0, found.start()), found.start() - 80, 0) : found.start()]
        return bool(_TEST_BLOCK.search(statement)) or bool(in_test_block[found.start()])

    def folders(*, for_tests: bool) -> list[str]:
        lists = (found[1] for found in _GRADLE_SOURCES.finditer(script) if is_for_tests(found) == for_tests)
        return [_folder_below(folder, name) for names in lists for name in re.findall(r"""["']([^"']+)["']""", names)]

    publishes = True if any(map(_PUBLISHING_PLUGIN.search, plugins)) else None
    dependencies = (found for found in _GRADLE_DEPENDENCY.finditer(script) if not is_for_tests(found))
    return BuildModule(
        folder,
        names=[comparable_name(folder), comparable_name(posixpath.basename(folder[:-1]))] if folder else [],
        dependencies=[comparable_name("".join(found.groups(""))) for found in dependencies],
        published=False if _GRADLE_PUBLISHING_OFF.search(script) else publishes,
        is_application=any(_APPLICATION_PLUGIN.search(name) or _IMAGE_PLUGIN.search(name) for name in plugins),
        builds_documentation=any(map(_DOCUMENTATION_PLUGIN.search, plugins)),
        submodules=[],  # settings.gradle often computes them.
        source_folders=folders(for_tests=False),
        test_folders=folders(for_tests=True),
    )


def _test_block_mask(script: str) -> bytes:
    """Tell for each character whether it is in a block that configures tests, such as `commonTest { … }`."""
    mask = bytearray()
    nesting = [False]  # for each open block, whether it is for tests
    for text in re.findall(r"[^{}\n]*[{}\n]?", script):
        mask += bytes([nesting[-1]]) * len(text)
        if text.endswith("{"):
            nesting.append(nesting[-1] or bool(_TEST_BLOCK.search(text)))
        elif text.endswith("}") and len(nesting) > 1:
            nesting.pop()
    return bytes(mask)


def _folder_below(folder: str, relative: str) -> str:
    path = posixpath.normpath(folder + relative.replace("\\", "/").removesuffix("/pom.xml"))
    return "" if path == "." else f"{path}/"


def comparable_name(name: str) -> str:
    """Gradle spells one module as `:web:shop-api`, `projects.web.shopApi` and `web/shop-api`."""
    return re.sub(r"[\W_]", "", name).lower()
