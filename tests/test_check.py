from builder import RepoBuilder
from shop import calm, cart, names

import gitfault


def test_a_warning_has_the_place_of_the_tip_and_the_risk_of_the_base(shop):
    before = shop.fault_json("rank")["methods"][0]
    shop.commit("Fix it once more", Cart="  int size;\n" + cart(9))
    result = shop.fault_json("check", "HEAD~..")

    assert "budget" not in result
    del before["rank"]
    diff = {"added": 1, "removed": 1, "is_new": False}
    assert result["methods"] == [before | {"start_line": 5, "end_line": 9, "line": 7, "diff": diff}]


def test_a_change_that_was_undone_touches_nothing(shop):
    shop.commit("Try", Cart=cart(9))
    shop.commit("Go back", Cart=cart(5))

    assert shop.fault("check", "--strict", "HEAD~2..").returncode == 0


def test_the_settings_are_those_of_the_base(shop):
    shop.commit("Review everything", {".gitfault/config": "[fault]\nbudget = 100%\n"})
    shelf = calm("Shelf").replace("b *= 3", "b /= 3")
    shop.commit("Look away", {".gitfault/config": "[fault]\nbudget = 1\nexclude = src\n"}, Shelf=shelf)

    assert names(shop.fault_json("check", "HEAD~..")) == ["shelf3"]


def test_a_change_cannot_declare_its_own_file_generated(shop):
    shop.commit("Look away", {".gitattributes": "Cart.java linguist-generated\n"}, Cart=cart(9))

    assert names(shop.fault_json("check", "HEAD~..")) == ["total"]


def test_a_mark_that_the_range_adds_is_pointed_out(shop, tmp_path):
    shop.git("switch", "-qc", "topic")
    shop.write(Cart=cart(9))
    shop.fault("reviewed", "Cart.total")
    shop.commit("Change and approve")
    shop.git("switch", "-q", "main")
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "bare"))

    for repo in (shop, RepoBuilder(tmp_path / "bare")):
        done = repo.fault("check", "--strict", "main..topic")
        assert done.returncode == 0
        assert "hide 1 warning: Cart.total" in done.stdout
    assert "hide 1 warning" in shop.fault("check", "main..topic", "--format", "github").stderr


def test_the_first_java_of_a_project_has_no_past_to_warn_of(repo):
    repo.commit("Start", {"README": "Soon"})
    repo.commit("Add the cart", Cart=cart(0))

    assert gitfault.check(repo.root, "HEAD~..").methods == ()


def test_an_empty_range_is_not_passed_in_silence(shop):
    assert "no commits" in shop.fault("check", "HEAD..HEAD").stderr
