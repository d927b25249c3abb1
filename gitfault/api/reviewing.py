"""Take me through the list, one method at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from gitfault.api.candidates import CodeToRank
from gitfault.api.changes import at_changed_lines, method_sources
from gitfault.api.marking import add_marks, covered, marks_for, owners_of
from gitfault.api.opening import Location, Options, each, open_at
from gitfault.api.project import Pending
from gitfault.api.ranking import rank_code
from gitfault.review.batch import Batch, BatchFile
from gitfault.review.budget import EVERYTHING, BudgetSpec, ReviewerShare
from gitfault.review.listing import ListOptions
from gitfault.review.marks import Mark, edit_marks, writable_marks_file
from gitfault.review.results import Grouping, Order, RankedMethod, Ranking
from gitfault.storage.cache import fingerprint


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


def start_review(
    path: Location = ".",
    range: str | None = None,
    *,
    staged: bool = False,
    paths: Sequence[str] = (),
    at: str | None = None,
    budget: str | int | None = None,
    top: int | None = None,
    order: Order = "score",
    share: str | None = None,
    since: str | None = None,
    group_by: Grouping | None = None,
    new: bool = False,
    **options: Unpack[Options],
) -> "ReviewSession":
    """Start a review of the list that `rank` gives, or resume the one that was started with the same arguments.

    Even a finished batch is kept, so that the review has an end. With `new`, the current list replaces it.
    """

    def read_code() -> CodeToRank:
        project, _ = open_at(path, at, options)
        writable_marks_file(project.repo)
        code = CodeToRank.of(project, range, staged=staged, at=at, since=since)
        return replace(code, marks=marks_for(project, code.source, None))  # With `at`, the new marks count too.

    list_options = ListOptions(
        budget=None if budget is None else BudgetSpec.parse(budget),
        share=None if share is None else ReviewerShare.parse(share),
        top=top,
        order=order,
        group_by=group_by,
    )
    code = read_code()
    project, paths = code.project, [*each(paths)]
    ranking = rank_code(code, list_options, paths)
    folder = project.repo.prefix if paths else ""
    name = fingerprint(range, staged, folder, paths, at, since, list_options, project.settings.budget)
    file = BatchFile(project.repo, name)
    change = _identify_change(code)
    if not new and (stored := file.load()) and stored.change == change:
        session = ReviewSession(ranking, stored, file, code, read_code, paths, resumed=True)
        if session.summary().gone < len(stored.methods):
            return session
    batch = Batch(change, [*map(Mark.of, ranking.methods)], skipped=set())
    return ReviewSession(ranking, batch, file, code, read_code, paths, resumed=False)


def _identify_change(code: CodeToRank) -> str:
    """Once a branch touches other methods, the old batch would hide them, so it gets a new one."""
    if not code.is_change:
        return ""
    inventory = code.project.inventory(code.source)
    return fingerprint(sorted(inventory.table.id[code.candidates(inventory, ()).chosen].tolist()))


class ReviewSession:
    """A fixed batch of methods. Each answer is stored at once, so a review may be left at any time."""

    def __init__(
        self,
        ranking: Ranking,
        batch: Batch,
        file: BatchFile,
        code: CodeToRank,
        read_code: Callable[[], CodeToRank],
        paths: Sequence[str],
        *,
        resumed: bool,
    ) -> None:
        self.ranking = ranking  # the list as it is now; a resumed batch may differ from it
        self.resumed = resumed
        self.notes = [*ranking.notes]
        self._batch, self._file, self._read_code, self._paths = batch, file, read_code, paths
        self._answered: list[int] = []
        self._find_methods(code)
        if not self._left():  # The last review came to the end, so now it is the turn of what it skipped.
            batch.skipped.clear()
        self._save()

    def current(self) -> ReviewStep | None:
        """Return the next method to read, or None at the end."""
        if not (left := self._left()):
            return None
        return ReviewStep(left[0] + 1, len(self._batch.methods), self._sources.added_to(self._methods[left[0]]))

    def mark(self) -> None:
        """Mark the current method as reviewed, in the version that `current` returned, and go on."""
        for position in self._left()[:1]:
            add_marks(self._code.project, self._code.source, [self._methods[position]])
            self._reviewed.add(position)
            self._answered.append(position)
            self._save()

    def skip(self) -> None:
        for position in self._left()[:1]:
            self._batch.skipped.add(position)
            self._answered.append(position)
            self._save()

    def undo(self) -> bool:
        """Take back this session's last mark or skip, and return whether there was one."""
        if not self._answered:
            return False
        position = self._answered.pop()
        if position in self._reviewed:
            mark = Mark.of(self._methods[position])
            edit_marks(self._code.project.repo, lambda marks: marks - {mark})
        self._reviewed.discard(position)
        self._batch.skipped.discard(position)
        self._save()
        return True

    @property
    def has_more(self) -> bool:
        """Whether the list has unreviewed methods beyond this batch."""
        in_batch = {method.id for method in self._methods.values()}
        listed = (method.id for method in self.ranking.methods)
        return not in_batch.issuperset(listed) or (
            not self.ranking.share and self.ranking.candidates > len(self.ranking.methods)
        )

    @property
    def shows_working_tree(self) -> bool:
        return self._code.source is Pending.WORKING_TREE

    def reload(self) -> None:
        """Read the code again, after an edit. A reviewed method that was edited comes up again."""
        self._find_methods(self._read_code())

    def summary(self) -> ReviewSummary:
        reviewed = tuple(self._methods[position] for position in sorted(self._reviewed))
        skipped = (self._batch.skipped - self._reviewed) & self._methods.keys()
        faults = sum(method.expected_faults for method in reviewed)
        return ReviewSummary(
            reviewed=reviewed,
            skipped=tuple(self._methods[position] for position in sorted(skipped)),
            left=tuple(self._methods[position] for position in self._left()),
            gone=len(self._batch.methods) - len(self._methods),
            expected_share=None if self._share_of_a_fault is None else faults * self._share_of_a_fault,
        )

    def _left(self) -> list[int]:
        return sorted(self._methods.keys() - self._reviewed - self._batch.skipped)

    def _find_methods(self, code: CodeToRank) -> None:
        """Look up the batch's methods in the code as it is now, with their figures and reasons."""
        project, inventory = code.project, code.project.inventory(code.source)
        owners = owners_of(set(self._batch.methods), inventory)
        only = frozenset(method.id for method, *_ in owners.values())
        ranking = rank_code(replace(code, marks=set(), only=only), ListOptions(budget=EVERYTHING), self._paths)
        methods = ranking.methods
        if code.since and code.bases:
            methods = at_changed_lines(project, code.source, methods, code.bases[0])
        by_id = {method.id: method for method in methods}
        ids = {position: owners[mark][0].id for position, mark in enumerate(self._batch.methods) if mark in owners}
        marked = {method.id for method in inventory.methods(covered(inventory, code.marks).nonzero()[0])}

        self._code = code
        self._methods = {position: by_id[name] for position, name in ids.items() if name in by_id}
        self._reviewed = {position for position, method in self._methods.items() if method.id in marked}
        self._sources = method_sources(project, code.source, methods)
        share = None if code.is_change else ranking.expected_share
        self._share_of_a_fault = share / ranking.expected_faults if share else None

    def _save(self) -> None:
        try:
            self._file.save(self._batch)
        except OSError as error:
            note = f"the batch can't be stored ({error.strerror}), so the next review will start a new one"
            self.notes += [note] if note not in self.notes else []
