"""Fits a prior to snapshots, and forecasts each project with one that never saw it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gitfault.history.columns import Floats, UntypedArray
from gitfault.model.boosting import boost
from gitfault.model.calibration import Calibration, best_sharpness, log_pace, odds_inputs
from gitfault.model.examples import Examples, stacked
from gitfault.model.local import correct
from gitfault.model.prior import Linear, Prior, arcsinh
from gitfault.model.trees import NO_TREES

FEWEST_FIXES = 8
RIDGE = 400
EMPHASIS = 0.3, 3
TREES = {
    "num_iterations": 80,
    "learning_rate": 0.06,
    "lambda_l2": 200,
    "min_data_in_leaf": 400,
    "feature_fraction": 0.4,
}
FOLDS = 4
LOCAL_YEARS = 5
UNCALIBRATED = Calibration(1, (0, 1), (0, 1, 0))

Years = dict[str, list[Examples]]


def fit_prior(years: Years, trees: bool = True) -> Prior:
    examples = [year for project in years.values() for year in project if year.fixes >= FEWEST_FIXES]
    # A busy year teaches more than a quiet one, but must not drown it.
    weights = [(50 / (year.targets @ year.weights)) ** 0.5 for year in examples]
    table, targets, row_weights, start = stacked(examples, [np.zeros(len(year.table)) for year in examples], weights)
    units = np.array([_unit(column) for column in table.T], np.float32)
    drawn = arcsinh(table / units)
    linear = Linear(units, drawn.mean(axis=0), drawn.std(axis=0) + np.float32(1e-6), np.zeros_like(units))
    inputs = np.column_stack([np.ones(len(table), np.float32), linear.standardised(table)])
    # Only the top of a list is read, so a second fit weighs the methods that the first put there.
    lifts = np.exp(inputs @ _regress(inputs, targets, row_weights, start, RIDGE).astype(np.float32))
    emphasis = row_weights * np.clip(lifts, *EMPHASIS)
    emphasis *= (row_weights @ targets) / (emphasis @ targets)
    linear = replace(linear, weights=_regress(inputs, targets, emphasis, start, RIDGE)[1:].astype(np.float32))
    if not trees:
        return Prior([], linear, NO_TREES, UNCALIBRATED, [])
    start = np.concatenate([year.start(linear.predict(year.table)) for year in examples])
    return Prior([], linear, boost(table, targets, emphasis, start, TREES), UNCALIBRATED, [])


def forecasts(years: Years, trees: bool = True, local: bool = True) -> Iterator[tuple[str, Examples, Floats]]:
    """Yield each year with its log densities, from a prior fitted without its project and from its earlier years."""
    for fold in range(FOLDS):
        left_out = list(years)[fold::FOLDS]
        prior = fit_prior({name: project for name, project in years.items() if name not in left_out}, trees)
        for name in left_out:
            for index, year in enumerate(years[name]):
                earlier = [one for one in years[name][:index][-LOCAL_YEARS:] if one.fixes] if local else []
                yield name, year, prior.predict(year.table) + correct(prior, earlier).predict(year.table)


def fit_calibration(unseen: Sequence[tuple[Examples, Floats]]) -> Calibration:
    sharpness = best_sharpness([(year, density) for year, density in unseen if year.fixes])
    paces = np.array([[1, log_pace(year.fix_pace, year.statements, year.weights)] for year, _ in unseen])
    faults = np.array([year.faults @ year.weights for year, _ in unseen])
    pace = _regress(paces, faults, 1 / (1 + np.exp(paces[:, 1])), paces[:, 1], 0) + np.array([0, 1])
    calibration = Calibration(sharpness, (float(pace[0]), float(pace[1])), UNCALIBRATED.odds)
    inputs = np.concatenate([
        odds_inputs(calibration.expected(density, year.statements, year.fix_pace, year.weights), year.statements)
        for year, density in unseen
    ])  # fmt: skip
    faulty = np.concatenate([year.faults > 0 for year, _ in unseen])
    weights = np.concatenate([year.weights for year, _ in unseen])
    odds = _regress(inputs, faulty, weights, inputs[:, 1], 0, logistic=True)
    odds[1] += 1
    return replace(calibration, odds=tuple(odds.tolist()))


def _unit(column: UntypedArray) -> float:
    """Where a measure starts to count by its logarithm. One with two signs is a logarithm already."""
    sizes = np.abs(column[column != 0])
    return float(np.percentile(sizes, 30) * (5 if column.min() < -0.01 else 1)) if len(sizes) else 1


def _regress(
    inputs: UntypedArray, wanted: UntypedArray, weights: Floats, start: Floats, ridge: float, logistic: bool = False
) -> Floats:
    """Newton's method for a Poisson or logistic regression. The first input is the constant, and goes unpunished."""
    penalty = np.append(0, np.full(inputs.shape[1] - 1, ridge))
    coefficients = np.zeros(inputs.shape[1])
    for damping in (0.3, 0.5, 1, 1, 1, 1):
        odds = np.exp(start + inputs @ coefficients.astype(inputs.dtype))
        mean = odds / (1 + odds) if logistic else odds
        spread = inputs * np.sqrt(weights * (mean * (1 - mean) if logistic else mean)).astype(inputs.dtype)[:, None]
        slope = inputs.T @ (weights * (wanted - mean)).astype(inputs.dtype) - penalty * coefficients
        coefficients += damping * np.linalg.solve(spread.T @ spread + np.diag(penalty), slope)
    return coefficients
