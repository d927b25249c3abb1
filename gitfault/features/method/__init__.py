"""The features by which methods are ranked.

Small constants in denominators are pseudo-counts: they keep a tiny method, file or package from looking extreme.
After any change here, rebuild the prior with `training/train_prior.py`. A test fails until you do.
"""

import numpy as np

from gitfault.features.activity import Activity
from gitfault.features.calls import Calls
from gitfault.features.method import code, history, relations
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Matrix, Rows


class MethodFeatures:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.activity = activity = Activity(snapshot)
        self.calls = calls = Calls(snapshot)
        same_shape = code.count_same_shape(snapshot, calls)
        difficulty = code.difficulty(snapshot, same_shape)
        self.all = [
            *history.own_changes(snapshot, activity),
            *history.ages(snapshot, activity),
            *history.of_file(snapshot, activity, difficulty),
            *history.of_package(snapshot, activity),
            *code.branching(snapshot),
            *code.content(snapshot, calls, difficulty),
            *code.comments(snapshot),
            *code.uniqueness(snapshot, calls, same_shape),
            *relations.resemblance(snapshot, activity, calls),
            *relations.neighbours(snapshot, activity, calls),
        ]
        self.topics = [feature.topic for feature in self.all]
        self.columns = {feature.name: feature.values for feature in self.all}

    def matrix(self, rows: Rows | slice = slice(None)) -> Matrix:
        return np.array([feature.values[rows] for feature in self.all], np.float32).T
