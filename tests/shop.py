"""A small project with one method that keeps being fixed, and many that nobody has touched for years."""

import os
import shutil
import tempfile
from unittest import mock

from builder import SOURCES, RepoBuilder, java

import gitfault

CART = f"{SOURCES}/Cart.java"


def calm(name, count=12):
    """Methods of five statements, no two alike."""
    body = '    int b = a + {0};\n    log("{1}", b);\n    b *= {0};\n    return b;'
    return "\n".join(f"  int {name.lower()}{i}(int a) {{\n{body.format(i, name)}\n  }}" for i in range(count))


def cart(version, *, calm_part=None):
    """`total` is on lines 4 to 8 of its file, and `version` on line 6."""
    total = f"  int total(int price) {{\n    int sum = price;\n    sum += {version};\n    return sum;\n  }}"
    return f"{total}\n{calm_part or calm('Cart')}"


def branching(name, count):
    """A method with this many conditions, and a statement under each."""
    steps = (f"    if (a > {i}) {{\n      b = step{i}(a, b) - {i};\n    }}" for i in range(count))
    return "\n".join([f"  int {name}(int a) {{", "    int b = 0;", *steps, "    return b;", "  }"])


def build(root):
    repo = RepoBuilder.init(root)
    repo.commit("Open the shop", Cart=cart(0), Shelf=calm("Shelf"), Stock=calm("Stock"))
    repo.commit("Add the web shop", {"web/src/main/java/shop/Page.java": java("Page", calm("Page"))})
    repo.git("tag", "v1.0.0")
    repo.commit("Write a manual", {"README": "A shop"}, days=900)
    for version in range(1, 6):
        repo.commit(f"Fix the wrong total, part {version}", days=9, Cart=cart(version))
    return repo


def copy(original, root):
    shutil.copytree(original.root, root, symlinks=True)
    repo = RepoBuilder(root)
    repo.now = original.now
    return repo


def names(result):
    return [method["name"] for method in result["methods"]]


def cold_list(root, **options):
    """Every method with its id, place, score and reasons, from an empty cache."""
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, GITFAULT_CACHE=empty):
        return full_list(root, **options)


def full_list(root, **options):
    return gitfault.rank(root, budget="100%", jobs=1, **options).methods
