import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from gitfault.model import evaluation as scores
from gitfault.research.criteria import best_threshold, confusion

# Each unit is a score with many ties, a size, and whether it is faulty.
units = st.lists(st.tuples(st.integers(0, 4), st.integers(1, 30), st.booleans()), min_size=2, max_size=25)


def columns(rows):
    score, size, faulty = map(np.array, zip(*rows, strict=True))
    assume(faulty.any() and not faulty.all())
    return score, size, faulty


def found_by_walking(sizes, faults, shares):
    read, found = (np.append(0, np.cumsum(amounts)) / np.sum(amounts) for amounts in (sizes, faults))
    return np.interp(shares, read, found)


def test_ties_put_the_smaller_unit_first():
    assert scores.rank_order([0.5, 0.9, 0.5], [8, 20, 3]).tolist() == [1, 2, 0]


def test_cost_effectiveness_of_a_worked_case():
    sizes, faults = [10, 10, 80], [0, 1, 0]
    curve, optimal = scores.effort_curve(sizes, faults), scores.optimal_curve(sizes, faults)

    assert curve.found_at(0.15) == pytest.approx(0.5)
    assert scores.cost_effectiveness(curve, optimal, 1) == pytest.approx((0.85 - 0.5) / (0.95 - 0.5))
    assert scores.cost_effectiveness(curve, optimal, 0.1) == pytest.approx(-0.005 / 0.045)


@given(units, st.sampled_from([0.01, 0.05, 0.2, 1]))
def test_cost_effectiveness_agrees_with_a_fine_grid_and_never_beats_the_optimum(rows, share):
    _, size, faulty = columns(rows)
    curve, optimal = scores.effort_curve(size, faulty), scores.optimal_curve(size, faulty)
    grid = np.linspace(0, share, 200_001)
    orders = np.arange(len(size)), np.argsort(-(faulty / size))
    ours, best = ((found_by_walking(size[order], faulty[order], grid) - grid).mean() for order in orders)

    assert scores.cost_effectiveness(curve, optimal, share) == pytest.approx(ours / best, rel=1e-3, abs=1e-3)
    assert scores.cost_effectiveness(curve, optimal, share) <= 1 + 1e-9


@given(units)
def test_roc_area_counts_pairs(rows):
    score, _, faulty = columns(rows)
    pairs = [(hit > miss) + (hit == miss) / 2 for hit in score[faulty] for miss in score[~faulty]]

    assert scores.roc_area(score, faulty) == pytest.approx(np.mean(pairs))


@given(units)
def test_no_threshold_has_a_higher_f_than_the_best(rows):
    score, _, faulty = columns(rows)
    best = confusion(score >= best_threshold(score, faulty), faulty).f_measure

    assert best == pytest.approx(max(confusion(score >= cut, faulty).f_measure for cut in score))


def test_confusion_figures():
    matrix = confusion([1, 1, 1, 0, 0, 0, 0, 0], [1, 0, 0, 1, 0, 0, 0, 0])

    assert (matrix.accuracy, matrix.precision, matrix.recall, matrix.f_measure) == (5 / 8, 1 / 3, 1 / 2, 2 / 5)
    assert (matrix.type_i_rate, matrix.type_ii_rate) == (2 / 8, 1 / 8)


def test_figures_are_nan_when_nothing_is_faulty():
    curve, optimal = scores.effort_curve([1, 2], [0, 0]), scores.optimal_curve([1, 2], [0, 0])

    assert math.isnan(curve.found_at(0.5))
    assert math.isnan(scores.cost_effectiveness(curve, optimal, 1))
    assert math.isnan(scores.roc_area([1, 2], [0, 0]))
    assert math.isnan(confusion([1, 0], [0, 0]).recall)


def test_calibration_table_leaves_out_empty_bins():
    table = scores.calibration_table([0.1, 0.3, 1.0], [0, 1, 1], edges=(0, 0.5, 0.75, 1))

    assert table == [scores.CalibrationBin(0, 0.5, 2, 0.2, 0.5), scores.CalibrationBin(0.75, 1, 1, 1.0, 1.0)]


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(0, 3)), min_size=1, max_size=30), st.floats(0.01, 1))
def test_pooled_curves_weigh_each_list_by_its_faults(units, share):
    sizes, faults = zip(*units, (1, 1), strict=True)
    pooled = scores.EffortCurve.pooled([scores.effort_curve(sizes, faults), scores.effort_curve([1], [2])])
    found = found_by_walking(sizes, faults, share) * sum(faults) + share * 2

    assert pooled.found_at(share) == pytest.approx(found / (sum(faults) + 2))


def test_units_that_tie_are_read_as_if_by_chance():
    assert scores.effort_curve([2, 1, 7], [1, 1, 1], [9, 1, 1]).found_by_unit(0.6) == pytest.approx([1, 0.5, 0.5])


def test_intervals_agree_with_scipy():
    wilson, katz = (
        stats.binomtest(3, 40).proportion_ci(method="wilson"),
        stats.contingency.relative_risk(9, 30, 12, 170),
    )

    assert scores.rate_interval(3 / 40, 40) == pytest.approx(wilson, abs=1e-4)
    assert scores.rate_ratio(9, 30, 12, 170) == pytest.approx(
        (katz.relative_risk, *katz.confidence_interval()), abs=1e-3
    )
