"""Answers questions about a change from the recent history alone, where that is enough."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from gitfault.errors import InputError
from gitfault.history.store import HistoryStore
from gitfault.history.tables import OlderHistoryNeededError
from gitfault.labels.past import LabelledPast
from gitfault.model.learner import quarter_starts
from gitfault.pipeline.project import Project, Source
from gitfault.storage.cache import Entry

_Answer = TypeVar("_Answer")

_HISTORY, _FIXES = "recent", "older-fixes"
_QUARTERS_KEPT = 2  # A branch that left the mainline before that needs the whole history.


class _RecentProject(Project):
    """It sees the pruned history in place of the whole one."""

    @cached_property
    def _store(self) -> HistoryStore:
        store = HistoryStore(self.cache, _HISTORY, self.rules_key)
        if not store.history.older_commits:
            raise OlderHistoryNeededError
        return store

    def _read_past(self, source: Source) -> LabelledPast:
        past = super()._read_past(source)
        entry = self.cache.read(_FIXES, self._store.first_checksum)
        if entry is None:
            raise OlderHistoryNeededError
        return replace(past, older_fixes=np.frombuffer(entry.buffers[0], bool))


def ask_recent_history(project: Project, tip: str, bases: Sequence[str], ask: Callable[[Project], _Answer]) -> _Answer:
    """Both histories give the same answer. If only the whole one can, the recent one is made anew for next time."""
    # An error in the input is left to the whole history too, since it may judge that input otherwise.
    with suppress(OlderHistoryNeededError, InputError):
        return ask(project.reopened_as(_RecentProject))
    answer = ask(project)
    store_recent_history(project, tip, bases)
    return answer


def store_recent_history(project: Project, tip: str, bases: Sequence[str]) -> None:
    from gitfault.history.pruning import prune
    from gitfault.labels.fixes import THRESHOLD, all_own_likelihoods

    project.mine([tip, *bases])
    now = project.moment(tip)
    is_shared = np.all([moment.known[now.mainline] for moment in (now, *map(project.moment, bases))], axis=0)
    quarters = quarter_starts(now.back_at(int(is_shared.sum()) - 1)) if is_shared.any() else []
    if len(quarters) <= _QUARTERS_KEPT:
        return
    cut = now.back_at(quarters[-_QUARTERS_KEPT])
    pruned = prune(now, cut)
    is_fix = all_own_likelihoods(project.repo, cut, project.settings, project.cache)[pruned.older_commits] >= THRESHOLD
    store = HistoryStore(project.cache, _HISTORY, project.rules_key, afresh=True)
    store.append(pruned.segment)
    project.cache.write(_FIXES, store.first_checksum, Entry(None, [is_fix.tobytes()]), keep=2)
