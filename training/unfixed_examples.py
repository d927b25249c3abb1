"""Makes the examples from which the confidence of `unfixed` is fitted. A project's own history labels them.

A twin needed a fix too if a later fix made the same edit in it. And where one fix made the same edit in several
methods, one of those edits is taken back, which makes that method a copy that the fix missed.

Most copies are never fixed, so those labels can't tell how often a finding is right. For that, a model read findings
of the training projects, and its answers are in unfixed_labels.csv.
"""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gitfault.git.objects import BlobReader
from gitfault.history.columns import Rows, distinct
from gitfault.history.moment import chain_mask, first_parent_chain, live_versions
from gitfault.history.tables import ChangeKind
from gitfault.labels.fixes import THRESHOLD
from gitfault.languages import language_of
from gitfault.languages.clauses import words_of
from gitfault.languages.outline import Key
from gitfault.pipeline.project import Project
from gitfault.unfixed_copies.confidence import Weights
from gitfault.unfixed_copies.edits import MethodEdits, StatementEdit
from gitfault.unfixed_copies.shortlist import Shortlist, small_changes
from gitfault.unfixed_copies.sources import VersionReader
from gitfault.unfixed_copies.statements import MethodCode, words_in
from gitfault.unfixed_copies.twins import Pairs, TraitReader, TwinIndex

SAMPLED_FIXES = 120  # of each project, whatever became of them
_FIXES_WITH_AN_EDIT_TAKEN_BACK = 40
_MOST_REPEATS = 8  # An edit that is made in more methods is a clean-up of the whole project.
_LARGEST_REPEATING_COMMIT = 60  # in clauses. In a larger one, the same edit is often there by chance.


class Code(NamedTuple):
    key: Key
    clauses: bytes
    file_text: bytes  # cut down to the words that a match can ask about


@dataclass
class Example:
    """One fix, in the code as it left it."""

    project: str
    commit: str
    is_sampled: bool
    edit_taken_back: bool
    missed: set[tuple[int, int]]  # each a change of the fix, and a twin that needed it too
    pairs: Pairs
    # For the pairs on the shortlist: the old and the new code of the fixed method, and the twin's
    code: dict[tuple[int, int], tuple[Code, Code, Code]] = field(default_factory=dict)
    # For a finding that a model read: its pair, and the later commit in which it was found
    read_pair: tuple[int, int] | None = None
    found_at: str | None = None

    def labels(self, pairs: Pairs) -> list[bool]:
        return [pair in self.missed for pair in zip(pairs.changes.tolist(), pairs.twins.tolist(), strict=True)]


class ProjectExamples:
    def __init__(self, name: str, project: Project, blobs: BlobReader) -> None:
        self._name, self._past = name, project.past("HEAD")
        self._history, self._versions = self._past.history, self._past.history.versions
        self._sources = VersionReader(self._past.moment, blobs, {})
        self._traits = TraitReader(self._history)
        is_fix = (self._past.fixes.likelihoods(self._past.moment) >= THRESHOLD) & ~self._past.ignored
        self._made = np.flatnonzero(is_fix[self._versions.commit])

    def examples(self) -> list[Example]:
        made = self._versions.take(self._made)
        fixes = distinct(made.commit[(made.change & ChangeKind.BODY > 0) & (made.signature > 0)])
        sampled = set(fixes[:: max(len(fixes) // SAMPLED_FIXES, 1)].tolist())
        repeated_later, repeated_at_once = self._repeats()
        examples = [
            self._as_it_was(commit, repeated_later.get(commit, []), commit in sampled)
            for commit in sorted(sampled | repeated_later.keys())
        ]
        chance = random.Random(0)
        chosen = chance.sample(sorted(repeated_at_once), min(len(repeated_at_once), _FIXES_WITH_AN_EDIT_TAKEN_BACK))
        examples += [self._with_edit_taken_back(commit, repeated_at_once[commit], chance) for commit in chosen]
        return [example for example in examples if example.is_sampled or example.missed]

    def read_finding(self, label: dict[str, str]) -> Example:
        """`label` is a row of unfixed_labels.csv."""
        history, versions = self._history, self._versions

        def named(rows: Rows, path: str, digest: str) -> int:
            fitting = rows[versions.digest[rows] == int(digest, 16)]
            return next(row for row in fitting.tolist() if history.strings[versions.path[row]] == path)

        made = np.flatnonzero(versions.commit == history.index[label["fix"]])
        live = self._live_at(history.index[label["found_at"]])
        pair = named(made, label["fixed_path"], label["fixed_digest"]), named(live, label["path"], label["digest"])
        missed = {pair} if label["is_fault"] == "1" else set()
        pairs = self._pairs(live, made)
        return Example(self._name, label["fix"], False, False, missed, pairs, {}, pair, label["found_at"])

    def add_code(self, example: Example, weights: Weights) -> Shortlist:
        shortlist = Shortlist.of(example.pairs, self._history, weights)
        sources, commit = self._sources, self._history.index[example.found_at or example.commit]
        for change, twin in zip(shortlist.pairs.changes.tolist(), shortlist.pairs.twins.tolist(), strict=True):
            if example.read_pair not in (None, (change, twin)):
                continue
            is_taken_back = example.edit_taken_back and any(twin == missed for _, missed in example.missed)
            holding_twin = self._history.first_parents[commit] if is_taken_back else commit
            locations = sources.before(change), sources.after(change), sources.at_commit(twin, holding_twin)
            files, codes = [*filter(None, map(sources.file, locations))], [*filter(None, map(sources.code, locations))]
            if len(files) == len(locations):
                clauses = [file.outline.methods[at.key].clauses for file, at in zip(files, locations, strict=True)]
                words = sorted(set(words_of(b" ".join(clauses[1:]))))
                before, after, of_twin = (
                    Code(at.key, own, b" ".join(filter(code.file_text.__contains__, words)))
                    for at, own, code in zip(locations, clauses, codes, strict=True)
                )
                example.code[change, twin] = before, after, of_twin
        return shortlist

    def _repeats(self) -> tuple[dict[int, list[tuple[int, int, int]]], dict[int, list[tuple[int, int]]]]:
        """By commit: each change with the later one that repeats it and that one's anchor, or with one of its own."""
        versions, times = self._versions, self._past.moment.times
        sizes = np.bincount(versions.commit, versions.written + versions.erased)
        anchors_by_edit: dict[Hashable, dict[int, int]] = defaultdict(dict)
        changes = small_changes(self._history, self._made)
        for change in changes[np.argsort(versions.file[changes], kind="stable")].tolist():
            after = self._sources.after(change)
            old, new = self._sources.code(self._sources.before(change)), self._sources.code(after)
            for signature, edit in _signatures(old, new, language_of(after.path).keywords) if old and new else ():
                anchors_by_edit[signature][change] = edit.anchor
        later, at_once = defaultdict(list), defaultdict(list)
        for anchors in anchors_by_edit.values():
            for first in anchors if len(anchors) <= _MOST_REPEATS else ():
                for second, anchor in anchors.items():
                    commit, other = versions.commit[[first, second]].tolist()
                    if versions.method[first] == versions.method[second]:
                        continue
                    if commit == other:
                        at_once[commit].append((first, second))
                    elif times[other] > times[commit] and sizes[other] <= _LARGEST_REPEATING_COMMIT:
                        later[commit].append((first, second, anchor))
        return later, at_once

    def _as_it_was(self, commit: int, repeats: list[tuple[int, int, int]], is_sampled: bool) -> Example:
        versions, live, missed = self._versions, self._live_at(commit), set()
        for change, repeat, anchor in repeats:
            anchor_clause = self._traits.clauses(np.array([versions.previous[repeat]])).values[anchor : anchor + 1]
            for twin in live[versions.method[live] == versions.method[repeat]].tolist():
                has_anchor = np.isin(anchor_clause, self._traits.clauses(np.array([twin])).values).any()
                if has_anchor and versions.digest[twin] != versions.digest[repeat]:
                    missed.add((change, twin))
        pairs = self._pairs(live, self._made[versions.commit[self._made] == commit])
        return Example(self._name, self._history.ids[commit], is_sampled, False, missed, pairs)

    def _with_edit_taken_back(self, commit: int, repeats: list[tuple[int, int]], chance: random.Random) -> Example:
        _, taken_back = chance.choice(sorted(repeats))
        twin, live = self._versions.previous.item(taken_back), self._live_at(commit)
        made = self._made[(self._versions.commit[self._made] == commit) & (self._made != taken_back)]
        missed = {(change, twin) for change, repeat in repeats if repeat == taken_back}
        pairs = self._pairs(np.where(live == taken_back, twin, live), made)
        return Example(self._name, self._history.ids[commit], False, True, missed, pairs)

    def _pairs(self, live: Rows, made: Rows) -> Pairs:
        return TwinIndex(self._traits, live).pairs(small_changes(self._history, made), made)

    def _live_at(self, commit: int) -> Rows:
        live = live_versions(self._history, chain_mask(self._history, first_parent_chain(self._history, commit)))
        return live[self._versions.signature[live] > 0]


def _signatures(
    old: MethodCode, new: MethodCode, keywords: frozenset[bytes]
) -> Iterator[tuple[Hashable, StatementEdit]]:
    """Yield what two changes must have in common to count as the same edit. Trivial edits have no signature."""
    change = MethodEdits(old, new)
    for edit in change.edits:
        hunk, anchor = edit.hunk, old.statements[edit.anchor]
        removed = [old.statements[at] for at in hunk.removed if not old.statements[at].is_logging] or [anchor]
        added = [new.statements[at] for at in hunk.added if not new.statements[at].is_logging]
        is_main_hunk = len(change.hunks) <= 2 or 2 * hunk.size >= sum(other.size for other in change.hunks)
        if not is_main_hunk or (not added and len(change.hunks) > 1):
            continue
        names = {token for statement in removed + added for token in statement.tokens if token[:1].isalnum()}
        if len(names - keywords) >= 2 and len(anchor.tokens) > 2:
            yield (*(statement.tokens for statement in removed), None, *(statement.tokens for statement in added)), edit
        if edit.taken_out.shape == edit.put_in.shape:
            continue
        old_words, new_words = ({word for one in side for word in one.words} - keywords for side in (removed, added))
        if old_words and len(old_words | new_words) >= 2:
            yield (*(statement.shape for statement in removed), None, *(statement.shape for statement in added)), edit
        around = anchor.shape[max(edit.core.start - 2, 0) : edit.core.stop + 2]
        if len(change.hunks) == len(hunk.removed) == len(hunk.added) == 1 and len(words_in(around) - keywords) >= 2:
            yield (around, edit.taken_out.shape, edit.put_in.shape), edit
