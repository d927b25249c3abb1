"""A cache that has seen any past gives the same bytes as an empty one."""

import os
import random

import pytest
from blame_agreement import clause_origins
from random_history import RandomHistory

import gitfault

# For a longer search: GITFAULT_SEEDS=200 pytest tests/test_incremental.py
SEEDS = range(int(os.environ.get("GITFAULT_SEEDS", "4")))


def everything(root):
    try:
        ranking = gitfault.rank(root, all=True, budget="100%", jobs=1)
    except gitfault.InputError as error:  # Every file may be unreadable.
        return str(error)
    logs = [gitfault.log(root, f"{method.path}:{method.start_line}", all=True) for method in ranking.methods[:2]]
    return repr([ranking, logs, gitfault.fixes(root), clause_origins(root)])


@pytest.mark.parametrize("seed", SEEDS)
def test_incremental_equals_cold(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    history = RandomHistory(tmp_path / "repo", chance)
    root = history.repo.root
    for _ in range(40):
        history.step()
        if chance.random() < 0.7:
            clause_origins(root)
        if chance.random() < 0.1:
            everything(root)
    if seed % 2:
        history.repo.git("reflog", "expire", "--expire=now", "--all")
        history.repo.git("gc", "-q", "--prune=now")
    history.edit()

    warm = everything(root)
    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "empty"))
    assert warm == everything(root)


def test_the_command_prints_the_same_bytes_warm_or_cold_and_with_any_workers(repo, tmp_path):
    method = "int f(int a) {{ return a + {}; }}"
    for version in range(2):
        repo.commit("Fix the sums", **{f"Sum{number}": method.format(number + version) for number in range(170)})
        warm = repo.fault("rank", "--all", "--format", "json", "--jobs", "2")
    cold = repo.fault(
        "rank", "--all", "--format", "json", "--jobs", "1", env={"GITFAULT_CACHE": str(tmp_path / "empty")}
    )
    assert (warm.returncode, warm.stdout) == (0, cold.stdout)
