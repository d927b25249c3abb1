"""Joins stored answers into one opinion for each method: a reading, and how far it moves the method's risk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gitfault.auditing.reading import Reading
from gitfault.auditing.store import Answer, Question, StoredControl, StoredFile, line_checksum
from gitfault.auditing.trust import Trust, evidence, measure_trust, odds_factors
from gitfault.history.columns import Floats
from gitfault.history.method import Method

_NOTABLE_FACTOR = 1.5


@dataclass(frozen=True, slots=True)
class Opinion:
    answer: Answer
    factor: float  # for the method's odds
    trust: Trust

    def may_have_moved(self, method: Method) -> bool:
        """Whether comments or layout have changed, so that the suspected line has to be looked for."""
        return bool(self.answer.line) and self.answer.lines != method.end_line - method.start_line + 1

    def reading(self, method: Method, file_lines: Sequence[str]) -> Reading:
        """`file_lines` are needed only if the line `may_have_moved`."""
        answer = self.answer
        line: int | None = method.start_line + answer.line - 1 if answer.line else None
        if line and self.may_have_moved(method):
            numbered = enumerate(file_lines[method.start_line - 1 : method.end_line], method.start_line)
            same = [at for at, text in numbered if line_checksum(text) == answer.line_checksum]
            former_line = line
            line = min(same, key=lambda at: abs(at - former_line), default=None)
        return Reading(answer.rating, answer.fault, line)

    def describe(self, reading: Reading) -> str:
        if not reading.fault:
            return f"a model that read it rates it {reading.rating} of 100"
        place = f" at line {reading.line}" if reading.line else ""
        source = "a model's opinion" if self.trust.weight else "the opinion of a model that failed its test"
        return f"suspected{place}: {reading.fault.removesuffix('.')} ({source})"

    @property
    def is_a_reason(self) -> bool:
        return bool(self.answer.fault) or self.factor >= _NOTABLE_FACTOR


class ReaderRecord:
    """All that one reader has answered."""

    def __init__(self, files: Sequence[StoredFile]) -> None:
        self._files = sorted(files, key=lambda file: file.run)
        self._parts = {(a.digest, a.parts, a.part): a for file in self._files for a in file.answers}
        self.faulty_controls = {pair.faulty for file in files for pair in file.controls}
        self.last_run = max((file.run for file in files), default=0)

    def answer_to(self, question: Question) -> Answer | None:
        return self._parts.get((question.digest, question.parts, question.part))

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """By digest. A long method counts once all its parts are read, and has the answer of its worst part."""
        groups: dict[tuple[str, int], list[Answer]] = {}
        for (digest, parts, _), answer in self._parts.items():
            groups.setdefault((digest, parts), []).append(answer)
        return {
            digest: max(answers, key=lambda answer: (answer.rating, -answer.part))
            for (digest, parts), answers in sorted(groups.items())
            if len(answers) == parts
        }

    @cached_property
    def controls(self) -> list[StoredControl]:
        """The pairs of which both methods were read, one for each faulty method."""
        pairs = (pair for file in self._files for pair in file.controls)
        return [*{pair.faulty: pair for pair in pairs if {pair.faulty, pair.sound} <= self.answers.keys()}.values()]

    @cached_property
    def trust(self) -> Trust:
        by_digest = dict(zip(self.answers, self._evidence.tolist(), strict=True))
        faulty = np.array([by_digest[pair.faulty] for pair in self.controls])
        return measure_trust(faulty, np.array([by_digest[pair.sound] for pair in self.controls]))

    def opinions(self) -> dict[str, Opinion]:
        factors = odds_factors(self._evidence, self.trust.weight, self._reference).tolist()
        return {
            digest: Opinion(answer, factor, self.trust)
            for (digest, answer), factor in zip(self.answers.items(), factors, strict=True)
        }

    @cached_property
    def _evidence(self) -> Floats:
        if not self.answers:
            return np.zeros(0)
        ratings = np.array([answer.rating for answer in self.answers.values()])
        return evidence(ratings, np.array([answer.statements for answer in self.answers.values()]), self._reference)

    @cached_property
    def _reference(self) -> Floats:
        """What is usual is judged by statements, as a budget is. The faulty controls are not usual."""
        faulty = self.faulty_controls
        return np.array([(answer.statements + 1.0) * (digest not in faulty) for digest, answer in self.answers.items()])


def best_opinions(records: Iterable[ReaderRecord]) -> dict[str, Opinion]:
    """By digest. Where several readers read a method, the one with the most weight counts, or else the latest."""
    opinions: dict[str, Opinion] = {}
    for record in sorted(records, key=lambda record: (record.trust.weight, record.last_run)):
        opinions |= record.opinions()
    return opinions
