"""Method identity, origins and releases."""

import random

import pytest
from blame_agreement import clause_origins
from builder import SOURCES, java
from hypothesis import given, settings
from hypothesis import strategies as st
from random_history import RandomHistory

import gitfault
from gitfault.history.releases import version_of

TOTAL = """  int total(int price, int count) {
    int sum = price * count;
    sum -= discountFor(customer, sum);
    return Math.max(sum, minimumCharge());
  }"""
OTHER = '  void announce() {\n    log("The shop is open", clock.now());\n    doors.unlockAll();\n  }'


def ids(repo, at="HEAD"):
    return {method.target: method.id for method in gitfault.rank(repo.root, at=at, all=True).methods}


def story(repo, target, **options):
    return [(entry.summary.subject, *entry.changes) for entry in gitfault.log(repo.root, target, **options).commits][
        ::-1
    ]


@pytest.mark.parametrize(
    ("files", "target", "change"),
    [
        ({"Cart": None, "Basket": f"{TOTAL}\n{OTHER}"}, "shop.Basket#total(int, int)", "class moved"),
        ({"Cart": OTHER, "Till": TOTAL}, "shop.Till#total(int, int)", "moved"),
        ({"Cart": f"{OTHER}\nclass Sums {{\n{TOTAL}\n}}"}, "shop.Cart.Sums#total(int, int)", "moved"),
        ({"Cart": f"{TOTAL.replace('int price', 'long price')}\n{OTHER}"}, "shop.Cart#total(long, int)", "declaration"),
        ({"Cart": f"{TOTAL.replace('total', 'charge')}\n{OTHER}"}, "shop.Cart#charge(int, int)", "renamed"),
    ],
    ids=["file renamed", "other class", "nested class", "signature", "name"],
)
def test_a_method_keeps_its_identity(repo, files, target, change):
    first = repo.commit("Add", Cart=f"{TOTAL}\n{OTHER}")
    repo.commit("Change", **files)

    assert ids(repo)[target] == ids(repo, first)["shop.Cart#total(int, int)"]
    introduced, changed = story(repo, target)
    assert introduced == ("Add", "introduced")
    assert change in changed


def test_a_class_keeps_its_history_in_another_package_and_module(repo):
    first = repo.commit("Add", Cart=TOTAL)
    moved = java("Cart", TOTAL).replace("package shop", "package sales")
    repo.commit("Move", {"sales/src/main/java/sales/Cart.java": moved}, Cart=None)
    assert [*ids(repo).items()] == [("sales.Cart#total(int, int)", *ids(repo, first).values())]


def test_overloads_stay_apart(repo):
    twin = TOTAL.replace("int price", "long price")
    repo.commit("Add", Cart=TOTAL)
    repo.commit("Overload", Cart=f"{twin}\n{TOTAL}")
    repo.commit("Round", Cart=f"{TOTAL}\n{twin.replace('* count', '* count + 1')}")

    assert story(repo, "Cart#total(int, int)") == [("Add", "introduced")]
    assert story(repo, "Cart#total(long, int)") == [("Overload", "introduced"), ("Round", "body")]


def test_layout_and_comments_are_no_changes(repo):
    repo.commit("Add", Cart=TOTAL)
    repo.commit("Join", Cart=" ".join(TOTAL.split()))
    repo.commit("Explain", Cart="/** Sums. */\n" + TOTAL.replace("count;", "count; // Before discount"))
    repo.commit("Save on Windows", Cart=TOTAL.replace("\n", "\r\n"))

    assert story(repo, "Cart.total") == [("Add", "introduced")]
    assert len(story(repo, "Cart.total", all=True)) == 4


def test_methods_that_swap_names_keep_their_bodies_past(repo):
    first = repo.commit("Add", Cart="int a() { return left(1) + 2; }\nint b() { throw new Oops(3); }")
    repo.commit("Swap", Cart="int b() { return left(1) + 2; }\nint a() { throw new Oops(3); }")
    assert ids(repo)["shop.Cart#b()"] == ids(repo, first)["shop.Cart#a()"]


def test_files_that_swap_names_keep_their_methods_past(repo):
    first = repo.commit("Add", Cart=TOTAL, Door=OTHER)
    repo.commit("Swap", Cart=OTHER, Door=TOTAL)
    assert ids(repo)["shop.Door#total(int, int)"] == ids(repo, first)["shop.Cart#total(int, int)"]


def test_a_rename_in_case_only_keeps_the_past(repo):
    first = repo.commit("Add", Cart=TOTAL)
    repo.git("mv", f"{SOURCES}/Cart.java", f"{SOURCES}/CART.java")
    repo.commit("Shout", CART=TOTAL)
    assert [*ids(repo).values()] == [*ids(repo, first).values()]


def test_a_file_that_is_deleted_and_restored_keeps_its_past(repo):
    repo.commit("Add", Cart=TOTAL, Door=OTHER)
    repo.commit("Drop", Cart=None)
    repo.commit("Restore", Cart=TOTAL)
    assert story(repo, "Cart.total") == [("Add", "introduced")]


@pytest.mark.parametrize(
    "accident",
    [
        java("Cart", f"  void open() {{\n    if (early) {{\n  }}\n{TOTAL}").encode(),
        java("Cart", f"<<<<<<< HEAD\n  void a() {{\n=======\n  void b() {{\n>>>>>>> topic\n  }}\n{TOTAL}").encode(),
        java("Cart", TOTAL).encode("utf-16-le"),
    ],
    ids=["half typed", "conflict markers", "unreadable"],
)
def test_a_broken_version_does_not_cut_the_past(repo, accident):
    repo.commit("Add", Cart=TOTAL)
    repo.commit("Break", {f"{SOURCES}/Cart.java": accident})
    repo.commit("Mend", Cart=TOTAL)
    assert story(repo, "Cart.total") == [("Add", "introduced")]


def test_a_merge_changes_a_method_only_by_its_own_edits(repo):
    repo.commit("Add", Cart=f"{TOTAL}\n{OTHER}")
    repo.git("switch", "-qc", "topic")
    repo.commit("Knock", Cart=f"{TOTAL}\n{OTHER.replace('unlockAll', 'knock')}")
    repo.git("switch", "-q", "main")
    repo.commit("Elsewhere", {"README": "A shop"})
    repo.git("merge", "--no-commit", "topic")
    repo.commit("Merge", Cart=f"{TOTAL.replace('max', 'min')}\n{OTHER.replace('unlockAll', 'knock')}")

    assert story(repo, "Cart.total") == [("Add", "introduced"), ("Merge", "body")]
    assert story(repo, "Cart.announce") == [("Add", "introduced"), ("Knock", "body")]


def test_an_octopus_merge_brings_in_every_branch(repo):
    repo.commit("Add", A=TOTAL, B=TOTAL, C=TOTAL)
    for name in "ABC":
        repo.git("switch", "-qc", name, "main")
        repo.commit(f"Edit {name}", **{name: TOTAL.replace("max", f"max{name}")})
    repo.git("switch", "-q", "main")
    repo.merge(*"ABC")

    for name in "ABC":
        assert story(repo, f"{name}.total") == [("Add", "introduced"), (f"Edit {name}", "body")]


def test_a_parent_listed_twice_and_an_empty_commit_change_nothing(repo):
    first = repo.commit("Add", Cart=TOTAL)
    header, _, _ = repo.git("cat-file", "commit", repo.commit("Edit", Cart=TOTAL.replace("max", "min"))).partition(
        "\n\n"
    )
    twice = header.replace(f"parent {first}", f"parent {first}\nparent {first}")
    repo.git("reset", "-q", repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=f"{twice}\n\nEdit\n"))
    repo.commit("Nothing")
    assert story(repo, "Cart.total") == [("Add", "introduced"), ("Edit", "body")]


@pytest.mark.parametrize("prefix", ["", "vendor-shop/"], ids=["second root", "subtree"])
def test_an_imported_history_is_kept(repo, prefix):
    repo.commit("Add the door", Door=OTHER)
    repo.git("switch", "-q", "--orphan", "library")
    repo.commit("Add", Cart=TOTAL)
    repo.commit("Edit", Cart=TOTAL.replace("max", "min"))
    repo.git("switch", "-q", "main")
    repo.git("merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "library")
    repo.git("read-tree", f"--prefix={prefix}", "-u", "library")
    repo.commit("Import")
    assert story(repo, "Cart.total")[:2] == [("Add", "introduced"), ("Edit", "body")]
    assert all("introduced" not in step for step in story(repo, "Cart.total")[1:])


@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_origins_equal_git_blame_where_lines_are_unique_and_never_move(tmp_path_factory, seed):
    history = RandomHistory(tmp_path_factory.mktemp("blame") / "repo", random.Random(seed), moves=False)
    for _ in range(25):
        history.step()
    repo = history.repo

    origins = clause_origins(repo.root)
    assert origins
    for (path, first, last), commits in origins.items():
        blamed = repo.git("blame", "-ls", "--root", f"-L{first},{last - 1}", "HEAD", "--", path)
        assert commits == [line.split()[0] for line in blamed.splitlines()]


@pytest.mark.parametrize(
    ("tag", "version"),
    [
        ("v7.7.0.202606012155-r", (7, 7, 0)),
        ("v2.0.0.RELEASE", (2, 0, 0)),
        ("netty-4.2.7.Final", (4, 2, 7)),
        ("rel/2.26.0", (2, 26, 0)),
        ("R3_0", (3, 0)),
        ("REL_3_0", (3, 0)),
        ("1.0", (1, 0)),
        ("v7.7.0.202605201500-m3", None),
        ("v2.0.0-rc1", None),
        ("netty-4.0.0.CR1", None),
        ("I20240101-1800", None),
        ("v20120521-1234", None),
        ("archive/backport-12089-to-4.0.x", None),
    ],
)
def test_only_final_releases_count(tag, version):
    assert version_of(tag) == version


def releases(repo, **options):
    return [release.name for release in gitfault.status(repo.root, **options).releases]


def test_tags_off_the_mainline_count_by_their_merge_base_and_only_once_they_exist(repo):
    repo.commit("Add", Cart=TOTAL)
    repo.git("branch", "stable")
    early = repo.commit("Go on")
    repo.git("switch", "-q", "stable")
    for tag in ("v1.0.0", "v1.0.1"):
        repo.git("tag", "-am", tag, tag, repo.commit("Release"))
    repo.git("switch", "-q", "main")
    repo.git("tag", "v2.0.0", repo.commit("Release"))

    assert releases(repo) == ["v1.0.0", "v2.0.0"]
    assert releases(repo, at=early) == []


def test_tags_may_move_vanish_or_point_at_a_blob(repo):
    first, second = repo.commit("Add", Cart=TOTAL), repo.commit("Go on")
    repo.git("tag", "v1.0", first)
    repo.git("tag", "v1.1", f"HEAD:{SOURCES}/Cart.java")
    repo.git("tag", "-am", "A tree", "v1.2", "HEAD^{tree}")
    assert releases(repo) == ["v1.0"]
    repo.git("tag", "-f", "v1.0", second)
    assert [release.commit for release in gitfault.status(repo.root).releases] == [second]
    repo.git("tag", "-d", "v1.0")
    assert releases(repo) == []


def test_a_setting_names_the_release_tags(repo):
    repo.git("tag", "shipped-spring", repo.commit("Add", Cart=TOTAL))
    repo.git("tag", "v1.0", repo.commit("Go on"))
    repo.git("config", "fault.releaseTags", "shipped-*")
    assert releases(repo) == ["shipped-spring"]
