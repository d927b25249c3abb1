"""The value of every feature of one method, worked out from the four commits of training/sample_history.py.

On day 0, Cart and Tax are added. On day 365, Page is. On day 730, one fix with a test changes a clause of Cart.total
and one of Tax.add. On day 1095, which is now, Cart.total gets one more statement, and a field of Cart changes.
"""

from math import log, log1p, sqrt

import pytest
from sample_history import build

from gitfault.pipeline.estimating import Estimator
from gitfault.pipeline.project import Project

# Statements: Cart() 2, total 7, isFree 2; Tax.add 2, isFree 2; Page.totalText 6
TOTAL, CART, TAX, PAGE, PROJECT = 7, 11, 4, 6, 21
SIZE = TOTAL + 3  # with the pseudo-count of the features


def decay(days, half_life):
    return 2 ** (-days / half_life)


def scaled(amounts):
    """Activity is scaled so that the project's total is its number of statements."""
    return {name: amount * PROJECT / (sum(amounts.values()) + 1e-3) for name, amount in amounts.items()}


def fixes(half_life):
    return scaled({"total": decay(365, half_life) / 2, "add": decay(365, half_life) / 2})


def changes(half_life):
    return scaled({"total": decay(365, half_life) / 2 + 1, "add": decay(365, half_life) / 2})


def writing(half_life):
    """The root of the clauses written, over the methods in the commit."""
    first, fix = decay(1095, half_life), sqrt(1 / 2) * decay(365, half_life)
    return scaled({
        "total": sqrt(6 / 5) * first + fix + 1,
        "rest of Cart": 2 * sqrt(2 / 5) * first,
        "add": sqrt(2 / 5) * first + fix,
        "rest of Tax": sqrt(2 / 5) * first,
        "page": sqrt(7) * decay(730, half_life),
    })  # fmt: skip


def of_cart(amounts):
    return amounts["total"] + amounts.get("rest of Cart", 0)


def of_shop(amounts):
    return sum(amounts.values()) - amounts.get("page", 0)


def fresh(half_life):
    """Of the 7 clauses of `total`, five are from day 0, one is from the fix and one is new."""
    first, fix, page = (decay(days, half_life) for days in (1095, 365, 730))
    total = (5 * first + fix + 1) / 7
    usual = (total * TOTAL + first * 6 + (first + fix) / 2 * 2 + page * PAGE) / PROJECT
    return total / (usual + 1e-3)


def rate(amount, size, pseudo_size):
    return log((amount + pseudo_size) / (size + pseudo_size))


def expected_features():
    first_month, fix_month = decay(1095, 365) / sqrt(5), decay(365, 365) / sqrt(2)
    months = {"total": first_month + fix_month + 1, "add": first_month + fix_month, "page": decay(730, 365)}
    busy_methods = scaled(months | {"three others": 3 * first_month})
    # The constructor and both isFree have one shape.
    guesses = {"Cart()": 1 / sqrt(3), "total": 4 + 1.5 + 0.3, "isFree": 1 / sqrt(3), "add": 1.5, "page": 3 + 0.5}
    unit = PROJECT / (sum(guesses.values()) + guesses["isFree"])
    cart_difficulty = (guesses["Cart()"] + guesses["total"] + guesses["isFree"]) * unit
    return {
        "fixes_365": fixes(365)["total"] / SIZE,
        "fixes_1500": fixes(1500)["total"] / SIZE,
        "changes_365": changes(365)["total"] / SIZE,
        "changes_1500": changes(1500)["total"] / SIZE,
        "writing_60": writing(60)["total"] / SIZE,
        "writing_1500": writing(1500)["total"] / SIZE,
        "busy_months": busy_methods["total"] / SIZE,
        "recent_change_count": 1.5,
        "change_count": 2,
        "idle_days": 0,
        "growth": 1 / SIZE,
        "written_with_tests": sqrt(2) / 2 / SIZE,
        "mean_line_age": (5 * 1095 + 365) / 7,
        "age": 1095,
        "fresh_lines_120": fresh(120),
        "fresh_lines_730": fresh(730),
        "share_from_older_code": 0,
        "methods_in_first_commit": 5,
        "file_fixes_365": fixes(365)["total"] / (CART + 20),
        "file_fixes_1500": fixes(1500)["total"] / (CART + 20),
        "file_changes_60": changes(60)["total"] / (CART + 20),
        "file_changes_365": changes(365)["total"] / (CART + 20),
        "file_writing_1500": of_cart(writing(1500)) / (CART + 20),
        "file_busy_months": scaled(months)["total"] / (CART + 20),
        "file_fixes_for_its_code": (fixes(1500)["total"] + 100) / (cart_difficulty + 100),
        "field_changes": 1,
        "fixes_of_cochanged_files": log1p(fixes(365)["add"] / (TAX + 20))
        * (weight := (decay(1095, 730) + decay(365, 730)) / 2)
        / (weight + 0.2),
        "package_fixes_60": of_shop(fixes(60)) / (CART + TAX + 100),
        "package_fixes_1500": of_shop(fixes(1500)) / (CART + TAX + 100),
        "package_changes_365": of_shop(changes(365)) / (CART + TAX + 100),
        "package_writing_60": of_shop(writing(60)) / (CART + TAX + 100),
        "module_fixes": of_shop(fixes(365)) / (CART + TAX + 300),
        "nesting": 2,
        "catches": 0,
        "logic_density": 1 / TOTAL,
        "negations_density": 1 / TOTAL,
        "null_tests_density": 0,
        "paths_density": log1p(3) / TOTAL,
        "complexity_in_file": 1,
        "file_complexity": (1 + 4 + 1) / (CART + 20),
        "statements": TOTAL,
        "parameters": 1,
        "local_variables": 1,
        "deprecations": 0,
        "null_returns": 0,
        "locks": 1,
        "is_constructor": 0,
        "literals_density": 0,
        "returns_density": 1 / TOTAL,
        "throws_density": 0,
        "minuses_density": 0,
        "assignments_density": 3 / TOTAL,
        "characters_density": len(
            "synchronizedinttotal(int[]prices){intsum=0;for(intprice:prices){if(price>1&&!isFree(price))"
            "{sum+=Tax.add(price);}}sum=Math.min(sum,limit);returnsum;}"
        )
        / TOTAL,
        "lines_density": 9 / TOTAL,
        "call_sites_density": 3 / TOTAL,
        "difficulty": guesses["total"] * unit / (TOTAL + 1),
        "is_one_liner": 0,
        "fan_out": 3,
        "library_calls": 1 / (TOTAL + 1),
        "share_of_file": TOTAL / CART,
        "todo_comments": 1,
        "comment_lines_density": 1 / TOTAL,
        "file_todo_comments": 1 / (CART + 20),
        "same_shape": 1,
        "clones": 1,
        "rare_calls": 3,
        "file_uniqueness": (2 / 3 + TOTAL + 2 / 3) / CART,
        # No other method makes any of its three calls.
        "fixes_of_same_calls": rate(fixes(1500)["total"] / 3, TOTAL / 3, 30),
        "changes_of_same_calls": rate(changes(365)["total"] / 3, TOTAL / 3, 30),
        "fixes_of_worst_call": rate(fixes(1500)["total"] / sqrt(3), TOTAL / sqrt(3), 30),
        # Page.totalText shares a word of its name, and its parameter's type.
        "fixes_of_same_name": rate(fixes(1500)["total"], TOTAL + PAGE, 60),
        "changes_of_same_parameters": rate(changes(365)["total"], TOTAL + PAGE, 60),
        "fixes_of_callees": fixes(1500)["add"] / 2,
        "writing_of_callees": writing(60)["add"] / 2 + writing(60)["rest of Tax"] / 1.5,
        "changes_of_callers": 0,
        "writing_of_callers": writing(365)["page"] / 2 / SIZE,
        "size_of_callees": (2 + 2) / SIZE,
    }


def test_every_feature_has_its_worked_out_value(tmp_path):
    build(tmp_path / "sample")
    features = Estimator(Project.open(tmp_path / "sample"), "HEAD").features
    total = features.snapshot.signatures.index("total(int[])")

    values = {name: float(column[total]) for name, column in features.columns.items()}

    assert values == pytest.approx(expected_features(), rel=1e-3, abs=1e-5)
