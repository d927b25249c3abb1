"""A project with six years of releases, in which the same few methods are fixed again and again."""

from datetime import timedelta

import pytest
import shop
from builder import SOURCES, RepoBuilder, java
from shop import calm

STALLS = [f"Stall{letter}" for letter in "ABCDEFGHIJKL"]
MONTHS = 72


def stall(name, version):
    """Its first method is short and keeps changing. The longest ones never do."""
    price = f"  int price(int a) {{\n    int sum = a * {name}.RATE;\n    sum += {version};\n    return sum;\n  }}"
    return f"{price}\n{calm(name, 14)}"


def build(root):
    """Each month has a fix, a feature and a change to the manual. Every sixth ends in a release."""
    repo, commits = RepoBuilder.init(root), []

    def commit(message, files):
        repo.now += timedelta(days=10)
        person = f"Developer <developer@example.com> {int(repo.now.timestamp())} +0000"
        changes = "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
        commits.append(f"commit refs/heads/main\ncommitter {person}\ndata {len(message)}\n{message}\n{changes}")

    def source(name, members):
        return {f"{SOURCES}/{name}.java": java(name, members)}

    commit("Open the bazaar", {path: text for name in STALLS for path, text in source(name, stall(name, 0)).items()})
    for month in range(1, MONTHS + 1):
        name = STALLS[month % 5]
        commit(f"Fix the wrong price in {name}", source(name, stall(name, month)))
        commit(f"Add sign {month}", source(f"Sign{month}", calm(f"Sign{month}", 1)))
        commit("Extend the manual", {"README": f"Month {month}"})
        if month % 6 == 0:
            commits.append(f"reset refs/tags/v1.{month // 6}.0\nfrom refs/heads/main\n")
    repo.git("fast-import", "--quiet", stdin="\n".join(commits))
    repo.git("reset", "-q", "--hard")
    return repo


@pytest.fixture
def bazaar(tmp_path, tmp_path_factory, built_once):
    """A copy of it, with a warm cache."""
    if "bazaar" not in built_once:
        built_once["bazaar"] = build(tmp_path_factory.mktemp("original") / "bazaar")
        built_once["bazaar"].fault("backtest", "--pushes", "0", "--jobs", "1")
    return shop.copy(built_once["bazaar"], tmp_path / "bazaar")
