"""Ranks the methods at one source, and keeps what is costly: the model, the finished ranking and its reasons."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gitfault.api.changes import read_sources
from gitfault.api.project import Project, Source
from gitfault.errors import InputError
from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.git.commits import messages
from gitfault.git.objects import sizes
from gitfault.history.columns import Floats
from gitfault.history.moment import Moment
from gitfault.history.releases import snapshots
from gitfault.history.tables import NONE
from gitfault.languages import NAMES, SUFFIXES, language_of, suffix_of
from gitfault.languages.production import Role, role_of_path
from gitfault.model.forecast import Forecast, Skipped
from gitfault.model.learner import training_moment
from gitfault.model.project_model import ProjectModel, train, training_positions
from gitfault.model.reasons import Factor, reason_to_quote, with_subject
from gitfault.model.scoring import score
from gitfault.storage.cache import Entry, fingerprint

if TYPE_CHECKING:
    from gitfault.model.facts import Explainer

_KEPT_FORECASTS = 6
_KEPT_MODELS = 100  # A backtest wants one for each release.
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
            known |= zip(lacking, self._texts_and_subjects(lacking), strict=True)
            self._project.cache.write("reasons", self.key, Entry(list(known.items())), keep=_KEPT_FORECASTS)
        return [
            [with_subject(text, subject and edit_subject(subject)) for text, subject in known[int(rank)]]
            for rank in ranks
        ]

    def _texts_and_subjects(self, ranks: list[int]) -> Iterator[list[tuple[str, str]]]:
        reasons = self._explainer.reasons(self.forecast.rows[ranks])
        quoted = [reason_to_quote(of_method) for of_method in reasons]
        texts = messages(self._project.repo, {reason.commit for reason in quoted if reason and reason.commit})
        for of_method, chosen in zip(reasons, quoted, strict=True):
            subject = texts[chosen.commit].subject if chosen and chosen.commit else ""
            yield [(reason.text, subject if reason is chosen else "") for reason in of_method]

    def factors(self, rank: int) -> list[Factor]:
        return self._explainer.factors(self.forecast.rows[[rank]])[0]

    @cached_property
    def model(self) -> ProjectModel:
        project, past = self._project, self._project.past(self._source)
        as_of = training_moment(past.moment)
        positions = self._training_positions(as_of)
        key = fingerprint(project.rules_key, as_of.commit_id, positions, past.conventions)
        if entry := project.cache.read("models", key):
            return ProjectModel.unpack(entry)
        model = train(past, as_of, positions, project.progress)
        project.cache.write("models", key, model.pack(), keep=_KEPT_MODELS)
        return model

    def estimate(self) -> tuple[Floats, Floats, Floats]:
        """Expected faults, probability and score for each method of `features.snapshot`. It needs no line numbers."""
        features, model = self.features, self.model
        statements = features.snapshot.statements
        expected = model.calibration.expected(
            model.predict(features.matrix()), statements, features.activity.fixes_per_year
        )
        scores = score(expected, statements)
        return expected, model.calibration.probability(expected, statements), scores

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
        expected, probability, scores = self.estimate()
        order = np.argsort(-scores, kind="stable")
        return Forecast(
            past.moment.commit_id,
            inventory.take(order),
            order,
            expected[order],
            probability[order],
            scores[order],
            self.model.summary,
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

    def _training_positions(self, as_of: Moment) -> list[int]:
        """Placing the tags takes a walk, so its result is kept too. A new tag then seldom costs a new model."""
        project = self._project
        key = fingerprint(project.history_key, as_of.commit_id, project.tags, project.settings.release_tags)
        if entry := project.cache.read("snapshots", key):
            return list(entry.values)
        positions = training_positions(as_of, snapshots(as_of, project.releases(as_of)))
        project.cache.write("snapshots", key, Entry(positions), keep=_KEPT_MODELS)
        return positions

    @cached_property
    def features(self) -> MethodFeatures:
        past = self._project.past(self._source)
        return MethodFeatures(Snapshot(past, past.moment))

    @cached_property
    def _explainer(self) -> "Explainer":
        from gitfault.model.facts import Explainer

        return Explainer(self.features, self.model.contributions, self._read_clauses)

    def _read_clauses(self, methods: Sequence[int]) -> dict[int, bytes]:
        history, versions = self.features.snapshot.past.history, self.features.snapshot.versions.take(methods)
        paths = history.texts(versions.path)
        sources = read_sources(self._project, self._source, paths)
        outlines = {path: language_of(path).reader.read_outline(source, None) for path, source in sources.items()}
        keys = zip(history.texts(versions.owner), history.texts(versions.signature), strict=True)
        parsed = (outlines[path].methods.get(key) for path, key in zip(paths, keys, strict=True))
        return {method: found.clauses for method, found in zip(methods, parsed, strict=True) if found}

    @cached_property
    def key(self) -> str:
        pending = self._project.resolve(self._source)
        return fingerprint(self._project.rules_key, pending.base, pending.changes, self._project.tags)
