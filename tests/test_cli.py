"""What holds for every command: help, exit codes, streams and start-up."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from builder import SOURCES, RepoBuilder, java
from shop import CART, cart

import gitfault
from gitfault.cli import catalog, failures, manual

PROJECT = Path(__file__).parents[1]
ODD_NAME = "Caf\udce9 名\x1b[31m"
on_unix = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


def imported(repo, *words):
    done = repo.fault(*words, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return set(done.stderr.split())


def on_terminal(repo, *words, rows=50, env=None):
    """Return what a command writes to a terminal of 80 columns."""
    import termios

    reader, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (rows, 80))
    environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environment |= {"TERM": "xterm", **(env or {})}
    subprocess.run(["git", *words], cwd=repo.root, env=environment, stdout=terminal, check=True)
    os.write(terminal, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(reader, 4096)
    os.close(terminal)
    os.close(reader)
    return shown.decode()


@pytest.mark.parametrize("words", [[], ["-h"], ["help"]])
def test_the_overview_lists_every_command(repo, words):
    assert all(f"  {name} " in repo.fault(*words).stdout for name in catalog.COMMANDS)


@pytest.mark.parametrize("words", [["help", "rank"], ["rank", "-h"], ["rank", "--help"]])
def test_a_command_has_help(repo, words):
    assert repo.fault(*words).stdout.startswith("Usage: git fault rank [OPTIONS] [RANGE] [-- PATH...]")


def test_the_shipped_man_page_is_the_one_that_the_commands_define():
    shipped = (PROJECT / "man/git-fault.1").read_text("utf-8")

    assert shipped == manual.man_page(), "Run: git fault manual -o man/git-fault.1"
    assert all(f".SS git fault {name}" in shipped for name in catalog.COMMANDS)


@on_unix
def test_the_man_page_is_linked_beside_the_program_on_path(tmp_path, monkeypatch):
    page, program = "share/man/man1/git-fault.1", tmp_path / "home/bin/git-fault"
    for file in (tmp_path / "venv" / page, program):
        file.parent.mkdir(parents=True)
        file.touch(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setattr(manual.sysconfig, "get_path", lambda _: tmp_path / "venv")

    assert manual.install_man_page() == manual.install_man_page() == tmp_path / "home" / page
    assert (tmp_path / "home" / page).samefile(tmp_path / "venv" / page)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["ra"], "rank"),
        (["hook", "i"], "install"),
        (["rank", "--bu"], "--budget"),
        (["check", "--format", "s"], "sarif"),
    ],
)
def test_completion_offers_commands_options_and_choices(repo, typed, offered):
    assert repo.fault("completion", "bash", "--", *typed).stdout.split() == [offered]


@pytest.mark.parametrize(
    ("code", "words", "said"),
    [
        (2, ["rnak"], "git fault rank"),
        (2, ["rank", "--bugdet", "5"], "--budget"),
        (2, ["rank", "--budget", "lots"], "5%"),
        (2, ["rank", "--top", "0"], "--top"),
        (2, ["rank", "--format", "xml"], "json"),
        (2, ["rank", "--level", "class", "--format", "sarif"], "for methods"),
        (2, ["rank", "main", "--staged"], "only one"),
        (2, ["rank", "HEAD~", "HEAD"], "one word too many"),
        (2, ["rank", "HEAD~..HEAD", "--at", "HEAD~"], "past"),
        (2, ["rank", "--", "../.."], "outside"),
        (2, ["explain"], "TARGET"),
        (2, ["reviewed"], "--list"),
        (2, ["hook"], "help hook"),
        (3, ["rank", "nowhere.."], "nowhere"),
        (3, ["check", "main..--all"], "unknown revision"),
        (3, ["rank", "--at", ""], "unknown revision"),
        (3, ["rank", "-o", "no/folder/list"], "no/folder/list"),
        (3, ["log", "Cart.nothing"], "Cart.nothing"),
    ],
)
def test_an_error_has_its_exit_code_its_cause_and_a_hint(shop, code, words, said):
    done = shop.fault(*words)

    assert (done.returncode, done.stdout) == (code, "")
    assert said in done.stderr
    assert "\nhint: " in done.stderr


def test_a_repository_with_nothing_to_rank_is_refused_and_status_says_why(repo, tmp_path):
    assert "not in a git repository" in RepoBuilder(tmp_path).fault("rank").stderr
    assert "no commits" in repo.fault("rank").stderr
    repo.commit("Test first", {"src/test/java/CartTest.java": java("CartTest", "void test() {}")})

    assert [repo.fault(*words).returncode for words in (["rank"], ["check", "HEAD"], ["hook", "install"])] == [3, 3, 0]
    assert repo.fault_json("status")["roots"] == [{"path": "src/test/java", "role": "test", "files": 1}]


@pytest.mark.parametrize(("error", "code"), [(KeyboardInterrupt(), 130), (KeyError("x"), 4), (OSError(28, "Full"), 3)])
def test_no_failure_shows_a_traceback(capfd, error, code):
    assert failures.report(error) == code
    assert "Traceback" not in capfd.readouterr().err


def test_a_newline_in_a_path_cannot_forge_a_line_of_an_error(capfd):
    failures.report(gitfault.InputError("a\n::error::b.java is too large", hint="Delete a\n::error::b.java"))

    assert [line.split()[0] for line in capfd.readouterr().err.splitlines()] == ["error:", "error:", "hint:", "hint:"]


@pytest.mark.parametrize("words", [["rank", "--all"], ["rank", "-h"], ["-h"]])
def test_a_closed_pipe_ends_quietly(shop, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["git", "fault", *words], cwd=shop.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert done.returncode == 0
    assert b"rror" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such file names")
def test_odd_names_and_subjects_survive_a_narrow_encoding(shop):
    path = f"{SOURCES}/{ODD_NAME}.java"
    shop.commit("Add it", {path: java("Café", "int größe() { return 1; }")})
    shop.commit("Fix the crash [/red] \x1b[2J 名", {path: java("Café", "int größe() { return 2; }")})

    for words in (["rank", "HEAD~"], ["explain", f"{path}:4"], ["log", f"{path}:4"], ["fixes"]):
        done = shop.fault(*words, env={"PYTHONIOENCODING": "cp1252"})
        assert done.returncode == 0
        assert "\\x1b[" in done.stdout
        assert "\x1b" not in done.stdout
    assert shop.fault_json("rank", "HEAD~")["methods"][0]["path"] == path
    assert "größe" in shop.fault("rank", "HEAD~", "--format", "csv", env={"PYTHONIOENCODING": "cp1252"}).stdout


@on_unix
def test_only_a_terminal_gets_colour_and_only_long_text_a_pager(shop):
    pager = {"GIT_PAGER": "echo paged; cat >/dev/null"}

    assert "\x1b[" not in shop.fault("rank", env=pager).stdout
    assert "\x1b[1m" in on_terminal(shop, "fault", "rank", env=pager)
    assert "\x1b[" not in on_terminal(shop, "fault", "rank", env={"NO_COLOR": "1"})
    assert on_terminal(shop, "fault", "rank", rows=4, env=pager).startswith("paged")
    assert "Cart.total" in on_terminal(shop, "--no-pager", "fault", "rank", rows=4, env=pager)


def test_a_repeated_rank_loads_only_what_it_needs(shop):
    shop.write(Cart=cart(9))
    shop.fault("rank")
    assert not {"lightgbm", "typer", "rich", "pygit2"} & imported(shop, "rank")


def test_the_questions_about_the_past_agree_with_each_other(shop):
    fixes = shop.git("rev-list", "-5", "HEAD").split()
    explained, (ranked, *_) = (
        shop.fault_json("explain", "at shop.Cart.total(Cart.java:6)"),
        shop.fault_json("rank")["methods"],
    )
    (traced,) = shop.fault_json("szz", "HEAD")["fixes"]

    assert explained["method"] == ranked
    without_subjects = {reason.partition(': "')[0] for reason in ranked["reasons"]}
    assert without_subjects <= {factor["text"] for factor in explained["factors"]}
    assert [fix["commit"] for fix in explained["fixes"]] == fixes
    assert [fix["commit"] for fix in shop.fault_json("fixes", "HEAD~2..")["fixes"]] == fixes[:2]
    assert [entry["commit"] for entry in shop.fault_json("log", f"{CART}:5")["commits"]][:5] == fixes
    assert (traced["induced_by"], traced["methods"][0]["id"]) == (fixes[1:2], ranked["id"])
    status = shop.fault_json("status")
    assert (status["commits"], status["fixes"], status["releases"][0]["name"]) == (8, 5, "v1.0.0")


def test_a_rebuilt_cache_gives_the_same_bytes(shop):
    before = shop.fault("rank", "--all", "--format", "json").stdout

    assert shop.fault("update", "--rebuild").returncode == 0
    assert shop.fault("rank", "--all", "--format", "json").stdout == before


def test_every_public_name_loads():
    assert all(callable(getattr(gitfault, name)) for name in gitfault.__all__)


def test_status_names_the_settings_that_match_nothing(shop):
    for key, value in (("exclude", "jcstress"), ("exclude", "*/Cart.java"), ("releaseTags", "shop-v*")):
        shop.git("config", "--add", f"fault.{key}", value)

    assert shop.fault_json("status")["idle_settings"] == ["fault.exclude = jcstress", "fault.releaseTags = shop-v*"]
