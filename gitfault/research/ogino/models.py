"""The models of the study: the paper's two learners, with a search that never sees the test release, and gitfault's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypedDict

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from gitfault.history.columns import Floats, Ints, Mask, Rows
from gitfault.model.evaluation import roc_area
from gitfault.research.criteria import best_threshold, confusion
from gitfault.research.learners import Features, Predictor
from gitfault.research.learners.library import fit, seed_from
from gitfault.research.own_model import OwnModelRows, fit_own_model
from gitfault.research.runner import seeded

FEWEST_FAULTY = 5  # to learn from, or to validate on
UNCHANGED = -1  # in the last column of gitfault's own measures: the method did not change since the last release
Hyperparameters = dict[str, Any]


class ModelScores(TypedDict):
    figures: dict[str, dict[str, float]]  # for each threshold, its precision, recall and F
    roc_area: float
    settings: Hyperparameters


@dataclass(frozen=True, slots=True)
class MethodRows:
    x: Features
    faulty: Mask
    time: Ints  # of each row's release

    @classmethod
    def joined(cls, parts: Sequence["MethodRows"]) -> "MethodRows":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def take(self, rows: Rows | Mask) -> "MethodRows":
        return MethodRows(self.x[rows], self.faulty[rows], self.time[rows])


@dataclass(frozen=True, slots=True)
class RandomSearch:
    trials: int
    max_rows: int | None
    seed: int


class Oversampled(NamedTuple):
    """Each distinct row once, with the number of its copies. That learns several times faster than the copies do."""

    x: Floats
    faulty: Mask
    copies: Floats


def _forest_settings(random: np.random.Generator) -> Hyperparameters:
    return {
        "n_estimators": int(random.integers(30, 101)),
        "max_depth": int(random.integers(3, 25)),
        "min_samples_leaf": int(2 ** random.uniform(0, 6)),
        "max_features": int(random.integers(2, 9)),
    }


def _network_settings(random: np.random.Generator) -> Hyperparameters:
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


LEARNERS: dict[str, tuple[Callable[..., Predictor], Callable[[np.random.Generator], Hyperparameters]]] = {
    "RF": (_forest, _forest_settings),
    "DNN": (_network, _network_settings),
}


def searched_model(name: str, earlier: Sequence[MethodRows], test: MethodRows, search: RandomSearch) -> ModelScores:
    """Keep the settings with the best F on the validation rows, and fit them again on all training rows."""
    random, (learn, draw) = seeded(search.seed, name), LEARNERS[name]
    train = MethodRows.joined(earlier)
    fitting, validation = hold_out(train, search.seed)
    part, whole = (oversampled(capped(rows, search.max_rows, random)) for rows in (fitting, train))
    state = seed_from(random)
    candidates = [draw(random) for _ in range(search.trials)]
    predictions = [learn(part, **settings, random_state=state)(validation.x) for settings in candidates]
    f_measures = [confusion(predicted >= 0.5, validation.faulty).f_measure for predicted in predictions]
    chosen = f_measures.index(max(f_measures))
    best, validated = candidates[chosen], predictions[chosen]
    threshold = best_threshold(validated, validation.faulty)
    return _scores(
        learn(whole, **best, random_state=state)(test.x), test.faulty, {"0.5": 0.5, "chosen": threshold}, best
    )


def _scores(
    probabilities: Floats, faulty: Mask, thresholds: dict[str, float], settings: Hyperparameters
) -> ModelScores:
    # No model may know this threshold. It tells a poor order of the methods from a poorly placed cut.
    thresholds = {**thresholds, "hindsight": best_threshold(probabilities, faulty)}
    matrices = {name: confusion(probabilities >= threshold, faulty) for name, threshold in thresholds.items()}
    return {
        "figures": {
            name: {"precision": matrix.precision, "recall": matrix.recall, "F": matrix.f_measure}
            for name, matrix in matrices.items()
        },
        "roc_area": roc_area(probabilities, faulty),
        "settings": {**settings, "chosen_threshold": round(thresholds["chosen"], 4)},
    }


def hold_out(train: MethodRows, seed: int) -> tuple[MethodRows, MethodRows]:
    """Validate on the latest training release. Where that leaves a side too few faults, take a third of each class."""
    is_held_out = train.time == train.time.max()
    if min(train.faulty[is_held_out].sum(), train.faulty[~is_held_out].sum()) < FEWEST_FAULTY:
        shuffled = seeded(seed, "validation").permutation(len(is_held_out))
        is_held_out = np.zeros(len(is_held_out), bool)
        for members in (train.faulty, ~train.faulty):
            is_held_out[shuffled[members[shuffled]][::3]] = True
    return train.take(~is_held_out), train.take(is_held_out)


def capped(rows: MethodRows, max_rows: int | None, random: np.random.Generator) -> MethodRows:
    """Keep at most half of `max_rows` of each class, so that the oversampled table is within it."""
    if not max_rows:
        return rows
    classes = (random.permutation(np.flatnonzero(members)) for members in (rows.faulty, ~rows.faulty))
    return rows.take(np.sort(np.concatenate([members[: max_rows // 2] for members in classes])))


def oversampled(rows: MethodRows) -> Oversampled:
    """Repeat all faulty rows equally, until they are as many as the others."""
    distinct, counts = np.unique(np.column_stack([rows.x, rows.faulty]), axis=0, return_counts=True)
    faulty = distinct[:, -1] > 0
    repeats = max(counts[~faulty].sum() / counts[faulty].sum(), 1)
    return Oversampled(distinct[:, :-1], faulty, counts.astype(float) * np.where(faulty, repeats, 1))


def own_model(earlier: Sequence[MethodRows], test: MethodRows) -> ModelScores:
    """Fit gitfault's own model to the same rows and label."""
    train = MethodRows.joined(earlier)
    predict = fit_own_model(_methods(train.take(_is_changed(train))))

    def expected(rows: MethodRows) -> Floats:
        return predict(_methods(rows)) * _is_changed(rows)

    # Unlike the forest, its few small trees can't learn rows by heart, so all of them may choose the threshold.
    threshold = best_threshold(expected(train), train.faulty)
    return _scores(expected(test), test.faulty, {"chosen": threshold}, {})


def _is_changed(rows: MethodRows) -> Mask:
    return rows.x[:, -1] != UNCHANGED


def _methods(rows: MethodRows) -> OwnModelRows:
    return OwnModelRows(rows.x[:, :-1], rows.x[:, -1].astype(int), rows.faulty.astype(float), rows.time)
