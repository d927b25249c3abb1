import csv
import io

import pytest

import gitfault
from gitfault.errors import InputError
from gitfault.research.dataset import LABELS
from gitfault.research.metrics.failed_tests import read_test_failures

FIX = "Fix NullPointerException when the cart is empty"


def rows_of(repo, *options):
    done = repo.fault("dataset", *options)
    assert done.returncode == 0, done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout))
    return {(row["release"], row.get("name") or row["class"]): row for row in rows}


def picked(row, names):
    return [float(row[name]) for name in names.split()]


def cart(old="old", new=None, guard=""):
    members = [f"int old() {{ return {old}(); }}", f"int guarded() {{ {guard} return size; }}"]
    return "\n".join(members + ([f"int fresh() {{ return {new}(); }}"] if new else []))


def test_labels_follow_the_papers_definitions(repo):
    first = repo.commit("Add cart", Cart=cart())
    repo.git("tag", "v1.0")
    second = repo.commit("Add a method", Cart=cart(new="wrong"))
    repo.git("tag", "v2.0")
    fix = repo.commit(FIX, Cart=cart("right", "better", "if (empty) return 0;"))
    repo.git("tag", "v3.0")
    repo.commit("Add notes", {"NOTES": "none"}, days=365)

    rows = rows_of(repo)

    assert {key: [row[label] for label in LABELS] for key, row in rows.items()} == {
        ("v1.0", "old"): ["1", "0", "0"],
        ("v1.0", "guarded"): ["0", "0", "0"],  # The fix only added a line, and so blames none.
        ("v2.0", "old"): ["0", "0", "1"],  # Its fault is older than this release's interval.
        ("v2.0", "guarded"): ["0", "0", "1"],
        ("v2.0", "fresh"): ["1", "0", "1"],
        ("v3.0", "old"): ["0", "1", ""],
        ("v3.0", "guarded"): ["0", "1", ""],
        ("v3.0", "fresh"): ["0", "1", ""],
    }
    fresh = rows["v2.0", "fresh"]
    assert (fresh["commit"], fresh["fixing_commits"], fresh["inducing_commits"]) == (second, fix, second)
    assert (rows["v1.0", "old"]["inducing_commits"], rows["v3.0", "old"]["past_fixing_commits"]) == (first, fix)
    assert picked(fresh, "start_line end_line days_observed") == [6, 6, 366]
    assert fresh["id"] == rows["v3.0", "fresh"]["id"]
    assert [rows_of(repo, "--level", "class")["v2.0", "shop.Cart"][label] for label in LABELS] == ["1", "0", "1"]


def test_a_label_stays_open_until_a_fix_or_a_year_closes_it(repo):
    repo.commit("Add cart", Cart=cart())
    repo.git("tag", "v1.0")
    before = repo.commit("Add notes", {"NOTES": "none"})
    repo.commit(FIX, Cart=cart("right"))

    assert [row["isBuggy"] for key, row in sorted(rows_of(repo).items())] == ["", "1"]
    assert {row["isBuggy"] for row in rows_of(repo, "--at", before).values()} == {""}


def test_the_24_metrics_by_hand(repo):
    others = "int caller() { return total(1, 2); }\nint price(int at) { return at; }\n"
    body = "int total(%s from, int to) {\n%s\n}"
    loop = "int sum = 0;\n// Each item once\nfor (int at = from; at < to; at++) {\n%s\n}\nreturn sum;"
    repo.commit("Add cart", Cart=others + body % ("int", loop % "if (at > 0) sum += price(at);"))
    repo.git("tag", "v1.0")
    branches = "if (at > 0 && open) sum += price(at);\nelse { skipped++; log(at); }"
    repo.commit("Count skipped items", Cart=others + body % ("int", loop % branches))
    repo.write(Cart=others + body % ("short", loop % branches.replace(" log(at);", "")))
    repo.git("commit", "-qam", "Narrow the start", "--author", "Other <other@example.com>")
    repo.git("tag", "v2.0")

    total = rows_of(repo)["v2.0", "total"]

    assert picked(total, "FanIn FanOut LocalVar Parameters CommentRatio") == pytest.approx([1, 1, 2, 2, 1 / 9], 1e-5)
    assert picked(total, "CountPath Complexity execStmt maxNesting") == [3, 4, 7, 2]
    assert picked(total, "MethodHistories Authors Decl Cond ElseAdded ElseDeleted") == [2, 2, 1, 1, 1, 0]
    # A changed condition counts as one statement deleted and one added.
    assert picked(total, "StmtAdded MaxStmtAdded AvgStmtAdded") == [3, 3, 1.5]
    assert picked(total, "StmtDeleted MaxStmtDeleted AvgStmtDeleted Churn MaxChurn AvgChurn") == [2, 1, 1, 1, 2, 0.5]


def test_process_measures_of_a_class_by_hand(repo, tmp_path):
    repo.commit("Add the shop", Cart=cart(), Till="int open() { return 1; }")
    repo.git("tag", "v1.0")
    failing = repo.commit("SHOP-7 Add a method", Cart=cart(new="wrong"))
    repo.write(Till="int open() { return 2; }")
    repo.git("commit", "-qam", "SHOP-7 Add the till's part", "--author", "Other <other@example.com>")
    repo.commit("Fix a crash with NullPointerException", Cart=cart(new="right"))
    repo.git("tag", "v2.0")
    repo.git("mv", "src/main/java/shop/Cart.java", "src/main/java/shop/Basket.java")
    repo.commit("Rename the cart", Basket=cart(new="right"))
    repo.git("tag", "v3.0")
    (tmp_path / "failures.csv").write_text(f"commit,failures\n{failing[:9]},4\n")

    rows = rows_of(repo, "--level", "class", "--test-failures", str(tmp_path / "failures.csv"))
    then, now = rows["v2.0", "shop.Cart"], rows["v3.0", "shop.Basket"]

    assert picked(then, "numberCRs numberCps numberCpsForClass numberFilesChanged numberDevInvolved") == [2, 3, 2, 2, 2]
    assert picked(then, "numberTestFailed numberPastCr nLinesIn nLinesOut") == [4, 1 + 2, 3, 1]
    assert picked(then, "CKL_CR CKL_Cps CKLnumberCps CE_CR CEnumberFilesChanged E_CR") == [1, 1, 2, 1, 1, 0]
    assert picked(then, "delta_No_Methods delta_NOS nm1_CKL_CR") == [1, 2, 1]
    assert picked(now, "nm1_CE_CR nm1_CKL_CR nm2_CKL_CR nm3_CKL_CR delta_NOS") == [1, 1, 1, 0, 0]
    assert now["id"] == then["id"]


@pytest.mark.parametrize(
    "content",
    [
        b"commit,failures\nabcdef1,1\nabcdef1,2\n0123456,9",
        b"\xef\xbb\xbfNightly runs\r\n\r\nJob; Failures ;COMMIT\r\n;;\r\nlinux;3,0;ABCDEF12\r\n",
        "commit\tfailures\nabcdef1\t3.0\n".encode("utf-16"),
    ],
)
def test_test_failures_are_read_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "failures.csv").write_bytes(content)

    assert read_test_failures(tmp_path / "failures.csv", ["abcdef12", "fedcba98"]) == {"abcdef12": 3}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sha,failures\nabcdef12,1", "no heading"),
        ("commit,failures\nabcdef12,1.000", "line 2: '1.000' is not a count"),
        ("commit,failures\nabcdef12,1,000", "line 2: 3 cells"),
        ("commit,failures\nabcdef12,1\nTotal,1", "line 3: 'Total' is not a commit"),
        ("commit,failures\nabcdef1,1", "several commits"),
        ("commit,failures\n0123456,1", "no commit of this history"),
    ],
)
def test_doubtful_test_failures_are_refused(tmp_path, text, words):
    (tmp_path / "failures.csv").write_text(text)

    with pytest.raises(InputError, match=words):
        read_test_failures(tmp_path / "failures.csv", ["abcdef12", "abcdef13"])


def test_the_trackers_priority_decides_what_is_critical(repo):
    export = "Issue key,Issue Type,Priority,Resolution\nSHOP-1,Bug,Blocker,Fixed\nSHOP-2,Bug,Minor,Fixed\n"
    repo.commit("Add cart", {"issues.csv": export, ".gitfault/config": "[fault]\nissues = issues.csv\n"}, Cart=cart())
    repo.commit("SHOP-1 Use another call", Cart=cart("second"))
    repo.commit("SHOP-2 Avoid a crash", Cart=cart("third"))
    repo.commit("SHOP-2 Avoid one more crash", Cart=cart("fourth"))
    repo.git("tag", "v1.0")

    assert picked(rows_of(repo, "--level", "class")["v1.0", "shop.Cart"], "CE_CR CE_Cps E_CR E_Cps") == [1, 1, 1, 2]


def test_releases_are_chosen_by_kind_or_by_name(repo):
    tags = ["v0.9", "REL_1_0", "v1.0.0.201106071701-r", "v1.1.0", "v2.0.0-rc1", "rel/shop-2.0.0", "v2.0.1", "launch"]
    for number, tag in enumerate(tags):
        repo.commit("Change", Cart=cart(f"call{number}"))
        repo.git("tag", tag)

    def chosen(releases):
        return [part["release"][0] for part in gitfault.dataset(repo.root, releases=releases).parts]

    assert chosen("major") == ["REL_1_0", "rel/shop-2.0.0"]
    assert chosen("all") == [tag for tag in tags if tag not in ("v2.0.0-rc1", "launch")]
    assert chosen(["launch", "v2*"]) == ["v2.0.0-rc1", "v2.0.1", "launch"]
    assert "'v9'" in repo.fault("dataset", "--releases", "launch,v9").stderr


def test_odd_names_stay_text_in_csv_and_parquet(repo, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    repo.commit("Add", {"=a,é/src/main/java/A.java": "class A { void f(int a, int b) {} }"})
    repo.git("tag", "v1.0")

    row = rows_of(repo)["v1.0", "f"]
    repo.fault("dataset", "-o", str(tmp_path / "rows.parquet"))
    (stored,) = parquet.read_table(tmp_path / "rows.parquet").to_pylist()

    assert (row["path"], row["signature"]) == ("'=a,é/src/main/java/A.java", "f(int, int)")
    assert list(stored) == list(row)
    assert [stored[name] for name in ("path", *LABELS)] == ["=a,é/src/main/java/A.java", None, False, None]


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["--releases", "major"], 3, "too few releases"),
        (["--format", "parquet"], 2, "needs a file"),
        (["--test-failures", "NOTES"], 2, "--level class"),
        (["--level", "class", "--test-failures", "NOTES"], 3, "line 2"),
    ],
)
def test_bad_requests_say_what_is_lacking(repo, options, code, words):
    repo.commit("Add cart", {"NOTES": "commit,failures\nnone,1\n"}, Cart=cart())
    repo.git("tag", "v0.1")

    done = repo.fault("dataset", *options)

    assert (done.returncode, done.stdout) == (code, "")
    assert words in done.stderr


def test_classes_are_measured_only_for_java_and_methods_for_every_language(repo):
    repo.commit(
        "Add cart", {"src/main/kotlin/shop/Till.kt": "package shop\nclass Till { fun pay() = 1 }\n"}, Cart=cart()
    )
    repo.git("tag", "v1.0")

    assert gitfault.dataset(repo.root, level="class").columns()["class"].tolist() == ["shop.Cart"]
    assert set(gitfault.dataset(repo.root).columns()["class"]) == {"shop.Cart", "shop.Till"}
