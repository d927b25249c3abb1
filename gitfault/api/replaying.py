"""Replays past commits as pushes, to see on which the hook would have warned."""

import numpy as np

from gitfault.api.assessing import assess_each
from gitfault.api.project import Project
from gitfault.backtesting.pushes import judge_pushes
from gitfault.backtesting.results import HookTest
from gitfault.backtesting.schedule import commits_to_push
from gitfault.storage.cache import Entry, fingerprint

_KEPT_REPLAYS = 4


def replay_pushes(project: Project, head: str, most: int) -> HookTest | None:
    """Each commit gets what `check COMMIT^!` would say with today's settings, and without reviewed marks."""
    past = project.past(head)
    commits = commits_to_push(past.moment, most)
    if not commits:
        return None
    ids, warn = past.history.ids, project.settings.warn
    key = fingerprint(project.rules_key, warn, [ids[commit] for commit in commits])
    if not (entry := project.cache.read("pushes", key)):
        assessments = assess_each(project, head, commits)
        entry = Entry([ids[commit] for commit, assessment in assessments if len(assessment.to_warn_about(warn))])
        project.cache.write("pushes", key, entry, keep=_KEPT_REPLAYS)
    warned = set(entry.values)
    return judge_pushes(past, commits, np.array([ids[commit] in warned for commit in commits]))
