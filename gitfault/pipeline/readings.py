"""Applies the stored readings of `audit` to a list. Without any, it costs one look at a folder."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gitfault.auditing.reading import Reading
from gitfault.errors import InputError
from gitfault.git.ranges import is_ancestor
from gitfault.history.columns import Rows, among
from gitfault.history.method import Method
from gitfault.history.tables import id_numbers, method_id
from gitfault.model.forecast import Forecast
from gitfault.model.reasons import Factor
from gitfault.pipeline.changes import read_sources
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.project import Project, Source
from gitfault.review.results import ChangeRisk, RankedMethod

if TYPE_CHECKING:
    from gitfault.auditing.opinions import Opinion, ReaderRecord
    from gitfault.auditing.store import ReadingStore
    from gitfault.pipeline.assessing import ChangeForecaster
    from gitfault.review.assessment import Assessment

_DEFAULT_FOLDER = "fault-readings"  # in the git directory, beside the cache


def readings_folder(project: Project) -> Path:
    repo, chosen = project.repo, project.settings.readings
    if chosen is None:
        return repo.common_dir / _DEFAULT_FOLDER
    folder = Path(chosen).expanduser()
    if not folder.is_absolute() and any((repo.root / step).is_symlink() for step in (folder, *folder.parents[:-1])):
        raise InputError(
            f"fault.readings names {chosen!r}, which leads through a link",
            hint="Name a real folder, or give the full path with: git config fault.readings FOLDER",
        )
    return repo.root / folder


def reader_records(project: Project, store: "ReadingStore", at: str | None) -> dict[str, "ReaderRecord"]:
    """With `at`, only audits of that commit and its ancestors count: a later one knows which methods were fixed."""
    from gitfault.auditing.opinions import ReaderRecord

    @cache
    def was_known(commit: str) -> bool:
        return at is None or is_ancestor(project.repo, commit, project.resolve(at).base)

    return {
        reader: ReaderRecord([file for file in files if was_known(file.commit)])
        for reader, files in store.load().items()
    }


class StoredReadings:
    """The opinions that hold for the code of one source."""

    def __init__(self, project: Project, source: Source, at: str | None) -> None:
        self._project, self._source = project, source
        self.opinions: dict[str, Opinion] = {}  # by digest
        self.notes: list[str] = []
        if (folder := readings_folder(project)).is_dir():
            from gitfault.auditing.opinions import best_opinions
            from gitfault.auditing.store import ReadingStore

            store = ReadingStore(folder)
            self.opinions = best_opinions(reader_records(project, store, at).values())
            if store.damaged:
                others = f" and {len(store.damaged) - 1:,} more" if store.damaged[1:] else ""
                self.notes.append(f"damaged readings are left out: {store.damaged[0]}{others}")

    def applied_to(self, old: Forecast, assessment: "Assessment | None" = None) -> tuple[Forecast, Rows]:
        """Return the new forecast, and each of its methods' rank in the old. A change's comes with its assessment."""
        digests, statements = old.inventory.table.digest, old.inventory.table.statements
        is_read = among(digests, id_numbers(self.opinions))
        opinions = [self.opinions[method_id(digest)] for digest in digests[is_read].tolist()]
        factors, discounts = np.ones(len(old)), np.zeros(len(old))
        factors[is_read] = [opinion.factor for opinion in opinions]
        discounts[is_read] = [opinion.trust.history_discount for opinion in opinions]
        if (factors == 1).all():
            return old, np.arange(len(old))
        from gitfault.auditing.trust import adjusted, discount_factors, rescored

        if not assessment:
            factors *= discount_factors(old.expected, statements, discounts)
        expected, probability = adjusted(old.expected, old.probability, factors)
        if assessment:
            scores = assessment.scores_for(expected)
        else:
            scores = np.where(factors == 1, old.score, rescored(expected, old.expected, statements))
        order = np.argsort(-scores, kind="stable")
        forecast = replace(
            old,
            inventory=old.inventory.take(order),
            rows=old.rows[order],
            expected=expected[order],
            probability=probability[order],
            score=scores[order],
        )
        return forecast, order

    def added_to(self, methods: Sequence[RankedMethod]) -> tuple[RankedMethod, ...]:
        """Fill in each method's `reading`. A suspected fault becomes its first reason, also beyond the budget."""
        if not self.opinions:
            return tuple(methods)
        filled = []
        for method, reading, own in zip(methods, self._readings(methods), self.reasons(methods), strict=True):
            reasons = [*own, *method.reasons] if reading and reading.fault else [*method.reasons, *own]
            filled.append(replace(method, reading=reading, reasons=(*dict.fromkeys(reasons),)) if reading else method)
        return tuple(filled)

    def at(self, source: Source) -> "StoredReadings":
        """The same opinions, for the lines of another version of the code."""
        other = copy(self)
        other._source = source
        return other

    def reasons(self, methods: Sequence[Method]) -> list[list[str]]:
        """Return for each method what goes before its other reasons."""
        return [
            [opinion.describe(reading)] if reading and (opinion := self.opinions[method.digest]).is_a_reason else []
            for method, reading in zip(methods, self._readings(methods), strict=True)
        ]

    def factors(self, method: Method, times: float) -> list[Factor]:
        if not (reading := self._readings([method])[0]):
            return []
        return [Factor("reading", times, self.opinions[method.digest].describe(reading), 1, False)]

    def _readings(self, methods: Sequence[Method]) -> list[Reading | None]:
        pairs = [(method, self.opinions.get(method.digest)) for method in methods]
        lines: dict[str, list[str]] = {}
        if paths := {method.path for method, opinion in pairs if opinion and opinion.may_have_moved(method)}:
            from gitfault.languages.text import text_lines

            lines = {path: text_lines(text) for path, text in read_sources(self._project, self._source, paths).items()}
        return [opinion.reading(method, lines.get(method.path, ())) if opinion else None for method, opinion in pairs]


class AuditedForecaster:
    """Answers as a `Forecaster` does, with the stored readings in the figures, the order and the reasons."""

    def __init__(
        self, project: Project, source: Source, at: str | None, of_change: "ChangeForecaster | None" = None
    ) -> None:
        self._of_methods = Forecaster(project, source)
        self._by_history = of_change or self._of_methods
        self._assessment = of_change.assessment if of_change else None
        self.readings = StoredReadings(project, source, at)

    @property
    def forecast(self) -> Forecast:
        return self._reordered[0] if self.readings.opinions else self._by_history.forecast

    def reasons(self, ranks: Sequence[int], edit_subject: Callable[[str], str] = str) -> list[list[str]]:
        if not self.readings.opinions:
            return self._by_history.reasons(ranks, edit_subject)
        forecast, old_ranks = self._reordered
        first = self.readings.reasons([*forecast.inventory.methods(ranks)])
        others = self._by_history.reasons(old_ranks[list(ranks)].tolist(), edit_subject)
        return [own + by_history for own, by_history in zip(first, others, strict=True)]

    def factors(self, rank: int) -> list[Factor]:
        if not self.readings.opinions:
            return self._of_methods.factors(rank)
        forecast, old_ranks = self._reordered
        times = float(forecast.expected[rank] / self._by_history.forecast.expected[old_ranks[rank]])
        own = self.readings.factors(forecast.inventory[rank], times)
        return sorted(own + self._of_methods.factors(int(old_ranks[rank])), key=lambda factor: -factor.times)

    @property
    def change_risk(self) -> ChangeRisk | None:
        """A change's Risk follows its methods'. Its percentile does not: an opinion never causes a warning."""
        risk = self._assessment.risk if self._assessment else None
        if not (risk and self.readings.opinions) or self.forecast is self._by_history.forecast:
            return risk
        old, new = self._by_history.forecast, self.forecast
        expected_faults = risk.expected_faults + float(new.expected.sum() - old.expected.sum())
        probability = 1 - (1 - risk.probability) ** (expected_faults / risk.expected_faults)
        return replace(
            risk, probability=max(probability, float(new.probability.max())), expected_faults=expected_faults
        )

    @cached_property
    def _reordered(self) -> tuple[Forecast, Rows]:
        return self.readings.applied_to(self._by_history.forecast, self._assessment)
