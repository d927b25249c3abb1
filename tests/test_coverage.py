"""data/jacoco/jacoco.xml is what JaCoCo 0.8.6 wrote for the Till.java beside it."""

from pathlib import Path

import pytest
from builder import SOURCES

import gitfault

DATA = Path(__file__).parent / "data" / "jacoco"
REPORT, TILL = DATA / "jacoco.xml", (DATA / "Till.java").read_text()


@pytest.fixture
def till(shop):
    shop.commit("Add the till", {f"{SOURCES}/Till.java": TILL})
    return shop


def untested_lines(repo, *reports):
    ranking = gitfault.rank(repo.root, all=True, coverage=reports)
    return {m.name: m.tested.untested_lines for m in ranking.methods if m.tested}, " ".join(ranking.notes)


def test_untested_code_comes_first_then_the_unknown_then_the_tested(till):
    methods = till.fault_json("rank", "--all", "--coverage", str(REPORT))["methods"]
    plain = {method.id: method.score for method in gitfault.rank(till.root, all=True).methods}

    assert {m["name"]: m["untested_lines"] for m in methods[:2]} == {"refund": [22, 23, 24, 25, 26], "add": [11]}
    assert [m["score"] for m in methods[:2]] == [plain[m["id"]] * (1 - m["coverage"]) for m in methods[:2]]
    assert [m["coverage"] for m in methods[2:]] == [None] * 49 + [1, 1]
    assert [m["score"] for m in methods] == sorted((m["score"] for m in methods), reverse=True)


def test_the_table_shows_what_is_untested_and_what_is_unknown(till):
    done = till.fault("rank", "--budget", "20", "--coverage", str(REPORT))

    assert "untested: line 11" in done.stdout
    assert "unknown" in next(line for line in done.stdout.splitlines() if "Cart.total" in line)
    assert "unknown for 49 of 53 methods" in done.stderr


def test_a_line_is_tested_if_any_report_says_so(till, tmp_path):
    other = tmp_path / "other.xml"
    other.write_text(REPORT.read_text().replace('nr="11" mi="5" ci="0"', 'nr="11" mi="0" ci="5"'))

    assert untested_lines(till, other, REPORT)[0]["add"] == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [("import", "import java.io.File;\nimport"), ("        sum += price;\n", ""), ("\n\n    public", "\n    public")],
)
def test_a_stale_report_is_named_and_not_believed(till, old, new):
    till.write({f"{SOURCES}/Till.java": TILL.replace(old, new)})
    known, notes = untested_lines(till, REPORT)

    assert known == {}
    assert "jacoco.xml is stale: its lines no longer fit Till.java" in notes


def test_a_class_of_the_same_name_in_another_package_is_not_covered(shop):
    shop.commit("Add a till", {"src/main/java/bar/Till.java": TILL.replace("package shop", "package bar")})
    known, notes = untested_lines(shop, REPORT)

    assert known == {}
    assert "covers none of the production files" in notes


@pytest.mark.parametrize(
    "content",
    [
        None,
        "",
        "GROUP,PACKAGE",
        "<coverage/>",
        REPORT.read_text()[:900],
        REPORT.read_text().replace('nr="6"', 'nr="x"'),
    ],
    ids=["missing", "empty", "csv", "cobertura", "cut", "no number"],
)
def test_a_file_that_is_no_report_is_named(shop, content):
    if content is not None:
        shop.write({"report.xml": content})

    with pytest.raises(gitfault.InputError, match=r"report\.xml"):
        gitfault.rank(shop.root, coverage=["report.xml"])
