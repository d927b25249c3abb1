"""A commit with its past: all that may be known when predicting for it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property

import numpy as np

from gitfault.history.columns import Ints, Mask, Rows
from gitfault.history.mining.dates import LONGEST_PAUSE, UNKNOWN
from gitfault.history.tables import BEFORE_THE_CUT, DAY, NONE, UNCOMMITTED, Files, History, OlderHistoryNeededError

NEVER = np.iinfo(np.int32).max
_FAR_AHEAD = 365 * DAY
# Not from the locale, which must not change a cached result
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class Moment:
    """Ancestry decides what was known, because a commit's date can be years off."""

    history: History
    mainline: Rows  # the first-parent chain, oldest first, ending in this moment's commit
    entered: Rows  # for each commit, the position on the mainline from which it is an ancestor; else beyond its end

    @classmethod
    def of(cls, history: History, commit: int) -> "Moment":
        mainline = first_parent_chain(history, commit)
        entered = [0] * history.older_commits + [NEVER] * (len(history.ids) - history.older_commits)
        for position, on_mainline in enumerate(mainline):
            entered[on_mainline] = position
        first_parents, other_parents = history.first_parents, history.other_parents
        for position, on_mainline in enumerate(mainline):
            pending = list(other_parents[on_mainline]) if on_mainline in other_parents else None
            while pending:
                side = pending.pop()
                while side != NONE and entered[side] > position:
                    entered[side] = position
                    pending += other_parents.get(side, ())
                    side = first_parents[side]
        return cls(history, np.array(mainline, np.intp), np.array(entered, np.intp))

    def back_at(self, position: int) -> "Moment":
        """Return the moment of an earlier commit of the mainline."""
        return Moment(self.history, self.mainline[: position + 1], self.entered)

    @property
    def position(self) -> int:
        return len(self.mainline) - 1

    @property
    def commit(self) -> int:
        return int(self.mainline[-1])

    @property
    def committed(self) -> "Moment":
        """This moment without its uncommitted changes."""
        return self.back_at(self.position - 1) if self.history.ids[self.commit] == UNCOMMITTED else self

    @property
    def commit_id(self) -> str:
        return self.history.ids[self.committed.commit]

    @cached_property
    def known(self) -> Mask:
        """For each commit, whether it is this one or an ancestor."""
        return self.entered <= self.position

    @cached_property
    def calendar(self) -> Ints:
        """A time for each commit of the mainline that never runs back, and that a single odd date does not move.

        Only commits that change production code move it, so that the same code always gets the same list.
        """
        return self._calendar_by(self._positions_with_code)

    @cached_property
    def calendar_of_all_commits(self) -> Ints:
        """As `calendar`, but every commit moves it. It places releases for backtests, and reaches no prediction."""
        return self._calendar_by(np.arange(len(self.mainline)))

    def _calendar_by(self, positions: Rows) -> Ints:
        times = self._dates[self.mainline[positions]]
        confirmed = np.zeros(len(self.mainline), np.int64)
        confirmed[positions] = np.minimum(times, np.concatenate([times[:1], times[:-1]]))
        calendar = np.maximum.accumulate(confirmed)
        return np.maximum(calendar, calendar[np.argmax(calendar > 0)])

    @cached_property
    def time(self) -> int:
        """When the production code was last changed. All ages are counted back from here."""
        return max(int(self._dates[self.mainline[self._positions_with_code[-1]]]), int(self.calendar[-1]))

    @property
    def observed_until(self) -> int:
        """The time of the last commit of any kind. Until then, a bug fix would have been seen."""
        return max(self.time, self.times.item(self.committed.commit))

    @property
    def age_days(self) -> float:
        return (self.time - int(self.calendar[0])) / DAY

    @cached_property
    def times(self) -> Ints:
        """For each commit, its time as seen from here. One that is unknown or far ahead takes that of its arrival."""
        times = self._dates
        arrival = self.calendar[np.minimum(self.entered, self.position)]
        latest = np.where(self.history.changes_code, self.time, max(self.time, int(times[self.commit])))
        return np.minimum(np.where((times == 0) | (times > latest + _FAR_AHEAD), arrival, times), latest)

    @cached_property
    def live_versions(self) -> Rows:
        """The versions in the tree, with those of skipped files, and those of the code outside methods."""
        return live_versions(self.history, self._on_mainline)

    @cached_property
    def live_files(self) -> Files:
        files = latest_files(self.history, self._on_mainline)
        return files.where(files.blob != NONE)

    @cached_property
    def _positions_with_code(self) -> Rows:
        positions = np.flatnonzero(self.history.changes_code[self.mainline])
        return positions if len(positions) else np.arange(len(self.mainline))

    @cached_property
    def _dates(self) -> Ints:
        """The first commits have no ancestors to check their dates. The first date that agrees with another does."""
        times, odd_dates = self.history.commits.time, self.history.commits.odd_dates
        position = int(np.argmin(odd_dates[self.mainline] > 0))
        early = np.flatnonzero(self.entered < position)
        odd = early[abs(times[early] - times[self.mainline[position]]) > LONGEST_PAUSE]
        if len(odd):
            times = times.copy()
            times[odd] = UNKNOWN
        return times

    @cached_property
    def _on_mainline(self) -> Mask:
        return chain_mask(self.history, self.mainline)


def day_of(time: int) -> date:
    return datetime.fromtimestamp(time, UTC).date()


def month_of(time: int) -> str:
    """Such as "May 2026". It stays true however much later it is read, unlike "3 weeks ago"."""
    day = day_of(time)
    return f"{_MONTHS[day.month - 1]} {day.year}"


def first_parent_chain(history: History, commit: int) -> list[int]:
    chain, first_parents = [], history.first_parents
    while commit != NONE:
        chain.append(commit)
        commit = first_parents[commit]
    if history.older_commits and history.ids[chain[-1]] != BEFORE_THE_CUT:
        raise OlderHistoryNeededError
    return chain[::-1]


def chain_mask(history: History, chain: Rows | list[int]) -> Mask:
    mask = np.zeros(len(history.ids), bool)
    mask[chain] = True
    return mask


def live_versions(history: History, on_chain: Mask) -> Rows:
    events = history.events
    return np.flatnonzero(np.bincount(events.version, events.sign * on_chain[events.commit]) > 0)


def latest_files(history: History, on_chain: Mask) -> Files:
    """Return each path's last row along a first-parent chain, which may be its deletion."""
    rows = np.flatnonzero(on_chain[history.files.commit])[::-1]
    _, first = np.unique(history.files.path[rows], return_index=True)
    return history.files.take(rows[first])
