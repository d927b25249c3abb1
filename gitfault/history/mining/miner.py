"""Walks the commits that the history lacks, and feeds them in batches to the workers and the replay."""

import gc
import re
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from gitfault.git import commits as git_commits
from gitfault.git.commits import Commit, FileChange
from gitfault.git.objects import BlobReader, TreeFile, tree_files
from gitfault.git.refs import shallow_boundary
from gitfault.git.repository import Repository
from gitfault.git.worktree import Uncommitted
from gitfault.history.columns import among
from gitfault.history.mining.file_diffs import FileDiff, FileDiffer, FileJob
from gitfault.history.mining.recorder import FileCounts, Recorder
from gitfault.history.mining.replay import PlannedCommit, Replay
from gitfault.history.mining.workers import Workers
from gitfault.history.moment import first_parent_chain
from gitfault.history.scope import Scope
from gitfault.history.store import HistoryStore
from gitfault.history.tables import UNCOMMITTED, History, Lines, OlderHistoryNeededError
from gitfault.processes import usable_cores
from gitfault.progress import Progress

_COMMITS_IN_A_WALK = 250
_JOBS_IN_A_BATCH = 1200  # about half a second: what an interruption can lose
_BATCHES_AHEAD = 3
_JOBS_WORTH_WORKERS = 150
_COMMITS_OF_A_LONG_RUN = 1000
_RECENT_TIPS = 200
# "history.jsp" is a page, and a database's change log under src/main is shipped: neither is the project's change log.
_CHANGELOG = re.compile(
    r"""(?!(?:.*/)?src/main/)(?:.*/)?
    (?: \.?(?:change[-_]?logs?|changeset|changes|release[-_]?notes)(?:\.d)?/.*\.(?:md|txt|rst|adoc|xml|ya?ml)
      | release[-_]?notes/[^/]*
      | (?:change[-_]?log|changes|release[-_]?notes)(?:[-_.][^/]*)?\.(?:md|markdown|txt|rst|adoc|asciidoc|xml|html)
      | (?:change[-_]?log|changes|release[-_]?notes|whatsnew|news|history)(?:[-_]?v?[\d.x]+)?(?:\.(?:md|txt|rst|adoc))?
    )""",
    re.IGNORECASE | re.VERBOSE,
)

_Results = Callable[[], dict[FileJob, FileDiff]]


class Miner:
    def __init__(
        self, repo: Repository, store: HistoryStore, scope: Scope, jobs: int | None, progress: Progress
    ) -> None:
        self._repo, self._store, self._scope, self._progress = repo, store, scope, progress
        self._worker_count = jobs or usable_cores()

    def mine(self, tips: Sequence[str], meanwhile: Callable[[Sequence[Commit]], None]) -> None:
        """In a long run, `meanwhile` gets the commits once, while the workers are busy with their first batches."""
        history = self._store.history
        walked = git_commits.walk(self._repo, tips, _known_tips(history))
        commits = [commit for commit in walked if commit.id not in history.index]
        if history.older_commits:
            _require_trees(history, tips, commits)
        with self._differs(expects_much=len(commits) > _JOBS_WORTH_WORKERS) as (differ, submit):
            replay = Replay(history, commits, differ, partial(tree_files, self._repo))
            at_tips = {file.blob for tip in tips[:2] for file in tree_files(self._repo, tip)} if commits[20:] else None
            done = 0
            for batch, results in _running_ahead(self._batches(commits, at_tips), submit):
                self._progress("Reading history", done, len(commits))
                if not done and len(commits) >= _COMMITS_OF_A_LONG_RUN and self._worker_count > 1:
                    meanwhile(commits)
                diffs = results()
                for plan in batch:
                    replay.play(plan, diffs)
                self._store.append(replay.recorder.finish_segment())
                done += len(batch)
            self._progress("Reading history", done, len(commits))

    def mine_uncommitted(self, uncommitted: Uncommitted, time: int) -> History:
        """Return the history with one more commit, made at `time`, which is not stored."""
        history = self._store.history
        commit = Commit(UNCOMMITTED, (uncommitted.base,), time, "")
        plan = self._plan(commit, uncommitted.changes, None, None, boundary=False)
        with _no_garbage_collection(), BlobReader(self._repo) as blobs:
            differ = FileDiffer(blobs, uncommitted.contents)
            replay = Replay(history, [commit], differ, partial(tree_files, self._repo))
            replay.play(plan, dict(zip(plan.jobs, differ.diff(plan.jobs), strict=True)))
        return History([*history.segments, replay.recorder.finish_segment()])

    def locate(self, files: Sequence[TreeFile]) -> Lines:
        """Return where the methods stand in these files, whose blobs have been mined, and store that."""
        history = self._store.history
        blobs = np.array([history.string_index[file.blob] for file in files])
        if lacking := np.flatnonzero(~among(blobs, history.lines.blob)).tolist():
            jobs = [FileJob(files[at].path, None, files[at].blob, wants_lines=True, only_lines=True) for at in lacking]
            recorder = Recorder(history)
            with self._differs(expects_much=False) as (_, submit):
                for job, diff in submit(jobs)().items():
                    recorder.add_lines(job.new or "", diff.lines or ())
            self._store.append(recorder.finish_segment())
        lines = self._store.history.lines
        return lines.where(among(lines.blob, blobs))

    @contextmanager
    def _differs(self, *, expects_much: bool) -> Iterator[tuple[FileDiffer, Callable[[list[FileJob]], _Results]]]:
        with _no_garbage_collection(), ExitStack() as stack:
            differ = FileDiffer(stack.enter_context(BlobReader(self._repo)))
            started: list[Workers] = []

            def start_workers() -> None:
                if not started and self._worker_count > 1:
                    started.append(Workers(self._repo, self._worker_count))
                    stack.callback(started[0].close)

            def submit(jobs: list[FileJob]) -> _Results:
                if len(jobs) > _JOBS_WORTH_WORKERS:
                    start_workers()
                return started[0].submit(jobs) if started else lambda: dict(zip(jobs, differ.diff(jobs), strict=True))

            if expects_much:
                start_workers()
            yield differ, submit

    def _batches(self, commits: list[Commit], at_tips: Container[str] | None) -> Iterator[list[PlannedCommit]]:
        boundary = shallow_boundary(self._repo)
        batch: list[PlannedCommit] = []
        size = 0
        for start in range(0, len(commits), _COMMITS_IN_A_WALK):
            walk = commits[start : start + _COMMITS_IN_A_WALK]
            changes = git_commits.first_parent_changes(self._repo, walk)
            own_paths = git_commits.paths_of_merges(self._repo, walk)
            for commit in walk:
                own = own_paths.get(commit.id, set()) if commit.parents[1:] else None
                batch.append(
                    self._plan(commit, changes.get(commit.id, ()), own, at_tips, boundary=commit.id in boundary)
                )
                size += len(batch[-1].jobs)
                if size >= _JOBS_IN_A_BATCH:
                    yield batch
                    batch, size = [], 0
        if batch:
            yield batch

    def _plan(
        self,
        commit: Commit,
        changes: Iterable[FileChange],
        own_paths: set[str] | None,
        wanted_lines: Container[str] | None,
        *,
        boundary: bool,
    ) -> PlannedCommit:
        jobs, brought_in = [], []
        tests = tests_added = others = 0
        changelog = False
        for change in changes:
            is_own = own_paths is None or change.path in own_paths
            if self._scope.is_mined(change.path):
                if is_own:
                    jobs.append(
                        FileJob(*change, wants_lines=wanted_lines is None or (change.new or "") in wanted_lines)
                    )
                else:
                    brought_in.append(change)
            elif is_own and self._scope.is_test(change.path):
                tests += 1
                tests_added += change.old is None
            elif is_own:
                others += 1
                changelog = changelog or bool(_CHANGELOG.fullmatch(change.path))
        jobs.sort(key=lambda job: job.new is not None)  # A moved file's old version then speeds up reading the new.
        return PlannedCommit(
            commit, jobs, brought_in, FileCounts(len(jobs), tests, tests_added, others, changelog), boundary
        )


def _running_ahead(
    batches: Iterable[list[PlannedCommit]], submit: Callable[[list[FileJob]], _Results]
) -> Iterator[tuple[list[PlannedCommit], _Results]]:
    pending: deque[tuple[list[PlannedCommit], _Results]] = deque()
    for batch in batches:
        pending.append((batch, submit(list(dict.fromkeys(job for plan in batch for job in plan.jobs)))))
        if len(pending) > _BATCHES_AHEAD:
            yield pending.popleft()
    yield from pending


def _require_trees(history: History, tips: Sequence[str], commits: Sequence[Commit]) -> None:
    """In a pruned history, mining can go on only from the commits whose first parents lead to the cut."""
    starts = {*tips, *(parent for commit in commits for parent in commit.parents)} - {commit.id for commit in commits}
    for start in starts:
        if start not in history.index:
            raise OlderHistoryNeededError
        first_parent_chain(history, history.index[start])


def _known_tips(history: History) -> list[str]:
    is_tip = np.ones(len(history.ids) + 1, bool)  # The extra place is that of NONE.
    is_tip[history.commits.parent] = is_tip[history.merge_parents.parent] = False
    is_tip[: history.older_commits - 1 if history.older_commits else 0] = False
    tips = [history.ids[commit] for commit in np.flatnonzero(is_tip[:-1])[-_RECENT_TIPS:].tolist()]
    # A tip may have been deleted since. Its recent ancestors still spare most of the walk.
    return tips + history.ids[max(len(history.ids) - _RECENT_TIPS, history.older_commits) :: 20]


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Mining makes millions of objects and no cycles, so collecting would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
