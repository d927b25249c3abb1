"""The learners, metric sets and criteria of the paper's sections 3.4 to 3.7, and gitfault's own model beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from scipy.optimize import brentq

from gitfault.history.columns import Floats, Mask, Rows
from gitfault.model import evaluation as scores
from gitfault.research.criteria import confusion
from gitfault.research.learners import Predictor, library
from gitfault.research.learners.c45 import c45
from gitfault.research.learners.ensembles import boosted_c45, c45_with_part, decorate
from gitfault.research.learners.part import part
from gitfault.research.metrics.class_process import PROCESS_MEASURES
from gitfault.research.metrics.class_structure import OO_MEASURES
from gitfault.research.metrics.classes import CLASS_MEASURES, DELTA_MEASURES
from gitfault.research.own_model import OwnModelRows, fit_own_model
from gitfault.research.report import OWN_MODEL
from gitfault.research.runner import seeded

LEARNERS: dict[str, Callable[[Floats, Mask, np.random.Generator], Predictor]] = {
    "C4.5": lambda x, faulty, _: c45(x, faulty),
    "PART": lambda x, faulty, _: part(x, faulty),
    "C4.5 + PART": lambda x, faulty, _: c45_with_part(x, faulty),
    "Boost C4.5": lambda x, faulty, _: boosted_c45(x, faulty),
    "Decorate C4.5": decorate,
    "Logistic regression": lambda x, faulty, _: library.logistic_regression(x, faulty),
    "Neural network": library.neural_network,
    "SVM": library.svm,
}
METRIC_SETS = {
    "OO": OO_MEASURES,
    "Delta": DELTA_MEASURES,
    "Process": PROCESS_MEASURES,
    "OO + Delta": OO_MEASURES + DELTA_MEASURES,
    "Process + OO": OO_MEASURES + PROCESS_MEASURES,
    "Process + Delta": DELTA_MEASURES + PROCESS_MEASURES,
    "Total": CLASS_MEASURES,
}
CE_SHARES = {"CE 1%": 0.01, "CE 5%": 0.05, "CE 20%": 0.2, "CE 100%": 1.0}
RANKING_CRITERIA = ("ROC area", *CE_SHARES)
CONFUSION_CRITERIA = ("Accuracy", "Precision", "Recall", "Type I", "Type II")
CURVE_SHARES = np.linspace(0, 1, 51).round(2).tolist()

BY_PROBABILITY = f"{OWN_MODEL} by probability"
OWN_ROWS = OWN_MODEL, BY_PROBABILITY
_WITHOUT_METHODS = 0.01  # of a mean class's faults: an interface can be at fault too


class CriteriaValues(TypedDict):
    """How one model did on one test set."""

    criteria: dict[str, float]
    by_density: dict[str, float]  # the CEs in the order of probability for each statement
    curve: list[float]  # at CURVE_SHARES


@dataclass(frozen=True, slots=True)
class ClassRows:
    x: Floats  # as in CLASS_MEASURES
    faulty: Mask

    @property
    def sizes(self) -> Floats:
        return self.x[:, CLASS_MEASURES.index("NOS")]

    def take(self, rows: Rows) -> "ClassRows":
        return ClassRows(self.x[rows], self.faulty[rows])

    def columns(self, names: tuple[str, ...]) -> Floats:
        return self.x[:, [CLASS_MEASURES.index(name) for name in names]]


def score_learner(
    learner: str, measures: tuple[str, ...], train: ClassRows, tests: dict[str, ClassRows], share: float, seed: int
) -> dict[str, CriteriaValues]:
    """`share` is that of faulty classes in the training set before it was balanced."""
    predict = LEARNERS[learner](train.columns(measures), train.faulty, seeded(seed, learner, *measures))
    answers = {}
    for name, test in tests.items():
        chances = predict(test.columns(measures))
        unbalanced = chances * share / (chances * share + (1 - chances) * (1 - share))
        answers[name] = _criteria(chances, chances > 0.5, test, order_by=chances, densities=unbalanced / test.sizes)
    return answers


def _criteria(
    chances: Floats, flagged: Mask, test: ClassRows, *, order_by: Floats, densities: Floats
) -> CriteriaValues:
    sizes = test.sizes
    curve, dense = (
        scores.effort_curve(sizes[order], test.faulty[order])
        for order in (scores.rank_order(order_by, sizes), scores.rank_order(densities, sizes))
    )
    optimal, matrix = scores.optimal_curve(sizes, test.faulty), confusion(flagged, test.faulty)
    rates = matrix.accuracy, matrix.precision, matrix.recall, matrix.type_i_rate, matrix.type_ii_rate

    def effectiveness(curve: scores.EffortCurve) -> dict[str, float]:
        return {name: scores.cost_effectiveness(curve, optimal, share) for name, share in CE_SHARES.items()}

    return {
        "criteria": {
            "ROC area": scores.roc_area(chances, test.faulty),
            **effectiveness(curve),
            **dict(zip(CONFUSION_CRITERIA, rates, strict=True)),
        },
        "by_density": effectiveness(dense),
        "curve": [curve.found_at(share) for share in CURVE_SHARES],
    }


def score_own_model(
    methods: OwnModelRows,
    class_of_method: Rows,
    classes: ClassRows,
    training: Rows,
    tests: dict[str, Rows],
) -> dict[str, dict[str, CriteriaValues]]:
    """Score gitfault's order, by risk for each statement, and the paper's. A class sums its methods' faults."""
    by_method = fit_own_model(methods.take(np.isin(class_of_method, training)))(methods)
    expected = np.bincount(class_of_method, by_method, len(classes.faulty)).astype(float)
    expected = expected / (expected[training].mean() or 1) + _WITHOUT_METHODS
    share = classes.faulty[training].mean()
    scale = brentq(lambda scale: np.mean(-np.expm1(-scale * expected[training])) - share, 0, 1e6)
    probabilities = -np.expm1(-scale * expected)
    densities = probabilities / classes.sizes
    # One half on a balanced training set stands for the share of faulty classes on a whole one.
    flagged = probabilities > share
    return {
        row: {
            name: _criteria(
                probabilities[rows], flagged[rows], classes.take(rows), order_by=order[rows], densities=densities[rows]
            )
            for name, rows in tests.items()
        }
        for row, order in {OWN_MODEL: densities, BY_PROBABILITY: probabilities}.items()
    }
