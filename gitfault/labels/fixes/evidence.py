"""Weighs all evidence on each commit, using at each moment only what was known by then."""

from dataclasses import dataclass

import numpy as np

from gitfault.git.repository import Repository
from gitfault.history.columns import Floats, UntypedArray
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY
from gitfault.labels.fixes.case import Case
from gitfault.labels.fixes.classifier import THRESHOLD
from gitfault.labels.fixes.issues import Tracker
from gitfault.labels.fixes.judgement import Judgement, judge
from gitfault.labels.fixes.readings import read_commits
from gitfault.labels.fixes.reasons import refuse_unmatched, why
from gitfault.labels.fixes.sources import Sources
from gitfault.settings import Settings
from gitfault.storage.cache import Cache, fingerprint


@dataclass(frozen=True, slots=True)
class Fix:
    commit: int
    confidence: float
    witness: int  # the commit whose message decided: itself, its merge or its revert
    same_as: int | None  # the commit of which it is a copy


def evidence_key(repo: Repository, settings: Settings) -> str:
    """Fingerprint all that `FixEvidence` depends on besides the history and the settings, without loading either."""
    sources = Sources(repo, settings, Cache.of(repo))
    return fingerprint(sources.key, sources.overtaken_head)


class FixEvidence:
    """Answers for the moment that it was gathered at, and for every earlier one on its mainline."""

    def __init__(self, repo: Repository, moment: Moment, settings: Settings, cache: Cache) -> None:
        sources = Sources(repo, settings, cache)
        self._case = Case(moment, read_commits(repo, moment, sources, cache), sources, settings)
        self._judgements: dict[int, Judgement] = {}
        if sources.exports and moment.commit_id == sources.head:
            refuse_unmatched(repo, self._case)

    def likelihoods(self, moment: Moment) -> Floats:
        """For each commit, the chance that it is a fix, also below THRESHOLD. A copy or an unknown commit has 0."""
        return self._judged(moment).counted.copy()

    def fixes(self, moment: Moment) -> list[Fix]:
        """Every commit taken for a fix, copies too."""
        commits = np.flatnonzero(self._judged(moment).confidence >= THRESHOLD)
        return [self.verdict(commit, moment) for commit in commits.tolist()]

    def verdict(self, commit: int, moment: Moment) -> Fix:
        """The judgement on any known commit, fix or not."""
        judgement = self._judged(moment)
        confidence = float(judgement.confidence[commit])
        return Fix(commit, confidence, judgement.witness.get(commit, commit), judgement.same_as.get(commit))

    def why(self, commit: int, moment: Moment, testimony: str) -> str:
        """Put a verdict into words. `testimony` is the message of its witness."""
        return why(self._case, self._judged(moment), commit, testimony)

    @property
    def tracker(self) -> Tracker:
        """The issues of the user's exports, in their last state."""
        return self._case.sources.tracker

    def report_times(self) -> UntypedArray:
        """For each commit, when the fault that it mends was reported, or 0. Nothing later can have induced it."""
        case = self._case
        times = np.zeros(len(case.moment.history.ids), np.int64)
        for speaker in sorted(case.readings.issues, key=lambda commit: commit not in case.readings.brings):
            # A report that is younger than its fix was imported from another tracker, or filed for the record.
            latest = case.moment.times[speaker] + DAY
            reports = [i.reported for i in case.issues(speaker) if i.is_bug and i.reported and i.reported <= latest]
            if reports and case.moment.known[speaker]:
                commits = case.readings.brings.get(speaker, [speaker])
                earlier = times[commits] if speaker in case.readings.brings else 0
                times[commits] = np.maximum(earlier, max(reports))
        return times

    def _judged(self, moment: Moment) -> Judgement:
        if moment.position not in self._judgements:
            self._judgements[moment.position] = judge(self._case, moment)
        return self._judgements[moment.position]
