"""Kills, full disks, damaged caches and commands that run at once: the next list is still the cold one."""

import os
import random
import resource
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from builder import RepoBuilder
from shop import cart, cold_list, full_list
from survival import DAMAGES, members_of, survive

import gitfault


def add_enough_for_workers(repo):
    repo.commit("Add sums", **{f"Sum{number}": f"int f() {{ return {number}; }}" for number in range(170)})


def test_a_few_kills_at_random_moments(shop):
    add_enough_for_workers(shop)
    outcomes = survive(shop.root, kills=3, corruptions=1, seed=1)
    assert {outcome for _, outcome in outcomes} == {"survived"}


def test_killed_workers_are_reported_and_the_next_run_finishes(shop):
    add_enough_for_workers(shop)
    process = subprocess.Popen(
        ["git-fault", "rank", "--jobs", "2"], cwd=shop.root, process_group=0, stderr=subprocess.PIPE, text=True
    )
    workers = []
    while not workers and process.poll() is None:
        children = ",".join(map(str, members_of(process.pid)))
        rows = shop.run("ps", "-ww", "-o", "pid=,args=", "-p", children).stdout.splitlines()
        workers = [int(row.split()[0]) for row in rows if "serve()" in row]
    os.kill(workers[0], signal.SIGKILL)

    assert "worker process was killed" in process.communicate()[1]
    assert process.returncode == 3
    assert full_list(shop.root) == cold_list(shop.root)


@pytest.mark.parametrize("victim", ["config", "cat-file --batch"])
def test_a_killed_git_is_not_taken_for_an_answer(shop, tmp_path, monkeypatch, victim):
    shop.commit("Fix the total again", Cart=cart(6))
    (tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$* " in *" {victim} "*) kill -9 $$;; esac\nexec "{shutil.which("git")}" "$@"\n'
    )
    (tmp_path / "git").chmod(0o755)
    with monkeypatch.context() as patched, pytest.raises(gitfault.InputError, match=r"killed|stopped"):
        patched.setenv("PATH", str(tmp_path))
        full_list(shop.root)
    assert full_list(shop.root) == cold_list(shop.root)


@pytest.mark.parametrize("how", DAMAGES)
def test_every_damaged_cache_file_is_rebuilt(shop, clean_list, how):
    chance = random.Random(how)
    files = sorted(file for file in (shop.root / ".git/fault").rglob("*") if file.is_file())
    damaged = [DAMAGES[how](file.read_bytes(), chance.randrange(file.stat().st_size), chance, files) for file in files]
    for file, content in zip(files, damaged, strict=True):
        file.write_bytes(content)
    assert full_list(shop.root) == clean_list


def test_a_full_disk_costs_only_time(shop):
    def run_without_room(*command):
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))  # noqa: E731
        return subprocess.run(["git-fault", *command], cwd=shop.root, preexec_fn=limit, capture_output=True, text=True)

    shop.commit("Fix the total again", Cart=cart(6))
    ranked, updated = run_without_room("rank"), run_without_room("update")

    assert "the cache can't be written" in ranked.stderr
    assert (updated.returncode, "Make room" in updated.stderr) == (3, True)
    assert not [*(shop.root / ".git/fault").rglob("aside-*")]
    assert ranked.stdout == shop.fault("rank").stdout


def test_commands_at_once_in_several_worktrees_each_get_their_own_list(shop):
    shop.git("worktree", "add", "-q", "-b", "topic", "../linked", "HEAD~2")
    linked = RepoBuilder(shop.root.with_name("linked"))
    linked.commit("Fix the total otherwise", days=1000, Cart=cart(77))
    shutil.rmtree(shop.root / ".git/fault")

    repos = [shop, linked] * 2
    with ThreadPoolExecutor(len(repos)) as pool:
        results = [*pool.map(lambda repo: repo.fault_json("rank", "--all"), repos)]

    for repo, result in zip(repos[:2], results, strict=False):
        cold = cold_list(repo.root)
        assert full_list(repo.root) == cold
        assert [(row["id"], row["score"]) for row in result["methods"]] == [(row.id, row.score) for row in cold]
    assert results[:2] == results[2:]
