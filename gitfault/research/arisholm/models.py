"""The learners, the metric sets and the criteria of sections 3.4 to 3.7."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gitfault.model import evaluation as scores
from gitfault.model.evaluation import Floats
from gitfault.research.jobs import seeded
from gitfault.research.learners import Flags, Indices, Predictor, library
from gitfault.research.learners.c45 import c45
from gitfault.research.learners.ensembles import boosted_c45, c45_with_part, decorate
from gitfault.research.learners.part import part
from gitfault.research.metrics.class_process import PROCESS_MEASURES
from gitfault.research.metrics.class_structure import OO_MEASURES
from gitfault.research.metrics.class_table import CLASS_MEASURES, DELTA_MEASURES

LEARNERS: dict[str, Callable[[Floats, Flags, np.random.Generator], Predictor]] = {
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


@dataclass(frozen=True, slots=True)
class Instances:
    x: Floats  # as in CLASS_MEASURES
    faulty: Flags

    @property
    def sizes(self) -> Floats:
        return self.x[:, CLASS_MEASURES.index("NOS")]

    def take(self, rows: Indices) -> "Instances":
        return Instances(self.x[rows], self.faulty[rows])

    def columns(self, names: tuple[str, ...]) -> Floats:
        return self.x[:, [CLASS_MEASURES.index(name) for name in names]]


def assess(
    learner: str, measures: tuple[str, ...], train: Instances, tests: dict[str, Instances], share: float, seed: int
) -> dict[str, Any]:
    """`share` is that of faulty classes in the training set before it was balanced."""
    predict = LEARNERS[learner](train.columns(measures), train.faulty, seeded(seed, learner, *measures))
    answers = {}
    for name, test in tests.items():
        chances = predict(test.columns(measures))
        unbalanced = chances * share / (chances * share + (1 - chances) * (1 - share))
        answers[name] = judged(chances, chances > 0.5, test, order_by=chances, densities=unbalanced / test.sizes)
    return answers


def judged(chances: Floats, flagged: Flags, test: Instances, *, order_by: Floats, densities: Floats) -> dict[str, Any]:
    sizes = test.sizes
    curve, dense = (
        scores.effort_curve(sizes[order], test.faulty[order])
        for order in (scores.rank_order(order_by, sizes), scores.rank_order(densities, sizes))
    )
    optimal, matrix = scores.optimal_curve(sizes, test.faulty), scores.confusion(flagged, test.faulty)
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
