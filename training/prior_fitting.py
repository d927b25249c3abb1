"""Fits the prior of methods to yearly snapshots, and forecasts each project with a prior that never saw it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from regression import fit_linear, fit_odds, regress, scaling_of

from gitfault.history.columns import Floats
from gitfault.model.boosting import boost
from gitfault.model.calibration import Calibration, Odds, best_exponent, log_fix_rate
from gitfault.model.examples import Examples, stacked
from gitfault.model.learner import Regressor
from gitfault.model.project_model import fit_corrections
from gitfault.model.trees import NO_TREES

FEWEST_FIXES = 8  # in a year that is learned from, or judged
RIDGE = 400
LEAST_EMPHASIS, MOST_EMPHASIS = 0.3, 3
TREES = {
    "num_iterations": 80,
    "learning_rate": 0.06,
    "lambda_l2": 200,
    "min_data_in_leaf": 400,
    "feature_fraction": 0.4,
}
FOLDS = 4
OWN_YEARS = 5

YearsByProject = dict[str, list[Examples]]  # oldest first


class UnseenYear(NamedTuple):
    project: str
    examples: Examples
    log_density: Floats  # from a model that saw neither this year nor, in its prior, this project


def fit_prior(years: YearsByProject, directions: list[int], *, with_trees: bool = True) -> Regressor:
    examples = [year for project in years.values() for year in project if year.fixes >= FEWEST_FIXES]
    # A year with many fixes should count more than one with few, but not in proportion.
    weights = [float(50 / (year.targets @ year.weights)) ** 0.5 for year in examples]
    rows = stacked(examples, [np.zeros(len(year.features)) for year in examples], weights)
    first, intercept = fit_linear(scaling_of(rows.features), rows, directions, RIDGE)
    # Only the top of a list is read, so a second fit gives more weight to the methods that the first put there.
    emphasis = rows.weights * np.clip(np.exp(intercept + first.predict(rows.features)), LEAST_EMPHASIS, MOST_EMPHASIS)
    rows = rows._replace(weights=emphasis * (rows.weights @ rows.targets) / (emphasis @ rows.targets))
    linear, _ = fit_linear(first, rows, directions, RIDGE)
    if not with_trees:
        return Regressor(linear, NO_TREES, directions)
    offsets = np.concatenate([year.offsets(linear.predict(year.features)) for year in examples])
    return Regressor(linear, boost(rows._replace(offsets=offsets), directions, TREES), directions)


def forecast_unseen(
    years: YearsByProject, directions: list[int], *, with_trees: bool = True, with_own_trees: bool = True
) -> Iterator[UnseenYear]:
    for fold in range(FOLDS):
        left_out = list(years)[fold::FOLDS]
        kept = {name: project for name, project in years.items() if name not in left_out}
        prior = fit_prior(kept, directions, with_trees=with_trees)
        for name in left_out:
            for index, year in enumerate(years[name]):
                earlier = [one for one in years[name][:index][-OWN_YEARS:] if one.fixes and with_own_trees]
                own_trees = fit_corrections(prior, earlier)
                yield UnseenYear(name, year, prior.predict(year.features) + own_trees.predict(year.features))


def fit_calibration(unseen: Sequence[UnseenYear]) -> Calibration:
    years = [one.examples for one in unseen]
    exponent = best_exponent([(one.examples, one.log_density) for one in unseen if one.examples.fixes])
    log_rates = np.array([log_fix_rate(year.fixes_per_year, year.statements, year.weights) for year in years])
    faults = np.array([year.faults @ year.weights for year in years])
    inputs = np.column_stack([np.ones(len(years)), log_rates])
    intercept, slope = regress(inputs, faults, 1 / (1 + np.exp(log_rates)), log_rates)
    calibration = Calibration(exponent, total=(float(intercept), float(slope) + 1), odds=Odds(0, 1, 0))

    expected = np.concatenate([expected_faults(one, calibration) for one in unseen])
    statements = np.concatenate([year.statements for year in years])
    faulty = np.concatenate([year.faults > 0 for year in years])
    weights = np.concatenate([year.weights for year in years])
    return replace(calibration, odds=fit_odds(expected, statements, faulty, weights))


def expected_faults(unseen: UnseenYear, calibration: Calibration) -> Floats:
    year = unseen.examples
    return calibration.expected(unseen.log_density, year.statements, year.fixes_per_year, year.weights)
