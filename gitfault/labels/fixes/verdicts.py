"""Decides which commits are bug fixes at a moment, with only what was known by then, and gives the reason."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import numpy as np

from gitfault.errors import InputError
from gitfault.git.commits import messages
from gitfault.git.repository import Repository
from gitfault.history.columns import Floats, Ints, Mask
from gitfault.history.moment import Moment
from gitfault.history.tables import DAY
from gitfault.labels.fixes import relations
from gitfault.labels.fixes.classifier import THRESHOLD, UNIT, chances
from gitfault.labels.fixes.evidence import EvidenceReader
from gitfault.labels.fixes.glossary import look_up
from gitfault.labels.fixes.messages import bug_words, parse_message
from gitfault.labels.trackers import Issue, named_ids
from gitfault.settings import Settings
from gitfault.storage.cache import Cache

_MOST_COMMITS_OF_A_FIX = 4  # A branch that changes code more often holds other work too.
_MERGE_PENALTY = UNIT // 2  # A merge's message is about the whole branch, not about each of its commits.
_LATEST_REPORT = 3 * DAY  # after its fix, since a date without time and zone can be read two days late
_RECENT_COMMITS = 500


@dataclass(frozen=True, slots=True)
class FixVerdict:
    commit: int
    confidence: float  # that it is a bug fix
    deciding_commit: int  # whose message decided: the commit itself, its merge or its revert
    same_as: int | None  # the commit of which it is a copy
    by_settings: bool  # The user's pattern or lists decided.


class _Rule(Enum):
    MESSAGE = auto()
    TRACKER = auto()
    REVERT = auto()
    PATTERN = auto()
    LIST = auto()


@dataclass(slots=True)
class _Decisions:
    """All verdicts at one moment. The dictionaries hold only commits that their own message did not decide."""

    confidence: Floats
    rule: dict[int, _Rule] = field(default_factory=dict)
    deciding_commit: dict[int, int] = field(default_factory=dict)
    issue: dict[int, Issue] = field(default_factory=dict)
    same_as: dict[int, int] = field(default_factory=dict)
    uncounted_copies: list[int] = field(default_factory=list)

    def set(self, commit: int, confidence: float, rule: _Rule, deciding_commit: int) -> None:
        self.confidence[commit] = confidence
        self.rule[commit] = rule
        self.deciding_commit[commit] = deciding_commit


class FixLabels:
    """Answers for the moment that it was made for, and for every earlier one on its mainline."""

    def __init__(self, repo: Repository, moment: Moment, settings: Settings, cache: Cache) -> None:
        self._latest, self._history, self._settings = moment, moment.history, settings
        self._reader = EvidenceReader(repo, settings, cache)
        self._facts, self._references = self._reader.read_all(moment)
        self._changes_product = self._facts.changes_product & moment.known
        self._can_be_fix = self._facts.can_be_fix() & moment.known
        self._own_chances = self._facts.classifier_chances() * moment.known
        self._finder = relations.CommitFinder(moment)
        self._decisions: dict[int, _Decisions] = {}
        self.tracker = self._reader.tracker  # with each issue in its last state
        if self.tracker.exports and moment.commit_id == self._reader.head:
            self._refuse_unused_exports(repo)

    def likelihoods(self, moment: Moment) -> Floats:
        """For each commit, the chance that it is a fix, also below THRESHOLD. A copy or an unknown commit has 0."""
        decisions = self._decided(moment)
        likelihoods = decisions.confidence.copy()
        likelihoods[decisions.uncounted_copies] = 0
        return likelihoods

    def fixes(self, moment: Moment) -> list[FixVerdict]:
        """Every commit that counts as a fix, copies too."""
        commits = np.flatnonzero(self._decided(moment).confidence >= THRESHOLD)
        return [self.verdict(commit, moment) for commit in commits.tolist()]

    def verdict(self, commit: int, moment: Moment) -> FixVerdict:
        """For any known commit, fix or not."""
        decisions = self._decided(moment)
        return FixVerdict(
            commit=commit,
            confidence=float(decisions.confidence[commit]),
            deciding_commit=decisions.deciding_commit.get(commit, commit),
            same_as=decisions.same_as.get(commit),
            by_settings=decisions.rule.get(commit) in (_Rule.PATTERN, _Rule.LIST),
        )

    def report_times(self) -> Ints:
        """For each commit, when the bug that it fixes was reported, or 0. Nothing later can have caused that bug."""
        times = np.zeros(len(self._history.ids), np.int64)
        # Merges come first, so that a commit's own issue wins.
        for commit in sorted(self._references.issues, key=lambda commit: commit not in self._merged):
            # A report that is younger than its fix was imported from another tracker, or filed for the record.
            latest = self._latest.times[commit] + _LATEST_REPORT
            reports = [issue.reported for issue in self._issues(commit) if issue.is_bug and issue.reported]
            reported = max((time for time in reports if time <= latest), default=0)
            if reported and commit in self._merged:
                times[self._merged[commit]] = np.maximum(times[self._merged[commit]], reported)
            elif reported and self._latest.known[commit]:
                times[commit] = reported
        return times

    def reason(self, verdict: FixVerdict, moment: Moment, message: str) -> str:
        """Put a verdict into words. `message` is that of its deciding commit."""
        decisions, commit, is_fix = self._decided(moment), verdict.commit, verdict.confidence >= THRESHOLD
        is_own, short_id = verdict.deciding_commit == commit, self._history.ids[verdict.deciding_commit][:10]
        source = "its message" if is_own else f"its merge {short_id}"
        rule = decisions.rule.get(commit)
        if rule is _Rule.LIST:
            return f"the settings list {'it' if is_own else source} as {'a' if is_fix else 'no'} fix"
        if rule is _Rule.REVERT:
            return f"{short_id} reverted it"
        if rule is _Rule.TRACKER:
            return f"{source} names {_describe(decisions.issue[commit])}"
        if rule is _Rule.PATTERN:
            return f"{source} matches fault.fixPattern"
        if not is_fix:
            return self._why_no_fix(commit)
        text = parse_message(message, is_merge=not is_own).text
        quoted = ", ".join(f'"{word}"' for word in look_up(text).bug_words or bug_words(text))
        reason = f"{source} says {quoted}" if quoted else f"{source} reads like a fix"
        if self._facts.diff_score[commit] < UNIT // 2:
            return reason
        has_test = self._history.commits.test_files[commit]
        return f"{reason}, and its diff is typical of fixes{' and has a test' if has_test else ''}"

    def _why_no_fix(self, commit: int) -> str:
        if commit in self._history.other_parents:
            return "it is a merge"
        if not self._changes_product[commit]:
            return "it fixes no production code"
        if self._facts.too_large[commit]:
            return "it changes too much to be one bug fix"
        if self._reader.pattern:
            return "its message does not match fault.fixPattern"
        return "its message and diff show no fix"

    def _decided(self, moment: Moment) -> _Decisions:
        """Each step overrules those before it."""
        if moment.position not in self._decisions:
            if self._reader.pattern:  # It replaces the classifier.
                decisions = _Decisions(np.zeros(len(self._facts)))
            else:
                decisions = _Decisions(self._own_chances * moment.known)
                self._apply_merges(decisions, moment.known)
            self._apply_tracker(decisions, moment)
            for revert, commit in self._reverts:
                if moment.known[revert]:
                    decisions.set(commit, 0, _Rule.REVERT, revert)
            self._apply_pattern(decisions, moment.known)
            self._apply_lists(decisions, moment.known)
            self._count_copies_once(decisions, moment)
            self._decisions[moment.position] = decisions
        return self._decisions[moment.position]

    def _apply_merges(self, decisions: _Decisions, known: Mask) -> None:
        for merge, commit, chance in self._fixes_named_by_merges:
            if known[merge] and chance > decisions.confidence[commit]:
                decisions.set(commit, chance, _Rule.MESSAGE, merge)

    def _apply_tracker(self, decisions: _Decisions, moment: Moment) -> None:
        is_present = moment.commit_id == self._reader.head_behind_tracker
        now = moment.observed_until
        # The issues that a commit names itself come last, and so win over those of its merge.
        merges = [merge for merge in reversed(self._branches) if merge in self._references.issues]
        for naming in (*merges, *(commit for commit in self._references.issues if self._can_be_fix[commit])):
            named = self._issues(naming) if moment.known[naming] else []
            known = [issue for issue in named if is_present or issue.known_since <= now]
            fixed = [issue for issue in known if issue.is_fixed_bug]
            if fixed or (named and known == named and all(issue.is_fixed_bug is False for issue in named)):
                for commit in self._branches.get(naming, [naming]):
                    if self._can_be_fix[commit]:
                        decisions.set(commit, bool(fixed), _Rule.TRACKER, naming)
                        decisions.issue[commit] = (fixed or named)[0]

    def _apply_pattern(self, decisions: _Decisions, known: Mask) -> None:
        matches = self._facts.matches_pattern
        for matching in np.flatnonzero(matches & known).tolist():
            if matching not in self._history.other_parents:
                decisions.set(matching, 1, _Rule.PATTERN, matching)
            elif not matches[branch := self._branches.get(matching, [])].any():
                for commit in branch:
                    decisions.set(commit, 1, _Rule.PATTERN, matching)

    def _apply_lists(self, decisions: _Decisions, known: Mask) -> None:
        for confidence, prefixes in ((1, self._settings.fixes), (0, self._settings.not_fixes)):
            for prefix in prefixes:
                found = self._finder.starting_with(prefix)  # One that is absent may be on another branch, or later.
                if len(found) > 1:
                    raise InputError(
                        f"several commits start with {prefix}", hint="Give more of its digits in the settings."
                    )
                for listed in filter(known.__getitem__, found):
                    merged = relations.merged_by(self._history, listed)
                    for commit in [one for one in merged if self._changes_product[one]] or [listed]:
                        decisions.set(commit, confidence, _Rule.LIST, listed)

    def _count_copies_once(self, decisions: _Decisions, moment: Moment) -> None:
        """The oldest copy is the original, but the first to arrive counts: later merges then move no fix in time."""
        confidence, history = decisions.confidence, self._history
        counts = (confidence > 0).tolist()
        for group in relations.connected_groups([pair for pair in self._copies if all(counts[one] for one in pair)]):
            fixes = [commit for commit in group if confidence[commit] >= THRESHOLD] or list(group)
            by_age = sorted(fixes, key=lambda commit: (self._facts.committed[commit], history.ids[commit]))
            original, *copies = by_age
            decisions.same_as |= dict.fromkeys(copies, original)
            decisions.uncounted_copies += group - {min(by_age, key=moment.entered.__getitem__)}

    def _issues(self, commit: int) -> list[Issue]:
        return [self.tracker.issues[position] for position in self._references.issues[commit]]

    @cached_property
    def _merged(self) -> dict[int, list[int]]:
        """For each merge whose message may name a fix, the commits that it brought in."""
        may_name_fix = (self._facts.message_score > 0) | self._facts.matches_pattern
        may_name_fix[list(self._references.issues)] = True
        merges = [merge for merge in self._history.other_parents if may_name_fix[merge] and self._latest.known[merge]]
        return {merge: relations.merged_by(self._history, merge) for merge in merges}

    @cached_property
    def _branches(self) -> dict[int, list[int]]:
        """The same for short branches, with only the commits that change the product. Inner merges come first."""
        merges = sorted(self._merged, key=lambda merge: (len(self._merged[merge]), self._history.ids[merge]))
        branches = {merge: [one for one in self._merged[merge] if self._changes_product[one]] for merge in merges}
        return {merge: branch for merge, branch in branches.items() if 0 < len(branch) <= _MOST_COMMITS_OF_A_FIX}

    @cached_property
    def _fixes_named_by_merges(self) -> list[tuple[int, int, float]]:
        """Merge, commit and chance, for branches in which no commit is a fix by its own message."""
        facts, is_fix = self._facts, (self._own_chances >= THRESHOLD).tolist()
        pairs = [
            (merge, commit)
            for merge, branch in self._branches.items()
            if facts.message_score[merge] > 0 and not any(is_fix[commit] for commit in branch)
            for commit in branch
        ]
        merges, commits = np.array(pairs, np.intp).reshape(-1, 2).T
        scores = facts.message_score[merges] + facts.diff_score[commits] - _MERGE_PENALTY
        chance = chances(scores) * self._can_be_fix[commits]
        chosen = chance >= THRESHOLD
        return list(zip(merges[chosen].tolist(), commits[chosen].tolist(), chance[chosen].tolist(), strict=True))

    @cached_property
    def _copies(self) -> list[relations.Pair]:
        facts = self._facts
        commits = np.flatnonzero(self._changes_product & (facts.change_hash != 0))
        return [
            *self._finder.cited(self._references.picked_from),
            *relations.with_equal_hashes(commits[facts.base_hash[commits] != 0], facts.change_hash ^ facts.base_hash),
            *relations.with_equal_hashes(commits, facts.identity_hash),
        ]

    @cached_property
    def _reverts(self) -> list[relations.Pair]:
        """Each revert with a commit that it takes back. A fix that lands again afterwards counts again."""
        cited = list(self._finder.cited(self._references.reverted))
        merged = [(revert, commit) for revert, one in cited for commit in relations.merged_by(self._history, one)]
        reverts = np.flatnonzero(self._facts.is_revert & self._latest.known)
        undone = relations.with_opposite_hashes(reverts, np.flatnonzero(self._changes_product), self._facts.change_hash)
        pairs = [*cited, *merged, *undone]
        return [(revert, commit) for revert, commit in pairs if relations.arrived_before(self._latest, commit, revert)]

    def _refuse_unused_exports(self, repo: Repository) -> None:
        """An export that no commit refers to is of another project or tracker, and would silently do nothing."""
        known = self._latest.committed.known
        # Exports come in parts, and a part may well hold only issues that led to no commit.
        used = {issue.project for commit in self._references.issues if known[commit] for issue in self._issues(commit)}
        for export in self.tracker.exports:
            if not any(issue.project in used for issue in export.issues):
                held = ", ".join(issue.name for issue in export.issues[:2])
                named = _usual_ids(repo, self._latest.committed)
                raise InputError(
                    f"no commit names an issue of {export.name}: it holds {held}, and the messages name {named}",
                    hint="Export the issues of this project, closed ones too, or remove the setting fault.issues.",
                )


def _describe(issue: Issue) -> str:
    if not issue.is_bug:
        return f"{issue.name}, which the tracker has as {issue.kind!r}"
    return f"{issue.name}, a fixed bug" if issue.is_fixed_bug else f"{issue.name}, a bug that was closed without a fix"


def _usual_ids(repo: Repository, moment: Moment) -> str:
    ids = moment.history.ids
    commits = sorted(np.flatnonzero(moment.known).tolist(), key=lambda commit: (moment.times[commit], ids[commit]))
    texts = messages(repo, [ids[commit] for commit in commits[-_RECENT_COMMITS:]]).values()
    counts = Counter(found for message in texts for found in named_ids(message.text))
    examples = ", ".join(found if "-" in found else f"#{found}" for found, _ in counts.most_common(2))
    return f"ids such as {examples}" if counts else "no ids"
