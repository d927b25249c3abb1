import lightgbm
import numpy as np
import pytest

from gitfault.model.boosting import as_arrays
from gitfault.model.trees import LEAVES, NO_TREES, Trees


@pytest.fixture(params=[3, LEAVES])
def grown(request):
    random = np.random.default_rng(1)
    table = random.integers(0, 20, (2000, 4)).astype(np.float32)
    faults = random.poisson(np.exp(table[:, 0] * table[:, 2] / 200))
    table[:, 3] = 7
    options = {"objective": "poisson", "num_leaves": request.param, "boost_from_average": False, "verbosity": -1}
    return table, lightgbm.train(options, lightgbm.Dataset(table, faults), 15)


def test_stored_trees_predict_as_lightgbm_does(grown):
    table, booster = grown
    trees = Trees.from_lists(as_arrays(booster.dump_model()).as_lists())

    assert trees.predict(table) == pytest.approx(booster.predict(table, raw_score=True))


def test_contributions_add_up_to_the_prediction_and_go_to_the_columns_that_matter(grown):
    table, booster = grown
    trees = as_arrays(booster.dump_model())
    contributions = trees.contributions(table)

    assert contributions.sum(axis=1) + trees.values[:, 0].sum() == pytest.approx(trees.predict(table))
    first, noise, third, constant = np.abs(contributions).mean(axis=0)
    assert min(first, third) > 5 * noise >= constant == 0


def test_no_trees_change_nothing():
    table = np.ones((3, 2), np.float32)

    assert not NO_TREES.predict(table).any()
    assert not NO_TREES.contributions(table).any()
