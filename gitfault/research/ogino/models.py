"""One model of the study: a random search that never sees the test release, and then one prediction for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from gitfault.model import evaluation as scores
from gitfault.model.evaluation import Floats
from gitfault.research.jobs import seeded
from gitfault.research.learners import Flags, Indices, Predictor
from gitfault.research.learners.library import fit, seed_from

FEWEST_FAULTY = 5  # to learn from, or to validate on
Settings = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Instances:
    x: Floats
    faulty: Flags
    time: Indices  # of each row's release

    @classmethod
    def joined(cls, parts: Sequence["Instances"]) -> "Instances":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, rows: Indices | Flags) -> "Instances":
        return Instances(self.x[rows], self.faulty[rows], self.time[rows])


@dataclass(frozen=True, slots=True)
class Search:
    trials: int
    max_rows: int | None
    seed: int


class Oversampled(NamedTuple):
    """Each distinct row once, with the number of its copies. That learns several times faster than the copies do."""

    x: Floats
    faulty: Flags
    copies: Floats


def _forest_settings(random: np.random.Generator) -> Settings:
    return {
        "n_estimators": int(random.integers(30, 101)),
        "max_depth": int(random.integers(3, 25)),
        "min_samples_leaf": int(2 ** random.uniform(0, 6)),
        "max_features": int(random.integers(2, 9)),
    }


def _network_settings(random: np.random.Generator) -> Settings:
    return {
        "hidden_layer_sizes": [int(2 ** random.uniform(4, 7))] * int(random.integers(2, 5)),
        "learning_rate_init": round(10 ** random.uniform(-3.3, -2), 5),
        "alpha": round(10 ** random.uniform(-4, 0), 5),
        "max_iter": int(random.integers(10, 31)),
    }


def _forest(rows: Oversampled, **settings: Any) -> Predictor:
    # With a share for `max_samples`, each tree draws from the weights just as it would from the copies.
    return fit(RandomForestClassifier(max_samples=1.0, **settings), rows.x, rows.faulty, sample_weight=rows.copies)


def _network(rows: Oversampled, **settings: Any) -> Predictor:
    # Counts span many orders of magnitude, and churn has a sign.
    network = make_pipeline(FunctionTransformer(np.arcsinh), StandardScaler(), MLPClassifier(**settings))
    return fit(network, rows.x, rows.faulty, mlpclassifier__sample_weight=rows.copies / rows.copies.mean())


LEARNERS: dict[str, tuple[Callable[..., Predictor], Callable[[np.random.Generator], Settings]]] = {
    "RF": (_forest, _forest_settings),
    "DNN": (_network, _network_settings),
}


def searched_model(name: str, earlier: Sequence[Instances], test: Instances, search: Search) -> dict[str, Any]:
    """Keep the settings with the best F on the validation rows, and fit them again on all training rows."""
    random, (learn, draw) = seeded(search.seed, name), LEARNERS[name]
    train = Instances.joined(earlier)
    fitting, validation = hold_out(train, search.seed)
    part, whole = (oversampled(capped(rows, search.max_rows, random)) for rows in (fitting, train))
    state = seed_from(random)
    candidates = [draw(random) for _ in range(search.trials)]
    trials = ((settings, learn(part, **settings, random_state=state)(validation.x)) for settings in candidates)
    best, validated = max(trials, key=lambda trial: scores.confusion(trial[1] >= 0.5, validation.faulty).f_measure)
    threshold = scores.best_threshold(validated, validation.faulty)
    return judged(
        learn(whole, **best, random_state=state)(test.x), test.faulty, {"0.5": 0.5, "chosen": threshold}, best
    )


def judged(probabilities: Floats, faulty: Flags, thresholds: dict[str, float], settings: Settings) -> dict[str, Any]:
    # No model may know this threshold. It tells a poor order of the methods from a poorly placed cut.
    thresholds = {**thresholds, "hindsight": scores.best_threshold(probabilities, faulty)}
    matrices = {name: scores.confusion(probabilities >= threshold, faulty) for name, threshold in thresholds.items()}
    return {
        "figures": {name: [matrix.precision, matrix.recall, matrix.f_measure] for name, matrix in matrices.items()},
        "roc_area": scores.roc_area(probabilities, faulty),
        "settings": {**settings, "chosen_threshold": round(thresholds["chosen"], 4)},
    }


def hold_out(train: Instances, seed: int) -> tuple[Instances, Instances]:
    """Validate on the latest training release. Where that leaves a side too few faults, take a third of each class."""
    held = train.time == train.time.max()
    if min(train.faulty[held].sum(), train.faulty[~held].sum()) < FEWEST_FAULTY:
        shuffled = seeded(seed, "validation").permutation(len(held))
        held = np.zeros(len(held), bool)
        for members in (train.faulty, ~train.faulty):
            held[shuffled[members[shuffled]][::3]] = True
    return train.take(~held), train.take(held)


def capped(rows: Instances, max_rows: int | None, random: np.random.Generator) -> Instances:
    """Keep at most half of `max_rows` of each class, so that the oversampled table is within it."""
    if not max_rows:
        return rows
    classes = (random.permutation(np.flatnonzero(members)) for members in (rows.faulty, ~rows.faulty))
    return rows.take(np.sort(np.concatenate([members[: max_rows // 2] for members in classes])))


def oversampled(rows: Instances) -> Oversampled:
    """Repeat all faulty rows equally, until they are as many as the others."""
    distinct, counts = np.unique(np.column_stack([rows.x, rows.faulty]), axis=0, return_counts=True)
    faulty = distinct[:, -1] > 0
    repeats = max(counts[~faulty].sum() / counts[faulty].sum(), 1)
    return Oversampled(distinct[:, :-1], faulty, counts.astype(float) * np.where(faulty, repeats, 1))
