"""Fits the regressors that gitfault ships, and the small regressions that calibrate them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gitfault.features.feature import Direction
from gitfault.history.columns import Floats, Mask, Matrix, Numbers
from gitfault.model.boosting import TrainingRows
from gitfault.model.calibration import Odds
from gitfault.model.learner import Linear, arcsinh

_BOUNDS = {Direction.LOWERS: (None, 0), Direction.EITHER: (None, None), Direction.RAISES: (0, None)}
_OPTIONS: Mapping[str, Any] = {"maxiter": 150, "ftol": 1e-7}


def scaling_of(features: Matrix) -> Linear:
    """Return a linear model with the scaling that suits these features, and no weights yet."""
    units = np.array([_unit(column) for column in features.T], np.float32)
    compressed = arcsinh(features / units)
    return Linear(units, compressed.mean(axis=0), compressed.std(axis=0) + np.float32(1e-6), np.zeros_like(units))


def fit_linear(scaling: Linear, rows: TrainingRows, directions: Sequence[int], ridge: float) -> tuple[Linear, float]:
    """Return a Poisson regression in which each feature keeps its direction, and its intercept."""
    inputs = np.column_stack([np.ones(len(rows.features), np.float32), scaling.standardised(rows.features)])
    intercept, *weights = regress(inputs, rows.targets, rows.weights, rows.offsets, ridge=ridge, directions=directions)
    return replace(scaling, weights=np.array(weights, np.float32)), float(intercept)


def fit_odds(expected: Floats, sizes: Numbers, faulty: Mask, weights: Floats) -> Odds:
    intercept, slope, size_slope = regress(
        Odds.inputs(expected, sizes), faulty, weights, np.log(expected), logistic=True
    )
    return Odds(float(intercept), float(slope) + 1, float(size_slope))


def regress(
    inputs: Matrix | Floats,
    targets: Numbers,
    weights: Floats,
    offsets: Floats,
    *,
    ridge: float = 0,
    directions: Sequence[int] | None = None,
    logistic: bool = False,
) -> Floats:
    """Fit a Poisson or a logistic regression. The first input is the constant, which has no penalty or direction."""
    penalty = np.append(0, np.full(inputs.shape[1] - 1, ridge))
    scale = weights @ targets

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        scores = offsets + inputs @ coefficients.astype(inputs.dtype)
        means = expit(scores) if logistic else np.exp(scores)
        losses = (np.logaddexp(0, scores) if logistic else means) - targets * scores
        gradient = (weights * (means - targets)).astype(inputs.dtype) @ inputs + penalty * coefficients
        return (weights @ losses + penalty @ coefficients**2 / 2) / scale, gradient / scale

    bounds = [_BOUNDS[Direction(direction)] for direction in (Direction.EITHER, *directions)] if directions else None
    start = np.zeros(inputs.shape[1])
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=_OPTIONS).x


def _unit(column: Matrix) -> float:
    """The value from which a feature counts by its logarithm. One with both signs is a logarithm already."""
    sizes = np.abs(column[column != 0])
    return float(np.percentile(sizes, 30) * (5 if column.min() < -0.01 else 1)) if len(sizes) else 1
