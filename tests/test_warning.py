import numpy as np
import pytest
from bazaar import STALLS, stall
from bazaar import bazaar as bazaar

import gitfault
from gitfault.review.budget import BudgetSpec
from gitfault.review.warning import Threshold, threshold_among, warned_about


@pytest.mark.parametrize(
    ("touched", "named"),
    [
        ([], []),
        ([3], []),  # risky, but a small change
        ([1, 5], [1]),  # at the very top
        ([2, 1, 4, 1], [2, 0]),  # much risk together
        ([1] * 20, []),  # a sweep with nothing to name
    ],
)
def test_a_push_warns_for_one_top_method_or_for_much_risk_together(touched, named):
    assert warned_about(touched, Threshold(risky=2, alone=5, together=8)) == named


def test_the_budget_says_which_methods_are_risky():
    scores, sizes = np.arange(2000.0) + 1, np.ones(2000, int)

    assert threshold_among(scores, sizes, 9000, BudgetSpec.parse("5%")) == Threshold(1901, 1999, 9000)
    assert warned_about([1801], threshold_among(scores, sizes, 9000, BudgetSpec.parse("10%"))) == [0]


def test_the_bar_follows_the_projects_own_commits(bazaar):
    # Once commits often touch five risky methods, touching one is nothing special.
    for version in range(100, 125):
        bazaar.commit("Tune the prices", **{name: stall(name, version) for name in STALLS[:5]})
    third = gitfault.rank(bazaar.root, jobs=1).methods[2]
    bazaar.commit("Tune one price", **{third.short_class: stall(third.short_class, 200)})
    assert (third.name, gitfault.check(bazaar.root, "HEAD^!", jobs=1).methods) == ("price", ())

    bazaar.commit("Tune all prices", **{name: stall(name, 300) for name in STALLS})
    assert len(gitfault.check(bazaar.root, "HEAD^!", jobs=1).methods) >= 5
