"""Fits gitfault's own model to a study's split: the shipped prior, and trees that see the training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gitfault.history.columns import Floats, Ints, Mask, Matrix
from gitfault.model.examples import Examples, exposure
from gitfault.model.prior import shipped_prior
from gitfault.model.project_model import fit_corrections


@dataclass(frozen=True, slots=True)
class OwnModelRows:
    features: Matrix
    statements: Ints  # those that can be at fault
    faults: Floats
    time: Ints  # of each row's release

    def take(self, rows: Mask) -> "OwnModelRows":
        return OwnModelRows(self.features[rows], self.statements[rows], self.faults[rows], self.time[rows])


def fit_own_model(train: OwnModelRows) -> Callable[[OwnModelRows], Floats]:
    """Return a function that gives the expected faults of methods, up to a constant factor."""
    prior, examples = shipped_prior().regressor, []
    for time in np.unique(train.time[train.faults > 0]).tolist():
        rows = train.take(train.time == time)
        examples.append(
            Examples(
                features=rows.features,
                statements=rows.statements,
                weights=np.ones(len(rows.faults)),
                faults=rows.faults,
                targets=rows.faults,
                fixes=round(rows.faults.sum()),
                fixes_per_year=0,  # Only the calibration reads it.
                time=time,
            )
        )
    trees = fit_corrections(prior, examples)
    return lambda rows: exposure(rows.statements) * np.exp(prior.predict(rows.features) + trees.predict(rows.features))
