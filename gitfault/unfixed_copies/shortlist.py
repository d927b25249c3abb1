"""Chooses, from what is mined alone, the few pairs of a change and a twin whose source is worth reading."""

from dataclasses import dataclass

import numpy as np

from gitfault.history.columns import Floats, Ints, Mask, Rows, among
from gitfault.history.tables import NONE, ChangeKind, History
from gitfault.unfixed_copies.confidence import Weights, log_odds
from gitfault.unfixed_copies.twins import PairFeatures, Pairs

_LARGEST_EDIT = 24  # clauses that a change adds to a method and deletes from it. More is a rewrite.
_LARGEST_COMMIT = 400  # in clauses
_TWINS_OF_A_CHANGE = 8  # and all that are as good as the last of these
_PAIRS_OF_A_COMMIT = 32


@dataclass(frozen=True, slots=True)
class Shortlist:
    pairs: Pairs
    scores: Floats  # log-odds by the first model
    places: Rows  # how many twins of the same change have a higher score

    @classmethod
    def of(cls, pairs: Pairs, history: History, weights: Weights) -> "Shortlist":
        scores = log_odds(pairs.features, PairFeatures._fields, weights.shortlist)
        passing = np.flatnonzero(scores >= weights.shortlist_limit)
        # Ids break ties, because they are the same in whatever order the history was mined.
        ids = history.versions.id
        best_first = passing[np.lexsort((ids[pairs.twins[passing]], ids[pairs.changes[passing]], -scores[passing]))]
        pairs, scores = pairs.take(best_first), scores[best_first]
        equals = np.unique(scores, return_inverse=True)[1] << 32 | pairs.changes
        ranked = cls(pairs, scores, _places(pairs.changes) - _places(equals))
        ranked = ranked.take(ranked.places < _TWINS_OF_A_CHANGE)
        return ranked.take(_places(history.versions.commit[ranked.pairs.changes]) < _PAIRS_OF_A_COMMIT)

    def take(self, rows: Rows | Mask) -> "Shortlist":
        return Shortlist(self.pairs.take(rows), self.scores[rows], self.places[rows])


def small_changes(history: History, of_commits: Rows) -> Rows:
    """Return those of some commits' versions that edit a few clauses of a method. A merge has no edits of its own."""
    made = history.versions.take(of_commits)
    real_edits = made.written + made.erased  # without what was only moved or renamed
    is_small = (real_edits > 0) & (made.added + made.deleted <= _LARGEST_EDIT)
    is_small &= np.bincount(made.commit, real_edits)[made.commit] <= _LARGEST_COMMIT
    edits_method = (made.previous != NONE) & (made.signature > 0) & (made.change & ChangeKind.BODY > 0)
    return of_commits[is_small & edits_method & ~among(made.commit, history.merge_parents.commit)]


def _places(groups: Ints) -> Rows:
    """Number the rows of each group from 0, in their order."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places
