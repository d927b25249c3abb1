import os
import sys
from pathlib import Path

import pytest
from builder import RepoBuilder

from gitfault.errors import InputError
from gitfault.git.repository import Repository
from gitfault.review import hook

RECORDING = {
    "shell": '#!/bin/sh -e\n{ echo "$(basename "$0") $1"; cat; } > seen\nexit 7\n',
    "python": f"#!{sys.executable}\nimport sys\n"
    "open('seen', 'w').write(f'pre-push {sys.argv[1]}\\n' + sys.stdin.read())\nsys.exit(7)\n",
}
REFS = f"refs/heads/a$b`c`\\d {'0' * 40} refs/heads/a {'1' * 40}\n(delete) {'0' * 40} refs/heads/b {'2' * 40}\n"


def put_hook(repo, text, name=".git/hooks/pre-push", mode=0o750):
    repo.write({name: text})
    (repo.root / name).chmod(mode)
    return repo.root / name


def install(repo):
    return hook.install(Repository.discover(repo.root))


def uninstall(repo):
    return hook.uninstall(Repository.discover(repo.root))


def snapshot(folder):
    return {
        file.name: (file.read_bytes(), file.lstat().st_mode, file.is_symlink() and file.readlink())
        for file in folder.iterdir()
    }


@pytest.mark.parametrize("kind", ["shell", "python", "link"])
@pytest.mark.parametrize("refs", [REFS, ""], ids=["refs", "nothing"])
def test_an_earlier_hook_keeps_its_arguments_input_and_exit_code(repo, kind, refs):
    if kind == "link":
        put_hook(repo, RECORDING["python"], "scripts/check")
        (repo.root / ".git/hooks/pre-push").symlink_to("../../scripts/check")
    else:
        put_hook(repo, RECORDING[kind])
    before = snapshot(repo.root / ".git/hooks")

    done = repo.run(install(repo), "origin", "url", stdin=refs)

    assert (done.returncode, done.stderr) == (7, "")
    assert (repo.root / "seen").read_text() == f"pre-push origin\n{refs}"
    uninstall(repo)
    assert snapshot(repo.root / ".git/hooks") == before


@pytest.mark.parametrize("earlier", [None, *RECORDING.values()])
def test_installing_twice_changes_nothing(repo, earlier):
    if earlier:
        put_hook(repo, earlier)
    folder = repo.root / ".git/hooks"
    before = snapshot(folder)
    install(repo)
    once = snapshot(folder)
    install(repo)

    assert snapshot(folder) == once
    uninstall(repo)
    assert uninstall(repo) is None
    assert snapshot(folder) == before


def test_a_hook_that_was_switched_off_stays_off(repo):
    put_hook(repo, RECORDING["shell"], mode=0o644)

    assert repo.run(install(repo), "origin", "url").returncode == 0
    assert not (repo.root / "seen").exists()


def test_uninstall_keeps_lines_that_were_added_to_our_hook(repo):
    file = install(repo)
    file.write_text(file.read_text() + "echo mine\n")
    uninstall(repo)

    assert repo.run(file).stdout == "mine\n"
    assert "hook run" not in file.read_text()


def test_two_earlier_hooks_are_refused_and_both_kept(repo):
    put_hook(repo, RECORDING["python"])
    install(repo)
    put_hook(repo, "#!/usr/bin/perl\n")
    before = snapshot(repo.root / ".git/hooks")

    with pytest.raises(InputError, match="two hooks"):
        install(repo)
    assert snapshot(repo.root / ".git/hooks") == before


def test_the_hook_goes_where_git_looks(repo, tmp_path):
    repo.commit("Start")
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert install(RepoBuilder(tmp_path / "linked")) == repo.root / ".git/hooks/pre-push"

    repo.git("config", "core.hooksPath", "tools/hooks")
    assert install(repo) == repo.root / "tools/hooks/pre-push"


@pytest.mark.parametrize("status", [1, 2, 4, 127])
def test_a_failing_tool_stops_no_push(repo, status):
    broken = put_hook(repo, f"#!/bin/sh\nexit {status}\n", "bin/git-fault")
    path = f"{broken.parent}{os.pathsep}{os.environ['PATH']}"

    assert repo.run(install(repo), "origin", "url", stdin=REFS, env={"PATH": path}).returncode == 0


def test_a_missing_tool_stops_no_push_and_says_nothing(repo, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no such/python's")
    done = repo.run(install(repo), "origin", "url", stdin=REFS, env={"PATH": os.defpath})

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


DISPATCHER = '#!/bin/sh\nfor part in "$(dirname "$0")/$(basename "$0").d"/*; do "$part" || exit; done\n'


def test_a_linked_hook_still_knows_its_name_and_its_neighbours(repo):
    put_hook(repo, DISPATCHER, ".git/hooks/dispatch")
    (repo.root / ".git/hooks/pre-push").symlink_to("dispatch")
    file = install(repo)
    put_hook(repo, "#!/bin/sh\nexit 7\n", ".git/hooks/pre-push.d/added-later")

    assert repo.run(file, "origin", "url", stdin=REFS).returncode == 7
    uninstall(repo)
    assert [folder.name for folder in (repo.root / ".git").glob("hooks*")] == ["hooks"]
    assert repo.run(file).returncode == 7


def test_a_shared_hook_runs_only_for_the_repositories_that_installed_it(repo, tmp_path):
    other, third = RepoBuilder.init(tmp_path / "other"), RepoBuilder.init(tmp_path / "third")
    repo.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    tool = put_hook(repo, "#!/bin/sh\necho ran\n", "bin/git-fault")
    path = {"PATH": f"{tool.parent}{os.pathsep}{os.environ['PATH']}"}

    def where_it_runs():
        return [one for one in (repo, other, third) if one.run(file, stdin=REFS, env=path).stdout]

    file = install(repo)
    install(other)
    assert where_it_runs() == [repo, other]
    assert uninstall(third) is None
    uninstall(repo)
    assert where_it_runs() == [other]
    uninstall(other)
    assert not file.exists()


@pytest.mark.parametrize("kind", RECORDING)
def test_a_committed_hook_gets_nothing_personal_and_is_never_moved(repo, kind):
    file = put_hook(repo, RECORDING[kind], ".githooks/pre-push")
    repo.commit("Share a hook")
    repo.git("config", "core.hooksPath", ".githooks")
    config = (repo.root / ".git/config").read_text()

    if kind == "shell":
        assert sys.executable not in install(repo).read_text()
        uninstall(repo)
    else:
        with pytest.raises(InputError, match="is committed"):
            install(repo)
    assert (repo.git("status", "--porcelain"), file.read_text()) == ("", RECORDING[kind])
    assert (repo.root / ".git/config").read_text() == config


@pytest.mark.parametrize("upgrade", [False, True])
def test_the_hook_of_the_first_release_is_upgraded_and_removed(repo, upgrade):
    put_hook(repo, DISPATCHER, ".git/hooks/pre-push.before-gitfault")
    put_hook(repo, "#!/bin/sh\nexit 7\n", ".git/hooks/pre-push.d/check")
    file = put_hook(repo, (Path(__file__).parent / "data" / "first-release-pre-push").read_text())

    if upgrade:
        assert "/home/developer" not in install(repo).read_text()
        assert repo.run(file, stdin=REFS).returncode == 7
    uninstall(repo)
    assert file.read_text() == DISPATCHER
