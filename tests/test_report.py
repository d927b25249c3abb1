"""What goes into the report: its links, its trend, and no people. test_report_page.py tries the page in browsers."""

import sys

import pytest
from bazaar import bazaar as bazaar
from builder import java
from hypothesis import given
from hypothesis import strategies as st
from shop import calm, cart

import gitfault
from gitfault.review.anonymity import Anonymiser
from gitfault.review.hosting import hosting_site

COMMIT_PAGES = {
    "https://github.com/org/shop.git": "https://github.com/org/shop/commit/1",
    "https://user:secret@github.com/org/shop/?token=secret": "https://github.com/org/shop/commit/1",
    "https://user@example.org:secret@GitHub.com/org/shop": "https://github.com/org/shop/commit/1",
    "git@github.com:org/shop.git": "https://github.com/org/shop/commit/1",
    "github.com-work:org/shop": "https://github.com/org/shop/commit/1",
    "ssh://git@ssh.github.com:443/org/shop.git": "https://github.com/org/shop/commit/1",
    "git@github.example.org:org/shop.git": "https://github.example.org/org/shop/commit/1",
    "git@gitlab.com:group/team/shop.git": "https://gitlab.com/group/team/shop/-/commit/1",
    "ssh://git@gitlab.example.org:2222/org/shop.git": "https://gitlab.example.org/org/shop/-/commit/1",
    "http://gitlab-ci-token:secret@code.example.org:81/org/shop.git": "http://code.example.org:81/org/shop/-/commit/1",
    "https://user@bitbucket.org/org/shop.git": "https://bitbucket.org/org/shop/commits/1",
    "ssh://git@example.org:7999/org/shop.git": "https://example.org/projects/ORG/repos/shop/commits/1",
    "https://example.org/git/scm/org/shop.git": "https://example.org/git/projects/ORG/repos/shop/commits/1",
    "git@codeberg.org:org/shop.git": "https://codeberg.org/org/shop/commit/1",
    'git@github.com:org/"><b>{path}.git': "https://github.com/org/%22%3E%3Cb%3E%7Bpath%7D/commit/1",
    "https://example.org/github.com/shop.git": None,
    "https://github:123/sec/ret@example.org/org/shop": None,
    "javascript://github.com/org/%0aalert(1)": None,
    "/srv/github.com/org/shop.git": None,
    "C:/github/org/shop": None,
    "https://[github.com/org/shop": None,
}

WITHOUT_PEOPLE = {
    # Credits, whether or not the person ever made a commit
    "SHOP-7: Fix the leak (Some Stranger via jdoe)": "SHOP-7: Fix the leak",
    "Fix the leak (JJ MacStranger & other via root) [part 2]": "Fix the leak [part 2]",
    "Fix the leak (jdoe via asmith)": "Fix the leak",
    "Fix the leak (Some Stranger)": "Fix the leak",
    "Fix the leak via Some Stranger": "Fix the leak via …",
    "Fix the leak. Thanks to Ørjan van der Stranger for the test": "Fix the leak. Thanks to … for the test",
    "Fix it; patched by jdoe; reviewed by An Outsider, Second and Third": "Fix it; patched by …; reviewed by …",
    "Fix it PR: 7 Obtained from: Some Stranger Submitted by: jdoe": "Fix it PR: 7 Obtained from: … Submitted by: …",
    "Fix @since, after an idea by Some Q. Stranger. Closes #7": "Fix @since, after an idea by …. Closes #7",
    "Apply Stranger's patch from SHOP-7": "Apply …'s patch from SHOP-7",
    "Fehler behoben, danke an Иван Неизвестный": "Fehler behoben, danke an …",
    # Addresses and handles
    "Fix @Nullable, seen by @some-one and <x.y@example.org>": "Fix @Nullable, seen by … and …",
    "Fix what jdoe at example dot org saw in /home/jdoe/shop": "Fix what … saw in /home/…/shop",
    "Merge pull request #7 from someone/leak": "Merge pull request #7 from …/leak",
    # People who are known from other commits
    "Fix what änne van author saw": "Fix what … saw",
    "Fix the leak that Änne found (avauthor)": "Fix the leak that … found",
    "Fix the leak (some stranger via avauthor)": "Fix the leak",
    "Fix the leak that Helperson found": "Fix the leak that … found",
    "Mark the leak from Mark as fixed": "Mark the leak from … as fixed",
    "修复张三发现的问题": "修复…发现的问题",
    "x" * 395 + " Änne van Author " + "y" * 9999: "x" * 395 + " … yy…",
}
WITHOUT_ANY_PERSON = [
    "Fix the size reported by ByteBuffer in Root",
    "Fix the leak (configured via XML)",
    "Fix the total (Shopping Cart) when it is loaded via Shopping Cart",
    "Fix the value provided by the user, with thanks",
    "Do not run as root",
    "Fix the list (" + "Shopping Cart, " * 20 + "and so on)",  # A careless pattern would never finish here.
    "new in Jan 2020; calls jan()",
]


@pytest.mark.parametrize(("remote", "page"), COMMIT_PAGES.items())
def test_a_remote_leads_to_its_site(remote, page):
    site = hosting_site([remote])

    assert (site and site.commit_url("1")) == page


@given(st.text(":/@#?%\\ .a1"), st.text(":/@#?%\\ .a1"), st.sampled_from([None, "gitlab"]))
def test_no_password_gets_into_a_link(before, after, hosting):
    site = hosting_site([f"https://user:{before}secret{after}@gitlab.com/org/shop.git"], hosting)

    assert site is None or site.url == "https://gitlab.com/org/shop"


def test_links_go_to_the_remote_of_the_branch_or_the_kind_of_site_that_is_named(shop):
    shop.git("remote", "add", "origin", "https://user:secret@code.example.org/org/shop.git")
    html = shop.fault("report", "-o", "-", "--hosting", "gitlab").stdout
    assert ("https://code.example.org/org/shop/-/commit/" in html, "secret" in html) == (True, False)
    assert gitfault.report(shop.root).site is None

    shop.git("remote", "add", "fork", "hub:org/fork")
    shop.git("config", "url.git@github.com:.insteadOf", "hub:")
    shop.git("remote", "set-url", "origin", "git@github.com:org/shop.git")
    shop.git("config", "branch.main.remote", "fork")
    shop.git("update-ref", "refs/remotes/fork/main", "HEAD~")
    result = gitfault.report(shop.root)
    assert (result.name, result.site.url) == ("fork", "https://github.com/org/fork")
    assert "not pushed yet" in result.notes[-1]


@pytest.fixture(scope="module")
def anonymiser():
    return Anonymiser(
        authors=["Änne van Author <avauthor@example.org>", "Mark Writer <m@x>", "Jan <j@x>", "张三 <z@x>", "root <>"],
        messages=["Add a till\n\nCo-authored-by: Kind Helperson <k@example.org>"],
        code_names=["ShoppingCart", "mark(int)"],
    )


def test_people_are_removed_from_subjects_and_nothing_else_is(anonymiser):
    assert {subject: anonymiser.without_people(subject) for subject in WITHOUT_PEOPLE} == WITHOUT_PEOPLE
    assert [*map(anonymiser.without_people, WITHOUT_ANY_PERSON)] == WITHOUT_ANY_PERSON


def test_the_page_names_nobody(shop):
    shop.git("commit", "--allow-empty", "-qm", "Join", "--author", "Second Author <second@example.org>")
    shop.commit("Fix the crash that second author saw, cc third@example.org", Cart=cart(9))
    for length in range(0, 50, 7):  # A reason cuts a long subject, and so may cut a name.
        members = f"int open() {{ return {length}; }}"
        shop.commit("Add a till", **{f"Till{length}": members})
        subject = f"Fix the wrong sum {'x' * length} (Zyxwvutsrq Qzabcdefgh via jdoe)"
        shop.commit(subject, **{f"Till{length}": members.replace("return", "return 1 +")})
    html = shop.fault("report", "-o", "-").stdout

    assert "Fix the crash that" in html
    assert "Fix the wrong sum xxxxxxx" in html
    private = ("Developer", "@example", "second author", "Zyx", "Qza", "jdoe", str(shop.root.parent))
    assert [word for word in private if word in html] == []


def test_the_trend_is_what_rank_expected_at_each_release_by_module(bazaar):
    bazaar.commit("Add the web shop", {"web/src/main/java/shop/Page.java": java("Page", calm("Page"))})
    trend = gitfault.report(bazaar.root).trend
    *_, last_release, now = trend.points
    then = gitfault.rank(bazaar.root, at="v1.12.0", all=True).methods

    assert (trend.split_by, last_release.release, [*now.expected_faults]) == ("module", "v1.12.0", [".", "web"])
    assert last_release.expected_faults == {".": pytest.approx(sum(method.expected_faults for method in then))}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a symbolic link")
def test_the_default_file_is_not_written_through_a_link(shop, tmp_path):
    (tmp_path / "precious").write_text("mine")
    page = shop.root / "gitfault-report.html"
    page.symlink_to(tmp_path / "precious")
    done = shop.fault("report")

    assert (done.returncode, done.stdout, (tmp_path / "precious").read_text()) == (0, "", "mine")
    assert 10_000 < page.stat().st_size < 100_000


def test_reviewed_methods_are_left_out_and_uncommitted_ones_are_listed(shop):
    shop.write(Till="int open() { return 1; }")
    gitfault.mark_reviewed(shop.root, ["Cart.total"])
    result = gitfault.report(shop.root)
    names = {method.name for method in result.methods}

    assert (result.reviewed, len(result.uncommitted), "total" in names, "open" in names) == (1, 1, False, True)
