"""What models learn from: a sample of one snapshot's methods, with the faults that followed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gitfault.features.activity import Kind
from gitfault.features.method import MethodFeatures
from gitfault.history.columns import Floats, UntypedArray
from gitfault.labels.faults import Outcome

_SOUND_METHODS = 1500  # kept from one snapshot; the rest would cost time and teach little
_WORTH_KEEPING = 0.03  # of a fault


@dataclass(frozen=True, slots=True)
class Examples:
    table: UntypedArray
    statements: UntypedArray
    weights: Floats  # how many methods each row stands for
    faults: Floats
    targets: Floats  # faults, and a little of the changes that might have been fixes
    fixes: int
    fix_pace: float
    time: int

    @classmethod
    def sample(cls, features: MethodFeatures, outcome: Outcome) -> "Examples":
        """Keep the methods that were mended, and of the others mostly those that look risky."""
        snapshot, activity = features.snapshot, features.activity
        interest = snapshot.statements + sum(activity.heat(kind, 365).of_method for kind in Kind) / 2
        chance = np.minimum(interest * (_SOUND_METHODS / interest.sum()) + 0.005, 1)
        chance[outcome.faulty | (outcome.changes > _WORTH_KEEPING)] = 1
        # An id is a hash, and so a draw that is the same on every run. The time makes it another at each snapshot.
        mixed = (snapshot.versions.id ^ np.uint64(snapshot.moment.time)) * np.uint64(0x9E3779B97F4A7C15)
        rows = np.flatnonzero(mixed / 2.0**64 < chance)
        faults = outcome.faults[rows]
        targets = 0.7 * faults + 0.3 * outcome.changes[rows]
        sizes, pace, time = snapshot.statements[rows], fix_pace(features), snapshot.moment.time
        return cls(features.matrix(rows), sizes, 1 / chance[rows], faults, targets, outcome.fixes, pace, time)

    def start(self, log_density: Floats) -> Floats:
        """Scale a guess so that it expects as many faults as came. A model then learns where they lie, not how many."""
        guess = exposure(self.statements) * np.exp(log_density)
        return np.log(guess * (self.targets @ self.weights) / (guess @ self.weights))


def exposure(statements: UntypedArray) -> Floats:
    """The offset of the Poisson models. A declaration can be wrong in more ways than a statement."""
    return statements + 1.0


def fix_pace(features: MethodFeatures) -> float:
    """Fixes to methods in a year, at the recent rate."""
    activity, days = features.activity, features.snapshot.moment.age_days
    seen_years = (1 - 2 ** (-max(days, 90) / 365)) / np.log(2)
    return float(activity.by_file(activity.amounts[Kind.FIXES] * activity.decay[365]).sum() / seen_years)


def stacked(
    examples: Sequence[Examples], log_densities: Sequence[Floats], weights: Sequence[float]
) -> tuple[UntypedArray, Floats, Floats, Floats]:
    """Return the rows, targets, weights and start of several snapshots, to fit a correction of `log_densities`."""
    return (
        np.concatenate([one.table for one in examples]),
        np.concatenate([one.targets for one in examples]),
        np.concatenate([one.weights * weight for one, weight in zip(examples, weights, strict=True)]),
        np.concatenate([one.start(density) for one, density in zip(examples, log_densities, strict=True)]),
    )
