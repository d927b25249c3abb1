"""A small, fixed history on which the features have varied values. The prior stores these values when it is trained.

If a formula changes later, the values no longer agree, and a test says that the prior must be trained again.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gitfault.features.change import Background, ChangeFeatures
from gitfault.features.feature import Feature
from gitfault.history.edits import Edits, commits_since, edited_versions
from gitfault.labels.induced import InducedFaults, fixes_among
from gitfault.pipeline.estimating import Estimator
from gitfault.pipeline.project import Project

START, DAY = 1_500_000_000, 86_400
CART, TAX, PAGE = "src/main/java/shop/Cart.java", "src/main/java/shop/Tax.java", "web/src/main/java/web/Page.java"

CART_SOURCE = """package shop;
class Cart {
    int limit = %(limit)s;
    Cart() { limit--; }
    synchronized int total(int[] prices) {
        // TODO: discounts
        int sum = 0;
        for (int price : prices) {
            if (price > %(least)s && !isFree(price)) { sum += Tax.add(price); }
        }
        %(extra)s
        return sum;
    }
    boolean isFree(int price) { return price == 0; }
}
"""
TAX_SOURCE = """package shop;
class Tax {
    static int add(int price) { return Math.round(price * %(rate)s); }
    boolean isFree(int price) { return price == 0; }
}
"""
PAGE_SOURCE = """package web;
class Page {
    @Deprecated String totalText(Cart cart, int[] prices) {
        if (cart == null) { return null; }
        try { return "Total: " + cart.total(prices); } catch (Error error) { throw new Failure(-1); }
    }
}
"""


def _cart(least: int, limit: int = 5, extra: str = "") -> str:
    return CART_SOURCE % {"limit": limit, "least": least, "extra": extra}


# The day, the message, and the files that the commit writes
COMMITS = (
    (0, "Add the cart", {CART: _cart(0), TAX: TAX_SOURCE % {"rate": 1}}),
    (365, "Add the page", {PAGE: PAGE_SOURCE}),
    (730, "Fix wrong totals", {CART: _cart(1), TAX: TAX_SOURCE % {"rate": 2}, "src/test/java/CartTest.java": ""}),
    (1095, "Support a limit", {CART: _cart(1, limit=9, extra="sum = Math.min(sum, limit);")}),
)


def build(folder: Path) -> None:
    """The fix is named in the settings, so that the features do not depend on how messages are classified."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="".join(_import_stream()).encode(), check=True)
    subprocess.run(["git", "config", "fault.fixPattern", "^Fix"], cwd=folder, check=True)


def sample_features() -> list[Feature]:
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        return Estimator(Project.open(folder), "HEAD").features.all


def sample_change_features() -> list[Feature]:
    """Those of all edits after the first commit."""
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        past = Project.open(folder).past("HEAD")
        history, now = past.history, past.moment
        edits = Edits.of_commits(history, edited_versions(history, commits_since(now, [now.back_at(0)])))
        # The standing risk is made up, so that the values do not depend on the prior of methods.
        log_density = np.log(history.measures_of(past.methods(now)).statements)
        background = Background.at(past, now, log_density, InducedFaults(past, since=0))
        return ChangeFeatures(edits, background, fixes_among(past, edits.related_commits)).all


def rounded(features: list[Feature]) -> dict[str, list[float]]:
    """Values are sorted, since the order of a file's methods follows their ids."""
    return {feature.name: sorted(round(float(value), 4) for value in feature.values) for feature in features}


def _import_stream() -> Iterator[str]:
    for day, message, files in COMMITS:
        yield f"commit refs/heads/main\ncommitter Developer <developer@example.com> {START + day * DAY} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for path, text in files.items():
            yield f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
