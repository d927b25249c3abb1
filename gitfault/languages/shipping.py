"""Settles which files ship, where their paths leave a doubt. It takes strong evidence to leave one out."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from gitfault.languages import TEST_FILE_ENDINGS
from gitfault.languages.builds import BuildModule
from gitfault.languages.production import Doubt, Place, Role, Strength, place_of, words_in_name

_TEST_LIBRARY = re.compile(r"jmh|junit|testng")
# A folder with this share of all the code is the product, even if it is named `demo`.
_MAIN_SHARE = 0.9


def roles_in_project(
    paths: Sequence[str],
    read_modules: Callable[[], Sequence[BuildModule]],
    read_packages: Callable[[], Mapping[str, str]],
) -> dict[str, Role]:
    """Return the roles of those `paths` that do not ship. The build is read only if some path leaves a doubt."""
    places = [*map(place_of, paths)]
    if all(place.in_source_set and not place.doubts for place in set(places)):
        return {}
    # Where no layout shows the start of the package, the root is the file's whole folder.
    unsure = [row for row, place in enumerate(places) if place.doubts and "/" not in paths[row][len(place.root) :]]
    if unsure := [row for row in unsure if not places[row].in_source_set]:
        packages = read_packages()
        for row in unsure:
            places[row] = _without_package(places[row], packages.get(paths[row], ""))
    evidence = _Evidence(Counter(places), read_modules())
    role_of_place = {place: evidence.role(place) for place in set(places)}
    roles = {path: role_of_place[place] for path, place in zip(paths, places, strict=True)}
    roles |= {path: Role.TEST for path in _tests_among_sources(paths) if roles[path] is Role.PRODUCTION}
    return {path: role for path, role in roles.items() if role is not Role.PRODUCTION}


def _without_package(place: Place, package: str) -> Place:
    """A package's name raises no doubt. Its first part may: `examples/Main.java` often declares `package examples`."""
    inner_folders = package.partition(".")[2].replace(".", "/")
    folder = place.root.removesuffix("/")
    if not inner_folders or not f"/{folder}".endswith("/" + package.replace(".", "/")):
        return place
    outside = len(folder) - len(inner_folders)
    return place._replace(doubts=tuple(doubt for doubt in place.doubts if len(doubt.folder) <= outside))


def _tests_among_sources(paths: Sequence[str]) -> list[str]:
    """BloodTest may be production code. The files so named are tests in a root where one has its subject's name."""
    named = [path for path in paths if path.endswith(TEST_FILE_ENDINGS) and not place_of(path).in_source_set]
    classes = {posixpath.basename(path).partition(".")[0] for path in paths} if named else set()
    roots = {
        place_of(path).root
        for path in named
        if any(posixpath.basename(path).removesuffix(ending) in classes for ending in TEST_FILE_ENDINGS)
    }
    return [path for path in named if place_of(path).root in roots]


class _Evidence:
    def __init__(self, files_in_place: Counter[Place], modules: Sequence[BuildModule]) -> None:
        self._files_in_place = files_in_place
        self._modules = {module.folder: module for module in modules}

    def role(self, place: Place) -> Role:
        module = self._module_of(place)
        if module and self._is_test_folder(place, module):
            return Role.TEST
        confirmed = (doubt.role for doubt in place.doubts if self._is_confirmed(doubt, place, module))
        return next(confirmed, Role.PRODUCTION)

    @staticmethod
    def _is_test_folder(place: Place, module: BuildModule) -> bool:
        """A test folder that holds the sources too, such as `src`, proves nothing."""
        sources = [*module.source_folders, f"{module.folder}src/main/"]
        return not place.in_source_set and any(
            place.root.startswith(folder) and not any(source.startswith(folder) for source in sources)
            for folder in module.test_folders
        )

    def _is_confirmed(self, doubt: Doubt, place: Place, module: BuildModule | None) -> bool:
        if doubt.folder in self._main_folders:
            return False
        is_strong = doubt.strength is Strength.STRONG or (
            doubt.strength is Strength.IF_PREFIXED and self._has_project_prefix(doubt.folder)
        )
        if not module:
            return is_strong
        if not module.folder.startswith(doubt.folder):  # The name is that of a folder within the module.
            return is_strong and not place.root.startswith(tuple(module.source_folders))
        if module.folder in self._used_by_production:
            return False
        is_manual = module.builds_documentation and doubt.role is Role.SAMPLE and doubt.strength is not Strength.WEAK
        if is_strong or is_manual:
            return True
        # A parent's setting counts only within the doubted folder: one for the whole project tells nothing apart.
        for parent in self._modules_above(module.folder):
            if parent.folder.startswith(doubt.folder) and parent.published is not None:
                return not parent.published
        return self._is_left_out_of_build(module) or self._is_built_as_test(doubt, module)

    def _is_left_out_of_build(self, module: BuildModule) -> bool:
        """Maven does not build it with the rest, or Gradle publishes most libraries but not this one."""
        root = self._modules.get("")
        if root and root.submodules:
            return module.folder not in self._reachable([""], lambda parent: parent.submodules)
        if module.is_application or (root and root.published):
            return False
        return 2 * sum(bool(other.published) for other in self._undoubted) > len(self._undoubted)

    @staticmethod
    def _is_built_as_test(doubt: Doubt, module: BuildModule) -> bool:
        """Its main code uses a test library. So does a library for testing, such as `shop-test`, which ships."""
        is_library = doubt.folder == module.folder and "test" in words_in_name(posixpath.basename(module.folder[:-1]))
        return doubt.role is Role.TEST and not is_library and any(map(_TEST_LIBRARY.match, module.dependencies))

    def _has_project_prefix(self, folder: str) -> bool:
        return words_in_name(posixpath.basename(folder[:-1]))[0] in self._project_words

    @cached_property
    def _project_words(self) -> set[str]:
        """The words with which the folders of undoubted code start, and the root module's name."""
        names = {name for place in self._files_in_place if not place.doubts for name in place.root.split("/")}
        root = self._modules.get("")
        return {word for name in names for word in words_in_name(name)[:1]} | set(root.names if root else ())

    @cached_property
    def _main_folders(self) -> set[str]:
        files: Counter[str] = Counter()
        for place, count in self._files_in_place.items():
            files.update({doubt.folder: count for doubt in place.doubts})
        return {folder for folder, count in files.items() if count > _MAIN_SHARE * self._files_in_place.total()}

    @cached_property
    def _undoubted(self) -> list[BuildModule]:
        modules = (self._module_of(place) for place in self._files_in_place if not place.doubts)
        return [*{module.folder: module for module in modules if module}.values()]

    @cached_property
    def _used_by_production(self) -> set[str]:
        folder_of = {name: module.folder for module in self._modules.values() for name in module.names}
        return self._reachable(
            [module.folder for module in self._undoubted],
            lambda module: [folder_of[name] for name in module.dependencies if name in folder_of],
        )

    def _reachable(self, folders: list[str], neighbours: Callable[[BuildModule], list[str]]) -> set[str]:
        reached, pending = set(), list(folders)
        while pending:
            if (folder := pending.pop()) not in reached and folder in self._modules:
                reached.add(folder)
                pending += neighbours(self._modules[folder])
        return reached

    def _module_of(self, place: Place) -> BuildModule | None:
        return next(self._modules_above(place.root), None)

    def _modules_above(self, folder: str) -> Iterator[BuildModule]:
        """The nearest comes first."""
        while True:
            if folder in self._modules:
                yield self._modules[folder]
            if not folder:
                return
            folder = folder[: folder.rfind("/", 0, -1) + 1]
