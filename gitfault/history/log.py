"""The commits that changed one method."""

from typing import NamedTuple

import numpy as np

from gitfault.history.past import Past
from gitfault.history.tables import NONE, ChangeKind


class Event(NamedTuple):
    commit: int
    version: int  # the method as the commit left it
    change: ChangeKind


def events_of(past: Past, version: int, *, with_layout: bool) -> list[Event]:
    """Newest first, on every branch that was merged, through renames and moves."""
    history, moment = past.history, past.moment.committed
    versions, layout_changes = history.versions, history.layout_changes
    same = versions.method == versions.method[version]
    layouts = layout_changes.where(same[layout_changes.version])
    rows = np.flatnonzero(same).tolist()
    depth = {NONE: 0}  # Dates may be equal or out of order, so this keeps a version after the one that it replaces.
    for row in rows:
        depth[row] = depth[int(versions.previous[row])] + 2
    events = [Event(int(versions.commit[row]), row, ChangeKind(int(versions.change[row]))) for row in rows]
    events += [
        Event(commit, row, ChangeKind.LAYOUT)
        for commit, row in zip(layouts.commit.tolist(), layouts.version.tolist(), strict=True)
    ]
    hidden = ChangeKind.REMOVED if with_layout else ChangeKind.REMOVED | ChangeKind.LAYOUT

    def age(event: Event) -> tuple[int, int, int, str]:
        step = depth[event.version] + (event.commit != versions.commit[event.version])
        return int(moment.entered[event.commit]), step, int(moment.times[event.commit]), history.ids[event.commit]

    shown = [event for event in events if moment.known[event.commit] and event.change & ~hidden]
    return sorted(shown, key=age, reverse=True)
