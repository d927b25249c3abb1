"""The one formula that orders every list."""

from typing import Any, TypeVar

from numpy.typing import NDArray

Numbers = TypeVar("Numbers", float, NDArray[Any])

# Pure density would fill the top of the list with one-liners. Opening a method costs a little by itself, and a method
# that is likely to hold a fault at all earns a place nearer the top: at this many expected faults, twice its density.
_OPENING_STATEMENTS = 0.5
_FAULTS_THAT_DOUBLE = 0.35


def score(expected: Numbers, statements: Numbers) -> Numbers:
    """Expected faults for the effort of reading."""
    return expected / (statements + _OPENING_STATEMENTS) * (1 + expected / _FAULTS_THAT_DOUBLE)
