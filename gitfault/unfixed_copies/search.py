"""Finds the copies that some commits missed: it shortlists twins, compares their source, and weighs the result."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import exp, log1p
from typing import NamedTuple

import numpy as np

from gitfault.history.columns import Floats, Rows, among, distinct
from gitfault.history.past import Past
from gitfault.history.tables import NONE
from gitfault.progress import Progress
from gitfault.unfixed_copies.confidence import log_odds, shipped_weights
from gitfault.unfixed_copies.describing import Describer, Missed, Spot
from gitfault.unfixed_copies.edits import MethodEdits
from gitfault.unfixed_copies.findings import UnfixedCopy
from gitfault.unfixed_copies.matching import MatchFeatures, find_matches
from gitfault.unfixed_copies.shortlist import Shortlist, small_changes
from gitfault.unfixed_copies.sources import Memo, VersionReader
from gitfault.unfixed_copies.twins import PairFeatures, TraitReader, TwinIndex, still_standing

_COMMITS_AT_ONCE = 200  # This bounds the memory for their pairs.
_FEW_CHANGES = 30


class _Candidate(NamedTuple):
    change: int
    twin: int
    is_lead: bool
    score: float  # the log-odds of its confidence, but for the match


class CopySearch:
    """Searches the production code at `past.moment`.

    `fix_likelihoods` has a number for each commit of the history: how sure it is that the commit is a fix, or 0.
    """

    def __init__(
        self, past: Past, fix_likelihoods: Floats, sources: VersionReader, memo: Memo, progress: Progress
    ) -> None:
        self._past, self._history, self._versions = past, past.history, past.history.versions
        self._likelihoods = fix_likelihoods * ~past.ignored
        self._sources, self._memo, self._progress = sources, memo, progress
        self._weights = shipped_weights()
        self._traits = TraitReader(past.history)
        self._edits = lru_cache(maxsize=64)(self._read_edits)

    def everywhere(self) -> list[UnfixedCopy]:
        return self._described(self._missed(self._candidates(self._changes)))

    def in_methods(self, methods: Rows) -> list[UnfixedCopy]:
        """Return what `everywhere` finds in these live versions."""
        if not len(self._changes):
            return []
        changes = self._of_same_commits(self._twins.sharing_anything(self._changes, methods))
        candidates = list(self._candidates(changes))
        commits = self._versions.commit
        concerned = {commits.item(candidate.change) for candidate in candidates if candidate.twin in methods}
        missed = self._missed(candidate for candidate in candidates if commits.item(candidate.change) in concerned)
        return self._described(copy for copy in missed if copy.twin in methods)

    def clearest_in_methods(self, methods: Rows) -> list[UnfixedCopy]:
        """Return those findings of `in_methods` for which few files need to be read."""
        if self._is_small:
            return self.in_methods(methods)
        changes, wanted = self._twins.sharing_edited_code(self._changes, methods), set(methods.tolist())
        candidates = self._candidates(self._of_same_commits(changes), only_clearest=True)
        missed = self._compared([candidate for candidate in candidates if candidate.twin in wanted])
        return self._described(copy for copy in missed if copy.score >= self._weights.finding_limit)

    def _missed(self, candidates: Iterable[_Candidate]) -> list[Missed]:
        """A fix that clearly missed one copy is likelier to have missed others, so less is asked of those."""
        candidates, weights, commits = list(candidates), self._weights, self._versions.commit
        leads = self._compared([candidate for candidate in candidates if candidate.is_lead])
        flagged = {commits.item(copy.change) for copy in leads if copy.score >= weights.finding_limit}
        siblings = self._compared(
            [pair for pair in candidates if not pair.is_lead and commits.item(pair.change) in flagged]
        )
        return [
            copy
            for copy in (*leads, *siblings)
            if commits.item(copy.change) in flagged and copy.score >= weights.sibling_limit
        ]

    def _candidates(self, changes: Rows, *, only_clearest: bool = False) -> Iterator[_Candidate]:
        weights, commits = self._weights, self._versions.commit
        all_commits = distinct(commits[changes])
        for start in range(0, len(all_commits), _COMMITS_AT_ONCE):
            batch = all_commits[start : start + _COMMITS_AT_ONCE]
            of_batch = changes[among(commits[changes], batch)], self._made[among(commits[self._made], batch)]
            shortlist = Shortlist.of(self._twins.pairs(*of_batch), self._history, weights)
            if only_clearest:
                features = PairFeatures(*shortlist.pairs.features.T)
                shares_edited_code = features.removed_clauses + features.neighbours > 0
                shortlist = shortlist.take(shares_edited_code & (shortlist.scores >= weights.quick_limit))
            scores = log_odds(shortlist.pairs.features, PairFeatures._fields, weights.pair) + weights.intercept
            for change, twin, first_score, place, score in zip(
                shortlist.pairs.changes.tolist(),
                shortlist.pairs.twins.tolist(),
                shortlist.scores.tolist(),
                shortlist.places.tolist(),
                scores.tolist(),
                strict=True,
            ):
                score += weights.place_on_shortlist * log1p(place)
                yield _Candidate(change, twin, self._is_small or first_score >= weights.lead_limit, score)

    def _compared(self, candidates: Sequence[_Candidate]) -> list[Missed]:
        versions, missed = self._versions, []
        # A file's versions are read one after another, so that only their differences are parsed.
        in_order = sorted(candidates, key=lambda pair: (versions.file.item(pair.change), pair.change))
        for done, (change, twin, _, score) in enumerate(in_order, 1):
            rows = [change, self._latest[change]]
            key = (versions.digest[rows].tolist(), self._sources.before(change), self._sources.live(twin))
            if found := self._memo.value(key, self._best_match, change, twin):
                match_score, spot = found
                confidence = self._likelihoods.item(versions.commit[change]) / (1 + exp(-score - match_score))
                missed.append(Missed(change, twin, Spot(*spot), score + match_score, confidence))
            self._progress("Comparing fixes with similar methods", done, len(in_order))
        return missed

    def _best_match(self, change: int, twin: int) -> tuple[float, Spot] | None:
        edits = self._edits(change)
        if not edits or not edits.edits or not (code := self._sources.code(self._sources.live(twin))):
            return None
        # An edit whose result is gone from the fixed method was reverted or redone.
        made, standing = (self._traits.clauses(np.array([row])).values for row in (change, self._latest[change]))
        results = {edits.new.statements[position] for position in np.flatnonzero(among(made, standing)).tolist()}
        scored = [
            (float(log_odds(np.array(match.features), MatchFeatures._fields, self._weights.match)), Spot.of(match))
            for match in find_matches(edits, code)
            if not match.edit.result or match.edit.result in results
        ]
        return max(scored, default=None)

    def _read_edits(self, change: int) -> MethodEdits | None:
        old, new = (self._sources.code(at(change)) for at in (self._sources.before, self._sources.after))
        return MethodEdits(old, new) if old and new else None

    def _described(self, missed: Iterable[Missed]) -> list[UnfixedCopy]:
        return Describer(self._past, self._sources, self._memo).findings(list(missed))

    def _of_same_commits(self, changes: Rows) -> Rows:
        return self._changes[among(self._versions.commit[self._changes], self._versions.commit[changes])]

    @property
    def _is_small(self) -> bool:
        """Whether there is time to compare the whole shortlist."""
        return len(self._changes) <= _FEW_CHANGES

    @cached_property
    def _made(self) -> Rows:
        """All the versions that the fixes made."""
        return np.flatnonzero(self._likelihoods[self._versions.commit] > 0)

    @cached_property
    def _changes(self) -> Rows:
        """The fixes' small changes that were neither reverted nor redone, in methods that still exist."""
        changes = small_changes(self._history, self._made)
        changes = changes[self._latest[changes] != NONE] if len(changes) else changes
        return changes[still_standing(self._traits, changes, self._latest[changes])] if len(changes) else changes

    @cached_property
    def _latest(self) -> Rows:
        """For each version, its method's version in the production code, or NONE."""
        live, methods = self._past.methods(self._past.moment), self._versions.method
        version_of_method = np.full(len(methods), NONE)
        version_of_method[methods[live]] = live
        return version_of_method[methods]

    @cached_property
    def _twins(self) -> TwinIndex:
        return TwinIndex(self._traits, self._past.methods(self._past.moment))
