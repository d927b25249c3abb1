"""What a push sends, and which warnings the hook has already shown for each branch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from gitfault.git.hooks import RefUpdate
from gitfault.git.ranges import Change, changed_paths, unpushed, unpushed_among
from gitfault.git.refs import has_remotes, peel
from gitfault.git.repository import Repository
from gitfault.history.method import Method
from gitfault.languages import NAMES
from gitfault.review.results import Warnings
from gitfault.storage.cache import Cache, Entry, fingerprint
from gitfault.unfixed_copies.findings import UnfixedCopy

# Also of the languages that are not read, since a change to those must not pass for checked.
SOURCE_FILES = tuple(f":(top)*{suffix}" for suffix in NAMES)

_MAIN_BRANCHES = ("refs/heads/main", "refs/heads/master")
_KIND = "shown-warnings"
_BRANCHES_REMEMBERED = 500


def pre_commit_update(environment: Mapping[str, str]) -> RefUpdate:
    """The pre-commit framework keeps git's input to itself, and passes on the first ref that has something to send."""
    new = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return RefUpdate(environment.get("PRE_COMMIT_REMOTE_BRANCH", ""), new, environment.get("PRE_COMMIT_FROM_REF"))


def source_changes(repo: Repository, updates: Sequence[RefUpdate]) -> Iterator[tuple[str, Change]]:
    """Yield each remote ref that gets new commits with source files in them."""
    sending = [update for update in updates if update.new]
    tips = peel(repo, [update.new or "" for update in sending])
    new_tips = unpushed_among(repo, [*filter(None, tips)])
    for update, tip in zip(sending, tips, strict=True):
        if tip and tip in new_tips:
            # What the remote has counts too, since a push to a URL has no remote-tracking branch.
            change = unpushed(repo, tip, filter(None, [update.old]))
            if not change.bases and not has_remotes(repo):
                # A URL's new branch gives no hint of what is there already. The main branch is the best guess.
                change = unpushed(repo, tip, filter(None, map(repo.find_commit, _MAIN_BRANCHES)))
            if changed_paths(repo, change, SOURCE_FILES):
                yield update.remote_ref, change


class ShownWarnings:
    """What the hook has shown for each remote branch. It goes by names, since a rebase may change a method's id."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def keep_new(self, pushed: Iterable[tuple[str, Warnings]]) -> list[Warnings]:
        """Drop what has been shown before, and remember the rest. A strict hook repeats its warnings."""
        in_this_push: set[str] = set()
        results = []
        for ref, warnings in pushed:
            entry = self._cache.read(_KIND, fingerprint(ref))
            earlier = set(entry.values if entry else ())
            shown = in_this_push | earlier
            hidden_methods = in_this_push if warnings.strict else shown
            new = replace(
                warnings,
                methods=tuple(method for method in warnings.methods if _name(method) not in hidden_methods),
                unfixed=tuple(copy for copy in warnings.unfixed if _copy_name(copy) not in hidden_methods),
                unread=tuple(file for file in warnings.unread if file.path not in shown),
            )
            if keys := _keys_in(new):
                results.append(new)
                in_this_push |= keys
            if keys := _keys_in(warnings) - earlier:
                self._cache.write(_KIND, fingerprint(ref), Entry(sorted(keys | earlier)), keep=_BRANCHES_REMEMBERED)
        return results

    def forget_deleted(self, updates: Iterable[RefUpdate]) -> None:
        for update in updates:
            if update.new is None:
                self._cache.drop(_KIND, fingerprint(update.remote_ref))


def _name(method: Method) -> str:
    return f"{method.path}\0{method.target}"


def _copy_name(copy: UnfixedCopy) -> str:
    return f"{_name(copy.method)}\0{_name(copy.fixed)}"


def _keys_in(warnings: Warnings) -> set[str]:
    return {*map(_name, warnings.methods), *map(_copy_name, warnings.unfixed), *(file.path for file in warnings.unread)}
