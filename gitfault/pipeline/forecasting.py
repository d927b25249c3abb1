"""Ranks the methods at one source, and keeps the finished ranking and its reasons."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gitfault.errors import InputError
from gitfault.history.method import UnreadFile
from gitfault.history.scope import unranked_languages
from gitfault.model.forecast import Forecast
from gitfault.model.reasons import Factor, with_subject
from gitfault.pipeline.project import Project, Source
from gitfault.storage.cache import Entry, fingerprint

if TYPE_CHECKING:
    from gitfault.pipeline.estimating import Estimator

_KEPT_FORECASTS = 6


class Forecaster:
    def __init__(self, project: Project, source: Source) -> None:
        self._project, self._source = project, source

    @cached_property
    def forecast(self) -> Forecast:
        entry = self._project.cache.read("forecasts", self.key)
        return Forecast.unpack(entry) if entry else self.store()

    def store(self) -> Forecast:
        """Rank the methods, and keep the result for later commands."""
        forecast = self._rank()
        self._project.cache.write("forecasts", self.key, forecast.pack(), keep=_KEPT_FORECASTS)
        return forecast

    def reasons(self, ranks: Sequence[int], edit_subject: Callable[[str], str] = str) -> list[list[str]]:
        """Ranks count from 0. The strongest reason comes first. `edit_subject` sees each subject before it is cut."""
        entry = self._project.cache.read("reasons", self.key) if len(ranks) else None
        known: dict[int, list[tuple[str, str]]] = dict(entry.values) if entry else {}
        if lacking := sorted(set(map(int, ranks)) - known.keys()):
            known |= zip(lacking, self.estimator.reasons(self.forecast.rows[lacking]), strict=True)
            self._project.cache.write("reasons", self.key, Entry(list(known.items())), keep=_KEPT_FORECASTS)
        return [
            [with_subject(text, subject and edit_subject(subject)) for text, subject in known[int(rank)]]
            for rank in ranks
        ]

    def factors(self, rank: int) -> list[Factor]:
        return self.estimator.explainer.factors(self.forecast.rows[[rank]])[0]

    @cached_property
    def estimator(self) -> "Estimator":
        from gitfault.pipeline.estimating import Estimator

        return Estimator(self._project, self._source)

    def require_methods(self) -> None:
        """Raise an error that says why, if there is no method to rank."""
        past = self._project.past(self._source)
        if not len(past.methods(past.moment)):
            raise _nothing_to_rank(past.skipped_files())

    def _rank(self) -> Forecast:
        self.require_methods()
        inventory = self._project.inventory(self._source)
        past = self._project.past(self._source)
        expected, probability, scores = self.estimator.risks()
        order = np.argsort(-scores, kind="stable")
        return Forecast(
            past.moment.commit_id,
            inventory.take(order),
            order,
            expected[order],
            probability[order],
            scores[order],
            self.estimator.model.summary,
            past.skipped_files(),
            unranked_languages(self._project.repo, self._project.files(past.moment.commit_id)),
        )

    @cached_property
    def key(self) -> str:
        pending = self._project.resolve(self._source)
        return fingerprint(self._project.rules_key, pending.base, pending.changes, self._project.tags)


def _nothing_to_rank(skipped: list[UnreadFile]) -> InputError:
    if skipped:
        return InputError(
            f"no production code could be read: {skipped[0].path} was skipped, as {skipped[0].why}",
            hint="`git fault status` names each skipped file.",
        )
    return InputError(
        "there is no production code in Java or Kotlin here: no method outside tests, samples and generated code",
        hint="`git fault status` shows how each source root was judged. "
        "Overrule that with: git config fault.include PATH",
    )
