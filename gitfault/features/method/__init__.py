"""The measures that the model ranks by, in families, each under the topic that it speaks of.

Small constants in denominators are pseudo-counts: they keep a tiny method, file or package from looking extreme.
After any change here, rebuild the prior with `training/train_prior.py`.
"""

import numpy as np

from gitfault.features.activity import Activity
from gitfault.features.calls import Calls
from gitfault.features.method import code, own_past, relations, surroundings
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Rows, UntypedArray


class MethodFeatures:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.activity = activity = Activity(snapshot)
        self.calls = calls = Calls(snapshot)
        lookalikes = code.count_lookalikes(snapshot, calls)
        intricacy = code.intricacy(snapshot, lookalikes)
        found = [
            *own_past.changes(snapshot, activity),
            *own_past.ages(snapshot, activity),
            *surroundings.file(snapshot, activity, intricacy),
            *surroundings.package(snapshot, activity),
            *code.content(snapshot, calls, intricacy),
            *code.uniqueness(snapshot, calls, lookalikes),
            *relations.resemblance(snapshot, activity, calls),
            *relations.neighbours(snapshot, activity, calls),
        ]
        self.topics = [topic for topic, _, _ in found]
        self.columns = {name: column for _, name, column in found}

    def matrix(self, rows: Rows | slice = slice(None)) -> UntypedArray:
        return np.array([column[rows] for column in self.columns.values()], np.float32).T
