"""Ranks the methods at one source, and keeps the finished ranking and its reasons."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gitfault.api.project import Project, Source
from gitfault.errors import InputError
from gitfault.git.objects import sizes
from gitfault.history.tables import NONE
from gitfault.languages import NAMES, SUFFIXES, suffix_of
from gitfault.languages.production import Role, role_of_path
from gitfault.model.forecast import Forecast, Skipped
from gitfault.model.reasons import Factor, with_subject
from gitfault.storage.cache import Entry, fingerprint

if TYPE_CHECKING:
    from gitfault.api.estimating import Estimator

_KEPT_FORECASTS = 6
_NOTABLE_SHARE = 0.1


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
        from gitfault.api.estimating import Estimator

        return Estimator(self._project, self._source)

    def require_methods(self) -> None:
        """Raise an error that says why, if there is no method to rank."""
        past = self._project.past(self._source)
        if not len(past.methods(past.moment)):
            raise self._nothing_to_rank(self._skipped_files())

    def _skipped_files(self) -> list[Skipped]:
        past = self._project.past(self._source)
        files = past.production_files(past.moment)
        files = files.where(files.skipped != NONE)
        return sorted(map(Skipped, past.history.texts(files.path), past.history.texts(files.skipped)))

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
            self._skipped_files(),
            self._unranked_languages(past.moment.commit_id),
        )

    def _nothing_to_rank(self, skipped: list[Skipped]) -> InputError:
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

    def _unranked_languages(self, commit: str) -> list[str]:
        files = [file for file in self._project.files(commit) if file.path.endswith(tuple(NAMES))]
        if all(file.path.endswith(SUFFIXES) or role_of_path(file.path) is not Role.PRODUCTION for file in files):
            return []
        files = [file for file in files if role_of_path(file.path) is Role.PRODUCTION]
        totals: Counter[str] = Counter()
        for file, size in zip(files, sizes(self._project.repo, [file.blob for file in files]), strict=True):
            totals[suffix_of(file.path)] += size
        notable = (suffix for suffix in NAMES if totals[suffix] > _NOTABLE_SHARE * totals.total())
        return [NAMES[suffix] for suffix in notable if suffix not in SUFFIXES]

    @cached_property
    def key(self) -> str:
        pending = self._project.resolve(self._source)
        return fingerprint(self._project.rules_key, pending.base, pending.changes, self._project.tags)
