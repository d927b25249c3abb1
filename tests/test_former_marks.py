"""data/former_marks/reviewed was written by gitfault 0.1.0, for every method of the three files beside it."""

from pathlib import Path

import pytest
from builder import SOURCES

import gitfault
from gitfault.review.marks import MARKS_FILE

DATA = Path(__file__).parent / "data/former_marks"
FILES = {f"{SOURCES}/{file.name}": file.read_bytes() for file in DATA.glob("*.java")}
MARKS = {MARKS_FILE: (DATA / "reviewed").read_bytes()}
CART = f"{SOURCES}/Cart.java"


def unreviewed(repo):
    return sorted(method.name for method in gitfault.rank(repo.root, all=True, jobs=1).methods)


def test_they_all_hold_and_can_be_removed(repo):
    repo.commit("Start", FILES)
    repo.write(MARKS)

    assert unreviewed(repo) == []
    assert [marked.state for marked in gitfault.reviewed(repo.root)] == ["reviewed"] * 9

    gitfault.unmark_reviewed(repo.root, ["Cart.query", "Cart.in€"])

    assert unreviewed(repo) == ["in€", "query"]


@pytest.mark.parametrize("when", ["uncommitted", "with the marks", "after the marks"])
def test_they_lapse_even_for_a_change_that_their_digests_overlook(repo, when):
    repo.commit("Start", FILES)
    repo.write(MARKS)
    if when == "after the marks":
        repo.commit("Mark")
    changes = {b"ONHOLD": b"ON HOLD", b"a + ++b": b"a++ + b", b"Shapes.Box": b"Crates.Box", b"/ 100": b"/ 10"}
    changed = FILES[CART]
    for old, new in changes.items():
        changed = changed.replace(old, new)
    repo.write({CART: changed})
    if when != "uncommitted":
        repo.commit("Change")

    assert unreviewed(repo) == ["in€", "query", "size", "sum"]


def test_such_a_change_before_the_mark_does_not_end_it(repo):
    repo.commit("Start", FILES | {CART: FILES[CART].replace(b"ONHOLD", b"ON HOLD")})
    repo.commit("Change", FILES)
    repo.commit("Mark", MARKS)

    assert unreviewed(repo) == []
