"""A review of a fixed batch of methods, and the file that lets it resume.

The file holds only the batch and what was skipped. What was reviewed is in the marks, so losing the file loses little.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from gitfault.git.repository import Repository
from gitfault.review.marks import Mark, edit_marks
from gitfault.review.results import RankedMethod, Ranking
from gitfault.storage.files import replace_file

VERSION = 1
_FOLDER = "fault-review"  # in the git directory, which each linked worktree has for itself


@dataclass(slots=True)
class Batch:
    purpose: str  # identifies the change or the release that it was made for, if any
    methods: list[Mark]  # Like a reviewed mark, each finds its method again after an edit or a move.
    skipped: set[int]  # positions in `methods`


class BatchFile:
    def __init__(self, repo: Repository, name: str) -> None:
        self.repo = repo
        self._file = repo.git_dir / _FOLDER / f"{name}.json"

    def load(self) -> Batch | None:
        """Return None if there is no batch, or none that this version can read."""
        try:
            stored = json.loads(self._file.read_bytes())
            if stored["version"] != VERSION:
                return None
            return Batch(stored["purpose"], [Mark(**mark) for mark in stored["methods"]], set(stored["skipped"]))
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def save(self, batch: Batch) -> None:
        stored = {"version": VERSION, **asdict(batch), "skipped": sorted(batch.skipped)}
        self._file.parent.mkdir(exist_ok=True)
        replace_file(self._file, json.dumps(stored).encode())


@dataclass(frozen=True, slots=True)
class BatchInCode:
    """A batch as one version of the code has it. Methods go by their positions in the batch, and some may be gone."""

    methods: dict[int, RankedMethod]
    reviewed: set[int]
    faults_in_all: float | None  # that are expected in all the code; None for a change
    is_working_tree: bool
    add_source: Callable[[RankedMethod], RankedMethod]
    add_mark: Callable[[RankedMethod], None]


@dataclass(frozen=True, slots=True)
class ReviewStep:
    number: int  # counted from 1
    total: int
    method: RankedMethod  # with its source and its past fixes


@dataclass(frozen=True, slots=True)
class ReviewSummary:
    reviewed: tuple[RankedMethod, ...]
    skipped: tuple[RankedMethod, ...]
    left: tuple[RankedMethod, ...]
    gone: int  # methods that were deleted after the batch was made
    expected_share: float | None  # of next year's bug fixes, for the reviewed methods; None for a change


class ReviewSession:
    """Each answer is stored at once, so a review may be left at any time."""

    def __init__(
        self,
        ranking: Ranking,
        batch: Batch,
        file: BatchFile,
        code: BatchInCode,
        read_again: Callable[[], BatchInCode],
        *,
        resumed: bool,
    ) -> None:
        self.ranking = ranking  # the list as it is now; a resumed batch may differ from it
        self.resumed = resumed
        self.notes = [*ranking.notes]
        self._batch, self._file, self._code, self._read_again = batch, file, code, read_again
        self._reviewed = {*code.reviewed}
        self._answered: list[int] = []
        if not self._left():  # The last review came to its end, so this one is for the methods that it skipped.
            batch.skipped.clear()
        self._save()

    def current(self) -> ReviewStep | None:
        """Return the next method to read, or None at the end."""
        if not (left := self._left()):
            return None
        return ReviewStep(left[0] + 1, len(self._batch.methods), self._code.add_source(self._code.methods[left[0]]))

    def mark(self) -> None:
        """Mark the current method as reviewed, in the version that `current` returned, and go on."""
        if left := self._left():
            self._code.add_mark(self._code.methods[left[0]])
            self._reviewed.add(left[0])
            self._answered.append(left[0])

    def skip(self) -> None:
        if left := self._left():
            self._batch.skipped.add(left[0])
            self._answered.append(left[0])
            self._save()

    def undo(self) -> bool:
        """Take back this session's last mark or skip, and return whether there was one."""
        if not self._answered:
            return False
        position = self._answered.pop()
        if position in self._reviewed:
            mark = Mark.of(self._code.methods[position])
            edit_marks(self._file.repo, lambda marks: marks - {mark})
        self._reviewed.discard(position)
        self._batch.skipped.discard(position)
        self._save()
        return True

    def reload(self) -> None:
        """Read the code again, after an edit. A reviewed method that was edited comes up again."""
        self._code = self._read_again()
        self._reviewed = {*self._code.reviewed}

    @property
    def shows_working_tree(self) -> bool:
        return self._code.is_working_tree

    @property
    def has_more(self) -> bool:
        """Whether a new batch would have other methods."""
        ranking, in_batch = self.ranking, {method.id for method in self._code.methods.values()}
        refills = not ranking.share and ranking.candidates > len(ranking.methods)
        return refills or any(method.id not in in_batch for method in ranking.methods)

    def summary(self) -> ReviewSummary:
        methods, faults_in_all = self._code.methods, self._code.faults_in_all
        reviewed = tuple(methods[position] for position in sorted(self._reviewed))
        skipped = (self._batch.skipped - self._reviewed) & methods.keys()
        faults = sum(method.expected_faults for method in reviewed)
        return ReviewSummary(
            reviewed=reviewed,
            skipped=tuple(methods[position] for position in sorted(skipped)),
            left=tuple(methods[position] for position in self._left()),
            gone=len(self._batch.methods) - len(methods),
            expected_share=faults / faults_in_all if faults_in_all else None,
        )

    def _left(self) -> list[int]:
        return sorted(self._code.methods.keys() - self._reviewed - self._batch.skipped)

    def _save(self) -> None:
        try:
            self._file.save(self._batch)
        except OSError as error:
            note = f"the batch can't be stored ({error.strerror}), so the next review will start a new one"
            if note not in self.notes:
                self.notes.append(note)
