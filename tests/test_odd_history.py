"""Dates, authors, messages and files that are valid to git, and that nobody expects."""

import os

import pytest
from builder import SOURCES, RepoBuilder, java
from shop import CART, calm, cart, cold_list, full_list

import gitfault
from gitfault.pipeline.project import Project

DAY = 86_400
START = 1_600_000_000
PERSON = b"Developer <developer@example.com>"


def forge(repo, *, date=START, author=PERSON, message=b"Fix the wrong total", headers=b"", **classes):
    """Write a commit that git's own commands would refuse to."""
    repo.write(**classes)
    repo.git("add", "-A")
    parent = repo.run("git", "rev-parse", "-q", "--verify", "HEAD").stdout
    stamp = b"%b %b +0000" % (author, str(date).encode())
    head = f"tree {repo.git('write-tree')}\n{parent and 'parent ' + parent}".encode()
    text = b"%bauthor %b\ncommitter %b\n%b\n%b\n" % (head, stamp, stamp, headers, message)
    commit = repo.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=os.fsdecode(text))
    repo.git("update-ref", "HEAD", commit)
    return commit


def dated(root, odd):
    repo = RepoBuilder.init(root)
    for number in range(8):
        forge(repo, date=odd.get(number, START + number * DAY), Cart=cart(number))
    past = Project.open(root).past("HEAD")
    return repo, (past.moment.times - START) / DAY


@pytest.mark.parametrize("place", [0, 1, 4, 7], ids=["root", "second", "middle", "HEAD"])
@pytest.mark.parametrize("date", [0, 700_000_000, 2_900_000_000, 4_080_000_000], ids=["1970", "1992", "2061", "2099"])
def test_one_date_that_is_decades_off_moves_no_other(tmp_path, place, date):
    repo, days = dated(tmp_path / "repo", {place: date})
    assert [day for number, day in enumerate(days) if number != place] == [day for day in range(8) if day != place]
    assert Project.open(repo.root).past("HEAD").moment.age_days <= 7
    assert 0 <= days[place] <= 7


@pytest.mark.parametrize(
    "dates",
    [[START - number * DAY for number in range(8)], [0] * 8, [4_080_000_000] * 8, [-5, "", "x", 10**30, 2**63, 1.5]],
    ids=["backwards", "all 1970", "all 2099", "malformed"],
)
def test_history_follows_ancestry_whatever_the_dates(tmp_path, dates):
    repo, _ = dated(tmp_path / "repo", dict(enumerate(dates)))
    commits = repo.git("rev-list", "--topo-order", "HEAD").split()
    assert full_list(repo.root)[0].name == "total"
    assert [entry.summary.commit for entry in gitfault.log(repo.root, "Cart.total").commits] == commits
    assert [cause.commit for cause in gitfault.szz(repo.root, ["HEAD"])[0].induced_by] == [commits[1]]


def test_malformed_authors_and_messages_are_read_and_the_mailmap_still_holds(repo):
    repo.write({".mailmap": "New <new@example.com> <OLD@example.com>\nnonsense <\n"})
    authors = [b"No Address", b"<>", b"A <a> <b>", b"\xff\xfe <\xe9>", b"Half <open", b"", b"> <"]
    for number, author in enumerate([*authors, b"Old <old@example.com>", b"New <new@example.com>"]):
        forge(repo, author=author, message=b"Fix the caf\xe9\0 total", Cart=cart(number))
    forge(repo, message=b"Fix the caf\xe9's total", headers=b"encoding ISO-8859-1\n", Cart=cart(20))
    forge(repo, message=b"", headers=b"encoding unheard-of\n", Cart=cart(21))

    log = gitfault.log(repo.root, "Cart.total").commits
    assert (len(log), log[1].summary.subject) == (11, "Fix the café's total")
    assert full_list(repo.root)[0].name == "total"
    people = Project.open(repo.root).past("HEAD").people
    assert people[7] == people[8] != people[9]


def test_a_commit_that_moves_and_reformats_many_files_keeps_every_past(repo):
    sources = {f"Class{number}": java(f"Class{number}", calm("Same", 2)) for number in range(300)}
    first = repo.commit("Add", {f"{SOURCES}/{name}.java": text for name, text in sources.items()})
    repo.git("rm", "-rq", "src")
    moved = {f"core/{SOURCES}/{name}.java": text.replace("\n", "\n\n\t") for name, text in sources.items()}
    repo.commit("Move and reformat", moved)

    def ids(at):
        return {method.target: method.id for method in gitfault.rank(repo.root, at=at, all=True, budget=1).methods}

    assert ids("HEAD") == ids(first)


ODD_FOLDERS = ["with space", "quo\"te's", "new\nline", "-dash", os.fsdecode(b"caf\xe9"), ":(colon)", "st*r[1]", "b\\s"]


def test_any_path_is_ranked_and_can_be_named(repo):
    paths = [f"{folder}/{SOURCES}/{folder}.java" for folder in ODD_FOLDERS]
    rules = {".gitattributes": "Nothing.java linguist-generated"}
    for version in range(2):
        repo.commit("Fix the total", rules | {path: java(f"C{n}", cart(version)) for n, path in enumerate(paths)})
    repo.write({path: java(f"C{number}", cart(2)) for number, path in enumerate(paths)})

    assert {method.path for method in full_list(repo.root) if method.name == "total"} == {*paths}
    assert {method.path for method in full_list(repo.root, range="HEAD~..")} == {*paths}
    for path in paths:
        assert len(gitfault.log(repo.root, f"{path}:5").commits) == 2
        assert {method.path for method in full_list(repo.root, paths=[f":(literal){path}"])} == {path}
    assert {method["path"] for method in repo.fault_json("rank", "--all")["methods"]} >= {*paths} - {paths[4]}


@pytest.mark.parametrize("committed", [False, True])
def test_a_folder_symlink_or_submodule_named_like_java_is_no_file(shop, clean_list, tmp_path, committed):
    (tmp_path / "Outside.java").write_text(java("Outside", calm("Outside")))
    (shop.root / SOURCES / "Link.java").symlink_to(tmp_path / "Outside.java")
    (shop.root / SOURCES / "Loop.java").symlink_to("Loop.java")
    (shop.root / SOURCES / "linked").symlink_to(tmp_path)
    shop.write({f"{SOURCES}/Folder.java/notes.txt": "Notes"})
    RepoBuilder.init(shop.root / SOURCES / "Module.java").commit("Add", Inner=calm("Inner"))
    if committed:
        shop.commit("Add oddities")
    assert {method.id for method in full_list(shop.root)} == {method.id for method in clean_list}


def test_a_file_that_turns_into_a_symlink_is_gone(shop):
    (shop.root / CART).unlink()
    (shop.root / CART).symlink_to("Shelf.java")
    assert CART not in {method.path for method in full_list(shop.root)}
    shop.commit("Link")
    assert CART not in {method.path for method in full_list(shop.root)}


def test_a_checkout_with_autocrlf_gives_the_same_list(shop, clean_list):
    shop.write(Cart=cart(9))
    edited = full_list(shop.root)
    shop.git("config", "core.autocrlf", "true")
    shop.git("rm", "-rqf", "src")
    shop.git("reset", "-q", "--hard")
    assert b"\r\n" in (shop.root / CART).read_bytes()
    assert cold_list(shop.root) == clean_list
    shop.write({CART: java("Cart", cart(9)).replace("\n", "\r\n")})
    assert cold_list(shop.root) == edited


@pytest.mark.parametrize("committed", [False, True])
def test_files_that_cannot_be_read_are_skipped_counted_and_named(shop, clean_list, committed):
    unreadable = {
        f"{SOURCES}/Huge.java": java("Huge", "// Padding\n" * 400_000),
        f"{SOURCES}/Stalling.java": java("Stalling", f"void f() {{ {'a<' * 50_000} }}"),
        f"{SOURCES}/Wide.java": java("Wide", calm("Wide")).encode("utf-16-le"),
    }
    shop.write(unreadable | {f"{SOURCES}/Empty.java": ""})
    if committed:
        shop.commit("Add oddities")

    assert [skipped.path for skipped in gitfault.status(shop.root).skipped] == [*unreadable]
    ranking = gitfault.rank(shop.root, all=True)
    assert len(ranking.methods) == len(clean_list)
    assert any(note.startswith("3 source files were skipped") for note in ranking.notes)


def risks(root):
    return [(method.target, method.probability, method.score, method.reasons) for method in full_list(root)]


@pytest.mark.parametrize("days", [4 * 365, -4 * 365])
def test_dates_of_commits_without_code_do_not_change_the_list(shop, days):
    shop.write(Cart=cart(9))
    expected = risks(shop.root)
    shop.git("stash")
    for number in range(2):
        shop.commit("Write the manual", {"README": f"Page {number}"}, days=days if number == 0 else 1)
    shop.git("stash", "pop")

    assert risks(shop.root) == expected


def test_a_rebase_that_renews_all_committer_dates_does_not_change_the_list(shop):
    expected = risks(shop.root)
    shop.git("rebase", "-q", "-f", "--root", env={"GIT_COMMITTER_DATE": "2031-01-01T00:00:00Z"})

    assert sorted(risks(shop.root)) == sorted(expected)
