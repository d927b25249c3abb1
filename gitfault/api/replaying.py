"""Replays past commits as pushes, to see on which the hook would have warned."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gitfault.api.forecasting import Forecaster
from gitfault.api.project import Project
from gitfault.backtesting.pushes import judge_pushes
from gitfault.backtesting.results import HookTest
from gitfault.backtesting.schedule import commits_to_push
from gitfault.errors import InputError
from gitfault.history.columns import among
from gitfault.model.threshold import warning_score
from gitfault.review.budget import BudgetSpec
from gitfault.review.changes import differing
from gitfault.review.warning import threshold_among, warned_about
from gitfault.storage.cache import Entry, fingerprint

_KEPT_REPLAYS = 4


def replay_pushes(project: Project, head: str, most: int) -> HookTest | None:
    past = project.past(head)
    history, commits = past.history, commits_to_push(past.moment, most)
    if not commits:
        return None
    # An answer depends on its own commit's past alone. The first commit's key stands for the rules and the tags.
    key = fingerprint(Forecaster(project, history.ids[past.moment.mainline[0]]).key, project.settings.budget)
    entry = project.cache.read("pushes", key)
    warned: dict[str, bool] = entry.values if entry else {}
    lacking = [
        commit for commit in commits if history.commits.production_files[commit] and history.ids[commit] not in warned
    ]
    try:
        for done, commit in enumerate(lacking):
            project.progress("Replaying past pushes", done, len(lacking))
            tip, base = history.ids[commit], history.ids[history.first_parents[commit]]
            with suppress(InputError):  # The hook, too, is quiet if the base's settings can't be used.
                warned[tip] = warns(project, tip, base)
    finally:  # Ctrl-C keeps the finished work.
        if lacking:
            project.cache.write("pushes", key, Entry(warned), keep=_KEPT_REPLAYS)
    project.progress("Replaying past pushes", len(lacking), len(lacking))
    return judge_pushes(past, commits, np.array([warned.get(history.ids[commit], False) for commit in commits]))


def warns(project: Project, commit: str, base: str) -> bool:
    """What `check BASE..COMMIT` would say without reviewed marks. It skips the places and reasons, which cost most."""
    then = project.as_at(base)
    history = then.mine([commit, base])
    before = then.past(base)
    after = replace(before, moment=then.moment(commit))
    changed = history.versions.id[after.methods(after.moment)[differing(after, [before.moment])]]
    touched = among(history.versions.id[before.methods(before.moment)], changed)
    if not touched.any():
        return False
    forecaster = Forecaster(then, base)
    *_, scores = forecaster.estimate()
    features, budget_spec = forecaster.features, BudgetSpec.from_setting(then.settings.budget)
    threshold = threshold_among(scores, features.snapshot.statements, warning_score(features, scores), budget_spec)
    return bool(warned_about(scores[touched].tolist(), threshold))
