"""Which method is which over time."""

import pytest
from builder import SOURCES

TOTAL = """int total(int[] prices) {
    int sum = 0;
    for (int price : prices) {
        sum += price * quantity;
    }
    audit.record("total", sum);
    log.debug(sum);
    return sum - discount;
}
"""
OPEN = "void open() { drawer.unlock(); }\n"


def log(repo, target, *options):
    return repo.fault_json("log", target, *options)["commits"]


def changes(repo, target, *options):
    return [(entry["commit"], *entry["changes"]) for entry in log(repo, target, *options)]


@pytest.fixture
def first_commit(repo):
    repo.commit("Start", Cart=OPEN, Till="void ring() { bell.ring(); }\n")
    return repo.commit("Add totals", Cart=OPEN + TOTAL)


def test_a_method_keeps_its_id_through_renames_signatures_and_moves(repo, first_commit):
    code = TOTAL.replace("total(", "sum(")
    renamed = repo.commit("Rename", Cart=OPEN + code)
    code = code.replace("int[] prices", "int[] prices, int quantity")
    declared = repo.commit("Pass the quantity", Cart=OPEN + code)
    code = code.replace("- discount", "- discount + tax")
    moved = repo.commit("Move and tax", Cart=OPEN, Till=f"void ring() {{ bell.ring(); }}\n{code}")
    class_moved = repo.commit("Rename the class", Till=None, Register=f"void ring() {{ bell.ring(); }}\n{code}")

    entries = log(repo, "Register.sum")

    assert [(entry["commit"], entry["changes"], entry["path"], entry["name"]) for entry in entries] == [
        (class_moved, ["class moved"], f"{SOURCES}/Register.java", "sum"),
        (moved, ["body", "moved"], f"{SOURCES}/Till.java", "sum"),
        (declared, ["declaration"], f"{SOURCES}/Cart.java", "sum"),
        (renamed, ["declaration", "renamed"], f"{SOURCES}/Cart.java", "sum"),
        (first_commit, ["introduced"], f"{SOURCES}/Cart.java", "total"),
    ]
    assert {entry["id"] for entry in entries} == {log(repo, "Cart.total", "--at", first_commit)[0]["id"]}
    assert "at that time shop.Cart#total(int[])" in repo.fault("log", "Register.sum").stdout


def test_a_method_pulled_up_from_two_classes_continues_one_of_them(repo):
    first_commit = repo.commit("Add carts and baskets", Cart=OPEN + TOTAL, Basket=OPEN + TOTAL)
    pulled = repo.commit("Pull up", Cart=OPEN, Basket=OPEN, Container=TOTAL)

    assert changes(repo, "Container.total") == [(pulled, "moved"), (first_commit, "introduced")]


def test_a_copy_starts_a_new_history(repo, first_commit):
    copied = repo.commit("Add baskets", Basket=OPEN + TOTAL)

    assert changes(repo, "Basket.total") == [(copied, "introduced")]
    assert changes(repo, "Cart.total") == [(first_commit, "introduced")]


@pytest.mark.parametrize("code", [TOTAL, "int total(int[] prices) { return prices.length; }"], ids=["restored", "new"])
def test_a_name_used_again_later_is_another_method(repo, first_commit, code):
    repo.commit("Drop totals", Cart=OPEN)
    again = repo.commit("Count items", Cart=OPEN + code)

    (new,), (old,) = log(repo, "Cart.total"), log(repo, "Cart.total", "--at", first_commit)

    assert (new["commit"], old["commit"]) == (again, first_commit)
    assert new["id"] != old["id"]


def test_a_name_freed_by_a_rename_is_another_method(repo, first_commit):
    code = OPEN + TOTAL.replace("total(", "sum(")
    renamed = repo.commit("Rename", Cart=code)
    again = repo.commit("Count items", Cart=code + "int total(int[] prices) { return prices.length; }")

    assert changes(repo, "Cart.total") == [(again, "introduced")]
    assert changes(repo, "Cart.sum") == [(renamed, "declaration", "renamed"), (first_commit, "introduced")]


def test_overloads_keep_their_own_histories(repo, first_commit):
    added = repo.commit("Overload", Cart=OPEN + "int total() { return 0; }\n" + TOTAL)
    edited = repo.commit("Edit", Cart=OPEN + "int total() { return total(all); }\n" + TOTAL)

    assert changes(repo, "shop.Cart#total()") == [(edited, "body"), (added, "introduced")]
    assert changes(repo, "shop.Cart#total(int[])") == [(first_commit, "introduced")]


def test_both_sides_of_a_merge_are_listed_but_not_a_clean_merge(repo, first_commit):
    repo.git("switch", "-qc", "topic")
    edited = repo.commit("Tax", Cart=OPEN + TOTAL.replace("- discount", "+ tax"))
    repo.git("switch", "-q", "main")
    renamed = repo.commit("Rename", Cart=OPEN + TOTAL.replace("total(", "sum("))
    repo.merge("topic")

    assert changes(repo, "Cart.sum") == [
        (edited, "body"),
        (renamed, "declaration", "renamed"),
        (first_commit, "introduced"),
    ]
    assert changes(repo, "Cart.total", "--at", edited) == [(edited, "body"), (first_commit, "introduced")]


def test_a_move_on_a_branch_is_followed_and_a_merge_that_edits_the_method_is_listed(repo, first_commit):
    repo.git("switch", "-qc", "topic")
    moved = repo.commit("Move", Cart=OPEN, Sums=TOTAL)
    repo.git("switch", "-q", "main")
    repo.commit("Ring twice", Till="void ring() { bell.ring(2); }")
    repo.git("merge", "--no-commit", "--no-ff", "topic")
    merge = repo.commit("Merge, with tax", Sums=TOTAL.replace("- discount", "+ tax"))

    assert changes(repo, "Sums.total") == [(merge, "body"), (moved, "moved"), (first_commit, "introduced")]


def test_comments_and_layout_are_listed_only_on_request_and_fixes_are_marked(repo, first_commit):
    tidied = repo.commit("Tidy", Cart=OPEN + TOTAL.replace("sum = 0;", "sum=0; // in cents"))
    fix = repo.commit("Fix NPE in totals", Cart=OPEN + TOTAL.replace("sum = 0;", "sum=1; // in cents"))

    assert [(entry["commit"], entry["fix"]) for entry in log(repo, "Cart.total")] == [
        (fix, True),
        (first_commit, False),
    ]
    assert changes(repo, f"{SOURCES}/Cart.java:7", "--all")[1] == (tidied, "comments or layout")


def test_uncommitted_edits_are_followed_but_not_listed(repo, first_commit):
    repo.write(Cart=OPEN + TOTAL.replace("total(", "sum(") + "void close() { drawer.lock(); }")

    assert changes(repo, "Cart.sum") == [(first_commit, "introduced")]
    assert changes(repo, "Cart.close") == []
