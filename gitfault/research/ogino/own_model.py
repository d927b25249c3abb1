"""gitfault's own model on Ogino's splits and label."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gitfault.features.method import MethodFeatures
from gitfault.history.columns import Floats, Mask, UntypedArray
from gitfault.model import evaluation as scores
from gitfault.research.ogino.models import Instances, judged
from gitfault.research.own_model import Methods, fit_own_model

_UNCHANGED = -1


def own_measures(features: MethodFeatures, metrics: Mapping[str, UntypedArray]) -> UntypedArray:
    """The product's features, and last the statements written in the interval: isBuggy can blame no others."""
    written = np.minimum(metrics["StmtAdded"], metrics["execStmt"])
    last = np.where(metrics["MethodHistories"] > 0, written, _UNCHANGED)
    return np.column_stack([features.matrix(), last]).astype(np.float32)


def own_model(earlier: Sequence[Instances], test: Instances) -> dict[str, Any]:
    train = Instances.joined(earlier)
    predict = fit_own_model(_methods(train.take(_is_changed(train))))

    def expected(rows: Instances) -> Floats:
        return predict(_methods(rows)) * _is_changed(rows)

    # Unlike the forest, its few small trees can't learn rows by heart, so all of them may choose the threshold.
    threshold = scores.best_threshold(expected(train), train.faulty)
    return judged(expected(test), test.faulty, {"chosen": threshold}, {})


def _is_changed(rows: Instances) -> Mask:
    return rows.x[:, -1] != _UNCHANGED


def _methods(rows: Instances) -> Methods:
    return Methods(rows.x[:, :-1], rows.x[:, -1], rows.faulty.astype(float), rows.time)
