"""Applies the model of methods to one source, and keeps the trained model. A repeated command does not load this."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.git.commits import messages
from gitfault.history.columns import Floats, Rows
from gitfault.history.method import Method
from gitfault.history.moment import Moment
from gitfault.history.releases import snapshots
from gitfault.languages import language_in
from gitfault.languages.text import UnreadableError, text_lines
from gitfault.model.facts import Explainer
from gitfault.model.learner import training_moment
from gitfault.model.project_model import ProjectModel, train, training_positions
from gitfault.model.reasons import reason_to_quote
from gitfault.model.scoring import score
from gitfault.pipeline.changes import located, read_sources
from gitfault.pipeline.project import Project, Source
from gitfault.storage.cache import Entry, fingerprint

_KEPT_MODELS = 100  # A backtest wants one for each release.


class MethodRisks(NamedTuple):
    """Each has a value for each method of a snapshot."""

    expected: Floats
    probability: Floats
    score: Floats


class Estimator:
    def __init__(self, project: Project, source: Source) -> None:
        self._project, self._source = project, source
        self._past = project.past(source)

    @cached_property
    def features(self) -> MethodFeatures:
        return MethodFeatures(Snapshot(self._past, self._past.moment))

    @cached_property
    def model(self) -> ProjectModel:
        project, past = self._project, self._past
        as_of = training_moment(past.moment)
        positions = self._training_positions(as_of)
        key = fingerprint(project.rules_key, as_of.commit_id, positions, past.conventions)
        if entry := project.cache.read("models", key):
            return ProjectModel.unpack(entry)
        model = train(past, as_of, positions, project.progress)
        project.cache.write("models", key, model.pack(), keep=_KEPT_MODELS)
        return model

    def risks(self) -> MethodRisks:
        features, calibration = self.features, self.model.calibration
        statements, log_density = features.snapshot.statements, self.model.predict(features.matrix())
        expected = calibration.expected(log_density, statements, features.activity.fixes_per_year)
        return MethodRisks(expected, calibration.probability(expected, statements), score(expected, statements))

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.features, self.model.contributions, self._read_clauses)

    def reasons(self, methods: Rows) -> Iterator[list[tuple[str, str]]]:
        """For each method, the text of each reason and the subject that it quotes, if any."""
        reasons = self.explainer.reasons(methods)
        quoted = [reason_to_quote(of_method) for of_method in reasons]
        texts = messages(self._project.repo, {reason.commit for reason in quoted if reason and reason.commit})
        for of_method, chosen in zip(reasons, quoted, strict=True):
            subject = texts[chosen.commit].subject if chosen and chosen.commit else ""
            yield [(reason.text, subject if reason is chosen else "") for reason in of_method]

    def _training_positions(self, as_of: Moment) -> list[int]:
        """Placing the tags takes a walk, so its result is kept too. A new tag then seldom costs a new model."""
        project = self._project
        key = fingerprint(project.history_key, as_of.commit_id, project.tags, project.settings.release_tags)
        if entry := project.cache.read("snapshots", key):
            return list(entry.values)
        positions = training_positions(as_of, snapshots(as_of.calendar, project.releases(as_of)))
        project.cache.write("snapshots", key, Entry(positions), keep=_KEPT_MODELS)
        return positions

    def _read_clauses(self, methods: Sequence[int]) -> dict[int, bytes]:
        rows = self.features.snapshot.rows[list(methods)]
        listed = [*located(self._project, self._past.moment, rows).methods()]
        sources = read_sources(self._project, self._source, (method.path for method in listed))
        counts = self._past.history.versions.clauses[rows].tolist()
        return {
            position: _clauses_of(method, sources[method.path], count)
            for position, method, count in zip(methods, listed, counts, strict=True)
        }


def _clauses_of(method: Method, source: bytes, clause_count: int) -> bytes:
    """Most methods can be parsed from their own lines, which is quicker. Digest and count show whether that worked."""
    own_lines = "\n".join(text_lines(source)[method.start_line - 1 : method.end_line]).encode()
    for text in (own_lines, source):
        with suppress(UnreadableError):
            for parsed in language_in(method.path, source).reader.read_outline(text).methods.values():
                if parsed.digest == int(method.digest, 16) and len(parsed.clauses.split(b"\n")) == clause_count:
                    return parsed.clauses
    return b""
