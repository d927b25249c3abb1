"""Replays commits in order, giving each method its identity and each clause its origin. It knows nothing of fixes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rpds import HashTrieMap

from gitfault.git.commits import Commit, FileChange
from gitfault.git.objects import TreeFile
from gitfault.history.mining import merges
from gitfault.history.mining.comparison import compare
from gitfault.history.mining.conversions import follow_conversions
from gitfault.history.mining.dates import repair_date
from gitfault.history.mining.file_diffs import FileDiff, FileDiffer, FileJob
from gitfault.history.mining.matching import Unmatched, match
from gitfault.history.mining.origins import MethodChange, carry_origins
from gitfault.history.mining.recorder import FileCounts, Recorder
from gitfault.history.mining.renames import follow_bodies
from gitfault.history.mining.trees import FileState, StoredTrees, Tree, Version
from gitfault.history.tables import NONE, History
from gitfault.languages.outline import OUTSIDE_METHODS, Key


class PlannedCommit(NamedTuple):
    commit: Commit
    jobs: list[FileJob]  # for the files that it made itself
    brought_in: list[FileChange]  # by a merge, from another parent
    counts: FileCounts
    boundary: bool = False


class Replay:
    def __init__(
        self,
        history: History,
        commits: Sequence[Commit],
        differ: FileDiffer,
        list_files: Callable[[str], list[TreeFile]],
    ) -> None:
        self.recorder = Recorder(history)
        self._differ = differ
        self._list_files = list_files
        self._stored = StoredTrees(history)
        self._trees: dict[str, Tree] = {}
        self._children_to_come = Counter(parent for commit in commits for parent in commit.parents)

    def play(self, plan: PlannedCommit, diffs: Mapping[FileJob, FileDiff]) -> None:
        commit, recorder = plan.commit, self.recorder
        parents = [recorder.index[parent] for parent in commit.parents]
        date = repair_date(commit.authored, recorder.dates(parents))
        recorder.begin_commit(commit.id, parents, date, commit.author, plan.boundary, plan.counts)
        tree, *other_trees = map(self._take_tree, commit.parents or [None])
        if plan.jobs or plan.brought_in:
            others = [
                merges.OtherParent(other, partial(self._list_files, parent))
                for other, parent in zip(other_trees, commit.parents[1:], strict=True)
            ]
            tree = tree.with_files(_CommitReplay(tree, others, recorder, self._differ).play(plan, diffs))
        if self._children_to_come[commit.id]:
            self._trees[commit.id] = tree

    def _take_tree(self, commit: str | None) -> Tree:
        if commit is None or commit not in self._trees:
            return Tree(self._stored, self.recorder.index[commit] if commit else NONE, HashTrieMap())
        self._children_to_come[commit] -= 1
        return self._trees[commit] if self._children_to_come[commit] else self._trees.pop(commit)


class _CommitReplay:
    def __init__(self, tree: Tree, others: list[merges.OtherParent], recorder: Recorder, differ: FileDiffer) -> None:
        self._tree, self._others, self._recorder, self._differ = tree, others, recorder, differ
        self._before: dict[str, FileState] = {}
        self._after: dict[str, FileState] = {}
        self._methods_in: dict[str, dict[Key, Version]] = {}  # of the files being edited
        self._changes: list[MethodChange] = []
        self._gone: list[Unmatched] = []
        self._came: list[Unmatched] = []

    def play(self, plan: PlannedCommit, diffs: Mapping[FileJob, FileDiff]) -> dict[str, FileState]:
        for file in plan.brought_in:
            if state := merges.brought_in(file.path, file.new, self._others):
                self._before[file.path], self._after[file.path] = self._tree.file(file.path), state
            else:
                self._edit_file(FileJob(*file), None)
        for job in plan.jobs:
            self._edit_file(job, diffs[job])
        self._changes, self._gone, self._came = follow_bodies(self._changes, self._gone, self._came, self._before)
        if self._gone and self._came:
            conversions, self._gone, self._came = follow_conversions(self._gone, self._came, self._version)
            self._changes += conversions
        self._follow_unmatched()
        if self._others:
            self._join_other_parents()
        carry_origins(self._changes, self._recorder.origin_replacing)
        self._record()
        return self._after

    def _edit_file(self, job: FileJob, diff: FileDiff | None) -> None:
        path, made = job.path, self._recorder.commit
        before = self._before[path] = self._tree.file(path)
        base = before.readable if before.blob else None
        if diff is None or base != job.old:  # The version before could not be read, so go back to one that could.
            (diff,) = self._differ.diff([job._replace(old=base)])
        if job.new and diff.lines is not None:
            self._recorder.add_lines(job.new, diff.lines)
        if diff.skipped:
            self._after[path] = FileState(job.new, base, before.methods, diff.skipped, before.generated, made)
        elif job.new and not before.blob and job.new == before.readable:
            # A deleted file is restored.
            self._after[path] = FileState(job.new, job.new, before.last_methods, None, diff.generated, made)
        else:
            methods = self._methods_in[path] = dict(before.methods)
            self._after[path] = FileState(job.new, job.new, methods, None, diff.generated, made)
            self._changes += [
                MethodChange(path, methods[method.key], method, comparison) for method, comparison in diff.changed
            ]
            self._gone += [Unmatched(path, method, path) for method in diff.gone]
            self._came += [Unmatched(path, method, path) for method in diff.came]
            for method in diff.gone:
                del methods[method.key]
            for key in () if self._others else diff.layout_changed:
                self._recorder.add_layout_change(methods[key])

    def _follow_unmatched(self) -> None:
        pairs = match(self._gone, self._came)
        classes_left = {path: {owner for owner, _ in self._methods_in[path]} for path in {old.path for old, _ in pairs}}
        for old, new in pairs:
            with_its_file = old.path_after == new.path and old.method.owner not in classes_left[old.path]
            self._changes.append(
                MethodChange(new.path, self._version(old), new.method, compare(old.method, new.method), with_its_file)
            )
        paired = {unmatched for pair in pairs for unmatched in pair}
        self._changes += [
            MethodChange(new.path, None, new.method, compare(None, new.method))
            for new in self._came
            if new not in paired
        ]
        removed = [old for old in self._gone if old not in paired]
        self._changes += [
            MethodChange(old.path, self._version(old), None, compare(old.method, None)) for old in removed
        ]
        for path in {old.path for old in removed if not self._after[old.path].blob} - classes_left.keys():
            # No method of the file moved elsewhere, so it can come back with its history.
            self._after[path] = self._after[path]._replace(
                readable=self._before[path].readable, last_methods=self._before[path].last_methods
            )

    def _version(self, gone: Unmatched) -> Version:
        return self._before[gone.path].methods[gone.method.key]

    def _join_other_parents(self) -> None:
        deleted = [before for path, before in self._before.items() if not self._after[path].blob]
        lost = {version.method: version for before in deleted for version in before.methods.values()}
        own_changes = []
        for change in self._changes:
            found = (other.version_of(change, self._after[change.path].blob, self._tree) for other in self._others)
            versions = [version for version in found if version]
            if taken := merges.join(change, versions, lost):
                self._methods_in[change.path][taken.key] = taken
            elif change.new or len(versions) == len(self._others):
                own_changes.append(change)
        self._changes = own_changes

    def _record(self) -> None:
        # The code outside the methods goes first, since its row is the identity of a new file.
        for change in sorted(self._changes, key=lambda change: not change.new or change.new.key != OUTSIDE_METHODS):
            methods = self._methods_in[change.path]
            if change.new:
                file = NONE if change.new.key == OUTSIDE_METHODS else methods[OUTSIDE_METHODS].method
                methods[change.new.key] = self._recorder.add_version(change, file)
            else:
                self._recorder.add_version(change, self._before[change.path].identity)
        for path, after in self._after.items():
            self._recorder.add_file(path, self._before[path].methods, after)
