import csv
import io
import re

import pytest
from builder import SOURCES, java
from shop import CART, calm, cart, names

import gitfault


def test_the_list_is_the_top_of_all_methods_that_fits_the_budget(shop):
    listed, everything = shop.fault_json("rank"), shop.fault_json("rank", "--all")
    methods, count = everything["methods"], len(listed["methods"])

    assert listed["budget"] == everything["budget"] == {"statements": 12, "total_statements": 244}
    assert listed["commit"] == shop.git("rev-parse", "HEAD")
    assert listed["methods"] == methods[:count]
    assert sum(m["statements"] for m in methods[:count]) <= 12 < sum(m["statements"] for m in methods[: count + 1])
    assert [m["rank"] for m in methods] == list(range(1, 50))
    assert [m["score"] for m in methods] == sorted((m["score"] for m in methods), reverse=True)
    assert [bool(m["reasons"]) for m in methods] == [True] * count + [False] * (49 - count)
    place = {"path": CART, "class": "shop.Cart", "signature": "total(int)", "start_line": 4, "end_line": 8}
    assert methods[0].items() >= place.items()


def test_an_option_wins_over_git_config_and_that_over_the_team(shop):
    shop.write({".gitfault/config": "[fault]\nbudget = 50%\n"})
    assert gitfault.rank(shop.root).budget.statements == 122
    shop.git("config", "fault.budget", "30")
    assert gitfault.rank(shop.root).budget.statements == 30
    assert gitfault.rank(shop.root, budget="10%").budget.statements == 24
    assert len(gitfault.rank(shop.root, top=3).methods) == 3


@pytest.mark.parametrize(
    ("folder", "words"),
    [(".", ["--", "web"]), (".", ["web"]), ("web", ["."]), ("src", ["--", "../web"]), (".", ["--", ":!src"])],
)
def test_paths_narrow_the_list_and_the_total(shop, folder, words):
    result = shop.fault_json("rank", "--all", *words, cwd=folder)

    assert {method["path"] for method in result["methods"]} == {"web/src/main/java/shop/Page.java"}
    assert result["budget"]["total_statements"] == 60


def test_an_empty_list_says_why(shop):
    nowhere, too_small = shop.fault("rank", "--", "nowhere"), shop.fault("rank", "--budget", "1")

    assert (nowhere.returncode, too_small.returncode) == (0, 0)
    assert "no production method matches nowhere" in nowhere.stderr
    assert "over the budget" in too_small.stderr


def test_places_are_shown_from_the_current_folder(shop):
    assert f" ../{CART}:4\n" in shop.fault("rank", cwd="web").stdout


@pytest.mark.parametrize("range", ["main..topic", "main...topic", "topic^!"])
def test_a_range_ranks_what_it_touches_whatever_is_checked_out(shop, range):
    shop.git("switch", "-qc", "topic")
    relaid = calm("Stock").replace("\n    ", "\n\t// Tidy\n\t")
    shop.commit("Work", Cart=cart(9), Stock=relaid, Gift="  int wrap() {\n    return 1;\n  }")
    shop.git("switch", "-q", "main")
    shop.commit("Meanwhile", Shelf=calm("Shelf").replace("b *= 3", "b /= 3"))

    result = shop.fault_json("rank", range)

    assert result["commit"] == shop.git("rev-parse", "topic")
    assert {(m["name"], m["start_line"], m["line"]) for m in result["methods"]} == {("total", 4, 6), ("wrap", 4, 4)}
    assert len(gitfault.rank(shop.root, range, budget=4).methods) == 1


def test_a_changed_letter_of_another_encoding_is_a_changed_line(repo):
    for word in ("Größe", "Grüße"):
        source = f'class Label {{\n  String text() {{\n    return "{word}";\n  }}\n}}\n'
        repo.commit("Reword", {"src/main/java/Label.java": source.encode("latin-1")})

    (method,) = repo.fault_json("rank", "HEAD^!")["methods"]

    assert (method["line"], method["diff"]["added"], method["diff"]["removed"]) == (3, 1, 1)


def test_a_lone_revision_means_what_this_branch_adds(shop):
    assert names(shop.fault_json("rank", "HEAD~2")) == ["total"]
    assert names(shop.fault_json("rank", "HEAD")) == []
    assert names(shop.fault_json("rank", "HEAD~2", "--", "web")) == []


def test_staged_ranks_the_index_and_not_the_working_tree(shop):
    shop.write(Shelf=calm("Shelf").replace("b *= 3", "b /= 3"))
    shop.git("add", "-A")
    shop.write(Shelf="", Cart=cart(9))

    assert [(m["name"], m["line"]) for m in shop.fault_json("rank", "--staged")["methods"]] == [("shelf3", 25)]


def test_since_release_finds_a_tag_that_head_does_not_reach(shop):
    shop.git("switch", "-qc", "2.0.x")
    shop.commit("Set the version", {"version": "2.0.0"})
    shop.git("tag", "v2.0.0")
    shop.git("tag", "v2.0.1", shop.commit("Set the next version", {"version": "2.0.1"}, days=0.5))
    shop.git("switch", "-q", "main")
    shop.commit("Divide", days=2, Shelf=calm("Shelf").replace("b *= 3", "b /= 3"))

    result = shop.fault_json("rank", "--since", "release")

    assert (result["since"], names(result)) == ("v2.0.0", ["shelf3"])
    assert any("--since v2.0.1" in note for note in gitfault.rank(shop.root, since="release").notes)
    assert {method.name for method in gitfault.rank(shop.root, since="v1.0.0").methods} == {"total", "shelf3"}


def test_a_class_sums_its_methods(shop):
    methods = [method for method in gitfault.rank(shop.root, all=True).methods if method.class_name == "shop.Cart"]
    result = shop.fault_json("rank", "--all", "--level", "class")
    first = result["classes"][0]

    assert "methods" not in result
    assert (first["class"], first["methods"], first["statements"]) == ("shop.Cart", 13, 64)
    assert first["expected_faults"] == pytest.approx(sum(method.expected_faults for method in methods))
    assert first["score"] == pytest.approx(sum(method.score * method.statements for method in methods) / 64)
    assert [row["score"] for row in result["classes"]] == sorted((r["score"] for r in result["classes"]), reverse=True)


def test_grouping_keeps_the_selection_and_reads_each_file_downwards(shop):
    plain = gitfault.rank(shop.root, budget="90%").methods
    grouped = gitfault.rank(shop.root, budget="90%", group_by="file").methods
    files = list(dict.fromkeys(method.path for method in plain))

    assert list(grouped) == sorted(plain, key=lambda method: (files.index(method.path), method.start_line))
    headings = shop.fault("rank", "--all", "--group-by", "module").stdout.splitlines()
    assert headings.index("(top level)") < headings.index("web")


def test_at_knows_nothing_later(shop):
    before = shop.fault("rank", "--all").stdout
    shop.commit("Later", {".gitfault/config": "[fault]\nbudget = 90%\n"}, Gift="int wrap() { return 1; }")
    shop.fault("reviewed", "Cart.total")

    assert shop.fault("rank", "--all", "--at", "HEAD~").stdout == before


def test_csv_has_the_rows_of_json(shop, tmp_path):
    assert shop.fault("rank", "--format", "csv", "-o", str(tmp_path / "list.csv")).stdout == ""
    rows = list(csv.DictReader(io.StringIO((tmp_path / "list.csv").read_text("utf-8"))))

    assert [(row["id"], float(row["score"])) for row in rows] == [
        (method["id"], method["score"]) for method in shop.fault_json("rank")["methods"]
    ]


def test_what_was_not_ranked_is_noted(shop):
    shop.write({f"{SOURCES}/Wide.java": java("Wide", "int f() { return 1; }").encode("utf-16-le")})

    assert "1 source file was skipped" in shop.fault("rank").stderr
    assert [file["path"] for file in shop.fault_json("status")["skipped"]] == [f"{SOURCES}/Wide.java"]


def test_a_range_shows_how_much_of_each_method_changed(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit("Add a fee", Cart=cart("5;\n    sum += fee;\n    sum += tax") + "\n  Cart() { fee = 1; }")
    shop.git("switch", "-q", "main")
    done = shop.fault("rank", "main..topic")

    assert re.search(r"\+2 -0 +Cart\.total ", done.stdout)
    assert re.search(r" new +Cart::new ", done.stdout)
    assert "not checked out" in done.stderr
    assert "no commits" in shop.fault("rank", "topic..main").stderr
    assert shop.fault_json("explain", "Cart::new", "--at", "topic")["method"]["signature"] == "Cart()"
