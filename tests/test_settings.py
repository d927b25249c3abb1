"""Settings as people type and save them."""

import pytest

from gitfault.errors import InputError
from gitfault.git.repository import Repository
from gitfault.settings import Settings, load_settings, path_matcher

TYPED = "# Ours\n[fault]\n\tbudget = 7.5%\n\tstrict\n\texclude = légacy, tools\n\treleaseTags = v* rel/*\n"
MEANT = Settings(budget="7.5%", strict=True, exclude=("légacy", "tools"), release_tags=("v*", "rel/*"))


def load(repo, content):
    return load_settings(Repository.discover(repo.root), content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "saved",
    [
        TYPED,
        TYPED.replace("\n", "\r\n"),
        TYPED.replace("\n", "\r"),
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.replace("[fault]", "[Fault]").replace("releaseTags", "release-tags").rstrip(),
        TYPED.replace("7.5%", "'7.5%' ; for now").replace("v* rel/*", "'v*',\t'rel/*'"),
        TYPED.replace("légacy, tools", '"./légacy/"\nexclude = \\\\tools,'),
        TYPED.replace("légacy, tools", "'légacy', 'tools'"),
    ],
)
def test_settings_are_read_however_they_were_saved(repo, saved):
    assert load(repo, saved) == MEANT


@pytest.mark.parametrize(
    ("typed", "complaint", "hint"),
    [
        ("[fault]\nbudgte = 5%", "unknown setting 'fault.budgte' in .gitfault/config", "Did you mean fault.budget?"),
        ("[gitfault]\nbudget = 5%", "unknown setting 'gitfault.budget'", "Did you mean fault.budget?"),
        ("budget = 5%", "unknown setting 'budget'", "[fault]"),
        ("[fault]\nbudget: 5%", "line 2 in .gitfault/config", "key = value"),
        ("[fault]\nstrict = maybe", "fault.strict is 'maybe'", "true or false"),
        ("[fault]\nexclude =", "fault.exclude is ''", "a value"),
        ("[fault]\nexclude = " + "[" * 600, "fault.exclude", "at most 500"),
        ("[fault]\nnotFix = HEAD~2", "fault.notFix is 'HEAD~2'", "commit ids"),
        ("[fault]\nexclude = src\\main", "line 2", "doubled"),
        ("[fault]\nexclude = src\\tools", "fault.exclude", "doubled"),
        ("[fault]\nfixPattern = \\bbug\\b", "fault.fixPattern", "doubled"),
        ("[fault]\nexclude = légacy".encode("latin-1"), "fault.exclude", "UTF-8"),
    ],
)
def test_a_mistyped_key_or_value_is_named(repo, typed, complaint, hint):
    with pytest.raises(InputError) as caught:
        load(repo, typed)
    assert complaint in str(caught.value)
    assert hint in caught.value.hint


def test_a_personal_list_replaces_the_teams(repo):
    for path in ("mine", "also"):
        repo.git("config", "--add", "fault.exclude", path)
    settings = load(repo, TYPED)
    assert (settings.exclude, settings.budget) == (("mine", "also"), "7.5%")


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("web", True),
        ("web/src/*/Page.java", True),
        ("**/shop", True),
        ("**/web/**", True),
        ("*Page.java", True),
        ("we", False),
        ("shop", False),
        ("WEB", False),
    ],
)
def test_a_path_pattern_names_a_file_or_a_folder_above_it(pattern, matches):
    assert bool(path_matcher((pattern,))("web/src/main/java/shop/Page.java")) is matches
