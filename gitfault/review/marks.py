"""Reviewed marks: which version of which method somebody has read. They are users' data, kept as sorted text."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from gitfault.errors import InputError
from gitfault.git.objects import MAX_FILE_BYTES, Absent, read_files
from gitfault.git.ranges import Change
from gitfault.git.repository import Repository, encode
from gitfault.git.worktree import read_despite_sparse_checkout
from gitfault.history.columns import Mask, among
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.history.tables import id_numbers, method_id
from gitfault.storage.cache import fingerprint
from gitfault.storage.files import replace_file

if TYPE_CHECKING:
    from gitfault.history.past import Past

MARKS_FILE = ".gitfault/reviewed"
VERSION = 1

_HEADER = f"# gitfault reviewed marks, version {VERSION}"
_ANY_HEADER = re.compile(r"#\s*gitfault reviewed marks,? version (\d{1,9})", re.IGNORECASE)
_CONFLICT = re.compile(r"([<=>|])\1{6}")
_HEX = re.compile(r"[0-9a-fA-F]{16}")
_LOCK_SECONDS = 30


@dataclass(frozen=True, slots=True, order=True)
class Mark:
    target: str
    id: str
    digest: str

    @classmethod
    def of(cls, method: Method) -> "Mark":
        # A class may be named by its file, and that name must read neither as a comment nor as several lines.
        return cls(" ".join(method.target.split()).lstrip("#<=>|"), method.id, method.digest)

    def holds_for(self, method: Method) -> bool:
        return self.digest == method.digest

    def fit(self, method: Method) -> tuple[bool, ...]:
        """A key that is greater for the method which is likelier to be the one that was marked."""
        same_id = self.id == method.id
        return same_id and self.target == method.target, self.holds_for(method), same_id


class Marks:
    """Finds a method's marks by its id, which follows a move, or by its name, which outlasts a rebase."""

    def __init__(self, marks: Iterable[Mark]) -> None:
        self.all = frozenset(marks)
        self._by_id_or_name: dict[str, list[Mark]] = {}
        for mark in self.all:
            for key in (mark.id, mark.target):
                self._by_id_or_name.setdefault(key, []).append(mark)

    def owners(self, methods: Iterable[Method]) -> dict[Mark, list[Method]]:
        """Give each mark to the methods that it fits best. Two modules may hold methods of the same name."""
        candidates: dict[Mark, list[Method]] = {}
        for method in methods:
            for mark in self._of(method):
                candidates.setdefault(mark, []).append(method)
        owners = {}
        for mark, fitting in candidates.items():
            best = max(map(mark.fit, fitting))
            owners[mark] = [method for method in fitting if mark.fit(method) == best]
        return owners

    def cover(self, method: Method) -> bool:
        """Return whether the method has been read as it now stands. `owners` also tells identical namesakes apart."""
        return any(mark.holds_for(method) for mark in self._of(method))

    def _of(self, method: Method) -> set[Mark]:
        return {mark for key in (method.id, Mark.of(method).target) for mark in self._by_id_or_name.get(key, ())}


@dataclass(frozen=True, slots=True)
class MarkedMethod:
    mark: Mark
    state: Literal["reviewed", "changed", "gone"]  # Only the first hides the method.
    method: Method | None


def parse(content: bytes, source: str = MARKS_FILE) -> set[Mark]:
    if b"\0" in content:
        raise InputError(f"{source} is not UTF-8 text", hint="It may have been saved as UTF-16. Save it as UTF-8.")
    marks = set()
    for number, raw in enumerate(content.decode("utf-8-sig", errors="surrogateescape").splitlines(), 1):
        line, place = raw.strip(), f"{source}:{number}"
        if (header := _ANY_HEADER.match(line)) and int(header[1]) != VERSION:
            raise InputError(f"{place}: these marks are of version {header[1]}", hint="Upgrade gitfault to read them.")
        if _CONFLICT.match(line):
            raise InputError(
                f"{place}: there is a conflict marker",
                hint="Delete the lines of <<<<<<<, ======= and >>>>>>>. It is safe to keep the marks of both sides.",
            )
        if line and not line.startswith("#"):
            marks.add(_parse_mark(line, place))
    return marks


def covered(inventory: Inventory, marks: set[Mark]) -> Mask:
    """For each row, whether it has been reviewed as it stands."""
    mask = np.zeros(len(inventory), bool)
    if marks:
        digests = id_numbers(mark.digest for mark in marks)
        rows = np.flatnonzero(among(inventory.table.digest, digests))
        methods = [*inventory.methods(rows)]
        owners = Marks(marks).owners(methods)
        read = {method for mark, owning in owners.items() for method in owning if mark.holds_for(method)}
        mask[rows] = [method in read for method in methods]
    return mask


def marked_within(repo: Repository, change: Change, inventory: Inventory) -> Mask:
    """For each row, whether a mark that the change itself commits covers it."""
    added = committed_marks(repo, change.tip)
    earlier = {mark for base in change.bases for mark in committed_marks(repo, base)} if added else set()
    return covered(inventory, added) & ~covered(inventory, earlier)


def outdated_marks(past: "Past", inventory: Inventory, methods: list[Method]) -> set[Mark]:
    """Find the marks of these methods' earlier versions. A mark of code that is unknown here may hold elsewhere."""
    chosen = set(methods)
    expired = {
        mark: owning[0]
        for mark, owning in owners_of(current_marks(past.repo), inventory).items()
        if chosen.issuperset(owning) and not mark.holds_for(owning[0])
    }
    if not expired:
        return set()
    versions = past.history.versions
    ids = id_numbers(method.id for method in expired.values())
    earlier = versions.where(among(versions.id, ids) & past.moment.known[versions.commit])
    known = {*zip(map(method_id, earlier.id.tolist()), map(method_id, earlier.digest.tolist()), strict=True)}
    return {mark for mark, method in expired.items() if (method.id, mark.digest) in known}


def owners_of(marks: set[Mark], inventory: Inventory) -> dict[Mark, list[Method]]:
    signatures = {mark.target.rpartition("#")[2] for mark in marks}
    by_name = np.array([text.partition("#")[0] in signatures for text in inventory.strings], bool)
    by_id = among(inventory.table.id, id_numbers(mark.id for mark in marks))
    return Marks(marks).owners(inventory.methods(np.flatnonzero(by_id | by_name[inventory.table.signature])))


def states_of(marks: set[Mark], inventory: Inventory) -> list[MarkedMethod]:
    found = {mark: MarkedMethod(mark, "gone", None) for mark in sorted(marks)}
    for mark, (method, *_) in owners_of(marks, inventory).items():
        found[mark] = MarkedMethod(mark, "reviewed" if mark.holds_for(method) else "changed", method)
    return [*found.values()]


def _parse_mark(line: str, place: str) -> Mark:
    *target, method_id, digest = ["", *line.split()]
    if not (any(target) and _HEX.fullmatch(method_id) and _HEX.fullmatch(digest)):
        raise InputError(
            f"{place}: {line[:80]!r} is not a mark",
            hint="Each line holds a method, its id and its digest. Delete it, and use: git fault reviewed TARGET",
        )
    return Mark(" ".join(target).strip(), method_id.lower(), digest.lower())


def committed_marks(repo: Repository, commit: str) -> set[Mark]:
    return parse(read_files(repo, commit, MARKS_FILE).get(MARKS_FILE, b""), f"{commit[:10]}:{MARKS_FILE}")


def current_marks(repo: Repository) -> set[Mark]:
    """Read the working tree's marks, or in a bare clone those of HEAD."""
    return committed_marks(repo, repo.commit("HEAD")) if repo.bare else parse(_working_content(repo))


def edit_marks(repo: Repository, edit: Callable[[set[Mark]], set[Mark]]) -> None:
    """Replace the marks by what `edit` makes of them. Other writers wait, and readers see the old or the new."""
    from filelock import FileLock, Timeout

    file = writable_marks_file(repo)
    try:
        with FileLock(_lock_file(repo), timeout=_LOCK_SECONDS):
            content = _working_content(repo)
            before = parse(content)
            if (after := edit(before)) != before:
                _write(file, _render(after, _comments(content)))
    except Timeout as error:
        raise InputError(f"another command is writing {MARKS_FILE}", hint="Try again when it has ended.") from error


def _lock_file(repo: Repository) -> Path:
    """Marks are in the working tree, so a read-only .git must not stop them."""
    import tempfile

    if os.access(repo.git_dir, os.W_OK):
        return repo.git_dir / "fault-marks-lock"
    return Path(tempfile.gettempdir(), f"gitfault-{fingerprint(str(repo.root), str(Path.home()))}-lock")


def _working_content(repo: Repository) -> bytes:
    content = read_despite_sparse_checkout(repo, MARKS_FILE)
    if content is Absent.MISSING:
        raise InputError(f"{MARKS_FILE} is {content.value}", hint="Get it with: git sparse-checkout add .gitfault")
    if content is Absent.TOO_LARGE:
        raise InputError(f"{MARKS_FILE} is {content.value}", hint="Delete the marks that have expired, or the file.")
    return content or b""


def writable_marks_file(repo: Repository) -> Path:
    if repo.bare:
        raise InputError("a bare clone has no place for marks", hint="Mark methods in a clone with a working tree.")
    file = repo.root / MARKS_FILE
    for path, is_right_kind in ((file.parent, Path.is_dir), (file, Path.is_file)):
        if path.is_symlink() or (path.exists() and not is_right_kind(path)):
            raise InputError(
                f"{path.relative_to(repo.root).as_posix()} is a link or of the wrong kind, so no mark is written",
                hint="Remove it, then mark again.",
            )
    return file


def _comments(content: bytes) -> list[str]:
    lines = map(str.strip, content.decode("utf-8-sig", errors="surrogateescape").splitlines())
    return [line for line in lines if line.startswith("#") and not _ANY_HEADER.match(line)]


def _render(marks: set[Mark], comments: list[str]) -> bytes:
    lines = [_HEADER, *comments, *(f"{mark.target} {mark.id} {mark.digest}" for mark in sorted(marks))]
    return encode("".join(f"{line}\n" for line in lines))


def _write(file: Path, content: bytes) -> None:
    if len(content) > MAX_FILE_BYTES:  # No later command could read it.
        raise InputError(
            f"with these marks, {MARKS_FILE} would be {Absent.TOO_LARGE.value}",
            hint="Mark fewer methods. To leave whole folders out of the list, set fault.exclude.",
        )
    file.parent.mkdir(exist_ok=True)
    replace_file(file, content)
