"""Features from the history of other methods: those that resemble this one, its callers and its callees."""

from collections.abc import Iterator

import numpy as np

from gitfault.features.activity import Activity, ActivityKind
from gitfault.features.calls import Calls
from gitfault.features.feature import Direction, Feature, Topic
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Numbers, Rows

_FIXES, _CHANGES, _WRITING = ActivityKind.FIXES, ActivityKind.CHANGES, ActivityKind.WRITING


def resemblance(snapshot: Snapshot, activity: Activity, calls: Calls) -> Iterator[Feature]:
    def feature(name: str, values: Numbers) -> Feature:
        return Feature(Topic.RESEMBLANCE, name, values, Direction.RAISES)

    size, count = snapshot.statements, len(snapshot)
    fixes, changes = activity.recent(_FIXES, 1500).of_method, activity.recent(_CHANGES, 365).of_method
    share = 1 / np.maximum(calls.counts, 1)
    for kind, amounts in ((_FIXES, fixes), (_CHANGES, changes)):
        rates = _log_rates(calls.caller, calls.called, amounts * share, size * share, pseudo_size=30)
        yield feature(f"{kind}_of_same_calls", np.bincount(calls.caller, rates, count) * share)
    rates = _log_rates(calls.caller, calls.called, fixes * share**0.5, size * share**0.5, pseudo_size=30)
    worst = np.full(count, -1.0)
    np.maximum.at(worst, calls.caller, rates)
    yield feature("fixes_of_worst_call", worst)
    for name, uses, amounts in (
        ("fixes_of_same_name", snapshot.names.words, fixes),
        ("changes_of_same_parameters", snapshot.names.parameter_types, changes),
    ):
        total = np.bincount(uses.method, _log_rates(uses.method, uses.word, amounts, size, pseudo_size=60), count)
        yield feature(name, total / np.maximum(np.bincount(uses.method, minlength=count), 1))


def neighbours(snapshot: Snapshot, activity: Activity, calls: Calls) -> Iterator[Feature]:
    size = snapshot.statements + 3.0
    callers, callees = calls.from_callers(np.ones(len(snapshot))) + 1, np.maximum(calls.counts, 1)
    for kind, half_life in ((_FIXES, 1500), (_WRITING, 60)):
        of_callees = calls.from_callees(activity.recent(kind, half_life).of_method / callers)
        yield Feature(Topic.NEIGHBOURS, f"{kind}_of_callees", of_callees, Direction.RAISES)
    for kind in (_CHANGES, _WRITING):
        of_callers = calls.from_callers(activity.recent(kind, 365).of_method / callees)
        yield Feature(Topic.NEIGHBOURS, f"{kind}_of_callers", of_callers / size, Direction.RAISES)
    yield Feature(Topic.NEIGHBOURS, "size_of_callees", calls.from_callees(snapshot.statements) / size)


def _log_rates(method: Rows, word: Rows, amounts: Numbers, sizes: Numbers, *, pseudo_size: int) -> Floats:
    """For each use of a word by a method, the log of the activity for each statement in all methods that use it.

    The method itself counts too. Otherwise its fixes would raise all the methods that resemble it, but not itself.
    """
    rates = (np.bincount(word, amounts[method]) + pseudo_size) / (np.bincount(word, sizes[method]) + pseudo_size)
    return np.log(rates)[word]
