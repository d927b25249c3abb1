"""Finds what the other parents of a merge know of a file or method, so that the merge counts only for its own edits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from gitfault.git.objects import TreeFile
from gitfault.history.mining.comparison import Comparison
from gitfault.history.mining.origins import MethodChange
from gitfault.history.mining.trees import FileState, Tree, Version
from gitfault.languages.outline import Key


class OtherParent:
    def __init__(self, tree: Tree, list_files: Callable[[], Iterable[TreeFile]]) -> None:
        self.tree = tree
        self._list_files = list_files

    def version_of(self, step: MethodChange, blob: str | None, first_parent: Tree) -> Version | None:
        if step.new and (version := self.tree.file(step.path).methods.get(step.new.key)):
            return version
        if step.old:
            for path in dict.fromkeys((step.path, step.old.path, *step.old.former_paths)):
                methods = self.tree.file(path).methods
                if version := next((found for found in methods.values() if found.method == step.old.method), None):
                    return version
        if step.new and not self.tree.file(step.path).blob:
            return next(self._under_other_paths(step, step.new.key, blob, first_parent), None)
        return None

    def _under_other_paths(
        self, step: MethodChange, key: Key, blob: str | None, first_parent: Tree
    ) -> Iterator[Version]:
        """A subtree import, or a merge across a reorganisation, puts a parent's file somewhere new."""
        former = [step.old.path, *step.old.former_paths] if step.old else []
        namesakes = sorted(self._by_name.get(step.path.rpartition("/")[2], ()), key=lambda file: file.blob != blob)
        for file in namesakes:
            methods = self.tree.file(file.path).methods
            if key in methods and (file.blob == blob or file.path in former or not first_parent.file(file.path).blob):
                yield methods[key]

    @cached_property
    def _by_name(self) -> dict[str, list[TreeFile]]:
        files: dict[str, list[TreeFile]] = {}
        for file in self._list_files():
            files.setdefault(file.path.rpartition("/")[2], []).append(file)
        return files


def brought_in(path: str, blob: str | None, parents: Sequence[OtherParent]) -> FileState | None:
    return next((state for parent in parents if (state := parent.tree.file(path)).blob == blob), None)


def join(step: MethodChange, versions: Sequence[Version], lost: dict[int, Version]) -> Version | None:
    """Tell a step of its other versions, and return one if the merge took it just as it was."""
    step.others = versions
    if not step.new or not versions:
        return None
    for version in versions:
        if (version.path, version.key, version.digest) == (step.path, step.new.key, step.new.digest):
            return version
    if not step.old:
        # Another parent had it here. The first may have had it elsewhere, under the same identity.
        step.old = versions[0]
        step.others = [lost.get(step.old.method, step.old), *versions[1:]]
        step.with_its_file = True
        step.comparison = Comparison.of_fingerprints(step.old.fingerprints, step.new.fingerprints)
    return None
