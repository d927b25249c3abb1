from concurrent.futures import ThreadPoolExecutor

import pytest
from builder import SOURCES, java
from hypothesis import given
from hypothesis import strategies as st
from shop import CART, cart, names

import gitfault
from gitfault.review.marks import MARKS_FILE, Mark, parse

LINE = f"shop.Cart#total(int, long) {'a' * 16} {'b' * 16}"


def listed(repo):
    return [method.name for method in gitfault.rank(repo.root, all=True).methods]


def test_a_marked_method_leaves_its_share_to_the_next(shop):
    everything = names(shop.fault_json("rank", "--all"))
    assert shop.fault("reviewed", "Cart.total").returncode == 0

    assert names(shop.fault_json("rank")) == everything[1:3]
    assert "1 method already reviewed" in shop.fault("rank").stdout
    assert "Cart.total(int)" in shop.fault("reviewed", "--list").stdout
    shop.fault("reviewed", "--undo", f"{CART}:5")
    assert names(shop.fault_json("rank")) == everything[:2]


def test_a_mark_survives_layout_and_a_move_and_lapses_with_the_code(shop):
    gitfault.mark_reviewed(shop.root, ["Cart.total"])
    moved = f"{SOURCES}/till/Basket.java"
    shop.commit("Move", {moved: java("Basket", cart("/* fee */\n\t5"))}, Cart=None)
    assert "total" not in listed(shop)

    shop.write({moved: java("Basket", cart(6))})
    assert "total" in listed(shop)
    assert [marked.state for marked in gitfault.reviewed(shop.root)] == ["changed"]
    gitfault.mark_reviewed(shop.root, ["Basket.total"])
    assert [marked.state for marked in gitfault.reviewed(shop.root)] == ["reviewed"]


def test_the_mark_of_a_new_method_outlasts_its_commit_and_covers_no_twin(shop):
    shop.write(Gift="int wrap() { return 1; }", Box="int wrap() { return 1; }")
    gitfault.mark_reviewed(shop.root, ["Gift.wrap"])
    shop.commit("Add gifts")

    assert [m.class_name for m in gitfault.rank(shop.root, all=True).methods if m.name == "wrap"] == ["shop.Box"]


def test_a_class_or_a_file_is_marked_whole_and_a_wrong_target_marks_nothing(shop):
    assert shop.fault("reviewed", "Shelf", "Cart.nothing").returncode == 3
    assert not (shop.root / MARKS_FILE).exists()

    shop.fault("reviewed", "Shelf", "shop/Cart.java", cwd="src/main/java")
    assert len(listed(shop)) == 24
    header, *lines = (shop.root / MARKS_FILE).read_text().splitlines()
    assert "version 1" in header
    assert lines == sorted(lines)


def test_the_mark_of_a_method_that_is_gone_can_be_removed(shop):
    gitfault.mark_reviewed(shop.root, ["Cart.total"])
    shop.commit("Remove", Cart=None)
    (gone,) = gitfault.reviewed(shop.root)

    assert gone.state == "gone"
    gitfault.unmark_reviewed(shop.root, [gone.mark.target])
    assert gitfault.reviewed(shop.root) == []


def test_writers_at_once_lose_no_mark(shop):
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda i: shop.fault("reviewed", f"Shelf.shelf{i}"), range(4)))

    assert [one.stderr for one in done] == [""] * 4
    assert len(gitfault.reviewed(shop.root)) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{LINE}\n<<<<<<< HEAD\n", ":2: there is a conflict marker"),
        ("# gitfault reviewed marks, version 2\n", "version 2"),
        ("Cart.total\n", ":1: 'Cart.total' is not a mark"),
        ("#" * 5_000_000, "larger than 4 MB"),
    ],
    ids=["conflict", "newer", "typed", "huge"],
)
def test_marks_that_cannot_be_read_are_named_and_left_alone(shop, content, cause):
    shop.write({MARKS_FILE: content})

    for done in (shop.fault("rank"), shop.fault("reviewed", "Cart.total")):
        assert done.returncode == 3
        assert cause in done.stderr
    assert (shop.root / MARKS_FILE).read_text() == content


@pytest.mark.parametrize("link", [".gitfault", MARKS_FILE])
def test_no_link_leads_a_mark_out_of_the_repository(shop, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (shop.root / link).parent.mkdir(exist_ok=True)
    (shop.root / link).symlink_to(outside if link == ".gitfault" else outside / "file")

    assert shop.fault("reviewed", "Cart.total").returncode == 3
    assert list(outside.iterdir()) == []


def test_marks_are_read_as_editors_and_merges_leave_them():
    tabbed = LINE.replace(" ", "\t")
    saved = f"\ufeff# A remark\r\n\r\n  {tabbed}  \r\n{LINE}".encode()

    assert parse(saved) == {Mark("shop.Cart#total(int, long)", "a" * 16, "b" * 16)}


@given(st.binary())
def test_any_bytes_are_marks_or_a_clear_error(content):
    try:
        assert Mark("shop.Cart#total(int, long)", "a" * 16, "b" * 16) in parse(f"{LINE}\n".encode() + content)
    except gitfault.InputError as error:
        assert MARKS_FILE in str(error)


def test_a_class_is_marked_with_those_nested_in_it(repo):
    repo.commit(
        "Start", Retry="int own() { return 1; }\nclass Context { int wait(int n) { return n; } }", Other="void f() {}"
    )

    assert repo.fault_json("explain", "Retry.wait")["method"]["class"] == "shop.Retry.Context"
    assert repo.fault("reviewed", "Retry").returncode == 0
    assert [method["name"] for method in repo.fault_json("rank", "--all")["methods"]] == ["f"]


def test_the_list_of_a_change_names_what_its_marks_hide(repo):
    repo.commit("Start", Cart="int total() { return 1; }")
    repo.commit("Change", Cart="int total() { return 2; }")
    repo.fault("reviewed", "Cart.total")

    assert "1 method already reviewed: Cart.total" in repo.fault(
        "rank", "HEAD~..", "--format", "markdown"
    ).stdout.replace("\\", "")


@pytest.mark.parametrize("twin", ["int run() { return 1; }", "int run() { return 2; }"], ids=["identical", "different"])
def test_a_namesake_keeps_its_own_mark(repo, twin):
    first, second = f"{SOURCES}/Cart.java", "src/main/java11/shop/Cart.java"
    repo.commit("Start", {second: java("Cart", twin)}, Cart="int run() { return 1; }")

    def unreviewed():
        return [method.path for method in gitfault.rank(repo.root, all=True).methods]

    gitfault.mark_reviewed(repo.root, [f"{first}:4"])
    assert unreviewed() == [second]
    gitfault.mark_reviewed(repo.root, [f"{second}:4"])
    assert unreviewed() == []
    gitfault.unmark_reviewed(repo.root, [f"{second}:4"])
    assert unreviewed() == [second]


def test_a_new_mark_replaces_that_of_an_earlier_version_but_not_another_branchs(repo):
    repo.commit("Start", Cart="int run() { return 1; }")
    gitfault.mark_reviewed(repo.root, ["Cart"])
    repo.git("checkout", "-qb", "topic")
    repo.commit("Try", Cart="int run() { return 2; }")
    repo.git("checkout", "-q", "main")
    (on_topic,) = gitfault.mark_reviewed(repo.root, ["Cart"], at="topic")
    repo.commit("Change", Cart="int run() { return 3; }")
    (on_main,) = gitfault.mark_reviewed(repo.root, ["Cart"])

    assert parse((repo.root / MARKS_FILE).read_bytes()) == {on_topic.mark, on_main.mark}


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_marks_that_a_sparse_checkout_leaves_out_count_and_are_kept(repo, index):
    repo.commit("Start", Cart="int run() { return 1; }", Till="int pay() { return 2; }")
    gitfault.mark_reviewed(repo.root, ["Cart"])
    repo.commit("Share the mark")
    repo.git("sparse-checkout", "set", "--cone", index, "src")
    assert listed(repo) == ["pay"]

    gitfault.mark_reviewed(repo.root, ["Till"])
    assert len(parse((repo.root / MARKS_FILE).read_bytes())) == 2


def test_marks_need_neither_the_cache_nor_a_writable_git_folder(repo, monkeypatch):
    repo.commit("Start", Cart="int run() { return 1; }")
    monkeypatch.setenv("GITFAULT_CACHE", str(repo.root / SOURCES / "Cart.java" / "cache"))
    (repo.root / ".git").chmod(0o555)
    gitfault.mark_reviewed(repo.root, ["Cart"])
    (repo.root / ".git").chmod(0o755)

    assert listed(repo) == []
