"""One model of the study: a random search that never sees the test release, and then one prediction for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from gitfault import scores
from gitfault.scores import Floats
from gitfault.study.jobs import seeded
from gitfault.study.learners import Flags, Indices, Predictor
from gitfault.study.learners.library import fit, seed_from

FEWEST_FAULTY = 5  # to learn from, or to validate on
Settings = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Instances:
    x: Floats
    faulty: Flags
    time: Indices  # of each row's release

    def take(self, rows: Indices | Flags) -> "Instances":
        return Instances(self.x[rows], self.faulty[rows], self.time[rows])


@dataclass(frozen=True, slots=True)
class Search:
    trials: int
    max_rows: int | None
    seed: int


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
        "max_iter": int(random.integers(5, 21)),
    }


def _network(**settings: Any) -> Any:
    # Counts span many orders of magnitude, and churn has a sign.
    return make_pipeline(FunctionTransformer(np.arcsinh), StandardScaler(), MLPClassifier(**settings))


LEARNERS: dict[str, tuple[Callable[..., Any], Callable[[np.random.Generator], Settings]]] = {
    "RF": (RandomForestClassifier, _forest_settings),
    "DNN": (_network, _network_settings),
}


def searched_model(name: str, train: Instances, test: Instances, search: Search) -> dict[str, Any]:
    """Keep the settings with the best F on the validation rows, and fit them again on all training rows."""
    random, (make, draw) = seeded(search.seed, name), LEARNERS[name]

    def learn(settings: Settings, rows: Instances) -> Predictor:
        rows = oversampled(capped(rows, search.max_rows, random), random)
        return fit(make(**settings, random_state=seed_from(random)), rows.x, rows.faulty)

    fitting, validation = hold_out(train, search.seed)
    candidates = [draw(random) for _ in range(search.trials)]
    trials = ((settings, learn(settings, fitting)(validation.x)) for settings in candidates)
    best, validated = max(trials, key=lambda trial: scores.confusion(trial[1] >= 0.5, validation.faulty).f_measure)
    threshold = scores.best_threshold(validated, validation.faulty)
    return judged(learn(best, train)(test.x), test.faulty, {"0.5": 0.5, "chosen": threshold}, best)


def judged(probabilities: Floats, faulty: Flags, thresholds: dict[str, float], settings: Settings) -> dict[str, Any]:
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


def oversampled(rows: Instances, random: np.random.Generator) -> Instances:
    """Repeat faulty rows at random until they are as many as the others."""
    faulty = np.flatnonzero(rows.faulty)
    repeats = random.choice(faulty, max(len(rows.faulty) - 2 * len(faulty), 0))
    return rows.take(np.append(np.arange(len(rows.faulty)), repeats))
