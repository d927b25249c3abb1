"""How well would the list have done on our own past?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from gitfault.api.forecasting import Forecaster
from gitfault.api.opening import Location, Options, open_at
from gitfault.api.project import Project
from gitfault.api.replaying import replay_pushes
from gitfault.backtesting import judging
from gitfault.backtesting.results import Backtest, TestedRelease, day_of
from gitfault.backtesting.schedule import PUSHES, RELEASES, releases_to_test
from gitfault.backtesting.trials import PastRanking, Trial
from gitfault.errors import UsageError
from gitfault.history.faults import Mends
from gitfault.history.moment import Moment

_KEPT_RANKINGS = 40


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
            f"releases is {releases} and pushes is {pushes}", hint="Ask for one release and no pushes at least."
        )
    project, source = open_at(path, at, options)
    commit = project.resolve(source).base
    if not len(project.past(commit).methods(project.past(commit).moment)):
        Forecaster(project, commit).forecast  # noqa: B018  # It raises the error that says what is missing.
    result = backtest_list(project, commit, releases)
    return replace(result, hook=replay_pushes(project, commit, pushes), notes=(*_notes(project),))


def backtest_list(project: Project, commit: str, most_releases: int = RELEASES) -> Backtest:
    past = project.past(commit)
    now, mends, tagged = past.moment, Mends(past), project.releases(past.moment)
    ranked = [*_rank_each(project, releases_to_test(now, tagged, most_releases))]
    following = [*(moment for moment, _ in ranked), now][1:]
    trials = [
        Trial.of(ranking, mends, moment, then, now) for (moment, ranking), then in zip(ranked, following, strict=True)
    ]
    names = {release.position: release.name for release in tagged}
    tested = [(moment, trial) for (moment, _), trial in zip(ranked, trials, strict=True) if len(trial.methods)]
    trials = [trial for _, trial in tested]
    rules, fixes = judging.performances(trials), sum(trial.fixes_before_next for trial in trials)
    return Backtest(
        commit=commit,
        verdict=judging.verdict(rules, fixes),
        releases=tuple(_summary(names.get(moment.position), moment, trial) for moment, trial in tested),
        fixes=fixes,
        rules=rules,
        rival=judging.best_rival(rules),
        expected_share=judging.expected_share(trials),
        calibration=tuple(judging.calibration(trials)),
        prior_saw_project=any(ranking.prior_saw_project for _, ranking in ranked),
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
    snapshot, basis = forecaster.predictors.snapshot, forecaster.model.basis
    ranking = PastRanking.of(snapshot, forecaster.estimate(), basis.prior_saw_project)
    project.cache.write("past-rankings", forecaster.key, ranking.pack(), keep=_KEPT_RANKINGS)
    return ranking


def _rank_each(project: Project, moments: Sequence[Moment]) -> Iterator[tuple[Moment, PastRanking]]:
    for done, moment in enumerate(moments):
        project.progress("Ranking at past releases", done, len(moments))
        if ranking := ranking_at(project, moment.commit_id):
            yield moment, ranking
    project.progress("Ranking at past releases", len(moments), len(moments))


def _summary(name: str | None, moment: Moment, trial: Trial) -> TestedRelease:
    statements, found = int(np.sum(trial.methods["statements"])), judging.found_in(trial)
    return TestedRelease(
        name, moment.commit_id, day_of(moment.time), len(trial.methods), statements, trial.fixes, found
    )


def _notes(project: Project) -> Iterator[str]:
    if project.repo.shallow:
        yield "this clone is shallow, so the older history is missing from the test"
    if project.cache.write_failure:
        yield f"the cache can't be written ({project.cache.write_failure}). Set GITFAULT_CACHE to a folder that can."
