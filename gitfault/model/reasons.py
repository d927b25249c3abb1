"""Says why a method scores as it does: the model's own contributions, summed by topic, each with a fact."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from gitfault.history.columns import Floats
from gitfault.history.tables import UNCOMMITTED

_MOST_REASONS = 3
_NOTABLE = 1.04
_LONGEST_SUBJECT = 64


class Fact(NamedTuple):
    """Something true of a method, in words."""

    text: str
    raises: bool  # whether a reader would expect it to raise the score
    usefulness: float = 0  # as a reason to look at the method: 0 is none, and 1 is ordinary
    shared: bool = False  # It is also true of the method's neighbours.
    commit: str | None = None  # that the fact speaks of. A reason quotes its subject.


@dataclass(frozen=True, slots=True)
class Factor:
    topic: str
    times: float  # It multiplies the expected faults by this, against the project's average.
    text: str  # This and the fields below are those of a `Fact`.
    usefulness: float = 0
    shared: bool = False
    commit: str | None = None

    @classmethod
    def of(cls, topic: str, times: float, fact: Fact) -> "Factor":
        return cls(topic, times, fact.text, float(fact.usefulness), fact.shared, fact.commit)


def by_topic(contributions: Floats, topic_of_feature: Sequence[str]) -> dict[str, Floats]:
    """Sum the columns of each topic."""
    topics = np.array(topic_of_feature)
    return {str(topic): contributions[:, topics == topic].sum(axis=1) for topic in dict.fromkeys(topic_of_feature)}


def choose_reasons(factors: Sequence[Factor]) -> list[Factor]:
    """Prefer what is true of the method alone. One fact of its file or package fills in where there is little else."""
    raising = [factor for factor in factors if factor.usefulness and factor.times > 1]
    raising.sort(key=lambda factor: -log(factor.times) * factor.usefulness)
    notable = [factor for factor in raising if factor.times >= _NOTABLE] or raising[:1]
    chosen = [factor for factor in notable if not factor.shared][:_MOST_REASONS]
    if len(chosen) < 2:
        chosen += [factor for factor in notable if factor.shared][:1]
    return chosen


def reason_to_quote(reasons: Sequence[Factor]) -> Factor | None:
    """Only one of a method's reasons quotes a commit's subject: the most useful, which is that of its last bug."""
    with_commit = (reason for reason in reasons if reason.commit not in (None, UNCOMMITTED))
    return max(with_commit, key=lambda reason: reason.usefulness, default=None)


def with_subject(text: str, subject: str) -> str:
    """Quote a commit's subject after a reason. A long one is cut between words, if it has any."""
    short = shorten(subject, _LONGEST_SUBJECT, placeholder="…")
    if short == "…":
        short = subject[: _LONGEST_SUBJECT - 1] + "…"
    return f'{text}: "{short}"' if subject else text


def count_or_no(count: float, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{int(count) or 'no'} {many or one + 's'}"
