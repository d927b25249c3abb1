"""Real pushes to a local remote."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from builder import SOURCES, RepoBuilder
from shop import CART, branching, calm, cart, names

import gitfault

WARNING = "Cart.total"


@pytest.fixture
def clone(shop, tmp_path):
    RepoBuilder.init(tmp_path / "remote", "--bare")
    shop.git("remote", "add", "origin", str(tmp_path / "remote"))
    shop.git("push", "-qu", "origin", "main")
    shop.git("config", "fault.warn", "100%")
    return shop


@pytest.fixture
def hooked(clone):
    assert clone.fault("hook", "install").returncode == 0
    return clone


def push(repo, *words, **options):
    """Return what the hook said."""
    done = repo.run("git", "push", "-q", *(words or ("origin", "HEAD")), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def topic(repo, name="topic", version=9):
    repo.git("switch", "-qc", name, "origin/main")
    return repo.commit("Change the total", Cart=cart(version))


def test_a_new_branch_is_told_of_a_risky_method_once(hooked):
    topic(hooked)
    said = push(hooked)
    assert WARNING in said
    assert f"{CART}:6" in said

    hooked.commit("Change it again", Cart=cart(10))
    assert push(hooked) == ""
    hooked.git("reset", "-q", "--soft", "main")
    hooked.commit("Squash", Cart=cart(11))
    assert push(hooked, "--force", "origin", "topic") == ""

    assert push(hooked, "origin", ":topic") == ""
    assert WARNING in push(hooked)


def test_many_small_edits_are_pushed_in_silence_and_hide_no_risky_method(hooked):
    hooked.git("config", "--unset", "fault.warn")
    for count in range(1, 13):
        hooked.commit("Reword a message", Shelf=calm("Shelf").replace('"Shelf"', '"shelf"', count))
    hooked.commit("Explain", Cart=cart("/* a fee */ 5"))
    assert push(hooked, "--dry-run", "origin", "main") == ""

    hooked.commit("Add discounts", Discount=branching("apply", 136))
    hooked.commit("Reword a message", Stock=calm("Stock").replace('"Stock"', '"stock"', 1))
    said = " ".join(push(hooked).split())
    assert said.count(".java:") == 1
    assert "Discount.apply" in said
    assert "adds 136 branches and no test" in said

    hooked.git("reset", "-q", "--soft", "HEAD~3")
    hooked.commit("Squash")
    assert push(hooked, "--force", "origin", "main") == ""


def test_every_ref_of_a_push_counts_whatever_is_checked_out(hooked):
    hooked.git("switch", "-qc", "docs")
    hooked.commit("Write", {"README": "More"})
    topic(hooked)
    hooked.git("tag", "-am", "A tag", "try")
    hooked.git("switch", "-q", "main")

    assert push(hooked, "origin", "docs", "topic", "try").count(WARNING) == 1


def test_a_tag_counts_only_for_commits_that_it_brings(hooked):
    hooked.git("tag", "-am", "Release", "v2.0.0")
    hooked.git("tag", "blob", hooked.git("rev-parse", "HEAD:README"))
    assert push(hooked, "--tags") == ""

    topic(hooked)
    hooked.git("tag", "-am", "Release", "v2.0.1")
    assert WARNING in push(hooked, "origin", "v2.0.1")


def test_a_forced_push_over_a_commit_that_is_unknown_here(hooked, tmp_path):
    hooked.git("clone", "-q", str(tmp_path / "remote"), str(tmp_path / "other"))
    other = RepoBuilder(tmp_path / "other")
    other.commit("Elsewhere", {"NOTES": "text"})
    other.git("push", "-q")
    hooked.commit("Change the total", Cart=cart(9))

    assert WARNING in push(hooked, "--force", "origin", "main")


def test_a_merge_counts_only_for_its_own_edits(hooked):
    hooked.git("switch", "-qc", "docs")
    hooked.commit("Write", {"README": "More"})
    push(hooked)
    hooked.git("switch", "-q", "main")
    hooked.commit("Fix the total", Cart=cart(9))
    push(hooked, "--no-verify")
    hooked.git("switch", "-q", "docs")
    hooked.merge("main")
    assert push(hooked, "--dry-run", "origin", "docs") == ""

    hooked.write(Cart=cart(10))
    hooked.git("commit", "-qa", "--amend", "--no-edit")
    assert WARNING in push(hooked)


def test_five_methods_are_named_at_most(hooked):
    hooked.commit("Divide", Shelf=calm("Shelf").replace("*=", "/="))
    said = push(hooked)

    assert said.count("Shelf.java:") == 5


def test_strict_stops_the_push_until_the_method_is_reviewed(hooked):
    hooked.git("config", "fault.strict", "true")
    topic(hooked)
    for _ in range(2):
        refused = hooked.run("git", "push", "-q", "origin", "topic")
        assert refused.returncode
        assert WARNING in refused.stderr

    hooked.fault("reviewed", f"{CART}:6")
    assert push(hooked) == ""


def test_the_warning_about_a_branch_that_is_not_checked_out_can_be_cleared(hooked):
    hooked.git("config", "fault.strict", "true")
    topic(hooked)
    hooked.git("switch", "-q", "main")
    refused = hooked.run("git", "push", "-q", "origin", "topic")
    command = refused.stderr.partition("clear it with: git fault")[2].splitlines()[0]

    assert hooked.fault(*command.replace("PATH:LINE", f"{CART}:6").split()).returncode == 0
    assert push(hooked, "origin", "topic") == ""
    assert "total" in names(hooked.fault_json("rank"))


def test_an_error_stops_no_push_even_under_strict(hooked):
    hooked.git("config", "fault.strict", "true")
    hooked.git("config", "fault.bugdet", "1")
    topic(hooked)

    assert "not checked (unknown setting" in push(hooked)


def test_work_that_takes_too_long_is_left_in_one_line(clone):
    commit = topic(clone)
    stuck = "from gitfault.cli import main, pre_push as p; import time; p.TIME_LIMIT_SECONDS = 0; "
    stuck += "p._check = lambda _: time.sleep(600); main(); raise SystemExit(1)"

    done = clone.run(sys.executable, "-c", stuck, "hook", "run", stdin=f"HEAD {commit} refs/heads/topic {'0' * 40}\n")

    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert "git fault update" in done.stderr


def test_a_linked_worktree_in_an_ide_whose_path_lacks_the_tool(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = RepoBuilder(tmp_path / "linked")
    linked.now = hooked.now
    linked.commit("Change the total", {"gitfault/__init__.py": "raise SystemExit('ran')"}, Cart=cart(9))

    assert " main/java/shop/Cart.java:6" in push(linked, cwd="src", env={"PATH": os.defpath})


def test_a_push_without_java_loads_neither_typer_nor_numpy(hooked):
    hooked.commit("Write", {"README": "More"})
    imports = push(hooked, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "gitfault.cli.pre_push" in imports
    assert not {"typer", "numpy", "rich"} & set(imports.split())


def use_pre_commit(repo, tmp_path):
    """Return the environment to push in."""
    project = Path(__file__).parents[1]
    source = RepoBuilder.init(tmp_path / "source")
    shutil.copytree(project / "hooks", source.root / "hooks")
    revision = source.commit("Hooks", {".pre-commit-hooks.yaml": (project / ".pre-commit-hooks.yaml").read_text()})
    config = f"repos:\n- repo: {source.root}\n  rev: {revision}\n  hooks:\n  - id: gitfault\n"
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    repo.commit("Use pre-commit", {".pre-commit-config.yaml": config}, Cart=cart(9))
    assert repo.run("pre-commit", "install", "-t", "pre-push", env=home).returncode == 0
    return home


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_the_pre_commit_framework_checks_a_push_to_a_url(clone, tmp_path, branch):
    clone.git("remote", "remove", "origin")
    clone.git("switch", "-qC", branch)

    assert WARNING in push(clone, str(tmp_path / "remote"), branch, env=use_pre_commit(clone, tmp_path))


def test_an_old_python_stops_no_push_under_the_pre_commit_framework(clone, tmp_path):
    home, tools = use_pre_commit(clone, tmp_path), tmp_path / "bin"
    tools.mkdir()
    for version in ("", "3", "3.11", "3.12", "3.13", "3.14"):
        (tools / f"python{version}").symlink_to(shutil.which("false"))

    assert "needs Python 3.11" in push(clone, env=home | {"PATH": f"{tools}{os.pathsep}{os.defpath}"})


def test_check_without_a_range_is_what_a_push_would_send(clone):
    assert "nothing to compare" in clone.fault("check").stderr
    assert "first commit" in clone.fault("check", clone.git("rev-list", "--max-parents=0", "HEAD") + "^!").stderr
    topic(clone)

    assert names(clone.fault_json("check")) == ["total"]
    assert (clone.fault("check").returncode, clone.fault("check", "--strict").returncode) == (0, 1)


def test_what_could_not_be_read_is_named_everywhere_and_once_by_the_hook(hooked):
    unreadable = {"src/main/scala/Tax.scala": "object Tax", f"{SOURCES}/Huge.java": " " * 5_000_000}
    hooked.write(unreadable | {"src/test/scala/TaxSpec.scala": "object TaxSpec"})
    hooked.git("add", "-A")
    assert {file.path for file in gitfault.rank(hooked.root, staged=True).unread} == set(unreadable)
    hooked.commit("Add a tax")

    assert {file["path"] for file in hooked.fault_json("rank", "HEAD~..")["unread"]} == set(unreadable)
    for form in ("table", "markdown", "github", "sarif", "gitlab"):
        said = hooked.fault("check", "--format", form).stdout
        assert "Scala is not supported" in said
    hooked.git("config", "fault.strict", "true")
    assert "Huge.java (larger than 4 MB); Tax.scala" in push(hooked)
    hooked.commit("Raise the tax", {"src/main/scala/Tax.scala": "object Tax {}"})
    assert push(hooked) == ""
