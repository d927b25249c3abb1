"""How a change is judged: by what it does, by its net effect, and from its own past alone."""

import csv
import io
import math

import numpy as np
import pytest
from bazaar import bazaar, stall  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from sample_history import rounded, sample_change_features
from shop import branching, calm, cart, cold_list, full_list, names

import gitfault
from gitfault.model.change.checkpoint import ChangeModel
from gitfault.model.change.prior import shipped_change_prior
from gitfault.model.scoring import score_of_edits
from gitfault.model.trees import NO_TREES

TEST = {"src/test/java/shop/CartTest.java": "class CartTest { }"}


def ranked(repo, range="HEAD^!", **options):
    return gitfault.rank(repo.root, range, jobs=1, **options)


def figures(ranking):
    return [(method.name, method.probability, method.reasons) for method in ranking.methods]


def test_the_prior_was_trained_on_todays_features():
    """If this fails, a feature has changed: run training/train_change_prior.py."""
    prior, features = shipped_change_prior(), sample_change_features()

    assert list(prior.sample_features) == [feature.name for feature in features]
    assert prior.regressor.directions == [feature.direction for feature in features]
    for name, values in rounded(features).items():
        assert values == pytest.approx(prior.sample_features[name], rel=1e-3, abs=2e-4), name


def test_features_count_what_the_edits_of_the_sample_history_do():
    """In order: the fix and the last commit to `total`, the changed field, the fix to `add`, and the new page."""
    values = {feature.name: feature.values.tolist() for feature in sample_change_features()}
    methods = [row for row, is_method in enumerate(values["is_method"]) if is_method]

    def of_methods(name):
        return [values[name][row] for row in methods]

    assert of_methods("is_new") == [False, False, False, True]
    assert of_methods("written")[:3] == [1, 1, 1]
    assert of_methods("erased") == [1, 0, 1, 0]
    assert of_methods("conditions_changed") == [1, 0, 0, 0]
    assert of_methods("added_branches") == [0, 0, 0, 2]
    assert of_methods("new_callees")[:3] == [0, 1, 0]
    assert of_methods("commit_is_fix") == [True, False, True, False]
    assert of_methods("follows_a_fix") == [False, True, False, False]
    assert of_methods("test_files") == [1, 0, 1, 0]
    assert of_methods("idle_days") == [730, 365, 730, 0]


def test_a_long_new_method_outranks_a_reworded_message_in_the_most_fixed_one(shop):
    shop.commit("Log the total", Cart=cart('log("total")'))
    shop.commit("Reword a message", Cart=cart('log("the total")'))
    quiet = shop.fault("check", "--strict", "HEAD^!")
    shop.commit("Add discounts", Discount=f"{calm('Discount', 2)}\n{branching('apply', 136)}")

    assert quiet.returncode == 0
    assert "riskier than" in quiet.stdout
    assert "may still hold a fault" in quiet.stdout
    first = ranked(shop, "HEAD~2..").methods[0]
    assert first.name == "apply"
    assert {"adds 136 branches and no test", f"a new method of {first.statements} statements"} <= set(first.reasons)
    for budget in ("1", "100%"):
        shop.git("config", "fault.budget", budget)
        assert [method.name for method in gitfault.check(shop.root, "HEAD~2..").methods] == ["apply"]


def test_a_test_never_raises_the_risk_and_the_index_is_judged_as_its_commit(shop):
    shop.write(Discount=branching("apply", 14))
    shop.git("add", "-A")
    staged = ranked(shop, None, staged=True)
    shop.commit("Add discounts")
    untested = ranked(shop)
    shop.git("reset", "-q", "--soft", "HEAD~")
    shop.commit("Add discounts", TEST)
    tested = ranked(shop)

    assert (figures(staged), staged.change) == (figures(untested), untested.change)
    assert "adds 14 branches and no test" in untested.change.reasons
    assert "adds 14 branches" in tested.change.reasons
    assert tested.change.probability <= untested.change.probability


def test_a_range_counts_only_its_net_change(shop):
    shop.commit("Add discounts", Discount=branching("apply", 20))
    base, final = shop.commit("Wait", {"README": "Later"}), branching("apply", 20).replace("a > 7", "a >= 7")
    shop.commit("Drop the discounts", Discount=branching("apply", 0))
    shop.commit("Try many more", Discount=branching("apply", 60))
    shop.commit("Settle", Discount=final)
    (winding,) = ranked(shop, f"{base}..").methods
    shop.git("reset", "-q", "--hard", base)
    shop.commit("Settle", Discount=final, days=0)
    (direct,) = ranked(shop).methods

    assert winding.diff == direct.diff
    assert winding.probability == pytest.approx(direct.probability, rel=0.35)
    assert not any("statements" in reason and "writes" in reason for reason in winding.reasons)


def test_reasons_name_the_fix_whose_condition_is_rewritten_and_a_removed_guard(shop):
    def method(guard, limit):
        return f"int fee(Item item) {{ {guard} if (item.size() {limit}) {{ return 2; }} return 1; }}"

    guard = "if (item == null) { return 0; }"
    shop.commit("Add fees", Fees=method(guard, "> 9"))
    shop.commit("Fix the wrong fee for ten items", Fees=method(guard, "> 10"))
    shop.commit("Lower the limit", Fees=method(guard, "> 5"))
    shop.commit("Simplify", Fees=method("", "> 4"))

    assert "rewrites a condition that a bug fix wrote in Aug 2022" in ranked(shop, "HEAD~^!").methods[0].reasons
    assert "removes 1 null check" in ranked(shop).methods[0].reasons


def test_each_commit_is_judged_as_it_is_alone(bazaar):  # noqa: F811
    bazaar.git("switch", "-qc", "topic", "main~8")
    bazaar.commit("Add discounts", Discount=f"{calm('Discount', 2)}\n{branching('apply', 9)}")
    bazaar.git("switch", "-q", "main")
    bazaar.merge("topic")
    bazaar.commit("Explain", StallL="// Prices\n" + stall("StallL", 0))
    bazaar.commit("Add a test", TEST)
    bazaar.commit("Close a stall", StallK=None)
    commits = ranked(bazaar, "HEAD~14..", level="commit").commits

    assert commits[-1].subject == "Close a stall"
    assert {"Explain", "Add a test", "Merge", "Extend the manual"}.isdisjoint(commit.subject for commit in commits)
    assert [commit.risk.probability for commit in commits] == sorted(
        (c.risk.probability for c in commits), reverse=True
    )
    for commit in commits:
        alone = ranked(bazaar, f"{commit.commit}^!", at=commit.commit)
        assert (figures(commit), commit.risk) == (figures(alone), alone.change)
        assert [method.end_line for method in commit.methods] == [method.end_line for method in alone.methods]
    assert cold_list(bazaar.root, range="HEAD~14..") == full_list(bazaar.root, range="HEAD~14..")


def test_the_list_of_commits_in_each_format(shop):
    risky = shop.commit("=Add <b>discounts</b>", Discount=branching("apply", 30))
    shop.commit("Reword a message", Shelf=calm("Shelf").replace('"Shelf"', '"shelf"', 1))
    words = ("rank", "HEAD~2..", "--level", "commit")
    first, _ = shop.fault_json(*words)["commits"]

    assert (first["commit"], names(first)) == (risky, ["apply"])
    assert first["score"] > 0 and first["reasons"]
    assert "start with Discount.apply" in shop.fault(*words, "--top", "1").stdout
    assert "<b>" not in shop.fault(*words, "--format", "markdown", "--", "*Discount.java").stdout
    assert next(csv.DictReader(io.StringIO(shop.fault(*words, "--format", "csv").stdout)))["subject"][:2] == "'="
    for options in ({"range": None}, {"budget": "5%"}):
        with pytest.raises(gitfault.UsageError):
            ranked(shop, level="commit", **options)


@pytest.mark.parametrize("value", ["10", "0.1", "101%", "-1%", "often"])
def test_the_share_of_warnings_must_be_a_percentage(shop, value):
    shop.git("config", "fault.warn", value)

    with pytest.raises(gitfault.InputError, match=r"fault\.warn"):
        gitfault.check(shop.root, "HEAD^!")


@given(st.lists(st.floats(1e-4, 5), max_size=300), st.lists(st.floats(1e-4, 50), min_size=2, max_size=9))
def test_a_riskier_commit_never_has_a_lower_percentile(recent, scores):
    model = ChangeModel(shipped_change_prior(), NO_TREES, 1, np.sort(recent))
    percentiles = model.percentile(np.sort(scores)).tolist()

    assert percentiles == sorted(percentiles)
    assert 0 <= percentiles[0] <= percentiles[-1] <= 100


def test_a_tenth_of_a_projects_recent_commits_are_above_the_90th_percentile():
    recent = np.geomspace(0.001, 0.01, 200)

    assert np.mean(ChangeModel(shipped_change_prior(), NO_TREES, 1, recent).percentile(recent) >= 90) == 0.1


@given(st.lists(st.tuples(st.floats(1e-4, 2), st.integers(1, 999)), min_size=1, max_size=9))
def test_of_two_edits_of_one_size_the_likelier_is_read_first(edits):
    expected, lines = np.array([*edits, (edits[0][0] * 1.1, edits[0][1])]).T
    scores = score_of_edits(expected, lines)

    assert scores[-1] > scores[0]
    assert all(map(math.isfinite, scores))
