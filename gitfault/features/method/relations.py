"""Features from how other methods fared: those that resemble this one, and those that it calls or is called by."""

import numpy as np

from gitfault.features.activity import Activity, Kind
from gitfault.features.calls import Calls
from gitfault.features.method.topics import Family, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Rows, UntypedArray


def resemblance(snapshot: Snapshot, activity: Activity, calls: Calls) -> Family:
    size, count = snapshot.statements, len(snapshot)
    fixes, changes = activity.heat(Kind.FIXES, 1500).of_method, activity.heat(Kind.CHANGES, 365).of_method
    share = 1 / np.maximum(calls.counts, 1)
    for kind, heat in ((Kind.FIXES, fixes), (Kind.CHANGES, changes)):
        lifts = _lifts_of_others(calls.caller, calls.called, heat * share, size * share, 30)
        yield Topic.RESEMBLANCE, f"{kind}_of_same_calls", np.bincount(calls.caller, lifts, count) * share
    lifts = _lifts_of_others(calls.caller, calls.called, fixes * share**0.5, size * share**0.5, 30)
    worst = np.full(count, -1.0)
    np.maximum.at(worst, calls.caller, lifts)
    yield Topic.RESEMBLANCE, "fixes_of_worst_call", worst
    for name, (holder, word), heat in (
        ("fixes_of_same_name", snapshot.names.words, fixes),
        ("changes_of_same_parameters", snapshot.names.parameter_types, changes),
    ):
        total = np.bincount(holder, _lifts_of_others(holder, word, heat, size, 60), count)
        yield Topic.RESEMBLANCE, name, total / np.maximum(np.bincount(holder, minlength=count), 1)


def neighbours(snapshot: Snapshot, activity: Activity, calls: Calls) -> Family:
    size = snapshot.statements + 3.0
    callers, callees = calls.from_callers(np.ones(len(snapshot))) + 1, np.maximum(calls.counts, 1)
    for kind, half_life in ((Kind.FIXES, 1500), (Kind.WRITING, 60)):
        heat = activity.heat(kind, half_life).of_method
        yield Topic.NEIGHBOURS, f"{kind}_of_callees", calls.from_callees(heat / callers)
    for kind in (Kind.CHANGES, Kind.WRITING):
        heat = activity.heat(kind, 365).of_method
        yield Topic.NEIGHBOURS, f"{kind}_of_callers", calls.from_callers(heat / callees) / size
    yield Topic.NEIGHBOURS, "size_of_callees", calls.from_callees(snapshot.statements) / size


def _lifts_of_others(holder: Rows, word: Rows, heat: Floats, size: UntypedArray, pseudo_size: int) -> Floats:
    """For each use of a word, the log of the heat for each statement in the other methods that use it."""
    own_heat, own_size = heat[holder], size[holder]
    others_heat = np.maximum(np.bincount(word, own_heat)[word] - own_heat, 0)
    return np.log((others_heat + pseudo_size) / (np.bincount(word, own_size)[word] - own_size + pseudo_size))
