import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitfault.errors import UsageError
from gitfault.review.budget import BudgetSpec


@pytest.mark.parametrize(
    ("typed", "total", "statements"),
    [("5%", 61_204, 3060), ("29%", 100, 29), (" 2.5 % ", 1000, 25), (".5%", 1000, 5), ("400", 100, 400), (7, 100, 7)],
)
def test_a_budget_is_a_share_or_a_count(typed, total, statements):
    assert BudgetSpec.parse(typed).of(total).statements == statements


@pytest.mark.parametrize("typed", ["", "0", "0%", "-5", "101%", "0.05", "nan%", "1e3", "5%%", "1,000", "five"])
def test_any_other_budget_is_wrong_usage(typed):
    with pytest.raises(UsageError, match="not a budget"):
        BudgetSpec.parse(typed)


@given(st.lists(st.integers(1, 50)), st.integers(1, 300))
def test_a_budget_reaches_as_far_down_the_list_as_fits(sizes, statements):
    reach = BudgetSpec.parse(statements).of(sum(sizes)).reach(sizes)

    assert sum(sizes[:reach]) <= statements
    assert reach == len(sizes) or sum(sizes[: reach + 1]) > statements
