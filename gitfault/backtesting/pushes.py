"""Judges replayed pushes by the faults that they went on to induce."""

from collections.abc import Sequence

import numpy as np

from gitfault.backtesting.results import HookTest, Pushes, Split
from gitfault.git.commits import messages
from gitfault.history.columns import Floats, Mask
from gitfault.history.moment import day_of
from gitfault.labels.faults import HORIZON
from gitfault.labels.past import LabelledPast
from gitfault.labels.szz import Szz


def judge_pushes(past: LabelledPast, commits: Sequence[int], warned: Mask) -> HookTest:
    """`commits` are given oldest first."""
    inducing, sizes = induced_faults(past, commits), diff_sizes(past)[commits]
    largest = np.zeros(len(commits), bool)
    largest[np.argsort(-sizes, kind="stable")[: warned.sum()]] = True

    def tally(chosen: Mask) -> Pushes:
        return Pushes(int(chosen.sum()), int(inducing[chosen].sum()))

    return HookTest(
        first=day_of(past.moment.times[commits[0]]),
        last=day_of(past.moment.times[commits[-1]]),
        hook=Split(tally(warned), tally(~warned)),
        largest_diffs=Split(tally(largest), tally(~largest)),
        without_code=tally(past.history.commits.production_files[commits] == 0),
    )


def induced_faults(past: LabelledPast, commits: Sequence[int]) -> Mask:
    """For each commit, whether `git fault szz` blames it for a fix that came within a year."""
    ids, times = past.history.ids, past.moment.times
    first, last = times[commits].min(), times[commits].max() + HORIZON
    fixes = [fix.commit for fix in past.fixes.fixes(past.moment) if first <= times[fix.commit] <= last]
    szz, reported, texts = Szz(past), past.fixes.report_times(), messages(past.repo, [ids[fix] for fix in fixes])
    blamed = [
        commit
        for fix in fixes
        for commit in szz.inducers(fix, texts[ids[fix]].text, int(reported[fix]))
        if times[fix] - times[commit] <= HORIZON
    ]
    return np.isin(commits, blamed)


def diff_sizes(past: LabelledPast) -> Floats:
    """For each commit, the clauses of production code that it wrote or erased. Layout and tests would only be noise."""
    versions = past.history.versions
    return np.bincount(versions.commit, versions.written + versions.erased, len(past.history.ids)).astype(float)
