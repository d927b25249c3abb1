"""What the model of methods learns from: a sample of one snapshot's methods, with the faults that followed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.features.activity import ActivityKind
from gitfault.features.method import MethodFeatures
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Floats, Ints, Matrix, draws
from gitfault.labels.faults import MethodFaults
from gitfault.model.boosting import TrainingRows

_SAMPLED_SOUND_METHODS = 1500  # from one snapshot; more would cost time and add little
_ALWAYS_KEPT_FROM = 0.03  # of a fault


@dataclass(frozen=True, slots=True)
class Examples:
    features: Matrix
    statements: Ints
    weights: Floats  # how many methods each row stands for
    faults: Floats
    targets: Floats  # what is learned: the faults, and a little of the changes that might have been fixes
    fixes: int
    fixes_per_year: float  # before the snapshot
    time: int

    @classmethod
    def sample(cls, features: MethodFeatures, outcome: MethodFaults) -> "Examples":
        """Keep the methods that were fixed, and of the others mostly those that look risky."""
        snapshot, activity = features.snapshot, features.activity
        interest = snapshot.statements + sum(activity.recent(kind, 365).of_method for kind in ActivityKind) / 2
        chance = np.minimum(interest * (_SAMPLED_SOUND_METHODS / interest.sum()) + 0.005, 1)
        chance[outcome.faulty | (outcome.changes > _ALWAYS_KEPT_FROM)] = 1
        rows = np.flatnonzero(_draws(snapshot) < chance)
        return cls(
            features=features.matrix(rows),
            statements=snapshot.statements[rows],
            weights=1 / chance[rows],
            faults=outcome.faults[rows],
            targets=0.7 * outcome.faults[rows] + 0.3 * outcome.changes[rows],
            fixes=outcome.fixes,
            fixes_per_year=activity.fixes_per_year,
            time=snapshot.moment.time,
        )

    def offsets(self, log_density: Floats) -> Floats:
        """Scale a guess so that it expects as many faults as came. A model then learns where they lie, not how many."""
        log_guess = np.log(exposure(self.statements)) + log_density
        return log_guess + math.log((self.targets @ self.weights) / (np.exp(log_guess) @ self.weights))


def exposure(statements: Ints) -> Floats:
    """The offset of the Poisson models. A declaration can be wrong in more ways than a statement."""
    return statements.astype(np.float64) + 1


def stacked(examples: Sequence[Examples], log_densities: Sequence[Floats], weights: Sequence[float]) -> TrainingRows:
    """Join several snapshots, each with a weight, to fit a correction of `log_densities`."""
    return TrainingRows(
        features=np.concatenate([one.features for one in examples]),
        targets=np.concatenate([one.targets for one in examples]),
        weights=np.concatenate([one.weights * weight for one, weight in zip(examples, weights, strict=True)]),
        offsets=np.concatenate([one.offsets(density) for one, density in zip(examples, log_densities, strict=True)]),
    )


def _draws(snapshot: Snapshot) -> Floats:
    """The seeds stay the same after a rebase."""
    seeds = snapshot.versions.digest + (snapshot.file_of_method + snapshot.moment.time).astype(np.uint64)
    return draws(seeds)
