"""Wires the stages together for one repository. Each is imported and run only when a result needs it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gitfault.errors import InputError
from gitfault.git import refs, worktree
from gitfault.git.commits import Commit
from gitfault.git.objects import Absent, TreeFile, read_files, tree_files
from gitfault.git.repository import FETCH_THE_REST, Repository
from gitfault.git.worktree import Uncommitted
from gitfault.history import conventions
from gitfault.history.inventory import Inventory, unlocated_files
from gitfault.history.moment import Moment
from gitfault.history.releases import Release, one_for_each_base, release_tags
from gitfault.history.scope import Scope
from gitfault.history.store import HistoryStore, clear_if_blobs_arrived
from gitfault.history.tables import NONE, Files, History, Lines
from gitfault.languages import SUFFIXES
from gitfault.progress import Progress, no_progress
from gitfault.settings import SETTINGS_FILE, Settings, load_settings
from gitfault.storage.cache import Cache, fingerprint

if TYPE_CHECKING:
    from gitfault.history.mining.miner import Miner
    from gitfault.labels.past import LabelledPast

_MOST_MISSING = 0.01


class Pending(Enum):
    """What is not committed yet. In a bare clone both are HEAD."""

    WORKING_TREE = "working tree"
    INDEX = "index"


Source = str | Pending  # a revision, or what is pending on top of HEAD


class Project:
    """It reads the repository once: open a new one to see later changes."""

    def __init__(
        self,
        repo: Repository,
        settings: Settings,
        jobs: int | None,
        progress: Progress,
        conventions_at: str | None = None,
    ) -> None:
        self.repo = repo
        self.settings = settings
        self.cache = Cache.of(repo)
        self.scope = Scope(settings.include, settings.exclude)
        self.jobs = jobs
        self.progress = progress
        self._conventions_at = conventions_at
        self._resolved: dict[Source, Uncommitted] = {}
        self._moments: dict[str, Moment] = {}
        self._pasts: dict[Source, LabelledPast] = {}
        self._trees: dict[str, list[TreeFile]] = {}

    @classmethod
    def open(
        cls,
        path: str | Path | Repository = ".",
        *,
        settings_at: str | None = None,
        conventions_at: str | None = None,
        jobs: int | None = None,
        allow_shallow: bool = False,
        progress: Progress = no_progress,
    ) -> "Project":
        """The team's settings come from the working tree, or from the revision `settings_at`.

        With `conventions_at`, the .gitattributes and the like of that commit hold for every source.
        """
        repo = path if isinstance(path, Repository) else Repository.discover(Path(path))
        if repo.shallow and not allow_shallow:
            raise InputError(
                "this is a shallow clone, and the ranking needs the whole history",
                hint="Run `git fetch --unshallow`; in GitHub Actions set `fetch-depth: 0`. "
                "To go on with less, pass --allow-shallow.",
            )
        clear_if_blobs_arrived(Cache.of(repo), repo)
        return cls(repo, load_settings(repo, _team_settings(repo, settings_at)), jobs, progress, conventions_at)

    def as_at(self, commit: str) -> "Project":
        """Open it as `--at` would, quietly, and without loading the history again."""
        settings = load_settings(self.repo, _team_settings(self.repo, commit))
        project = Project(self.repo, settings, self.jobs, no_progress)
        project.tags = self.tags
        if settings.include == self.settings.include:
            project.history_key, project._store = self.history_key, self._store
        return project

    def reopened_as(self, kind: "type[Project]") -> "Project":
        return kind(self.repo, self.settings, self.jobs, self.progress, self._conventions_at)

    def resolve(self, source: Source) -> Uncommitted:
        """Return the commit that a source names or builds on, and how it differs from that."""
        if source not in self._resolved:
            if isinstance(source, str):
                self._resolved[source] = Uncommitted(self.repo.commit(source), (), {})
            else:
                read = worktree.index if source is Pending.INDEX and not self.repo.bare else worktree.working_tree
                pathspecs = (*(f"*{suffix}" for suffix in SUFFIXES), *conventions.PATHSPECS)
                self._resolved[source] = read(self.repo, self.resolve("HEAD").base, pathspecs, self._matters)
        return self._resolved[source]

    def has_mined(self, commit: str) -> bool:
        return commit in self._store.history.index

    def mine(self, commits: Sequence[str]) -> History:
        """Bring the history up to these commits, given by their full ids."""
        if unknown := [commit for commit in dict.fromkeys(commits) if not self.has_mined(commit)]:
            self._miner.mine(unknown, meanwhile=self._prepare_learning)
        return self._store.history

    def _prepare_learning(self, commits: Sequence[Commit]) -> None:
        """Learning uses only one core, so all that it can do without the history is done during the mining."""
        from gitfault.labels.fixes import EvidenceReader
        from gitfault.model.boosting import load_lightgbm

        with suppress(InputError):  # A command that needs these reports the error when it gets to them.
            EvidenceReader(self.repo, self.settings, self.cache).read_ahead(commits)
            load_lightgbm()

    def moment(self, commit: str) -> Moment:
        """For a commit's full id."""
        history = self.mine([commit])
        if commit not in self._moments or self._moments[commit].history is not history:
            self._moments[commit] = Moment.of(history, history.index[commit])
        return self._moments[commit]

    def past(self, source: Source) -> "LabelledPast":
        if source not in self._pasts:
            self._pasts[source] = self._read_past(source)
        return self._pasts[source]

    def _read_past(self, source: Source) -> "LabelledPast":
        from gitfault.labels.past import LabelledPast

        pending = self.resolve(source)
        if any(self.scope.is_mined(change.path) for change in pending.changes):
            history = self._miner.mine_uncommitted(pending, self.moment(pending.base).time)
            moment = Moment.of(history, len(history.ids) - 1)
        else:
            moment = self.moment(pending.base)
        _refuse_partial_clone(moment)
        read = conventions.Conventions.read(self.repo, self._conventions_at or pending.base, pending)
        return LabelledPast(self.repo, self.settings, read, moment, self.cache)

    def inventory(self, source: Source) -> Inventory:
        """List the production methods with their places."""
        past = self.past(source)
        return Inventory.of(past, past.moment, self.lines(past, [past.moment]))

    def lines(self, past: "LabelledPast", moments: Sequence[Moment]) -> Lines:
        """Return where the methods stand in all production files of these moments."""
        files = unlocated_files(past, moments)
        return Lines.joined([past.history.lines, self._miner.locate(files)]) if files else past.history.lines

    def lines_in(self, history: History, files: Files) -> Lines:
        """Return where the methods stand in these readable files."""
        lines = history.lines.where(np.isin(history.lines.blob, files.blob))
        lacking = files.where(~np.isin(files.blob, lines.blob))
        paths = dict(zip(history.texts(lacking.blob), history.texts(lacking.path), strict=True))
        return Lines.joined([lines, self._miner.locate([*map(TreeFile, paths, paths.values())])]) if paths else lines

    def files(self, commit: str) -> list[TreeFile]:
        if commit not in self._trees:
            self._trees = {commit: tree_files(self.repo, commit)}
        return self._trees[commit]

    def release_tags(self, moment: Moment) -> list[Release]:
        return release_tags(self.repo, moment, self.tags, self.settings.release_tags)

    def releases(self, moment: Moment) -> list[Release]:
        return one_for_each_base(self.release_tags(moment))

    @cached_property
    def tags(self) -> list[refs.Tag]:
        return refs.tags(self.repo)

    @cached_property
    def history_key(self) -> str:
        return fingerprint(refs.graph_overrides(self.repo), self.settings.include)

    @cached_property
    def rules_key(self) -> str:
        """All that a prediction depends on besides the commits, their tags and their files."""
        settings = replace(self.settings, budget="", warn=0, strict=False, reader=None, readings=None)
        if not settings.issues:
            return fingerprint(self.history_key, settings)
        from gitfault.labels.fixes import evidence_key

        return fingerprint(self.history_key, settings, evidence_key(self.repo, self.settings))

    @cached_property
    def _store(self) -> HistoryStore:
        return HistoryStore(self.cache, "history", self.history_key)

    @cached_property
    def _miner(self) -> "Miner":
        from gitfault.history.mining.miner import Miner

        return Miner(self.repo, self._store, self.scope, self.jobs, self.progress)

    def _matters(self, path: str) -> bool:
        return self.scope.is_mined(path) or conventions.is_convention(path)


def _team_settings(repo: Repository, revision: str | None) -> bytes | None:
    if not revision and not repo.bare:
        content = worktree.read_despite_sparse_checkout(repo, SETTINGS_FILE)
        if isinstance(content, Absent):
            raise InputError(f"{SETTINGS_FILE} is {content.value}", hint="It should hold a few settings only.")
        return content
    commit = repo.commit(revision) if revision else repo.find_commit("HEAD")
    return read_files(repo, commit, SETTINGS_FILE).get(SETTINGS_FILE) if commit else None


def _refuse_partial_clone(moment: Moment) -> None:
    files = moment.history.files
    if (files.skipped == NONE).all():
        return
    made = (files.made == files.commit) & (files.blob != NONE) & moment.known[files.commit]
    missing = np.count_nonzero(made & (files.skipped == moment.history.string_index.get(Absent.MISSING.value, 0)))
    if missing > _MOST_MISSING * made.sum():
        raise InputError(
            f"this partial clone lacks {missing:,} of its {made.sum():,} versions of source files",
            hint=FETCH_THE_REST,
        )
