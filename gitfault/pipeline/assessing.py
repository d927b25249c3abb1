"""Judges changes. All that it needs of the project's past is in one checkpoint for each quarter, which it keeps."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from gitfault.history.columns import Floats, Mask, Rows
from gitfault.history.conventions import Conventions
from gitfault.history.edits import Edits, commits_since, edited_versions
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE, ChangeKind, History
from gitfault.labels.induced import fixes_among
from gitfault.labels.past import LabelledPast
from gitfault.model.change.checkpoint import Checkpoint, standing_risk
from gitfault.model.forecast import Forecast
from gitfault.model.learner import training_moment
from gitfault.pipeline.changes import located
from gitfault.pipeline.project import Project, Source
from gitfault.review.assessment import Assessment
from gitfault.review.changes import differing
from gitfault.storage.cache import Entry, fingerprint

_KEPT_CHECKPOINTS = 24


def assess(project: Project, source: Source, bases: Sequence[str]) -> Assessment:
    """Judge what `source` has and the commits `bases` lack, by what was known when the first base's quarter began."""
    project.mine([project.resolve(source).base, *bases])
    past, before = project.past(source), [project.moment(base) for base in bases]
    history, tip, files = past.history, past.moment, past.production_files(past.moment)
    rows = tip.live_versions[np.isin(history.versions.path[tip.live_versions], files.path[files.skipped == NONE])]
    commits = commits_since(tip, before)
    if commits.sum() == 1 and len(history.parents(tip.commit)) < 2:
        edits = Edits.of_commits(history, np.intersect1d(rows, edited_versions(history, commits)))
    else:
        rows = rows[commits[history.versions.commit[rows]]]
        edits = Edits.of_range(tip, before, rows[differing(history, rows, before)])
    checkpoint = checkpoint_for(project, before[0]) if before and len(edits) else Checkpoint.empty()
    return Assessment(edits, checkpoint, fixes_among(past, edits.related_commits))


def assess_each(project: Project, tip: str, commits: Sequence[int]) -> Iterator[tuple[int, Assessment]]:
    """Judge those of these ancestors of `tip` that change production code, as `assess` would, but sharing the work."""
    past = project.past(tip)
    history, now = past.history, past.moment
    chosen = np.isin(np.arange(len(history.ids)), commits)
    versions = history.versions
    rows = np.flatnonzero(chosen[versions.commit] & (versions.change & (ChangeKind.CODE | ChangeKind.REMOVED) > 0))
    is_fix = fixes_among(past, Edits.of_commits(history, rows).related_commits)
    changing = sorted(set(versions.commit[rows].tolist()), key=lambda commit: (now.times[commit], history.ids[commit]))
    quarters: dict[str, _Quarter] = {}
    for done, commit in enumerate(changing):
        project.progress("Judging commits", done, len(changing))
        parents = sorted(history.parents(commit), key=lambda parent: -now.times[parent])  # as in `COMMIT^!`
        if len(parents) != 1:
            assessment = assess(project, history.ids[commit], [history.ids[parent] for parent in parents])
            yield from [(commit, assessment)] if len(assessment.edits) else ()
            continue
        base = _moment_of(now, parents[0])
        start = training_moment(base).commit_id
        if start not in quarters:
            quarters[start] = _Quarter(project, history, base)
        own = rows[versions.commit[rows] == commit]
        if len(own := own[quarters[start].is_production(commit, own)]):
            edits = Edits.of_commits(history, own[versions.change[own] & ChangeKind.CODE > 0])
            yield commit, Assessment(edits, quarters[start].checkpoint, is_fix)
    project.progress("Judging commits", len(changing), len(changing))


def checkpoint_for(project: Project, base: Moment) -> Checkpoint:
    """Read or make the checkpoint by which changes on top of `base` are judged."""
    commit = training_moment(base).commit_id
    key = fingerprint(project.rules_key, commit)
    if entry := project.cache.read("checkpoints", key):
        return Checkpoint.unpack(entry)
    conventions = Conventions.read(project.repo, commit, None)
    past = LabelledPast(project.repo, project.settings, conventions, project.moment(commit), project.cache)
    checkpoint = Checkpoint.at(past, partial(_standing_risk, project, past))
    project.cache.write("checkpoints", key, checkpoint.pack(), keep=_KEPT_CHECKPOINTS)
    return checkpoint


class ChangeForecaster:
    """Answers as a `Forecaster` does, for the methods that a change adds or edits."""

    def __init__(self, project: Project, source: Source, bases: Sequence[str]) -> None:
        self._project, self._source = project, source
        self.assessment = assess(project, source, bases)

    @cached_property
    def forecast(self) -> Forecast:
        assessment, moment = self.assessment, self._project.past(self._source).moment
        return assessment.forecast(moment.commit_id, located(self._project, moment, assessment.versions))

    def reasons(self, ranks: Sequence[int], edit_subject: Callable[[str], str] = str) -> list[list[str]]:
        """No reason of a change quotes a subject, so there is none to edit."""
        return self.assessment.reasons(ranks)


class _Quarter:
    """What the commits of one quarter share."""

    def __init__(self, project: Project, history: History, base: Moment) -> None:
        self._project, self._history = project, history
        self.checkpoint = checkpoint_for(project, base)
        self._is_production: dict[int, bool] = {}

    def is_production(self, commit: int, rows: Rows) -> Mask:
        """Reading the build for every commit would be slow, so it is read again only when a new file comes."""
        versions = self._history.versions.take(rows)
        if not self._is_production or set(versions.path[versions.clauses > 0].tolist()) - self._is_production.keys():
            past = self._project.past(self._history.ids[commit])
            self._is_production |= dict.fromkeys(past.moment.live_files.path.tolist(), False)
            self._is_production |= dict.fromkeys(past.production_files(past.moment).path.tolist(), True)
        return np.array([self._is_production.get(path, True) for path in versions.path.tolist()])


def _moment_of(descendant: Moment, commit: int) -> Moment:
    position = int(descendant.entered[commit])
    is_on_mainline = descendant.mainline[position] == commit
    return descendant.back_at(position) if is_on_mainline else Moment.of(descendant.history, commit)


def _standing_risk(project: Project, past: LabelledPast, moment: Moment) -> Floats:
    """Later checkpoints need it again, and it is most of their cost."""
    key = fingerprint(project.rules_key, moment.commit_id, past.conventions)
    if entry := project.cache.read("standing", key):
        return np.frombuffer(entry.buffers[0])
    log_density = standing_risk(past, moment)
    project.cache.write("standing", key, Entry(None, [log_density.tobytes()]), keep=_KEPT_CHECKPOINTS)
    return log_density
