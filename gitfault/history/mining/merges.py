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

    def version_of(self, change: MethodChange, blob: str | None, first_parent: Tree) -> Version | None:
        if change.new and (version := self.tree.file(change.path).methods.get(change.new.key)):
            return version
        if change.old:
            for path in dict.fromkeys((change.path, change.old.path, *change.old.former_paths)):
                methods = self.tree.file(path).methods
                if version := next((found for found in methods.values() if found.method == change.old.method), None):
                    return version
        if change.new and not self.tree.file(change.path).blob:
            return next(self._under_other_paths(change, change.new.key, blob, first_parent), None)
        return None

    def _under_other_paths(
        self, change: MethodChange, key: Key, blob: str | None, first_parent: Tree
    ) -> Iterator[Version]:
        """A subtree import, or a merge across a reorganisation, puts a parent's file somewhere new."""
        former = [change.old.path, *change.old.former_paths] if change.old else []
        namesakes = sorted(self._by_name.get(change.path.rpartition("/")[2], ()), key=lambda file: file.blob != blob)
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


def join(change: MethodChange, versions: Sequence[Version], lost: dict[int, Version]) -> Version | None:
    """Give a change its versions in the other parents, and return the one that the merge took unchanged, if any."""
    change.others = versions
    if not change.new or not versions:
        return None
    for version in versions:
        if (version.path, version.key, version.digest) == (change.path, change.new.key, change.new.digest):
            return version
    if not change.old:
        # Another parent had it here. The first may have had it elsewhere, under the same identity.
        change.old = versions[0]
        change.others = [lost.get(change.old.method, change.old), *versions[1:]]
        change.with_its_file = True
        change.comparison = Comparison.of_fingerprints(change.old.fingerprints, change.new.fingerprints)
    return None
