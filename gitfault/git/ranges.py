"""Turns a range, or a push, into the commit that it ends in and the commits that it is based on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from gitfault.errors import InputError, UsageError
from gitfault.git.repository import Repository, as_lines


@dataclass(frozen=True, slots=True)
class Change:
    """The commits that `tip` reaches and `bases` do not."""

    tip: str
    # The newest first, and none an ancestor of another. There are several after a merge, and none at a root.
    bases: tuple[str, ...]

    @property
    def base(self) -> str | None:
        return self.bases[0] if self.bases else None

    @property
    def is_empty(self) -> bool:
        return self.bases == (self.tip,)


def read_range(repo: Repository, typed: str, *, at: str | None = None) -> Change:
    """Read `A..B`, `A...B`, `B^!` or a lone `A`, which means `A..`. An end that is left out is `at`, or HEAD.

    Three dots mean what they do in a pull request: B's side alone.
    """
    if not typed.strip():
        raise UsageError("the range is empty", hint="Name one, such as main.. or origin/main...topic")
    change = _read_range(repo, typed, at or "HEAD")
    if at and not is_ancestor(repo, change.tip, repo.commit(at)):
        raise UsageError(f"{typed!r} does not end in the past of {at!r}", hint="Leave out --at, or the range's end.")
    return change


def is_ancestor(repo: Repository, commit: str, descendant: str) -> bool:
    """A commit is its own ancestor, and one that this clone lacks is nobody's."""
    return not repo.attempt("merge-base", "--is-ancestor", "--end-of-options", commit, descendant).returncode


def commits_of(repo: Repository, change: Change) -> list[str]:
    return repo.text("rev-list", change.tip, "--not", *change.bases, "--").split()


def unpushed(repo: Repository, tip: str, also_known: Iterable[str] = ()) -> Change:
    """Return the commits up to `tip` that are on no remote-tracking branch."""
    return _change(repo, tip, also_known, "--not", "--remotes")


def unpushed_among(repo: Repository, commits: Collection[str]) -> set[str]:
    """One question to git, though a push may hold a thousand tags."""
    return {*commits} & {*repo.text("rev-list", "--stdin", "--not", "--remotes", stdin=as_lines(commits)).split()}


def changed_paths(repo: Repository, change: Change, pathspecs: Sequence[str]) -> list[str]:
    """List the files that differ from the newest base. Whatever the change touches is in one of them."""
    if not change.base:
        return []
    options = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=d")
    return repo.text("diff-tree", *options, change.base, change.tip, "--", *pathspecs).split("\0")[:-1]


def _read_range(repo: Repository, typed: str, head: str) -> Change:
    if typed.endswith(("^!", "^-")):
        tip = repo.commit(typed[:-2])
        parents = repo.text("rev-parse", f"{tip}^@").split()
        return _change(repo, tip, parents if typed.endswith("!") else parents[:1])
    start, _, end = typed.partition("..." if "..." in typed else "..")
    base, tip = repo.commit(start or head), repo.commit(end or head)
    change = _change(repo, tip, [base])
    if not change.bases:
        raise InputError(
            f"the two ends of {typed!r} have no commit in common",
            hint="Name the branch that this one started from. A shallow clone needs: git fetch --unshallow",
        )
    return change


def _change(repo: Repository, tip: str, known: Iterable[str], *more_known: str) -> Change:
    revisions = as_lines([tip, *(f"^{commit}" for commit in known)])
    listed = repo.text("rev-list", "--boundary", "--ignore-missing", "--stdin", *more_known, stdin=revisions).split()
    bases = [commit[1:] for commit in listed if commit.startswith("-")] if listed else [tip]
    if len(bases) > 1:
        independent = repo.text("merge-base", "--independent", *bases).split()
        bases = repo.text("rev-list", "--no-walk=sorted", *independent).split()
    return Change(tip, tuple(bases))


def commit_time(repo: Repository, commit: str) -> int:
    """Return when a commit was made. Its author's date can be much older, as after a rebase."""
    return int(repo.text("rev-list", "-1", "--timestamp", commit, "--").split()[0])


def last_commit_before(repo: Repository, tip: str, time: int) -> str | None:
    """Return the commit that the branch was at, going by the same dates as `git log --since`."""
    if time <= 0:
        return None
    return repo.text("rev-list", "-1", "--first-parent", f"--min-age={time - 1}", tip, "--").strip() or None
