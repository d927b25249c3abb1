import os
import sys
from pathlib import Path

import pytest
import shop as sample_shop
from builder import RepoBuilder
from hypothesis import settings

# Some tests are short runs of the scripts in these folders.
sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("benchmarks", "training")]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """Keep the developer's git config, and a surrounding hook's repository, away from every test."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITFAULT_", "GITHUB_", "PRE_COMMIT")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", RepoBuilder.search_path())


@pytest.fixture
def repo(tmp_path):
    return RepoBuilder.init(tmp_path / "repo")


@pytest.fixture(scope="session")
def built_once():
    return {}


@pytest.fixture
def shop(tmp_path, tmp_path_factory, built_once):
    """A copy of the project in shop.py, with a warm cache."""
    if "shop" not in built_once:
        built_once["shop"] = sample_shop.build(tmp_path_factory.mktemp("original") / "shop")
        built_once["shop"].fault("update")
    return sample_shop.copy(built_once["shop"], tmp_path / "shop")


@pytest.fixture
def clean_list(shop, built_once):
    """What the shop's methods rank as when nothing is odd."""
    if "list" not in built_once:
        built_once["list"] = sample_shop.full_list(built_once["shop"].root)
    return built_once["list"]
