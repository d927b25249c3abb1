"""Turns part of a forecast into a list: it orders the methods or classes, and cuts them to the budget."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from math import prod
from typing import TypeVar, get_args

import numpy as np

from gitfault.errors import UsageError
from gitfault.history.columns import Floats, Mask, Rows
from gitfault.history.method import Method
from gitfault.history.tables import method_id
from gitfault.model.forecast import Forecast
from gitfault.review.budget import Budget, BudgetSpec, ReviewerShare
from gitfault.review.results import Grouping, Level, Order, RankedClass, RankedMethod, Ranking, Tested

_METHOD_FIELDS = [member.name for member in fields(Method)]
_RISKIEST_CONSIDERED, _MOST_TOO_LONG = 5, 3

Reasons = Callable[[list[int]], Sequence[Sequence[str]]]  # for positions in the forecast
_Entry = TypeVar("_Entry", RankedMethod, RankedClass)
_SOURCES_OF_MODULE = re.compile(r"(?:^|/)(?:src(?:/.*)?|java/|sources?/)$")


@dataclass(frozen=True, slots=True)
class ListOptions:
    """The options of `rank` that shape the list, once its candidates are known."""

    budget: BudgetSpec | None = None
    all: bool = False
    top: int | None = None
    order: Order = "score"
    share: ReviewerShare | None = None
    level: Level = "method"
    group_by: Grouping | None = None

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise UsageError(f"top is {self.top}", hint="Ask for one row at least.")
        for value, kind in ((self.level, Level), (self.order, Order), (self.group_by or "file", Grouping)):
            if value not in get_args(kind):
                raise UsageError(f"{value!r} is not known here", hint=f"Choose {' or '.join(get_args(kind))}.")


@dataclass(frozen=True)
class Listing:
    """Candidates in the order in which to read them. Only the rows that are asked for become objects."""

    forecast: Forecast
    positions: Rows  # in the forecast
    weights: Floats  # the share of each one's expected faults that counts
    tested: Mapping[str, Tested] = field(default_factory=dict)

    @classmethod
    def of(cls, forecast: Forecast, positions: Rows) -> "Listing":
        return cls(forecast, positions, np.ones(len(positions)))

    def take(self, rows: Rows | Mask) -> "Listing":
        return replace(self, positions=self.positions[rows], weights=self.weights[rows])

    def by_risk(self) -> "Listing":
        return self.take(np.argsort(-self.risks, kind="stable"))

    def by_untested_code(self, tested: Mapping[str, Tested]) -> "Listing":
        """A method of which nothing is known comes after those with untested lines, and before those without."""
        known = [tested.get(method_id(number)) for number in self.forecast.inventory.table.id[self.positions].tolist()]
        weights = np.array([1 - found.share if found else 0.0 for found in known])
        order = np.lexsort(([found is not None for found in known], -self.forecast.score[self.positions] * weights))
        return Listing(self.forecast, self.positions[order], weights[order], tested)

    @property
    def sizes(self) -> list[int]:
        return self.forecast.inventory.table.statements[self.positions].tolist()

    @property
    def paths(self) -> list[str]:
        inventory = self.forecast.inventory
        return [inventory.strings[path] for path in inventory.table.path[self.positions].tolist()]

    @property
    def risks(self) -> Floats:
        return self.forecast.probability[self.positions]

    @property
    def expected_faults(self) -> Floats:
        return self.forecast.expected[self.positions] * self.weights

    def methods(self, ranks: Sequence[int], reasons: Sequence[Sequence[str]] = ()) -> list[RankedMethod]:
        """Return a row for each candidate. Reasons are costly, so they may be given for the first rows alone."""
        columns = zip(
            self.forecast.inventory.methods(self.positions),
            ranks,
            self.risks.tolist(),
            self.expected_faults.tolist(),
            (self.forecast.score[self.positions] * self.weights).tolist(),
            strict=True,
        )
        return [
            RankedMethod(
                **{name: getattr(method, name) for name in _METHOD_FIELDS},
                rank=rank,
                line=method.start_line,
                probability=probability,
                expected_faults=expected_faults,
                score=score,
                reasons=tuple(reasons[row]) if row < len(reasons) else (),
                tested=self.tested.get(method.id),
            )
            for row, (method, rank, probability, expected_faults, score) in enumerate(columns)
        ]

    def classes(self) -> dict[tuple[str, str], "ClassMembers"]:
        """Group the candidates by their path and class."""
        classes: dict[tuple[str, str], ClassMembers] = {}
        for position, method in zip(self.positions.tolist(), self.methods(range(len(self.positions))), strict=True):
            classes.setdefault((method.path, method.class_name), ClassMembers(position, [])).methods.append(method)
        return classes


@dataclass(frozen=True, slots=True)
class ClassMembers:
    best: int  # the position of its riskiest method in the forecast
    methods: list[RankedMethod]  # the riskiest first

    @property
    def statements(self) -> int:
        return sum(method.statements for method in self.methods)

    @property
    def expected_faults(self) -> float:
        return sum(method.expected_faults for method in self.methods)

    @property
    def probability(self) -> float:
        return 1 - prod(1 - method.probability for method in self.methods)

    @property
    def score(self) -> float:
        """The mean over its statements, so that a class of one method scores as that method does."""
        return sum(method.score * method.statements for method in self.methods) / self.statements

    def row(self, rank: int, reasons_of_best: Sequence[str]) -> RankedClass:
        best, known = self.methods[0], [method.tested for method in self.methods if method.tested]
        return RankedClass(
            rank=rank,
            class_name=best.class_name,
            short_name=best.short_class,
            path=best.path,
            line=best.line,
            start_line=min(method.start_line for method in self.methods),
            end_line=max(method.end_line for method in self.methods),
            methods=len(self.methods),
            statements=self.statements,
            probability=self.probability,
            expected_faults=self.expected_faults,
            score=self.score,
            reasons=tuple(f"{best.name}: {why}" if not index else why for index, why in enumerate(reasons_of_best)),
            tested=Tested.of_all(known) if known else None,
        )


def list_methods(ranking: Ranking, listing: Listing, reviewed: Mask, options: ListOptions, reasons: Reasons) -> Ranking:
    """Fill an empty ranking with methods. `reviewed` has a value for each method of the forecast."""
    listing = listing.by_risk() if options.order == "risk" else listing
    cut = _Cut.of(ranking.budget, listing.sizes, reviewed[listing.positions], options)
    rows = cut.rows_to_show(listing.paths if options.share else [], listing.sizes, options)
    explained = listing.positions[rows[rows < cut.end]].tolist()
    is_whole_list = not (options.all or options.top or options.share or ranking.with_coverage)
    too_long = _too_long(listing, cut) if is_whole_list else rows[:0]
    return replace(
        cut.counted_in(ranking, listing.expected_faults),
        methods=tuple(listing.take(rows).methods(cut.ranks(rows), reasons(explained) if explained else ())),
        too_long=tuple(listing.take(too_long).methods(cut.ranks(too_long))),
    )


def list_classes(ranking: Ranking, listing: Listing, reviewed: Mask, options: ListOptions, reasons: Reasons) -> Ranking:
    """Fill an empty ranking with classes. Each sums its unreviewed methods."""
    whole = listing.classes()
    is_left = ~reviewed[listing.positions]
    left = whole if is_left.all() else listing.take(is_left).classes()
    ranked = whole if options.share else whole | left
    keys = sorted(ranked, key=lambda key: -(ranked[key].probability if options.order == "risk" else ranked[key].score))
    sizes = [ranked[key].statements for key in keys]
    cut = _Cut.of(ranking.budget, sizes, np.array([key not in left for key in keys], bool), options)
    rows = cut.rows_to_show([path for path, _ in keys], sizes, options)
    shown = [left[keys[row]] for row in rows.tolist()]
    explained = [members.best for members, row in zip(shown, rows.tolist(), strict=True) if row < cut.end]
    why = [*(reasons(explained) if explained else ()), *[()] * (len(shown) - len(explained))]
    expected_faults = np.array([left[key].expected_faults if key in left else 0.0 for key in keys])
    classes = tuple(map(ClassMembers.row, shown, cut.ranks(rows), why))
    return replace(cut.counted_in(ranking, expected_faults), classes=classes)


def group_of(path: str, grouping: Grouping) -> str:
    """Return the path itself, or the folder of its module: the one above the sources."""
    if grouping == "file":
        return path
    from gitfault.languages.production import source_root

    return _SOURCES_OF_MODULE.sub("", source_root(path)).rstrip("/") or "."


def in_reading_order(ranked: Sequence[_Entry], grouping: Grouping) -> tuple[_Entry, ...]:
    """Group by file or module, with the riskiest group first, and each file from top to bottom."""
    best_of_group: dict[str, int] = {}
    best_of_file: dict[str, tuple[int, int]] = {}
    for row in ranked:
        if row.path not in best_of_file:
            best_of_file[row.path] = best_of_group.setdefault(group_of(row.path, grouping), row.rank), row.rank
    return tuple(sorted(ranked, key=lambda row: (best_of_file[row.path], row.start_line)))


@dataclass(frozen=True, slots=True)
class _Cut:
    """Where the budget ends, in a list that still holds the reviewed entries."""

    end: int
    reviewed: Mask

    @classmethod
    def of(cls, budget: Budget, sizes: Sequence[int], reviewed: Mask, options: ListOptions) -> "_Cut":
        # Each reviewer has other marks, so the shares must not depend on them.
        return cls(budget.reach(sizes) if options.share else budget.end(sizes, reviewed.tolist()), reviewed)

    def rows_to_show(self, paths: Sequence[str], sizes: Sequence[int], options: ListOptions) -> Rows:
        count = len(sizes) if options.all else self.end
        rows = np.arange(count)
        if options.share:
            count = min(count, options.top or count)
            rows = np.flatnonzero(options.share.holds(paths[:count], sizes[:count]))
        return rows[~self.reviewed[rows]][: options.top]

    def ranks(self, rows: Rows) -> list[int]:
        return np.cumsum(~self.reviewed)[rows].tolist()

    def counted_in(self, ranking: Ranking, expected_faults: Floats) -> Ranking:
        is_left = ~self.reviewed[: self.end]
        return replace(
            ranking,
            candidates=int((~self.reviewed).sum()),
            within_budget=int(is_left.sum()),
            expected_faults=float(expected_faults[: self.end][is_left].sum()),
        )


def _too_long(listing: Listing, cut: _Cut) -> Rows:
    """Find the riskiest methods that the budget leaves out, if they are riskier than most of those that it holds."""
    risks = listing.risks
    riskiest = np.argsort(-risks, kind="stable")[:_RISKIEST_CONSIDERED]
    usual_risk = np.sort(risks[: cut.end])[cut.end // 2] if cut.end else 0
    return riskiest[(riskiest >= cut.end) & (risks[riskiest] > usual_risk) & ~cut.reviewed[riskiest]][:_MOST_TOO_LONG]
