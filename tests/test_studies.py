import csv
import json
import sys

import numpy as np
import pytest

import gitfault
from gitfault.output.terminal import Terminal
from gitfault.research.ogino import experiment
from gitfault.research.ogino.models import MethodRows, RandomSearch, capped, hold_out, oversampled, searched_model
from gitfault.research.report import StudyReport, StudyTable
from gitfault.research.report_writers import as_tables
from gitfault.research.runner import StudyTask, TaskRunner
from gitfault.storage.cache import Cache

CLASSES, TANGLED = 18, 6


def grow_shop(repo, releases):
    """Each release rewrites every class, and fixes what the one before wrote into the tangled ones."""
    repo.git("config", "fault.fixPattern", "^Mend")

    def body(number, written, fixed):
        methods = [f"int plain() {{ return plain{number}_{written}(); }}"]
        for parity in (0, 1):
            latest = written - (written - parity) % 2
            call = f"{'right' if latest <= fixed else 'wrong'}{number}_{latest + 1}()"
            methods += [f"int tangled{parity}(int a) {{ if (a > {number}) a--; return {call}; }}"] * (number < TANGLED)
        return "\n".join(methods)

    for release in range(1, releases + 1):
        repo.commit("Extend", days=100, **{f"C{n}": body(n, release, release - 2) for n in range(CLASSES)})
        for some in (range(3), range(3, TANGLED)):
            repo.commit("Mend", days=10, **{f"C{n}": body(n, release, release - 1) for n in some})
        repo.git("tag", f"v{release}.0.0")


def test_ogino_from_the_command_line(repo):
    grow_shop(repo, 4)
    options = ("study", "ogino", "--trials", "1", "-j", "1")

    done = repo.fault(*options)
    folder = {file.name: file.read_bytes() for file in (repo.root / "study-ogino").iterdir()}
    again = repo.fault(*options, "--format", "json", env={"GITFAULT_CACHE": str(repo.root.parent / "empty")})
    tables = json.loads(again.stdout)["tables"]

    assert done.returncode == 0, done.stderr
    assert "Table VI" in done.stdout
    assert "v4.0.0 is not tested on isBuggy (paper protocol): it has no such method" in done.stderr
    assert {"index.html", "table_1.csv", "table_2.csv", "table_5.csv", "figure_4_closed.svg"} <= folder.keys()
    assert folder == {file.name: file.read_bytes() for file in (repo.root / "study-ogino").iterdir()}
    assert {row["learner"] for row in tables["table_6"]} == {"RF", "DNN", "gitfault"}
    assert tables["table_2"][-1] == {"project": "ALL", "recall": 0, "paper's recall": 0.28}
    assert tables["table_6"][0]["paper's F"] == 0.19
    assert min(row["ROC area"] for row in tables["models"] if row["learner"] == "gitfault") > 0.5


def test_the_closed_protocol_hides_fixes_after_the_test_release(repo, monkeypatch):
    grow_shop(repo, 3)
    repo.commit("Mend", C17="int plain() { return mended(); }", C0="int tangled0(int a) { return 0; }")
    trained_on = []

    def watched(data, learner, known, truth, search):
        trained_on.append([int(labels.sum()) for labels in known])
        return make_job(data, learner, known, truth, search)

    make_job = experiment._task
    monkeypatch.setattr(experiment, "_task", watched)
    gitfault.study_ogino(repo.root, protocol="paper", trials=1, jobs=1)
    gitfault.study_ogino(repo.root, protocol="closed", trials=1, jobs=1)

    # The last fix blames a condition that C0 has had since the first release.
    assert [TANGLED + 1, TANGLED] in trained_on[: len(trained_on) // 2]
    assert trained_on[-1] == [TANGLED, TANGLED]


def test_arisholm_builds_112_models_and_compares_all_pairs(repo, tmp_path):
    grow_shop(repo, 7)

    done = repo.fault("study", "arisholm", str(repo.root), "--releases", "all", "-o", "out", "-j", "1", cwd="..")

    def table(name):
        with (tmp_path / "out" / f"{name}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    assert done.returncode == 0, done.stderr
    sets = {row["set"]: (int(row["classes"]), int(row["faulty"])) for row in table("data_sets")}
    models = [row for row in table("models") if not row["learner"].startswith("gitfault")]
    assert [sets[name][0] for name in ("training", "excluded third", "v5.0.0", "v6.0.0")] == [48, 24, 18, 18]
    assert sets["balanced"] == (2 * sets["training"][1], sets["training"][1])
    assert len({(row["learner"], row["metric set"], row["CFS"]) for row in models}) * 3 == len(models) == 112 * 3
    assert {row["ROC area"] for row in models if row["metric set"] == "OO"} == {"1.0"}
    assert (len(table("learners_pairs")), len(table("metric_sets_pairs"))) == (10 * 28, 10 * 21)
    assert table("by_density")[-1]["CE 20%"] == table("metric_sets_ranking")[-2]["CE 20%"]
    assert "gitfault" in [row["learner"] for row in table("learners_ranking")]


def test_several_repositories_stand_side_by_side(repo, tmp_path):
    grow_shop(repo, 3)
    repo.git("clone", "-q", "--bare", "-c", "fault.fixPattern=^Mend", ".", str(tmp_path / "<b>.jgit.git"))

    options = "--trials", "1", "--protocol", "paper", "-j", "2"
    done = repo.fault("study", "ogino", ".", "../<b>.jgit.git", *options, env={"GITFAULT_CACHE": str(tmp_path / "one")})
    page = (repo.root / "study-ogino" / "index.html").read_text(encoding="utf-8")

    assert "<b>.jgit in the paper" in done.stdout
    assert "&lt;b&gt;.jgit" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (["arisholm", "--releases", "major"], 3, "this needs 4, and `major` gives v1.0.0, v2.0.0"),
        (["ogino"], 3, "training has 0 such methods"),
        (["ogino", "-o", "src"], 2, "is not a study's folder"),
        (["ogino", "--trials", "0"], 2, "--trials"),
    ],
)
def test_a_study_says_what_is_lacking(repo, options, code, words):
    grow_shop(repo, 2)
    repo.git("config", "fault.notFix", " ".join(repo.git("rev-list", "HEAD").split()))

    done = repo.fault("study", *options)

    assert (done.returncode, done.stdout) == (code, "")
    assert words in done.stderr
    assert not list(repo.root.glob("study-*"))


def test_without_the_extra_csv_works_and_the_rest_says_how_to_install_it(repo):
    grow_shop(repo, 1)
    hidden = "sys.modules.update(dict.fromkeys(['sklearn', 'joblib', 'matplotlib', 'pyarrow', 'threadpoolctl']))"

    def run(*words):
        return repo.run(sys.executable, "-c", f"import sys; {hidden}; import gitfault.cli as c; exit(c.main())", *words)

    assert [run("dataset", "--level", level).returncode for level in ("method", "class")] == [0, 0]
    for done in (run("study", "ogino"), run("study", "arisholm"), run("dataset", "-o", "rows.parquet")):
        assert done.returncode == 3
        assert "[study]" in done.stderr


def test_a_table_too_wide_for_the_terminal_continues_below():
    table = StudyTable("t", "Means", ("set", "ROC", "paper's ROC", "CE", "paper's CE"), [("OO", 0.5, 0.7, 1e-5, None)])

    lines = as_tables(StudyReport("Study", [], [table], [], []), Terminal(width=30)).splitlines()

    assert lines[3:7] == ["set    ROC  paper", "OO   0.500  0.700", "set      CE  paper", "OO   <0.001      -"]


def test_an_interrupted_run_resumes(tmp_path):
    jobs = [StudyTask(Cache(tmp_path), abs, (-number,)) for number in range(4)]
    steps = []

    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        TaskRunner(1, interrupt).run("Fitting", jobs)

    assert TaskRunner(1, lambda task, done, total: steps.append(done)).run("Fitting", jobs) == [0, 1, 2, 3]
    assert steps == [2, 3, 4]


def test_validation_and_oversampling_use_training_rows_alone():
    rows = MethodRows(np.arange(200.0)[:, None], np.arange(200) % 10 == 0, np.arange(200) // 100)
    random = np.random.default_rng(0)

    fitting, validation = hold_out(rows, seed=0)
    balanced = oversampled(capped(fitting, 60, random))
    _, third = hold_out(fitting, seed=0)

    assert (set(fitting.time), set(validation.time)) == ({0}, {1})
    assert (balanced.copies.sum(), balanced.copies[balanced.faulty].sum(), len(balanced.x)) == (60, 30, 40)
    assert (third.faulty.sum(), len(third.x)) == (4, 34)


@pytest.mark.parametrize("learner", ["RF", "DNN"])
def test_the_search_learns_a_rare_label_and_never_looks_at_the_test_labels(learner):
    x = np.random.default_rng(0).normal(size=(3000, 8))
    rows = MethodRows(x, x[:, 0] > 1.5, np.arange(3000) // 1000)
    train, test = rows.take(rows.time < 2), rows.take(rows.time == 2)
    search = RandomSearch(trials=2, max_rows=1500, seed=0)

    true = searched_model(learner, [train], test, search)
    flipped = searched_model(learner, [train], MethodRows(test.x, ~test.faulty, test.time), search)

    assert true["figures"]["chosen"]["F"] > 0.7
    assert true["settings"] == flipped["settings"]
