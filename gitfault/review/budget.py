"""How much there is time to read, and how far down a list that reaches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, takewhile

from gitfault.errors import InputError, UsageError

_SHARE = re.compile(r"(\d{1,3}(?:\.\d{1,9})?|\.\d{1,9}) ?%")
_COUNT = re.compile(r"\d{1,15}")
_HINT = "Give a share of the statements up to 100%, such as 5% or 2.5%, or a count of them, such as 400."


@dataclass(frozen=True, slots=True)
class Budget:
    statements: int
    total_statements: int
    share: float | None = None  # if it was given as one

    def reach(self, sizes: Iterable[int]) -> int:
        """Count the entries that fit, from the top. None is skipped for a smaller one, so the order stands."""
        return sum(1 for _ in takewhile(self.statements.__ge__, accumulate(sizes)))


@dataclass(frozen=True, slots=True)
class BudgetSpec:
    """A budget as it is typed, before the total is known."""

    amount: Fraction | int  # a share or a count

    @classmethod
    def parse(cls, typed: str | int) -> "BudgetSpec":
        text = str(typed).strip()
        if (share := _SHARE.fullmatch(text)) and 0 < Fraction(share[1]) <= 100:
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
