"""`check` reads only the recent history where it can, and then says just what the whole history would."""

import os
import random
import shutil

import pytest
from random_history import RandomHistory
from shop import CART, cart

import gitfault

SEEDS = range(int(os.environ.get("GITFAULT_SEEDS", "3")))


def checked(root, change, cache, monkeypatch):
    monkeypatch.setenv("GITFAULT_CACHE", str(cache))
    try:
        return gitfault.check(root, change, jobs=1)
    except gitfault.InputError as error:
        return str(error)


def whole_history(cache):
    return list(cache.glob("history-*"))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_recent_history_answers_as_the_whole_one(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    history, warm = RandomHistory(tmp_path / "repo", chance), tmp_path / "warm"
    history.repo.git("config", "fault.warn", "100%")
    for step in range(45):
        history.step()
        if step >= 25 and int(history.repo.git("rev-list", "--count", "--first-parent", "HEAD")) > 3:
            change = chance.choice(["HEAD~..", "HEAD^!", "HEAD~3.."])
            root, empty = history.repo.root, tmp_path / f"empty{step}"
            assert checked(root, change, warm, monkeypatch) == checked(root, change, empty, monkeypatch)


@pytest.fixture
def old_shop(shop, tmp_path, monkeypatch):
    """After an update, its cache has lost the whole history."""
    shop.git("config", "fault.warn", "100%")
    for version in range(6, 10):
        shop.commit("Support more prices", days=100, Shelf=f"int size() {{ return {version}; }}")
    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "cache"))
    gitfault.update(shop.root)
    shutil.rmtree(*whole_history(tmp_path / "cache"))
    return shop


def test_a_push_needs_no_whole_history_and_still_knows_the_old_fixes(old_shop, tmp_path):
    old_shop.commit("Change the total", Cart=cart(20))

    (method,) = gitfault.check(old_shop.root, "HEAD~..").methods

    assert "rewrites code that a bug fix wrote in Aug 2022" in method.reasons
    assert not whole_history(tmp_path / "cache")


def test_a_branch_from_before_the_recent_history_gets_the_whole_one(old_shop, tmp_path):
    old_shop.git("switch", "-qc", "old", "v1.0.0")
    old_shop.commit("Change the total", Cart=cart(20))

    assert [method.path for method in gitfault.check(old_shop.root, "main..old").methods] == [CART]
    assert whole_history(tmp_path / "cache")
