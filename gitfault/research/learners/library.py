"""The learners that scikit-learn has, set as near to Weka's defaults as it allows."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import LinearSVC

from gitfault.history.columns import Floats, Mask
from gitfault.research.learners import Predictor


def fit(estimator: Any, x: Floats, faulty: Mask, **options: Floats) -> Predictor:
    _train(estimator, x, faulty, **options)
    return lambda x: np.asarray(estimator.predict_proba(x)[:, 1], dtype=float)


def _train(estimator: Any, x: Floats, faulty: Mask, **options: Floats) -> None:
    with warnings.catch_warnings():
        # The number of passes is a budget, as in Weka, so reaching it is no news.
        warnings.simplefilter("ignore", ConvergenceWarning)
        estimator.fit(x, faulty, **options)


def seed_from(random: np.random.Generator) -> int:
    return int(random.integers(2**31))


def logistic_regression(x: Floats, faulty: Mask) -> Predictor:
    """Next to no penalty, like Weka's ridge of 1e-8."""
    return fit(make_pipeline(StandardScaler(), LogisticRegression(C=1e8, max_iter=500)), x, faulty)


def neural_network(x: Floats, faulty: Mask, random: np.random.Generator) -> Predictor:
    """One hidden layer of sigmoids, half as many as there are measures and classes, trained by back-propagation."""
    network = MLPClassifier(
        ((x.shape[1] + 2) // 2,),
        activation="logistic",
        solver="sgd",
        learning_rate_init=0.3,
        momentum=0.2,
        max_iter=500,
        random_state=seed_from(random),
    )
    return fit(make_pipeline(StandardScaler(), network), x, faulty)


def svm(x: Floats, faulty: Mask, random: np.random.Generator) -> Predictor:
    """A linear machine with C = 1 on measures scaled to [0, 1], with probabilities by Platt's method."""
    machine = make_pipeline(MinMaxScaler(), LinearSVC(loss="hinge", max_iter=100_000, random_state=seed_from(random)))
    _train(machine, x, faulty)
    platt = fit(LogisticRegression(), machine.decision_function(x)[:, None], faulty)
    return lambda x: platt(machine.decision_function(x)[:, None])
