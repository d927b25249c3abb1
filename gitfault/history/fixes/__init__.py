"""Which commits are fixes, how sure that is, and since when it was known."""

import re
from dataclasses import dataclass

import numpy as np

from gitfault.cache import Cache
from gitfault.git.commits import messages
from gitfault.git.repository import Repository
from gitfault.history.moment import Moment
from gitfault.history.tables import Floats, Table
from gitfault.settings import Settings

THRESHOLD = 0.5
_FIX_WORD = re.compile(r"\b(fix|bug|npe|error|exception|leak|fail|wrong|incorrect|prevent)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Fix:
    commit: int
    confidence: float
    why: str
    same_as: int | None  # the commit of which it is a copy


def evidence_key(repo: Repository, settings: Settings) -> str:
    """Fingerprint all that `FixEvidence` depends on besides the history and the settings, without loading either."""
    return "words"


class FixEvidence:
    """Answers for the moment that it was gathered at, and for every earlier one on its mainline."""

    def __init__(self, repo: Repository, moment: Moment, settings: Settings, cache: Cache) -> None:
        history = moment.history
        candidates = np.flatnonzero(moment.committed.known)
        texts = messages(repo, [history.ids[commit] for commit in candidates])
        self._confidence = np.zeros(len(history.ids))
        self._confidence[candidates] = [bool(_FIX_WORD.search(texts[history.ids[c]].subject)) for c in candidates]
        self._confidence *= history.commits["production_files"] <= 20

    def likelihoods(self, moment: Moment) -> Floats:
        """For each commit, the chance that it is a fix, also below THRESHOLD. A copy or an unknown commit has 0."""
        return self._confidence * moment.known

    def fixes(self, moment: Moment) -> list[Fix]:
        """Every commit taken for a fix, copies too."""
        return [self.verdict(int(commit), moment) for commit in np.flatnonzero(self.likelihoods(moment) >= THRESHOLD)]

    def verdict(self, commit: int, moment: Moment) -> Fix:
        """The judgement on any known commit, fix or not."""
        return Fix(commit, float(self._confidence[commit]), "its subject speaks of a fault", None)

    def report_times(self) -> Table:
        """For each commit, when the fault that it mends was reported, or 0. Nothing later can have induced it."""
        return np.zeros(len(self._confidence), np.int64)
