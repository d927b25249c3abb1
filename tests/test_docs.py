"""The docs must stay true: their examples work, their links resolve, and they name all that a user can type."""

import re
import shlex
from pathlib import Path

import pytest

import gitfault
from gitfault import settings
from gitfault.cli import catalog, parsing
from gitfault.cli.help import describe

PROJECT = Path(__file__).parents[1]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
OTHER_PAGES = ("CHANGELOG.md", "CONTRIBUTING.md", "architecture.md", "results.md")
USER_PAGES = [page for page in PAGES if page.name not in OTHER_PAGES and page.parent.name != "research"]
MOST_WORDS = 8000
# Examples with these words need a model, a build, an installed package or a longer history. They are only parsed.
NEEDS_MORE = {"audit", "--coverage", "manual", "dataset", "study", "szz"}


def read(name):
    return (PROJECT / name).read_text("utf-8")


def code_blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def examples(page):
    """The words after `git fault` in each command of the page's code blocks."""
    lines = re.findall(r"^(?:\$ )?git fault (.*)", "".join(code_blocks(page, "sh|console")), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_example_parses():
    for name, *words in (example for page in PAGES for example in examples(page)):
        command = parsing.load(name)
        if describe(name).subcommands:
            command = command.commands[words.pop(0)]
        command.make_context(name, words)  # It raises for an unknown option or a wrong value.


@pytest.mark.parametrize("page", [page for page in USER_PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run_on_a_small_project(shop, page):
    shop.git("switch", "-q", "-c", "topic")
    shop.commit("Add a till", Till="  int open() {\n    return 1;\n  }")

    for words in examples(page):
        if not NEEDS_MORE & set(words):
            done = shop.fault(*words, stdin="q\n")
            allowed = (0, 1) if "--strict" in words else (0,)
            assert done.returncode in allowed, (words, done.stderr)


def test_the_examples_of_settings_and_python_work(shop, monkeypatch, capsys):
    (config,), (script,) = code_blocks("docs/settings.md", "ini"), code_blocks("docs/api.md", "python")
    shop.write({settings.SETTINGS_FILE: config})
    monkeypatch.chdir(shop.root)

    exec(script, {})

    assert "Cart.total" in capsys.readouterr().out


def test_the_readmes_tests_are_those_of_ci():
    (command,) = re.findall(r"^# Pass the tests\n(.*)", read("README.md"), re.MULTILINE)
    ci_lines = read(".ci/run").replace(" --clear", "").replace(" --quiet", "").splitlines()

    assert [step for step in command.split(" && ") if step not in ci_lines] == []


def test_links_resolve():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))

    assert broken == []


def test_the_contributors_pages_name_only_files_that_exist():
    paths = re.findall(r"`([\w./]+/(?:[\w.]+\.\w+)?)`", read("docs/architecture.md") + read("CONTRIBUTING.md"))
    roots = (PROJECT, PROJECT / "gitfault")

    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


def test_the_reference_names_every_command_option_setting_and_function():
    text = read("docs/commands.md") + read("docs/research/dataset.md") + read("docs/research/studies.md")
    groups = [describe(name) for name in catalog.COMMANDS]
    commands = [command for group in groups for command in group.subcommands.values() or [group]]
    flags = {flag for command in commands for option in command.options for flag in option.flags}
    names = [*(command.name for command in commands), *(flag for flag in flags if flag.startswith("--"))]

    assert [name for name in names if not re.search(rf"`{name}[ `]", text)] == []
    assert [key for key in settings._KEYS if f"`{key}`" not in read("docs/settings.md")] == []
    assert [name for name in gitfault.__all__ if f"`{name}`" not in read("docs/api.md")] == []


def test_one_version_is_named_everywhere():
    version = gitfault.__version__

    assert f'\nversion = "{version}"' in read("pyproject.toml")
    assert read("CHANGELOG.md").startswith(f"# Changelog\n\n## {version}\n")
    assert set(re.findall(r"\bv(\d+\.\d+\.\d+)", read("docs/hook-and-ci.md"))) == {version}


def test_the_manual_stays_short():
    assert sum(len(read(page).split()) for page in USER_PAGES) < MOST_WORDS
