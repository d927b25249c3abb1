"""A moment with what is concluded from its past: which files are production code, and which changes count."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, repeat

import numpy as np

from gitfault.git.repository import Repository
from gitfault.history.columns import Mask, Rows
from gitfault.history.conventions import Conventions
from gitfault.history.method import UnreadFile
from gitfault.history.moment import Moment
from gitfault.history.scope import Scope, build_modules
from gitfault.history.tables import NONE, ChangeKind, Files, History
from gitfault.languages.production import Role
from gitfault.languages.shipping import roles_in_project
from gitfault.settings import Settings
from gitfault.storage.cache import Cache

# A generator rewrites many files at once. So many changes to one marked file alone show that people keep it.
_CHANGES_BY_HAND = 5
_CLASS_NAMES = re.compile(r"(?:^|\.)[A-Z<].*")


@dataclass(frozen=True)
class Past:
    """Its queries take any moment on the mainline up to `moment`, and use nothing that came after that one."""

    repo: Repository
    settings: Settings
    conventions: Conventions
    moment: Moment
    cache: Cache

    @property
    def history(self) -> History:
        return self.moment.history

    @cached_property
    def people(self) -> Rows:
        return self.conventions.people(self.repo, self.history)

    @cached_property
    def ignored(self) -> Mask:
        """Commits that are nobody's change."""
        return self.conventions.ignored_commits(self.history) | self.history.commits.boundary

    @cached_property
    def changes(self) -> Rows:
        """The versions in which the code of a method, or that outside the methods, was introduced or changed."""
        versions = self.history.versions
        counts = self.moment.known & ~self.ignored
        return np.flatnonzero((versions.change & ChangeKind.CODE > 0) & counts[versions.commit])

    @cached_property
    def authors_of_origins(self) -> Rows:
        """For each origin, the commit that wrote it, looking past those that the project says to ignore."""
        origins = self.history.origins
        current = np.arange(len(origins))
        passed = self.ignored[origins.commit] & (origins.earlier != NONE)
        while (moving := np.flatnonzero(passed[current])).size:
            current[moving] = origins.earlier[current[moving]]
        return origins.commit[current].astype(np.intp)

    def roles(self, moment: Moment) -> list[Role]:
        """Judge each of `moment.live_files`, by the build files of that moment."""
        if moment.commit not in self._roles_at_commit:
            self._roles_at_commit[moment.commit] = self._roles(moment)
        return self._roles_at_commit[moment.commit]

    @cached_property
    def _roles_at_commit(self) -> dict[int, list[Role]]:
        return {}

    def _roles(self, moment: Moment) -> list[Role]:
        scope, files = Scope(self.settings.include, self.settings.exclude), moment.live_files
        paths = self.history.texts(files.path)
        read_modules = partial(build_modules, self.repo, self.cache, moment.commit_id)
        not_shipped = roles_in_project(paths, read_modules, partial(self._packages, moment))
        marked = dict.fromkeys(compress(paths, self._generated(moment, files).tolist()), Role.GENERATED)
        included = dict.fromkeys(filter(scope.is_included, paths) if scope.include else (), Role.PRODUCTION)
        excluded = dict.fromkeys(filter(scope.is_excluded, paths) if scope.exclude else (), Role.EXCLUDED)
        # Each source of evidence overrules those before it.
        roles = marked | self._declared_roles | not_shipped | included | excluded
        return list(map(roles.get, paths, repeat(Role.PRODUCTION)))

    def _packages(self, moment: Moment) -> dict[str, str]:
        """Map each file with methods to its package: the lower-case start of its classes' qualified names."""
        versions = self.history.versions
        live = moment.live_versions[versions.signature[moment.live_versions] > 0]
        class_of_path = dict(zip(versions.path[live].tolist(), versions.owner[live].tolist(), strict=True))
        strings = self.history.strings
        return {strings[path]: _CLASS_NAMES.sub("", strings[owner]) for path, owner in class_of_path.items()}

    def production_files(self, moment: Moment) -> Files:
        """The rows of `moment.live_files` that are production code, whether or not they could be read."""
        return moment.live_files.where([role is Role.PRODUCTION for role in self.roles(moment)])

    def skipped_files(self) -> list[UnreadFile]:
        """The production files of the present moment that could not be read."""
        if (self.moment.live_files.skipped == NONE).all():  # Then the build need not be read.
            return []
        files = self.production_files(self.moment)
        files = files.where(files.skipped != NONE)
        return sorted(map(UnreadFile, self.history.texts(files.path), self.history.texts(files.skipped)))

    def methods(self, moment: Moment) -> Rows:
        """The versions of all production methods, in an order that does not depend on how they were mined."""
        return self._present_methods if moment is self.moment else self._methods(moment)

    @cached_property
    def _present_methods(self) -> Rows:
        return self._methods(self.moment)

    def _methods(self, moment: Moment) -> Rows:
        files, versions = self.production_files(moment), self.history.versions
        paths = files.path[files.skipped == NONE]
        path_order = np.zeros(len(self.history.strings), np.intp)
        path_order[paths[np.argsort(np.array(self.history.texts(paths), object))]] = np.arange(1, len(paths) + 1)
        live = moment.live_versions
        live = live[(path_order[versions.path[live]] > 0) & (versions.signature[live] > 0)]
        return live[np.lexsort((versions.id[live], versions.digest[live], path_order[versions.path[live]]))]

    @cached_property
    def _declared_roles(self) -> dict[str, Role]:
        paths = np.unique(self.history.files.path) if self.conventions.attribute_files else np.empty(0, np.intp)
        return self.conventions.declared_roles(self.repo, self.history.texts(paths))

    def _generated(self, moment: Moment, live: Files) -> Mask:
        marked: Mask = live.generated
        if not marked.any():
            return marked
        files, commits = self.history.files, self.history.commits
        own = files.generated & (files.made == files.commit) & moment.known[files.commit]
        made, identity = files.commit[own], files.file[own]
        alone = (np.bincount(made)[made] == 1) & (commits.other_files[made] == commits.changelog[made])
        kept, changes = np.unique(identity[alone], return_counts=True)
        return marked & ~np.isin(live.file, kept[changes >= _CHANGES_BY_HAND])
