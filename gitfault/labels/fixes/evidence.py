"""What each commit shows by itself. It is read once, and kept in the cache apart from the mined history."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np

from gitfault.errors import InputError
from gitfault.git.commits import Commit, Message, first_parent_changes, messages
from gitfault.git.refs import graph_overrides
from gitfault.git.repository import Repository
from gitfault.history.columns import Column, Floats, Mask, Rows, Table
from gitfault.history.moment import Moment
from gitfault.history.scope import Scope
from gitfault.history.tables import NONE, UNCOMMITTED, History
from gitfault.labels.fixes.classifier import UNIT, chances, shipped_classifier
from gitfault.labels.fixes.diffs import CommitDiffs
from gitfault.labels.fixes.messages import ParsedMessage, bug_words, parse_message
from gitfault.labels.trackers import Tracker
from gitfault.languages import SUFFIXES
from gitfault.settings import Settings
from gitfault.storage.cache import Cache, Entry, fingerprint

_CACHE_KIND = "fixes"
_READ_AHEAD_KIND = "messages"
_MOST_FILES = 25
_MOST_METHODS = 75
_SURE_WITHOUT_A_BUG_WORD = 2 * UNIT
_SURE_WITHOUT_MINED_CODE = UNIT
_SHIPPED_BUT_NOT_MINED = re.compile(r"(?:^|/)src/main/|\.(?:scala|groovy|clj|jsp|jj|g4?|c|cpp)$")


class CommitFacts(Table):
    is_read = Column(np.bool_)
    message_score = Column(np.int32)  # in the classifier's units
    diff_score = Column(np.int32)
    changes_product = Column(np.bool_)  # What a merge or a first commit does to it does not count.
    too_large = Column(np.bool_)  # to be one bug fix
    matches_pattern = Column(np.bool_)
    is_revert = Column(np.bool_)
    committed = Column(np.int64)  # A cherry-pick keeps the author date, so only this tells the original from its copy.
    change_hash = Column(np.int64)  # see `CommitDiffs`
    base_hash = Column(np.int64)
    identity_hash = Column(np.int64)  # of its author date, subject and methods, all of which a cherry-pick keeps

    def can_be_fix(self) -> Mask:
        return self.changes_product & ~self.too_large

    def classifier_chances(self) -> Floats:
        return chances(self.message_score + self.diff_score) * self.can_be_fix()


@dataclass(frozen=True, slots=True)
class References:
    """What messages name, by the commit's row. Most commits have no entry."""

    reverted: dict[int, list[str]] = field(default_factory=dict)  # commit ids, maybe abbreviated
    picked_from: dict[int, list[str]] = field(default_factory=dict)
    issues: dict[int, list[int]] = field(default_factory=dict)  # positions in the tracker

    def add(self, commit: int, message: "_MessageFacts") -> None:
        if message.reverted:
            self.reverted[commit] = message.reverted
        if message.picked_from:
            self.picked_from[commit] = message.picked_from
        if message.issues:
            self.issues[commit] = message.issues


class _MessageFacts(NamedTuple):
    """The part of `CommitFacts` and `References` that needs no mining."""

    score: int
    matches_pattern: bool
    is_revert: bool
    committed: int
    identity_hash: int
    reverted: list[str]
    picked_from: list[str]
    issues: list[int]


class EvidenceReader:
    """Reads commits with what the user adds: a pattern for the messages of fixes, and a tracker's exports."""

    def __init__(self, repo: Repository, settings: Settings, cache: Cache) -> None:
        self._repo, self._cache = repo, cache
        self.pattern = _compile(settings.fix_pattern) if settings.fix_pattern else None
        self.tracker = Tracker.load(repo, settings.issues, cache)
        self.key = fingerprint(settings.fix_pattern, settings.include, self.tracker.key)

    @cached_property
    def head(self) -> str | None:
        return self._repo.find_commit("HEAD")

    @cached_property
    def head_behind_tracker(self) -> str | None:
        """HEAD, if issues were resolved after it. It stands for the present, so it alone may know of them."""
        if not self.tracker.exports or not self.head:
            return None
        latest = max(export.latest_date for export in self.tracker.exports)
        return self.head if latest > messages(self._repo, [self.head])[self.head].authored else None

    @cached_property
    def _cache_key(self) -> str:
        return fingerprint(self.key, graph_overrides(self._repo))

    def read_ahead(self, commits: Sequence[Commit]) -> None:
        """Read the messages of commits that are still being mined, and leave the results for `read_all`."""
        read = self._read_messages({commit.id: len(commit.parents) > 1 for commit in commits})
        self._cache.write(_READ_AHEAD_KIND, self._cache_key, Entry(read), keep=1)

    def read_all(self, moment: Moment) -> tuple[CommitFacts, References]:
        """Return a row for each commit of the history. All that the moment knows are read."""
        history, key = moment.history, self._cache_key
        facts, references = CommitFacts.zeros(len(history.ids)), References()
        if entry := self._cache.read(_CACHE_KIND, key):
            stored = CommitFacts.from_bytes(entry.buffers[0])
            if entry.values["history"] == _checksum(history, len(stored)):
                facts.records[: len(stored)] = stored.records
                references = References(**{name: dict(items) for name, items in entry.values["references"].items()})
        unread = np.flatnonzero(moment.committed.known & ~facts.is_read)
        if len(unread):
            facts.records[unread] = self.read(history, unread, references, self._take_read_ahead()).records
            count = len(history.ids) - (history.ids[-1] == UNCOMMITTED)
            # As pairs, because JSON would turn the keys into text.
            pairs = {one.name: list(getattr(references, one.name).items()) for one in fields(references)}
            values = {"history": _checksum(history, count), "references": pairs}
            self._cache.write(_CACHE_KIND, key, Entry(values, [facts.between(0, count).to_bytes()]), keep=4)
        return facts, references

    def read(
        self, history: History, commits: Rows, references: References, read_ahead: Mapping[str, _MessageFacts]
    ) -> CommitFacts:
        """Return a row for each of these commits, and add what they name to `references`."""
        counts, diffs = history.commits.take(commits), CommitDiffs(history, commits)
        is_merge = np.isin(commits, history.merge_parents.commit)
        has_one_parent = (counts.parent != NONE) & ~is_merge
        has_other_files = counts.other_files > counts.changelog

        facts = CommitFacts.zeros(len(commits))
        facts.is_read = True
        facts.diff_score = shipped_classifier().score_diffs(diffs.features()) * (counts.production_files > 0)
        facts.changes_product = diffs.changes_code() & has_one_parent
        facts.too_large = (counts.production_files > _MOST_FILES) | (diffs.edited_methods() > _MOST_METHODS)
        facts.change_hash, facts.base_hash = diffs.change_hashes(), diffs.base_hashes()
        facts.identity_hash = diffs.signature_hashes()

        # Only the user's pattern can make a fix of a commit that changes just tests, comments or the change log.
        chosen = np.flatnonzero(diffs.changes_code() | has_other_files | is_merge | bool(self.pattern))
        ids = [history.ids[commit] for commit in commits[chosen].tolist()]
        lacking = {
            one: merge for one, merge in zip(ids, is_merge[chosen].tolist(), strict=True) if one not in read_ahead
        }
        by_id = {**read_ahead, **self._read_messages(lacking)}
        read = [by_id[one] for one in ids]
        facts.message_score[chosen] = [message.score for message in read]
        facts.matches_pattern[chosen] = [message.matches_pattern for message in read]
        facts.is_revert[chosen] = [message.is_revert for message in read]
        facts.committed[chosen] = [message.committed for message in read]
        facts.identity_hash[chosen] += np.array([message.identity_hash for message in read], np.int64)
        for commit, message in zip(commits[chosen].tolist(), read, strict=True):
            references.add(commit, message)

        # A fix may lie in a template or in Scala, but most "fixes" without mined code are to the build or the docs.
        names_issue = np.array([commit in references.issues for commit in commits.tolist()], bool)
        seems_fix = (facts.message_score > _SURE_WITHOUT_MINED_CODE) | names_issue
        chosen = np.flatnonzero(seems_fix & has_one_parent & has_other_files & ~facts.changes_product)
        for row, paths in zip(chosen, self._other_paths(history, commits[chosen].tolist()), strict=True):
            facts.changes_product[row] = any(map(_is_shipped, paths))
            facts.too_large[row] |= len(paths) > _MOST_FILES
        return facts

    def _take_read_ahead(self) -> dict[str, _MessageFacts]:
        if not (entry := self._cache.read(_READ_AHEAD_KIND, self._cache_key)):
            return {}
        self._cache.drop(_READ_AHEAD_KIND, self._cache_key)
        return {commit: _MessageFacts(*values) for commit, values in entry.values.items()}

    def _read_messages(self, is_merge: Mapping[str, bool]) -> dict[str, _MessageFacts]:
        """`is_merge` has an entry for each commit to read."""
        texts = messages(self._repo, is_merge).values()
        parsed = [parse_message(message.text, is_merge=is_merge[message.commit]) for message in texts]
        scores = shipped_classifier().score_messages(parsed).tolist()
        return {
            message.commit: _MessageFacts(
                score=0 if is_merge[message.commit] and _is_vague(parts, score) else score,
                matches_pattern=bool(self.pattern and self.pattern(message.text)),
                is_revert=parts.is_revert,
                committed=message.committed,
                identity_hash=_hash_date_and_subject(message),
                reverted=list(parts.reverts),
                picked_from=list(parts.picked_from),
                issues=self.tracker.positions(parts.text) if self.tracker.exports else [],
            )
            for message, parts, score in zip(texts, parsed, scores, strict=True)
        }

    def _other_paths(self, history: History, commits: Sequence[int]) -> list[list[str]]:
        """For each commit, the changed files that are in no language that is mined."""
        ids, parents = history.ids, history.commits.parent
        asked = [Commit(id=ids[row], parents=(ids[parents[row]],), authored=0, author="") for row in commits]
        changes = first_parent_changes(self._repo, asked) if asked else {}
        paths = ([change.path for change in changes.get(commit.id, ())] for commit in asked)
        return [[path for path in changed if not path.endswith(SUFFIXES)] for changed in paths]


def evidence_key(repo: Repository, settings: Settings) -> str:
    """Fingerprint all that the labels depend on besides the history and the settings, without loading the history."""
    reader = EvidenceReader(repo, settings, Cache.of(repo))
    return fingerprint(reader.key, reader.head_behind_tracker)


def own_likelihoods(repo: Repository, history: History, commits: Rows, settings: Settings, cache: Cache) -> Floats:
    """For each of these commits, the chance that it is a bug fix, from that commit alone.

    Nothing later counts: no merge, no revert, and of an issue only its type, because it is resolved after the push.
    """
    reader, references = EvidenceReader(repo, settings, cache), References()
    is_committed = np.array([history.ids[commit] != UNCOMMITTED for commit in commits.tolist()], bool)
    committed = commits[is_committed]
    facts = reader.read(history, committed, references, read_ahead={})
    likelihoods = np.zeros(len(commits))
    likelihoods[is_committed] = _own_likelihoods(reader, settings, history, committed, facts, references)
    return likelihoods


def all_own_likelihoods(repo: Repository, moment: Moment, settings: Settings, cache: Cache) -> Floats:
    """As `own_likelihoods`, with a value for every commit that the moment knows. It reads no commit twice."""
    reader = EvidenceReader(repo, settings, cache)
    facts, references = reader.read_all(moment)
    return _own_likelihoods(reader, settings, moment.history, np.arange(len(facts)), facts, references)


def _own_likelihoods(
    reader: EvidenceReader,
    settings: Settings,
    history: History,
    commits: Rows,
    facts: CommitFacts,
    references: References,
) -> Floats:
    own = np.zeros(len(facts)) if reader.pattern else facts.classifier_chances()
    for row, (commit, can_be_fix) in enumerate(zip(commits.tolist(), facts.can_be_fix().tolist(), strict=True)):
        are_bugs = {reader.tracker.issues[position].is_bug for position in references.issues.get(commit, ())}
        if history.ids[commit].startswith(settings.not_fixes):
            own[row] = 0
        elif history.ids[commit].startswith(settings.fixes) or facts.matches_pattern[row]:
            own[row] = 1
        elif can_be_fix and (True in are_bugs or are_bugs == {False}):
            own[row] = True in are_bugs
    return own


def _compile(pattern: str) -> Callable[[str], object]:
    # The pattern may come with a stranger's repository, and RE2 takes linear time whatever it is given.
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors, options.case_sensitive = False, False
    try:
        return re2.compile(f"(?m){pattern}", options).search
    except (re2.error, UnicodeError) as error:
        complaint = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise InputError(
            f"fault.fixPattern is {pattern!r}, which is no regular expression: {complaint}",
            hint="Use RE2's syntax, which has no lookaround or back references. A config file needs \\\\ for \\.",
        ) from error


def _checksum(history: History, count: int) -> str:
    """Cached rows go by position, so they hold only while the history starts with the same commits, mined alike."""
    ids = "".join(history.ids[:count]).encode()
    return blake2b(ids + history.commits.between(0, count).to_bytes(), digest_size=12).hexdigest()


def _is_vague(merge: ParsedMessage, score: int) -> bool:
    """A likely diff alone must not make a fix of the commits under "Merge branch 'pr/12'"."""
    return 0 < score <= _SURE_WITHOUT_A_BUG_WORD and not bug_words(merge.text)


def _hash_date_and_subject(message: Message) -> int:
    return message.authored << 16 ^ crc32(message.text.partition("\n")[0].encode())


def _is_shipped(path: str) -> bool:
    return bool(_SHIPPED_BUT_NOT_MINED.search(path)) and not Scope.is_test(path)
