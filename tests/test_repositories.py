"""Every kind of repository gives the clean case's list, or is refused with the way out."""

import os
import shutil

import pytest
from builder import SOURCES, RepoBuilder
from shop import CART, calm, cart, cold_list, full_list

import gitfault


def clone(shop, *options, name="clone"):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", *options, shop.root.as_uri(), str(shop.root.with_name(name)))
    return RepoBuilder(shop.root.with_name(name))


def without_ids(methods):
    return sorted((method.target, method.score, method.reasons) for method in methods)


def refusal(root, **options):
    with pytest.raises(gitfault.InputError) as caught:
        gitfault.rank(root, **options)
    return f"{caught.value} {caught.value.hint}"


@pytest.mark.parametrize(
    "commands",
    [
        ["switch --detach"],
        ["switch -c wörk/@#$(x)'&.java"],
        ["branch src", "tag main"],
        ["sparse-checkout set --cone --sparse-index web"],
        ["sparse-checkout set --no-cone /README"],
        ["update-index --split-index"],
        ["update-index --index-version 4", "gc -q", "commit-graph write --reachable --changed-paths"],
        [f"update-index --add --cacheinfo 160000,{'1' * 40},{SOURCES}/Module.java"],
    ],
    ids=["detached", "branch name", "ambiguous", "sparse index", "sparse", "split index", "packed", "submodule"],
)
def test_the_state_of_the_checkout_changes_nothing(shop, clean_list, commands):
    for command in commands:
        shop.git(*command.split())
    assert cold_list(shop.root) == clean_list
    assert cold_list(shop.root, paths=["*.java"]) == clean_list


@pytest.mark.parametrize("options", [["--bare"], ["--reference", "."], ["--separate-git-dir", "../elsewhere"]])
def test_every_kind_of_clone_gives_the_same_list(shop, clean_list, options):
    assert full_list(clone(shop, *options, name="a clone\nof it").root) == clean_list


def test_a_linked_worktree_shares_the_cache(shop, clean_list):
    shop.git("worktree", "add", "-q", "../linked")
    linked = shop.root.with_name("linked")
    assert full_list(linked / "web") == clean_list
    assert gitfault.status(linked).cache == shop.root / ".git" / "fault"


def test_git_dir_may_name_the_repository(shop, clean_list, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "shop/.git")
    monkeypatch.setenv("GIT_WORK_TREE", "shop")
    assert cold_list(shop.root.parent) == clean_list


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_newer_formats_work(shop, clean_list, tmp_path, option):
    if shop.run("git", "init", option, str(tmp_path / "trial")).returncode:
        pytest.skip(f"this git has no {option}")
    other = RepoBuilder.init(tmp_path / "other", option)
    other.git("fast-import", "--quiet", stdin=shop.git("fast-export", "--all") + "\n")
    other.git("reset", "-q", "--hard")
    assert without_ids(full_list(other.root)) == without_ids(clean_list)

    for repo in (shop, other):
        repo.write({".gitattributes": "Shelf.java linguist-generated", ".mailmap": "A <a@example.com>"}, Cart=cart(9))
    assert without_ids(full_list(other.root, paths=["src"])) == without_ids(full_list(shop.root, paths=["src"]))


def test_an_unborn_branch_is_refused_but_others_can_be_named(shop, clean_list):
    shop.git("switch", "-q", "--orphan", "new")
    assert "no commits yet" in refusal(shop.root)
    assert full_list(shop.root, at="main") == clean_list


def test_replace_refs_are_followed_as_git_follows_them(shop, clean_list):
    shop.git("replace", "--graft", "HEAD~2")
    assert gitfault.status(shop.root).commits == 3
    assert full_list(shop.root) == cold_list(shop.root) != clean_list
    shop.git("replace", "-d", "HEAD~2")
    assert full_list(shop.root) == clean_list


def test_a_repository_that_git_calls_unsafe_is_refused(shop, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "git config --global --add safe.directory" in refusal(shop.root)


def test_a_cache_that_cannot_be_written_costs_only_time(shop, clean_list):
    shutil.rmtree(shop.root / ".git/fault")
    (shop.root / ".git/fault").touch()  # Permissions would not stop a test that runs as root.
    ranking = gitfault.rank(shop.root, budget="100%")
    assert ranking.methods == clean_list
    assert any("GITFAULT_CACHE" in note for note in ranking.notes)


def test_a_shallow_clone_is_refused_or_allowed_and_can_be_deepened(shop, clean_list):
    shallow = clone(shop, "--depth", "2")
    assert "git fetch --unshallow" in refusal(shallow.root)
    assert "fetch-depth: 0" in refusal(shallow.root)

    assert len(full_list(shallow.root, allow_shallow=True)) == len(clean_list)
    assert len(gitfault.log(shallow.root, "Cart.total", allow_shallow=True).commits) == 1
    assert gitfault.szz(shallow.root, ["HEAD"], allow_shallow=True)[0].induced_by == ()

    shallow.git("fetch", "-q", "--unshallow", "--tags")
    assert full_list(shallow.root) == clean_list


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_refused_with_a_command_that_completes_it(shop, clean_list, kind):
    partial = clone(shop, f"--filter={kind}")
    packs = sorted((partial.root / ".git/objects/pack").iterdir())
    assert "`git fetch --refetch --no-filter`" in refusal(partial.root)
    assert sorted((partial.root / ".git/objects/pack").iterdir()) == packs, "nothing may be fetched"

    partial.git("fetch", "-q", "--refetch", "--no-filter")
    assert full_list(partial.root) == clean_list


def test_missing_blobs_that_are_not_java_do_not_matter(shop):
    shop.commit("Add a film", {"film.mp4": "frame" * 9000})
    shop.commit("Cut the film", {"film.mp4": None})
    assert full_list(clone(shop, "--filter=blob:limit=20k").root) == full_list(shop.root)


def test_a_few_missing_versions_are_skipped_until_they_arrive(shop):
    shop.commit("Add tills", **{f"Till{number}": f"int pay() {{ return {number}; }}" for number in range(120)})
    shop.commit("Fix the wrong total", Cart=cart(6, calm_part=calm("Cart", 400)))
    shop.commit("Fix the wrong total again", Cart=cart(7))
    partial = clone(shop, "--filter=blob:limit=20k")
    assert len(full_list(partial.root)) == len(full_list(shop.root))

    partial.git("fetch", "-q", "--refetch", "--no-filter")
    assert full_list(partial.root) == full_list(shop.root)


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_conflict_in_progress_ranks_our_side(shop, clean_list, command):
    shop.git("switch", "-qc", "topic", "HEAD~")
    shop.commit("Change the total", Cart=cart(99))
    if command == "merge":
        shop.git("switch", "-q", "main")
    assert shop.run("git", command, "topic" if command == "merge" else "main").returncode
    assert b"<<<<<<<" in (shop.root / CART).read_bytes()

    def code(methods):
        return {(method.id, method.target, method.digest) for method in methods}

    assert code(full_list(shop.root)) == code(clean_list)
    assert gitfault.rank(shop.root, staged=True).methods == ()
    assert any("merge is in progress" in note for note in gitfault.rank(shop.root).notes) is (command == "merge")


def test_history_may_be_rewritten_and_pruned(shop):
    shop.git("reset", "-q", "--hard", "HEAD~3")
    shop.commit("Fix the total otherwise", Cart=cart(42))
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    assert full_list(shop.root) == cold_list(shop.root)


def test_a_tag_whose_object_is_gone_is_no_release(shop, clean_list):
    (shop.root / ".git/refs/tags/v2.0.0").write_text("1" * 40 + "\n")
    assert full_list(shop.root) == clean_list


ODD_CONFIG = """
[diff]
  algorithm = patience
  renames = copies
  noprefix = true
  relative = true
  external = false
  orderFile = missing
  ignoreSubmodules = all
[log]
  showSignature = true
  showRoot = false
  follow = true
  date = relative
  decorate = full
  diffMerges = off
[format]
  pretty = oneline
[color]
  ui = always
  diff = always
  status = always
[status]
  showUntrackedFiles = no
  branch = true
  short = true
  showStash = true
[core]
  quotePath = true
  abbrev = 4
  autocrlf = true
  safecrlf = true
  attributesFile = {folder}/attributes
[i18n]
  logOutputEncoding = UTF-16
[mailmap]
  file = {folder}/mailmap
[attr]
  tree = v1.0.0
[tag]
  sort = -version:refname
"""


def test_the_users_config_locale_and_time_zone_change_nothing(shop, tmp_path):
    rules = {".gitattributes": "Shelf.java linguist-generated", ".mailmap": "A <a@example.com>"}
    shop.commit("Fix the crème brûlée", rules, Crème=calm("Crème", 2))
    shop.write(Cart=cart(9), New=calm("New", 1))
    commands = [["rank", "--all"], ["fixes"]]
    plain = [shop.fault(*command, "--format", "json").stdout for command in commands]

    (tmp_path / "attributes").write_text("Cart.java linguist-generated")
    (tmp_path / "gitconfig").write_text(ODD_CONFIG.format(folder=tmp_path.as_posix()))
    odd = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "LANGUAGE": "de", "GIT_ICASE_PATHSPECS": "1"}
    odd |= {"GIT_LITERAL_PATHSPECS": "1", "GITFAULT_CACHE": str(tmp_path / "empty")}
    assert [shop.fault(*command, "--format", "json", env=odd).stdout for command in commands] == plain
    assert all(plain)


def test_attributes_count_in_a_bare_clone(shop):
    shop.commit("Say what is generated", {"src/.gitattributes": "Shelf.java linguist-generated"})
    assert full_list(clone(shop, "--bare").root) == full_list(shop.root)
    assert not any("Shelf" in method.path for method in full_list(shop.root))


@pytest.mark.parametrize(("version", "status"), [("2.31.8", 3), ("2.32.0.windows.1", 0)])
def test_git_is_refused_by_its_version(repo, tmp_path, version, status):
    repo.commit("Start", Cart="void f() {}")
    wrapper = tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = version ] && exec echo git version {version}\nexec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    done = repo.run("git-fault", "hook", "uninstall", env={"PATH": f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"})

    assert (done.returncode, "too old" in done.stderr) == (status, bool(status))
