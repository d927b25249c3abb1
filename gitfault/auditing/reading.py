"""What a language model answered about one method."""

from dataclasses import dataclass

LONGEST_FAULT = 300  # characters


@dataclass(frozen=True, slots=True)
class Reading:
    """A model's opinion, and untrusted text: every format must escape `fault`."""

    rating: int  # from 0 to 100; higher means that a bug fix is more likely
    fault: str | None = None  # the fault that it suspects, in one sentence
    line: int | None = None  # of that fault, in the file
