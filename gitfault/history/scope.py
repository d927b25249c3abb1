"""Which files count as production code, by their paths and the user's settings."""

from dataclasses import dataclass

from gitfault.languages import SUFFIXES
from gitfault.languages.production import Role, role_of_path
from gitfault.settings import path_matcher


@dataclass(frozen=True, slots=True)
class Scope:
    """Only `include` affects mining. Exclusions apply afterwards, so changing them costs no new first run."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def is_mined(self, path: str) -> bool:
        return path.endswith(SUFFIXES) and (role_of_path(path) is Role.PRODUCTION or self.is_included(path))

    def is_included(self, path: str) -> bool:
        return bool(self.include and path_matcher(self.include)(path))

    def is_excluded(self, path: str) -> bool:
        return bool(self.exclude and path_matcher(self.exclude)(path))

    @staticmethod
    def is_test(path: str) -> bool:
        return role_of_path(path) is Role.TEST
