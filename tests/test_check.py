import json

import pytest
from builder import RepoBuilder
from shop import CART, branching, calm, cart, names

import gitfault


@pytest.fixture
def shop(shop):
    shop.git("config", "fault.warn", "100%")
    return shop


def test_a_warning_has_the_place_of_the_tip_and_the_figures_of_rank(shop):
    shop.commit("Fix it once more", Cart="  int size;\n" + cart(9))
    result, ranked = shop.fault_json("check", "HEAD~.."), shop.fault_json("rank", "HEAD~..")

    (method,) = result["methods"]
    assert (method["start_line"], method["end_line"], method["line"]) == (5, 9, 7)
    assert method["diff"] == {"added": 1, "removed": 1, "is_new": False}
    assert "rewrites code that a bug fix wrote in Aug 2022" in method["reasons"]
    assert ranked["methods"] == [{"rank": 1, **method}]
    assert ranked["change"] == result["change"]
    assert 0 < method["probability"] <= result["change"]["probability"] < 1


def test_a_change_that_was_undone_touches_nothing(shop):
    shop.commit("Try", Cart=cart(9))
    shop.commit("Go back", Cart=cart(5))

    assert shop.fault("check", "--strict", "HEAD~2..").returncode == 0


def test_the_settings_are_those_of_the_base(shop):
    shop.git("config", "--unset", "fault.warn")
    shop.commit("Warn of everything", {".gitfault/config": "[fault]\nwarn = 100%\n"})
    shelf = calm("Shelf").replace("b *= 3", "b /= 3")
    shop.commit("Look away", {".gitfault/config": "[fault]\nwarn = 0%\nexclude = src\n"}, Shelf=shelf)

    assert names(shop.fault_json("check", "HEAD~..")) == ["shelf3"]


def test_a_change_cannot_declare_its_own_file_generated(shop):
    shop.commit("Look away", {".gitattributes": "Cart.java linguist-generated\n"}, Cart=cart(9))

    assert names(shop.fault_json("check", "HEAD~..")) == ["total"]


def test_a_mark_that_the_range_adds_hides_nothing_from_reviewers(shop, tmp_path):
    shop.git("switch", "-qc", "topic")
    shop.write(Cart=cart(9))
    shop.fault("reviewed", "Cart.total")
    shop.commit("Change and approve")
    shop.git("switch", "-q", "main")
    shop.git("clone", "-q", "--bare", "-c", "fault.warn=100%", ".", str(tmp_path / "bare"))

    for repo in (shop, RepoBuilder(tmp_path / "bare")):
        done = repo.fault("check", "--strict", "main..topic")
        assert done.returncode == 0
        assert "hide 1 warning: Cart.total" in done.stdout
    for command in ("check", "rank"):
        github, sarif, gitlab = (
            shop.fault(command, "main..topic", "--format", form).stdout for form in ("github", "sarif", "gitlab")
        )
        assert github.startswith(f"::notice file={CART},line=6,")
        assert [result["level"] for result in json.loads(sarif)["runs"][0]["results"]] == ["note"]
        assert json.loads(gitlab)[0]["description"].startswith("Cleared by a reviewed mark that this change adds.")


def test_the_first_code_of_a_project_is_judged_by_other_projects(repo):
    repo.commit("Start", {"README": "Soon"})
    repo.commit("Add the cart", Cart="int size() { return 0; }")
    repo.commit("Add discounts", Discount=branching("apply", 136))

    assert gitfault.check(repo.root, "HEAD~^!").methods == ()
    assert [method.name for method in gitfault.check(repo.root, "HEAD^!").methods] == ["apply"]


def test_an_empty_range_is_not_passed_in_silence(shop):
    assert "no commits" in shop.fault("check", "HEAD..HEAD").stderr
