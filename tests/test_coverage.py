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
def test_a_stale_report_is_named_and_not_used(till, old, new):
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


CONFIG = "package shop;\n\nclass Config {\n    int port(int base) {\n        return base > 0 ? base : 80;\n    }\n}\n"


def config_package(line='ci="3"', woven=""):
    method = '<method name="{}" line="{}"><counter type="LINE" missed="0" covered="1"/></method>'
    methods = method.format("port", 5) + (method.format(woven, 2210) + method.format(woven, 2) if woven else "")
    lines = f'<line nr="5" {line}/>' + ('<line nr="2" ci="0"/><line nr="2210" ci="0"/>' if woven else "")
    return (
        f'<package name="shop"><class name="shop/Config" sourcefilename="Config.java">{methods}</class>'
        f'<sourcefile name="Config.java">{lines}</sourcefile></package>'
    )


def shares(repo, report, content):
    repo.write({report: content})
    ranking = gitfault.rank(repo.root, all=True, coverage=[report])
    return {m.path.partition("/")[0]: m.tested.share for m in ranking.methods if m.tested}, " ".join(ranking.notes)


def test_coverage_goes_to_the_module_that_the_report_is_of(repo):
    files = {f"{module}/{SOURCES}/Config.java": CONFIG for module in ("web", "batch")}
    pom = "<project><artifactId>nightly</artifactId><name>Night Jobs</name></project>"
    repo.commit("Start", files | {"batch/pom.xml": pom})
    run, missed = config_package(), config_package('ci="0"')
    aggregate = f'<report><group name="shop-web">{run}</group><group name="nightly">{missed}</group></report>'

    assert shares(repo, "web/target/jacoco.xml", f'<report name="Site">{run}</report>')[0] == {"web": 1}
    assert shares(repo, "copy.xml", f'<report name="Shop :: Batch">{run}</report>')[0] == {"batch": 1}
    assert shares(repo, "copy.xml", f'<report name="Night Jobs">{run}</report>')[0] == {"batch": 1}
    assert shares(repo, "web/target/all.xml", aggregate)[0] == {"web": 1, "batch": 0}
    known, notes = shares(repo, "copy.xml", f'<report name="Site">{run}</report>')
    assert (known, "which module's Config.java" in notes) == ({}, True)

    repo.git("config", "fault.exclude", "web")
    assert shares(repo, "web/target/jacoco.xml", f'<report name="Site">{run}</report>')[0] == {}


@pytest.mark.parametrize("woven", ["", "findAll", "port"])
def test_a_partly_run_line_counts_by_its_branches_whatever_is_woven_in(repo, woven):
    repo.commit("Start", {f"{SOURCES}/Config.java": CONFIG})
    package = config_package('ci="3" cb="1" mb="3"', woven)

    assert shares(repo, "jacoco.xml", f'<report name="shop">{package}</report>')[0] == {"src": 0.25}
