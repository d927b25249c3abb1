"""Turns part of a forecast into the rows of a list: methods, or classes that sum them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import prod
from operator import attrgetter

import numpy as np

from gitfault.history.columns import Floats, Rows
from gitfault.history.method import Method
from gitfault.history.tables import method_id
from gitfault.model.forecast import Forecast
from gitfault.review.results import RankedClass, RankedMethod, Tested

_fields_of = attrgetter(*(member.name for member in fields(Method)))

Reasons = Callable[[list[int]], Sequence[Sequence[str]]]  # for positions in the forecast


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

    def by_untested_code(self, tested: Mapping[str, Tested]) -> "Listing":
        """A method of which nothing is known comes after those with untested lines, and before those without."""
        known = [tested.get(method_id(number)) for number in self.forecast.inventory.table.id[self.positions].tolist()]
        weights = np.array([1 - found.share if found else 0.0 for found in known])
        order = np.lexsort(([found is not None for found in known], -self.forecast.score[self.positions] * weights))
        return Listing(self.forecast, self.positions[order], weights[order], tested)

    @property
    def sizes(self) -> list[int]:
        return self.forecast.inventory.table.statements[self.positions].tolist()

    def expected_faults(self, count: int) -> float:
        return float(self.forecast.expected[self.positions[:count]] @ self.weights[:count])

    def methods(self, count: int, reasons: Reasons, explained: int) -> list[RankedMethod]:
        """Return the first `count` rows. Reasons are costly, so only the first `explained` get them."""
        forecast, positions, weights = self.forecast, self.positions[:count], self.weights[:count]
        why = [*map(tuple, reasons(positions[:explained].tolist()))] if min(count, explained) else []
        columns = zip(
            forecast.inventory.methods(positions),
            forecast.probability[positions].tolist(),
            (forecast.expected[positions] * weights).tolist(),
            (forecast.score[positions] * weights).tolist(),
            why + [()] * (len(positions) - len(why)),
            strict=True,
        )
        return [
            RankedMethod(*_fields_of(method), rank, method.start_line, *figures, self.tested.get(method.id))  # type: ignore[call-arg]
            for rank, (method, *figures) in enumerate(columns, 1)
        ]

    def classes(self) -> list["ClassMembers"]:
        """Group the candidates by class, and order the classes by expected faults for each statement."""
        members: dict[tuple[str, str], ClassMembers] = {}
        methods = self.methods(len(self.positions), lambda _: [], 0)
        for position, method in zip(self.positions.tolist(), methods, strict=True):
            members.setdefault((method.path, method.class_name), ClassMembers(position, [])).methods.append(method)
        return sorted(members.values(), key=lambda found: -found.score)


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
    def score(self) -> float:
        """The mean over its statements, so that a class of one method scores as that method does."""
        return sum(method.score * method.statements for method in self.methods) / self.statements

    def row(self, rank: int, reasons_of_best: Sequence[str]) -> RankedClass:
        best, known = self.methods[0], [method.tested for method in self.methods if method.tested]
        untested = tuple(sorted(line for tested in known for line in tested.untested_lines))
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
            probability=1 - prod(1 - method.probability for method in self.methods),
            expected_faults=self.expected_faults,
            score=self.score,
            reasons=tuple(f"{best.name}: {why}" if not index else why for index, why in enumerate(reasons_of_best)),
            tested=Tested(sum(tested.lines for tested in known), untested) if known else None,
        )


def class_rows(classes: Sequence[ClassMembers], reasons: Reasons, explained: int) -> list[RankedClass]:
    why = [*reasons([found.best for found in classes[:explained]])] if classes[:explained] else []
    return [found.row(rank + 1, why[rank] if rank < len(why) else ()) for rank, found in enumerate(classes)]
