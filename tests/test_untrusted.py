"""Nothing in a cloned repository runs a program, hangs gitfault or touches a file outside."""

import os

import pytest
from builder import SOURCES, java
from shop import CART, calm, cart, cold_list, full_list

import gitfault


def files_below(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


def test_attributes_run_none_of_the_users_filters_or_drivers(shop, tmp_path):
    rules = "Cart.java filter=a=b diff=tool\nShelf.java filter=long\nStock.java linguist-generated"
    shop.commit("Add attributes", {".gitattributes": rules})
    shop.write(Cart=cart(6))
    expected = full_list(shop.root)
    os.utime(shop.root / SOURCES / "Shelf.java", (0, 0))  # Git must now read it to see that it is the same.

    program = f"touch {tmp_path / 'ran'}; cat"
    for key in ("filter.a=b.clean", "filter.long.process", "diff.tool.textconv", "diff.tool.command", "core.fsmonitor"):
        shop.git("config", "--global", key, program)
    shop.git("config", "--global", "filter.a=b.required", "true")

    assert cold_list(shop.root) == expected
    assert cold_list(shop.root, range="HEAD~2..", paths=["src"])
    assert not (tmp_path / "ran").exists()


def test_a_repository_committed_inside_another_is_not_opened(shop):
    shop.git("clone", "-q", "--bare", ".", "inner")
    assert full_list(shop.root / "inner"), "an untracked one is the user's own"
    shop.commit("Add a fixture", {"inner/refs/keep": ""})
    with pytest.raises(gitfault.InputError, match="only files committed to"):
        gitfault.rank(shop.root / "inner")


@pytest.mark.parametrize("link", [".gitfault", ".gitfault/config"])
def test_settings_are_not_read_through_a_link(shop, clean_list, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "config").write_text("[fault]\nexclude = web")
    (shop.root / link).parent.mkdir(exist_ok=True)
    (shop.root / link).symlink_to(outside if link == ".gitfault" else outside / "config")
    assert full_list(shop.root) == clean_list


@pytest.mark.parametrize("name", [".mailmap", ".gitattributes", ".git-blame-ignore-revs", ".gitfault/reviewed", CART])
def test_a_link_to_an_endless_file_is_not_read(shop, tmp_path, name):
    os.mkfifo(tmp_path / "endless")
    (shop.root / name).parent.mkdir(exist_ok=True)
    (shop.root / name).unlink(missing_ok=True)
    (shop.root / name).symlink_to(tmp_path / "endless")
    assert full_list(shop.root)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("[include]\npath = ../../other", "unknown setting 'include.path'"),
        ("[core]\npager = evil", "unknown setting 'core.pager'"),
        *(
            (f"[fault]\nissues = {path}", "outside the repository")
            for path in ("/etc/x.csv", "../x.csv", "a/../../x.csv", "~/x.csv", ".git/config", "C:/x.csv")
        ),
    ],
)
def test_the_teams_settings_reach_nothing_outside(repo, settings, complaint):
    repo.write({".gitfault/config": settings})
    with pytest.raises(gitfault.InputError, match=complaint):
        gitfault.rank(repo.root)


def test_patterns_that_would_backtrack_for_ever_do_not(shop, clean_list):
    stars, letters = "*a" * 40 + "b", "a" * 200
    settings = f"[fault]\nfixPattern = (a+)+b\nexclude = {stars}\ninclude = {stars}\nreleaseTags = {stars}"
    shop.commit(letters, {".gitfault/config": settings, f"{letters}/{SOURCES}/A.java": java("A", calm("A", 1))})
    shop.git("tag", letters)
    assert len(full_list(shop.root)) == len(clean_list) + 1


def test_a_forged_tree_writes_nothing_outside(shop, tmp_path, monkeypatch):
    scratch = tmp_path / "above" / "scratch"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    rules = shop.git("hash-object", "-w", "--stdin", stdin="Shelf.java linguist-generated")
    entries = f"100644 blob {rules}\t.gitattributes\n100644 blob {shop.git('rev-parse', f'HEAD:{CART}')}\tCart.java\n"
    up = shop.git("mktree", stdin=entries)
    tree = shop.git("mktree", stdin=f"{shop.git('ls-tree', 'HEAD')}\n{entries}040000 tree {up}\t..\n")
    forged = shop.git("commit-tree", "-p", "HEAD", "-m", "Forge", tree)

    assert full_list(shop.root, at=forged)
    assert not files_below(tmp_path / "above")


def test_no_module_of_the_repository_is_imported(repo, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    traps = {f"{name}.py": trap for name in ("gitfault", "numpy", "pickle", "sitecustomize", "tree_sitter")}
    repo.commit("Add enough for workers", traps, **{f"Sum{n}": f"int f() {{ return {n}; }}" for n in range(170)})
    assert repo.fault_json("rank", "--jobs", "2")["methods"]
    assert not (tmp_path / "ran").exists()


def test_only_the_cache_is_written(shop, tmp_path):
    shop.commit("Say more", {".gitattributes": "Shelf.java linguist-vendored", ".mailmap": "A <a@example.com>"})
    shop.write(Cart=cart(7))
    os.utime(shop.root / SOURCES / "Stock.java", (0, 0))  # `git status` would like to note that in the index.
    before = files_below(tmp_path)
    own = {name: str(tmp_path) for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")}
    for command in (["rank", "--", "src"], ["check", "HEAD~3"], ["status"]):
        assert shop.fault(*command, env=own).returncode == 0

    changed = {file for file, _ in before.items() ^ files_below(tmp_path).items()}
    assert changed
    assert all(file.is_relative_to(shop.root / ".git/fault") for file in changed)
