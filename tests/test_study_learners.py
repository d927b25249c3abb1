import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitfault.model.evaluation import roc_area
from gitfault.research.criteria import compare
from gitfault.research.learners.c45 import Leaf, Sample, ThresholdTest, best_split, c45, grow_pruned
from gitfault.research.learners.cfs import cut_points, select_measures
from gitfault.research.learners.ensembles import boosted_c45, c45_with_part, decorate
from gitfault.research.learners.part import learn_rules, part


def noisy_table(rows, seed=0):
    """Faulty where two of six measures are both high, with one label in ten flipped."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 20, (rows, 6)).astype(float)
    return x, ((x[:, 0] > 7) & (x[:, 1] > 5)) ^ (random.random(rows) < 0.1)


def test_the_error_estimate_matches_quinlans_worked_example():
    assert [round(Leaf(weight, 0).expected_errors / weight, 3) for weight in (6, 9, 1)] == [0.206, 0.143, 0.75]


def test_a_threshold_is_a_value_of_the_table():
    x = np.array([[1], [2], [3], [10], [11], [12]], dtype=float)

    assert best_split(Sample.of(x, x[:, 0] > 5)) == ThresholdTest(0, 3)


def test_gain_ratio_prefers_a_small_pure_side_to_a_larger_gain():
    faulty = np.arange(100) < 50
    halves = np.roll(faulty, 11)  # 78% right on both sides: gain 0.24, ratio 0.24
    corner = np.arange(100) < 19  # gain 0.22, ratio 0.32
    weak = np.roll(faulty, 20)  # It lowers the average gain, which a test must reach.

    assert best_split(Sample.of(np.column_stack([halves, corner, weak]).astype(float), faulty)).measure == 1
    assert best_split(Sample.of(np.column_stack([halves, corner]).astype(float), faulty)).measure == 0


def test_pruning_leaves_the_true_rule_and_little_noise():
    tree = grow_pruned(Sample.of(*noisy_table(600)))

    assert {tree.split, tree.high.split} == {ThresholdTest(0, 7), ThresholdTest(1, 5)}
    assert isinstance(tree.low, Leaf)


def test_weights_count_as_rows():
    x, faulty = np.repeat([[0.0], [1.0]], 30, axis=0), np.arange(60) >= 50

    assert c45(x, faulty)(x[[0, -1]]) == pytest.approx([1 / 6, 1 / 6])  # Both sides vote sound, so no split stays.
    assert c45(x, faulty, np.where(faulty, 6.0, 1.0))(x[[0, -1]]) == pytest.approx([0, 60 / 80])


@given(st.integers(0, 1000), st.integers(2, 80))
def test_rules_cover_each_row_once_and_trees_keep_the_share_of_faults(seed, rows):
    x, faulty = noisy_table(rows, seed)
    rules = learn_rules(Sample.of(x, faulty))

    assert sum(rule.leaf.weight for rule in rules) == rows
    assert part(x, faulty)(x).sum() == pytest.approx(faulty.sum())
    assert c45(x, faulty)(x).sum() == pytest.approx(faulty.sum())


@pytest.mark.parametrize(
    "learn", [c45, part, c45_with_part, boosted_c45, lambda x, faulty: decorate(x, faulty, np.random.default_rng(0))]
)
def test_each_learner_finds_the_rule_and_survives_a_table_without_information(learn):
    unseen, truth = noisy_table(400, seed=1)
    flat = np.zeros((10, 2))

    assert roc_area(learn(*noisy_table(300))(unseen), truth) > 0.83
    assert learn(flat, np.arange(10) < 5)(flat) == pytest.approx(0.5, abs=0.2)


def test_the_union_takes_the_surer_of_leaf_and_rule():
    x, faulty = noisy_table(300)
    faulty ^= x[:, 2] + x[:, 3] > 25
    sureness = [abs(learn(x, faulty)(x) - 0.5) for learn in (c45, part, c45_with_part)]

    assert not np.array_equal(sureness[0], sureness[1])
    assert np.array_equal(sureness[2], np.maximum(sureness[0], sureness[1]))


def test_discretisation_cuts_only_where_the_class_changes():
    values = np.arange(90.0)

    assert cut_points(values, (values >= 30) & (values < 60)) == [29.5, 59.5]
    assert cut_points(values, values % 2 == 0) == []


def test_cfs_drops_noise_and_copies():
    x, faulty = noisy_table(600)

    assert select_measures(np.column_stack([x, 2 * x[:, 0]]), faulty) == [0, 1]
    assert select_measures(np.zeros((600, 3)), faulty) == [0]


def test_wilcoxon_and_cohens_d_on_a_worked_case():
    other = np.arange(12.0)
    difference = compare(np.append(2 * other + 1, np.nan), np.append(other, 0))

    assert difference.pairs == 12
    assert difference.p_value == pytest.approx(2 / 2**12)  # All twelve signs agree.
    assert difference.cohens_d == pytest.approx(6.5 / np.sqrt((52 + 13) / 2))
    assert difference.is_significant
    assert not compare(other, other).is_significant
