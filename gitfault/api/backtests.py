"""How well would the list have done on our own past?"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from gitfault.api.opening import Location, Options, open_at
from gitfault.backtesting import judging
from gitfault.backtesting.pushes import judge_pushes
from gitfault.backtesting.results import Backtest, HookTest
from gitfault.backtesting.schedule import PUSHES, RELEASES, commits_to_push, releases_to_test
from gitfault.backtesting.trials import PastRanking, Trial
from gitfault.errors import InputError, UsageError
from gitfault.git.repository import Repository
from gitfault.history.moment import Moment, day_of
from gitfault.labels.faults import FaultLabels
from gitfault.pipeline import notes
from gitfault.pipeline.assessing import assess_each
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.project import Project
from gitfault.processes import in_other_process, usable_cores
from gitfault.progress import no_progress
from gitfault.settings import Settings
from gitfault.storage.cache import Entry, fingerprint

_KEPT_RANKINGS = 40
_KEPT_REPLAYS = 4
_COMMITS_WORTH_A_PROCESS = 1000


def backtest(
    path: Location = ".",
    *,
    at: str | None = None,
    releases: int = RELEASES,
    pushes: int = PUSHES,
    **options: Unpack[Options],
) -> Backtest:
    """Rank at up to `releases` past releases with what was known then, and score against the next year's fixes.

    Also replay up to `pushes` past commits to test the hook.
    """
    if releases < 1 or pushes < 0:
        raise UsageError(
            f"releases is {releases} and pushes is {pushes}", hint="Ask for 1 release or more, and 0 pushes or more."
        )
    project, source = open_at(path, at, options)
    commit = project.resolve(source).base
    with _replaying_meanwhile(project, commit, pushes):
        forecast = Forecaster(project, commit).forecast  # It refuses a repository with nothing to rank.
        result = backtest_list(project, commit, releases)
    hook = replay_pushes(project, commit, pushes)
    return replace(result, hook=hook, notes=(*notes.on_forecast(project, forecast), *result.notes))


def backtest_list(project: Project, commit: str, most_releases: int = RELEASES) -> Backtest:
    past = project.past(commit)
    now, fault_labels, tagged = past.moment, FaultLabels(past), project.releases(past.moment)
    rankings, failures = _rank_each(project, releases_to_test(now, tagged, most_releases))
    moments = [moment for moment, _ in rankings]
    trials = [
        Trial.of(ranking, fault_labels, moment, following, now)
        for (moment, ranking), following in zip(rankings, [*moments, now][1:], strict=True)
    ]
    names = {release.position: release.name for release in tagged}
    rules, fixes = judging.performances(trials), sum(trial.fixes_before_next for trial in trials)
    return Backtest(
        commit=commit,
        verdict=judging.verdict(rules, fixes),
        releases=tuple(
            judging.summarise(names.get(at.position), at, trial)
            for at, trial in zip(moments, trials, strict=True)
            if len(trial.methods)
        ),
        fixes=fixes,
        rules=rules,
        rival=judging.best_rival(rules),
        expected_share=judging.expected_share(trials),
        calibration=tuple(judging.calibration(trials)),
        prior_saw_project=any(ranking.prior_saw_project for _, ranking in rankings),
        notes=tuple(failures),
    )


def ranking_at(project: Project, commit: str) -> PastRanking | None:
    """Rank as `rank --at` does, with the settings of that commit. None if it has no production method."""
    then = project.as_at(commit)
    forecaster = Forecaster(then, commit)
    if entry := project.cache.read("past-rankings", forecaster.key):
        return PastRanking.unpack(entry)
    past = then.past(commit)
    if not len(past.methods(past.moment)):
        return None
    estimator = forecaster.estimator
    ranking = PastRanking.of(estimator.features.snapshot, estimator.risks(), estimator.model.summary.prior_saw_project)
    project.cache.write("past-rankings", forecaster.key, ranking.pack(), keep=_KEPT_RANKINGS)
    return ranking


def replay_pushes(project: Project, head: str, most: int) -> HookTest | None:
    """Each commit gets what `check COMMIT^!` would say with today's settings, and without reviewed marks."""
    past = project.past(head)
    commits = commits_to_push(past.moment, most)
    if not commits:
        return None
    ids, warn, key = past.history.ids, project.settings.warn, _replay_key(project, past.moment, commits)
    if not (entry := project.cache.read("pushes", key)):
        assessments = assess_each(project, head, commits)
        entry = Entry([ids[commit] for commit, assessment in assessments if len(assessment.to_warn_about(warn))])
        project.cache.write("pushes", key, entry, keep=_KEPT_REPLAYS)
    warned = set(entry.values)
    return judge_pushes(past, commits, np.array([ids[commit] in warned for commit in commits]))


def _replay_key(project: Project, now: Moment, commits: Sequence[int]) -> str:
    return fingerprint(project.rules_key, project.settings.warn, [now.history.ids[commit] for commit in commits])


@contextmanager
def _replaying_meanwhile(project: Project, head: str, most: int) -> Iterator[None]:
    """The pushes take as long as the releases, so a second core puts their result into the cache meanwhile."""
    now = project.past(head).moment
    commits = commits_to_push(now, most)
    is_worth_it = commits and now.known.sum() >= _COMMITS_WORTH_A_PROCESS and (project.jobs or usable_cores()) > 1
    if not is_worth_it or project.cache.read("pushes", _replay_key(project, now, commits)):
        yield
        return
    with in_other_process(partial(_replay_quietly, project.repo, project.settings, head, most)):
        yield
        project.progress("Judging commits", 0, len(commits))
    project.progress("Judging commits", len(commits), len(commits))


def _replay_quietly(repo: Repository, settings: Settings, head: str, most: int) -> None:
    project = Project(repo, settings, jobs=1, progress=no_progress)
    if project.has_mined(head):  # Otherwise the cache can't be written, and the result would be lost.
        replay_pushes(project, head, most)


def _rank_each(project: Project, moments: Sequence[Moment]) -> tuple[list[tuple[Moment, PastRanking]], list[str]]:
    """A mistake in an old commit's settings can't be corrected any more, so it costs only that release."""
    rankings, failures = [], []
    for done, moment in enumerate(moments):
        project.progress("Ranking at past releases", done, len(moments))
        try:
            if ranking := ranking_at(project, moment.commit_id):
                rankings.append((moment, ranking))
        except InputError as error:
            failures.append(f"the release of {day_of(moment.time)} is left out of the backtest: {error}")
    project.progress("Ranking at past releases", len(moments), len(moments))
    return rankings, failures
