"""Reads the commit graph, what each commit changed, and its message."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from gitfault.git.objects import FILE_MODES
from gitfault.git.repository import Repository, as_lines

# Plumbing ignores the log.* and diff.* settings. rev-list has no -z, so fields end in NUL themselves.
_REV_LIST = ("rev-list", "--stdin", "--encoding=UTF-8")
_DIFF_TREE = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--no-abbrev")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    authored: int  # seconds since 1970, or 0 if malformed. Unlike the committer's date it outlasts a rebase.
    author: str  # "Name <address>", before any .mailmap


class FileChange(NamedTuple):
    """Blobs before and after. None stands for no file, a symlink or a submodule."""

    path: str
    old: str | None
    new: str | None


class Message(NamedTuple):
    commit: str
    authored: int
    committed: int
    text: str

    @property
    def subject(self) -> str:
        return " ".join(self.text.strip().partition("\n\n")[0].split())


def walk(repo: Repository, tips: Iterable[str], known: Iterable[str] = ()) -> list[Commit]:
    """List the ancestors of `tips` that are not those of `known`, parents first."""
    revisions = [*tips, *(f"^{commit}" for commit in known)]
    options = ("--topo-order", "--reverse", "--format=%x00%P%x00%at%x00%an <%ae>%x00")
    # A known commit may have been pruned. The option covers only what is read after it.
    listing = repo.text("rev-list", "--ignore-missing", *_REV_LIST[1:], *options, stdin=as_lines(revisions))
    return [
        Commit(commit, tuple(dict.fromkeys(parents.split())), _seconds(date), author)
        for commit, parents, date, author in _records(listing)
    ]


def messages(repo: Repository, commits: Collection[str]) -> dict[str, Message]:
    if not commits:
        return {}
    listing = repo.run(*_REV_LIST, "--no-walk=unsorted", "--format=%x00%at%x00%ct%x00%B%x00", stdin=as_lines(commits))
    return {
        commit: Message(commit, _seconds(authored), _seconds(committed), text)
        for commit, authored, committed, text in _records(listing.decode(errors="replace"))
    }


def first_parent_changes(repo: Repository, commits: Sequence[Commit]) -> dict[str, list[FileChange]]:
    requests = (" ".join((commit.id, *commit.parents[:1])) for commit in commits)
    changes: dict[str, list[FileChange]] = {}
    for commit, entry, path in _diff_entries(repo, requests):
        old_mode, new_mode, old, new, _ = entry[1:].split(" ")
        change = FileChange(path, old if old_mode in FILE_MODES else None, new if new_mode in FILE_MODES else None)
        if change.old != change.new:
            changes.setdefault(commit, []).append(change)
    return changes


def paths_of_merges(repo: Repository, commits: Sequence[Commit]) -> dict[str, set[str]]:
    """Return, for each merge, the paths whose content no parent has."""
    requests = [" ".join((commit.id, *commit.parents)) for commit in commits if len(commit.parents) > 1]
    paths: dict[str, set[str]] = {}
    for commit, _, path in _diff_entries(repo, requests, "-c") if requests else ():
        paths.setdefault(commit, set()).add(path)
    return paths


def _diff_entries(repo: Repository, requests: Iterable[str], *options: str) -> Iterator[tuple[str, str, str]]:
    fields = iter(repo.text(*_DIFF_TREE, *options, stdin=as_lines(requests)).split("\0"))
    commit = ""
    for field in fields:
        if field.startswith(":"):
            yield commit, field, next(fields)
        else:
            commit = field


def _records(listing: str) -> Iterator[tuple[str, str, str, str]]:
    fields = iter(listing.split("\0"))
    for header, first, second, third in zip(fields, fields, fields, fields, strict=False):
        yield header.split()[1], first, second, third


def _seconds(date: str) -> int:
    return int(date) if date.isdecimal() and len(date) < 12 else 0


def last_commit_to_add(repo: Repository, tip: str, path: str, text: str) -> str | None:
    """Return the newest commit up to `tip` that changed how often a file holds `text`."""
    commits = repo.run("rev-list", tip, "--", f":(top,literal){path}")
    listing = repo.text(
        "diff-tree", "--stdin", "-r", "--root", "-s", f"-S{text}", "--", f":(top,literal){path}", stdin=commits
    )
    return next(iter(listing.split()), None)
