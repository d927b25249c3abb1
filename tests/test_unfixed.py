import csv
import io
import json
import shutil

import numpy as np
import pytest
from builder import SOURCES
from hypothesis import given
from hypothesis import strategies as st

import gitfault
from gitfault.languages.java import JAVA
from gitfault.pipeline.project import Project
from gitfault.unfixed_copies.edits import MethodEdits
from gitfault.unfixed_copies.matching import find_matches
from gitfault.unfixed_copies.statements import MethodCode
from gitfault.unfixed_copies.twins import TraitReader, TwinIndex

TOTAL = """\
    int total(List<Line> lines, int limit) {
        int sum = 0;
        for (Line line : lines) {
            if (line.quantity() > limit) {
                sum += discount(line);
            }
            sum += line.price();
        }
        return sum;
    }"""
FIXED = TOTAL.replace("> limit", ">= limit")
RENAMED = TOTAL.replace("total", "refund").replace("sum", "amount").replace("line", "item").replace("limit", "most")
SCAN = """\
    void scan(File folder) {
        File[] files = folder.listFiles();
        for (File file : files) {
            register(file.getName());
        }
    }"""
GUARDED = SCAN.replace("        for", "        if (files == null) {\n            return;\n        }\n        for")


def found(repo, *args, **options):
    return [(copy.method.short_name, copy.line) for copy in gitfault.unfixed(repo.root, *args, **options).unfixed]


@pytest.fixture
def missed(repo):
    repo.commit("Add totals", Sales=TOTAL, Returns=TOTAL)
    repo.fix = repo.commit("Fix missing discount at the limit", Sales=FIXED)
    return repo


def test_a_missed_copy_is_shown_below_the_fix(missed):
    (copy,) = missed.fault_json("unfixed")["unfixed"]
    table = missed.fault("unfixed").stdout

    assert [copy[key] for key in ("path", "class", "name", "line")] == [
        f"{SOURCES}/Returns.java",
        "shop.Returns",
        "total",
        7,
    ]
    assert (copy["fix"], copy["fixed"]["class"]) == (missed.fix, "shop.Sales")
    assert 0.3 < copy["confidence"] < 1
    assert "changed this condition in Sales.total. The old one still stands in Returns.total, line 7." in table
    assert "2020-01-08  Fix missing discount at the limit" in table
    assert (
        "  fix  7 - if (line.quantity() > limit) {\n"
        "       7 + if (line.quantity() >= limit) {\n"
        "  here 7   if (line.quantity() > limit) {\n"
    ) in table


def test_each_format_points_at_the_line(missed):
    def text(form):
        return missed.fault("unfixed", "--format", form).stdout

    path = f"{SOURCES}/Returns.java"
    (result,) = json.loads(text("sarif"))["runs"][0]["results"]
    (row,) = csv.DictReader(io.StringIO(text("csv")))

    assert (result["ruleId"], result["locations"][0]["physicalLocation"]["region"]["startLine"]) == (
        "gitfault/unfixed-copy",
        7,
    )
    assert text("github").startswith(f"::warning file={path},line=7,")
    assert json.loads(text("gitlab"))[0]["location"] == {"path": path, "lines": {"begin": 7}}
    assert (row["path"], row["line"], row["fix"]) == (path, "7", missed.fix)
    assert text("quickfix").startswith(f"{path}:7: ")
    assert "```diff\n- if (line.quantity() > limit) {\n+ if" in text("markdown")


def test_matching_looks_past_names_and_into_longer_statements(repo):
    longer = TOTAL.replace("if (line", "if (isOpen() && line")
    repo.commit("Add totals", Sales=TOTAL, Returns=RENAMED, Quotes=longer, Stock=SCAN)
    repo.commit("Fix missing discount at the limit", Sales=FIXED)

    assert sorted(found(repo)) == [("Quotes.total", 7), ("Returns.refund", 7)]


def test_a_guard_is_missed_only_where_the_guarded_code_has_none(repo):
    repo.commit(
        "Add scanners",
        Plugins=SCAN,
        Themes=SCAN.replace("files", "children"),
        Fonts=SCAN.replace("        for", "        if (files != null)\n        for"),
        Sounds=SCAN.replace("        for", "        Objects.requireNonNull(files);\n        for"),
        Icons=SCAN.replace("for (File file : files)", "for (File file : defaults())"),
    )
    repo.commit("Fix NPE for a missing folder", Plugins=GUARDED)

    (copy,) = gitfault.unfixed(repo.root).unfixed
    assert (copy.method.short_name, copy.line, copy.kind) == ("Themes.scan", 6, "added guard")
    assert [line.text.strip() for line in copy.context] == ["for (File file : files) {"]


@pytest.mark.parametrize(
    "later",
    [
        {"Sales": TOTAL},
        {"Sales": TOTAL.replace("> limit", "> limit - step")},
        {"Returns": TOTAL.replace("line.quantity() > limit", "!(line.quantity() < limit)")},
        {"Returns": FIXED},
    ],
    ids=["reverted", "redone", "repaired another way", "repaired"],
)
def test_later_changes_end_a_finding(missed, later):
    missed.commit("Update totals", **later)

    assert found(missed) == []
    assert found(missed, at=missed.fix) == [("Returns.total", 7)]


def test_only_a_range_takes_every_commit_for_a_fix(repo):
    repo.commit("Add totals", Sales=TOTAL, Returns=TOTAL)
    repo.commit("Add a discount at the limit", Sales=FIXED)
    assert (found(repo), found(repo, "HEAD^!")) == ([], [("Returns.total", 7)])

    repo.write(Returns=FIXED)  # A range looks at its tip, and not at the working tree.
    assert found(repo, "HEAD^!") == [("Returns.total", 7)]
    assert found(repo, "HEAD^!", paths=["*/Sales.java"]) == []


def test_reviewed_clears_a_finding_until_the_method_changes(missed):
    gitfault.mark_reviewed(missed.root, [f"{SOURCES}/Returns.java:7"])
    assert (found(missed), gitfault.unfixed(missed.root).reviewed) == ([], 1)

    missed.write(Returns="\n" + TOTAL.replace("return sum", "return -sum"))
    warm = gitfault.unfixed(missed.root)
    shutil.rmtree(missed.root / ".git/fault")

    assert [copy.line for copy in warm.unfixed] == [8]
    assert gitfault.unfixed(missed.root) == warm


def test_check_warns_whatever_the_risk(missed):
    missed.git("config", "fault.warn", "0%")
    done = missed.fault("check", "HEAD^!", "--strict")
    sentence = "You changed this condition in Sales.total. The old one still stands in Returns.total, line 7."

    assert (done.returncode, sentence in done.stdout) == (1, True)
    assert missed.fault_json("check", "HEAD^!")["unfixed"] == missed.fault_json("unfixed", "HEAD^!")["unfixed"]
    assert sentence in missed.fault("rank", "HEAD^!", "--format", "github").stdout

    gitfault.mark_reviewed(missed.root, ["Returns.total"])
    missed.commit("Mark the returns as reviewed")
    assert missed.fault("check", "HEAD~2..", "--format", "github").stdout.startswith("::notice file=")


def test_the_hook_names_a_missed_copy_once(repo, tmp_path):
    repo.commit("Add totals", Sales=TOTAL, Returns=TOTAL)
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "remote"))
    repo.git("remote", "add", "-f", "origin", str(tmp_path / "remote"))
    repo.git("config", "fault.warn", "0%")
    repo.fault("hook", "install")
    repo.commit("Fix missing discount at the limit", Sales=FIXED)

    first, second = (repo.run("git", "push", "--dry-run", "origin", "main") for _ in range(2))
    assert (first.returncode, "The old one still stands in Returns.total, line 7." in first.stderr) == (0, True)
    assert "Returns" not in second.stderr


def test_explain_and_rank_show_a_finding(missed):
    reason = f"line 7 still has what fix {missed.fix[:7]} changed in Sales.total"
    listed = {method["class"]: method for method in missed.fault_json("rank", "--budget", "100%")["methods"]}

    assert listed["shop.Returns"]["reasons"][0] == reason
    assert [copy["line"] for copy in listed["shop.Returns"]["unfixed"]] == [7]
    assert listed["shop.Sales"]["unfixed"] == []
    assert "here 7   if (line.quantity() > limit) {" in missed.fault("explain", "Returns.total").stdout


def test_kotlin(repo):
    source = """package shop

fun NAME(lines: List<Line>, limit: Int): Int {
    val large = lines.filter { it.isOpen }
    val count = large.count { it.quantity() > limit }
    return count * discount(large)
}
"""
    sales, returns = "src/main/kotlin/shop/Sales.kt", "src/main/kotlin/shop/Returns.kt"
    repo.commit("Add totals", {sales: source.replace("NAME", "total"), returns: source.replace("NAME", "refund")})
    repo.commit("Fix missing discount", {sales: source.replace("NAME", "total").replace("> limit", ">= limit")})

    assert found(repo) == [("ReturnsKt.refund", 5)]


def test_equal_copies_are_all_listed_with_one_confidence(repo):
    repo.commit("Add totals", Sales=TOTAL, **{f"Report{number}": TOTAL for number in range(12)})
    repo.commit("Fix missing discount at the limit", Sales=FIXED)

    confidences = [copy.confidence for copy in gitfault.unfixed(repo.root).unfixed]
    assert (len(confidences), len(set(confidences))) == (12, 1)


def test_an_idiom_makes_no_pairs(repo):
    repo.commit("Add totals", Sales="\n".join(TOTAL.replace("total", f"total{number}") for number in range(200)))
    repo.commit(
        "Fix missing discount",
        Sales="\n".join((TOTAL if number else FIXED).replace("total", f"total{number}") for number in range(200)),
    )
    past = Project.open(repo.root).past("HEAD")
    change = np.flatnonzero(past.history.versions.commit == past.moment.commit)

    assert len(change) == 1
    assert not len(TwinIndex(TraitReader(past.history), past.methods(past.moment)).pairs(change, change).twins)


def code(*statements, name="run"):
    clauses = "\n".join([f"void {name}(", *statements]).encode()
    return MethodCode.read(("Task", f"{name}()"), clauses, JAVA.keywords, clauses)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["send(order"], ['LOG.debug("sending"', "send(order"]),
        (["send(order"], ["if (isVerbose(", 'logger.info("sending"', "send(order"]),
        (['throw new Failure("No such order: " + id'], ['throw new Failure("Unknown order: " + id']),
        (["int n = count(", "return n"], ["int size = count(", "return size"]),
        (["List orders = new ArrayList("], ["List<Order> orders = new ArrayList<>("]),
        (["if (orders.size() == 0"], ["if (orders.isEmpty("]),
        (["if (order != null", "send(order"], ["if (order == null", "return", "send(order"]),
        (["send(order"], ["Mailer.send(order"]),
        (["orders = new HashMap<Id, List<Order>>("], ["orders = new HashMap<>("]),
        (["wait(500"], ["wait(PAUSE"]),
        (["send(find(id"], ["Order order = find(id", "send(order"]),
        (["this.total = java.lang.Math.abs(x"], ["total = Math.abs(x"]),
        (["int sizes[] = new int[2]"], ["int[] sizes = new int[2]"]),
    ],
)
def test_clean_ups_are_no_edits(old, new):
    assert MethodEdits(code(*old), code(*new)).edits == []


def test_an_edit_to_a_query_is_no_rewording():
    old, new = (f'run("delete\1from\1orders\1where\1id\1{sign}\1?"' for sign in ("<", "<="))

    assert [edit.kind for edit in MethodEdits(code(old), code(new)).edits] == ["changed statement"]


STATEMENTS = st.lists(
    st.sampled_from(
        ["if (a > b", "if (a >= b", "if (a != null", "a = next(b", "b = a.size() - 1", "close(a", "return a", "else"]
    ),
    max_size=6,
)


@given(STATEMENTS, STATEMENTS, STATEMENTS)
def test_any_match_is_a_statement_of_the_twin(old, new, twin):
    for match in find_matches(MethodEdits(code(*old), code(*new)), code(*twin, name="other")):
        assert 1 <= match.position <= len(twin)
        assert np.isfinite(match.features).all()


@given(STATEMENTS, STATEMENTS)
def test_a_twin_that_is_like_the_fixed_method_lacks_nothing(old, new):
    assert find_matches(MethodEdits(code(*old), code(*new)), code(*new, name="other")) == []
