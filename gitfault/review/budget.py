"""How much there is time to read, how far down a list that reaches, and how reviewers split the list."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, takewhile

from gitfault.errors import InputError, UsageError

_PERCENTAGE = re.compile(r"(\d{1,3}(?:\.\d{1,9})?|\.\d{1,9}) ?%")
_COUNT = re.compile(r"\d{1,15}")
_PART_OF_PARTS = re.compile(r"(\d{1,4})/(\d{1,4})")
_HINT = "Give a share of the statements up to 100%, such as 5% or 2.5%, or a count of them, such as 400."


@dataclass(frozen=True, slots=True)
class Budget:
    statements: int
    total_statements: int
    share: float | None = None  # if it was given as one

    def reach(self, sizes: Iterable[int]) -> int:
        """Count the entries that fit, from the top. None is skipped for a smaller one, so the order stands."""
        return sum(1 for _ in takewhile(lambda total: total <= self.statements, accumulate(sizes)))

    def end(self, sizes: Sequence[int], reviewed: Sequence[bool]) -> int:
        """Return where the budget ends in a list that still holds its reviewed entries.

        The next entries take their place, but the list gets no more rows than it had without marks.
        """
        most = self.reach(sizes)
        if not any(reviewed[:most]):
            return most
        unreviewed = [row for row, is_reviewed in enumerate(reviewed) if not is_reviewed]
        count = min(self.reach(sizes[row] for row in unreviewed), most)
        return unreviewed[count] if count < len(unreviewed) else len(sizes)


@dataclass(frozen=True, slots=True)
class BudgetSpec:
    """A budget as it is typed, before the total is known."""

    amount: Fraction | int  # a share or a count

    @classmethod
    def parse(cls, typed: str | int) -> "BudgetSpec":
        text = str(typed).strip()
        if (share := _PERCENTAGE.fullmatch(text)) and 0 < Fraction(share[1]) <= 100:
            return cls(Fraction(share[1]) / 100)
        if _COUNT.fullmatch(text) and int(text):
            return cls(int(text))
        raise UsageError(f"{text!r} is not a budget", hint=_HINT)

    @classmethod
    def from_setting(cls, value: str) -> "BudgetSpec":
        try:
            return cls.parse(value)
        except UsageError as error:
            raise InputError(f"fault.budget is {value!r} in the settings", hint=_HINT) from error

    def of(self, total_statements: int) -> Budget:
        if isinstance(self.amount, int):
            return Budget(self.amount, total_statements)
        return Budget(int(self.amount * total_statements), total_statements, float(self.amount))


EVERYTHING = BudgetSpec(Fraction(1))


@dataclass(frozen=True, slots=True)
class ReviewerShare:
    """One reviewer's part of a list."""

    part: int  # counted from 1
    parts: int

    @classmethod
    def parse(cls, typed: str) -> "ReviewerShare":
        match = _PART_OF_PARTS.fullmatch(typed.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f"{typed!r} is not a share of the list", hint="For the second of three parts, write: 2/3")
        return cls(int(match[1]), int(match[2]))

    def holds(self, paths: Sequence[str], sizes: Sequence[int]) -> list[bool]:
        """For each entry, whether it is in this part. From the largest down, each file goes to the smallest part."""
        statements: Counter[str] = Counter()
        for path, size in zip(paths, sizes, strict=True):
            statements[path] += size
        totals, own = [0] * self.parts, set()
        for path in sorted(statements, key=lambda path: (-statements[path], path)):
            smallest = totals.index(min(totals))
            totals[smallest] += statements[path]
            if smallest == self.part - 1:
                own.add(path)
        return [path in own for path in paths]
