"""Decides which commits are fixes at one moment. Each step overrules those before it."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from gitfault.history.columns import Floats, Mask, UntypedArray
from gitfault.history.moment import Moment
from gitfault.labels.fixes import kin
from gitfault.labels.fixes.case import Case
from gitfault.labels.fixes.classifier import THRESHOLD
from gitfault.labels.fixes.issues import Issue


class Ground(IntEnum):
    MESSAGE = 0
    NO_CODE = 1
    SWEEPING = 2
    TRACKER = 3
    REVERTED = 4
    PATTERN = 5
    LISTED = 6


@dataclass(slots=True)
class Judgement:
    confidence: Floats
    ground: UntypedArray
    counted: Floats = field(init=False)  # the confidence, but 0 for all copies of a commit except one
    witness: dict[int, int] = field(default_factory=dict)  # the merge or revert that decided
    issue: dict[int, Issue] = field(default_factory=dict)
    same_as: dict[int, int] = field(default_factory=dict)

    def decide(self, commit: int, confidence: float, ground: Ground, witness: int) -> None:
        self.confidence[commit], self.ground[commit] = confidence, ground
        self.witness[commit] = witness


def judge(case: Case, moment: Moment) -> Judgement:
    table, known = case.readings.table, moment.known
    ground = np.where(case.ships, np.where(table["sweeping"], Ground.SWEEPING, Ground.MESSAGE), Ground.NO_CODE)
    ground[case.may_fix & case.sources.has_pattern] = Ground.PATTERN
    judgement = Judgement(case.own_chances * known * (not case.sources.has_pattern), ground.astype(np.uint8))
    if not case.sources.has_pattern:
        _hear_merges(case, known, judgement)
    _hear_tracker(case, moment, judgement)
    for revert, commit in case.reverts:
        if known[revert]:
            judgement.decide(commit, 0, Ground.REVERTED, revert)
    _hear_user(case, known, judgement)
    _count_copies_once(case, moment, judgement)
    return judgement


def _hear_merges(case: Case, known: Mask, judgement: Judgement) -> None:
    for merge, commit, chance in case.chances_by_merge:
        if known[merge] and chance > judgement.confidence[commit]:
            judgement.decide(commit, chance, Ground.MESSAGE, merge)


def _hear_tracker(case: Case, moment: Moment, judgement: Judgement) -> None:
    is_present = moment.commit_id == case.sources.overtaken_head
    # A commit's own word on its issue comes last, and so wins over its merge's.
    merges = [merge for merge in reversed(case.branches) if merge in case.readings.issues]
    for speaker in (*merges, *(commit for commit in case.readings.issues if case.may_fix[commit])):
        issues = case.issues(speaker) if moment.known[speaker] else []
        heard = [issue for issue in issues if is_present or (issue.settled or issue.reported or 0) <= moment.time]
        fixed = [issue for issue in heard if issue.says_fix]
        if fixed or (heard and len(heard) == len(issues) and all(issue.says_fix is False for issue in heard)):
            for commit in case.branches.get(speaker, [speaker]):
                if case.may_fix[commit]:
                    judgement.decide(commit, bool(fixed), Ground.TRACKER, speaker)
                    judgement.issue[commit] = (fixed or heard)[0]


def _hear_user(case: Case, known: Mask, judgement: Judgement) -> None:
    history, matches = case.moment.history, case.readings.table["matches"]
    for speaker in np.flatnonzero(matches & known).tolist():
        branch = case.branches.get(speaker, []) if speaker in history.other_parents else [speaker]
        if speaker in branch or not matches[branch].any():
            for commit in branch:
                judgement.decide(commit, 1, Ground.PATTERN, speaker)
    for confidence, prefixes in ((1, case.settings.fixes), (0, case.settings.not_fixes)):
        for speaker in case.listed(prefixes):
            brought = kin.brought_in(history, speaker) if speaker in history.other_parents else []
            for commit in ([one for one in brought if case.ships[one]] or [speaker]) if known[speaker] else ():
                judgement.decide(commit, confidence, Ground.LISTED, speaker)


def _count_copies_once(case: Case, moment: Moment, judgement: Judgement) -> None:
    """The oldest copy is the original, but the first to arrive counts: later merges then move no fix in time."""
    confidence, history = judgement.confidence, moment.history
    judgement.counted = confidence.copy()
    stands = (confidence > 0).tolist()
    for group in kin.groups([(one, other) for one, other in case.copies if stands[one] and stands[other]]):
        fixes = [commit for commit in group if confidence[commit] >= THRESHOLD] or list(group)
        by_age = sorted(fixes, key=lambda commit: (history.commits.time[commit], history.ids[commit]))
        judgement.same_as |= dict.fromkeys(by_age[1:], by_age[0])
        judgement.counted[list(group - {min(by_age, key=moment.entered.__getitem__)})] = 0
