"""Which files count as production code, by their paths, the user's settings and the build."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from gitfault.git.objects import TreeFile, read_blobs, sizes, tree_files
from gitfault.git.repository import Repository
from gitfault.languages import NAMES, SUFFIXES, suffix_of
from gitfault.languages.builds import BUILD_FILE_ENDINGS, BuildModule, is_build_file, read_modules
from gitfault.languages.production import Role, Strength, place_of, role_of_path
from gitfault.settings import path_matcher
from gitfault.storage.cache import Cache, Entry, fingerprint

_KEPT_BUILDS = 200
_NOTABLE_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Scope:
    """All that might ship is mined, by its path alone.

    Exclusions and the build's evidence apply afterwards, so changing them costs no new first run.
    """

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def is_mined(self, path: str) -> bool:
        return path.endswith(SUFFIXES) and (role_of_path(path) is Role.PRODUCTION or self.is_included(path))

    def seems_to_ship(self, path: str) -> bool:
        """Judge a file of a language that is not mined, for which there is only the path."""
        clear_doubts = [doubt for doubt in place_of(path).doubts if doubt.strength is Strength.STRONG]
        by_path = role_of_path(path) is Role.PRODUCTION and not clear_doubts
        return (by_path or self.is_included(path)) and not self.is_excluded(path)

    def is_included(self, path: str) -> bool:
        return bool(self.include and path_matcher(self.include)(path))

    def is_excluded(self, path: str) -> bool:
        return bool(self.exclude and path_matcher(self.exclude)(path))

    @staticmethod
    def is_test(path: str) -> bool:
        return role_of_path(path) is Role.TEST


def build_modules(repo: Repository, cache: Cache, commit: str) -> list[BuildModule]:
    """Read the build files of a commit. Most commits share them with their parents, so they are cached by blob."""
    files = [file for file in tree_files(repo, commit, endings=BUILD_FILE_ENDINGS) if is_build_file(file.path)]
    if not files:
        return []
    key = fingerprint(files, repo.promised_packs())
    if entry := cache.read("builds", key):
        return [BuildModule(**values) for values in entry.values]
    modules = read_modules(read_blobs(repo, {file.path: file.blob for file in files}))
    cache.write("builds", key, Entry([module._asdict() for module in modules]), keep=_KEPT_BUILDS)
    return modules


def unranked_languages(repo: Repository, tree: Iterable[TreeFile]) -> list[str]:
    """Name the languages that gitfault does not read, and that hold a notable share of the production code."""
    files = [file for file in tree if file.path.endswith(tuple(NAMES))]
    if all(file.path.endswith(SUFFIXES) or role_of_path(file.path) is not Role.PRODUCTION for file in files):
        return []
    files = [file for file in files if role_of_path(file.path) is Role.PRODUCTION]
    totals: Counter[str] = Counter()
    for file, size in zip(files, sizes(repo, [file.blob for file in files]), strict=True):
        totals[suffix_of(file.path)] += size
    notable = (suffix for suffix in NAMES if totals[suffix] > _NOTABLE_SHARE * totals.total())
    return [NAMES[suffix] for suffix in notable if suffix not in SUFFIXES]
