"""gitfault's own model on Ogino's splits and label."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gitfault import scores
from gitfault.history.tables import Floats, Table
from gitfault.measures.predictors import Predictors
from gitfault.study.ogino.models import Instances, hold_out, judged
from gitfault.study.own_model import Methods, fit_own_model

_UNCHANGED = -1


def own_measures(predictors: Predictors, metrics: Mapping[str, Table]) -> Table:
    """The product's predictors, and last the statements written in the interval: isBuggy can blame no others."""
    written = np.minimum(metrics["StmtAdded"], metrics["execStmt"])
    last = np.where(metrics["MethodHistories"] > 0, written, _UNCHANGED)
    return np.column_stack([predictors.matrix(), last]).astype(np.float32)


def own_model(train: Instances, test: Instances, seed: int, prior_checksum: int) -> dict[str, Any]:
    """The threshold comes from the same validation rows as the forest's. The checksum only keys the stored result."""
    fitting, validation = hold_out(train, seed)
    threshold = scores.best_threshold(_expected(fitting, validation), validation.faulty)
    return judged(_expected(train, test), test.faulty, {"chosen": threshold}, {})


def _expected(train: Instances, test: Instances) -> Floats:
    known, unknown = (
        Methods(rows.x[:, :-1], rows.x[:, -1], rows.faulty.astype(float), rows.time) for rows in (train, test)
    )
    return fit_own_model(known.take(known.statements != _UNCHANGED))(unknown) * (unknown.statements != _UNCHANGED)
