import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
import scripted_reader
import shop as sample_shop
from builder import RepoBuilder
from scripted_reader import BUG, methods_in

import gitfault
from gitfault.auditing.opinions import ReaderRecord
from gitfault.auditing.store import ReadingStore

CLASSES, FIXES = 8, 16
UNFIXED = "step2x9"  # the one method whose bug is still there


def members(number, fixed):
    """Ten methods of 3 to 7 statements. The first two of each class have a bug, until it is fixed."""
    methods = []
    for index in range(10):
        name = f"step{number}x{index}"
        has_bug = name == UNFIXED or (index < 2 and 2 * number + index >= fixed)
        filler = "".join(f'    log("{name}", {line});\n' for line in range((number + index) % 5))
        call = BUG if has_bug else "limit(12, "
        methods.append(f"  int {name}(int a) {{\n{filler}    a = {call}a);\n    return a;\n  }}")
    return "\n".join(methods)


@pytest.fixture
def project(tmp_path, tmp_path_factory, built_once):
    if "audit" not in built_once:
        repo = built_once["audit"] = RepoBuilder.init(tmp_path_factory.mktemp("original") / "audit")
        repo.commit("Start", **{f"Part{number}": members(number, 0) for number in range(CLASSES)})
        for fix in range(FIXES):
            repo.commit(f"Fix a crash in step {fix}", days=20, **{f"Part{fix // 2}": members(fix // 2, fix + 1)})
        repo.fault("rank")
    return sample_shop.copy(built_once["audit"], tmp_path / "project")


def use_reader(repo, kind):
    """Return a function that gives the calls since it was last used."""
    log = repo.root.parent / f"calls-{kind}"
    log.mkdir()
    repo.git("config", "fault.reader", shlex.join([sys.executable, "-S", scripted_reader.__file__, kind, str(log)]))
    seen = set()

    def new_calls():
        files = sorted(set(log.iterdir()) - seen)
        seen.update(files)
        return [json.loads(file.read_text()) for file in files]

    return new_calls


def names_sent(calls):
    lines = (lines for call in calls for lines in methods_in(call["prompt"]).values())
    return [re.search(r"(\w+)\(", method[0][1])[1] for method in lines]


def by_name(repo, *arguments, **options):
    return {method.name: method for method in gitfault.rank(repo.root, *arguments, all=True, **options).methods}


def test_a_good_reader_moves_the_bug_to_the_top_in_every_format(project):
    before = by_name(project)
    calls = use_reader(project, "perfect")

    done = project.fault("audit", "--yes", "--budget", "100%", "--format", "json")

    assert re.search(r"80 methods and 16 controls .* tokens in all, will go to: .*scripted_reader", done.stderr)
    assert re.search(r"Tested on 16 past fixes, .* above a sound one (9.|100)% of the time", done.stderr)
    assert json.loads(done.stdout) == project.fault_json("rank")
    first = json.loads(done.stdout)["methods"][0]
    line = (project.root / first["path"]).read_text().split("\n").index(f"    a = {BUG}a);") + 1
    assert (first["name"], first["reading"]["rating"], first["reading"]["line"]) == (UNFIXED, 90, line)
    assert re.fullmatch(rf"suspected at line {line}: It skips .* \(a model's opinion\)", first["reasons"][0])
    after = by_name(project)
    assert before[UNFIXED].rank > 16 and before[UNFIXED].probability < 0.5 < after[UNFIXED].probability
    assert [method.score for method in after.values()] == sorted((m.score for m in after.values()), reverse=True)

    explained = project.fault_json("explain", f"Part2.{UNFIXED}")
    assert explained["method"] == first and explained["factors"][0]["topic"] == "reading"
    assert gitfault.report(project.root).methods[0].reading.line == line
    for form in ("table", "markdown", "sarif", "github", "gitlab", "csv"):
        text = project.fault("rank", "--format", form).stdout
        assert f"suspected at line {line}" in text and "\x1b" not in text and "\n::error" not in text
        assert form != "markdown" or ("<b>" not in text and "](" not in text)

    for call in calls():
        names = names_sent([call])
        assert len(names) == len(set(names)), "two versions of a method in one prompt would show the fix"
        assert call["files"] == [] and "Fix a crash" not in call["prompt"]


@pytest.mark.parametrize("kind", ["guessing", "constant", "size"])
def test_a_reader_without_skill_leaves_the_list_as_it_was(project, kind):
    before = by_name(project)
    use_reader(project, kind)

    result = gitfault.audit(project.root, budget="100%", yes=True)

    assert result.outcome.trust.basis == "failed"
    after = by_name(project)
    assert [(m.name, m.probability, m.score) for m in after.values()] == [
        (m.name, m.probability, m.score) for m in before.values()
    ]
    assert all(method.reading for method in after.values())


def test_unread_methods_keep_their_figures_and_the_past_knows_no_reading(project):
    before, earlier = by_name(project), by_name(project, at="HEAD~3")
    backtest = gitfault.backtest(project.root, pushes=0)
    use_reader(project, "perfect")

    gitfault.audit(project.root, yes=True)

    unread = [method for method in by_name(project).values() if not method.reading]
    assert len(unread) > 40 and all(method.score == before[method.name].score for method in unread)
    assert by_name(project, at="HEAD~3") == earlier
    assert gitfault.backtest(project.root, pushes=0) == backtest


def test_a_second_audit_sends_only_what_changed(project):
    calls = use_reader(project, "perfect")
    line = gitfault.audit(project.root, budget="100%", yes=True).ranking.methods[0].reading.line
    calls()
    project.fault("update", "--rebuild")
    shutil.rmtree(project.root / ".git/fault")
    assert project.git("status", "--porcelain") == ""

    moved = members(2, FIXES).replace(f"    a = {BUG}", f"    // a remark\n\n    a = {BUG}")
    project.commit("Log more", Part2=moved, Part3=members(3, FIXES).replace('"step3x3", 0', '"step3x3", 9'))
    first = gitfault.audit(project.root, budget="100%", yes=True).ranking.methods[0]

    assert names_sent(calls()) == ["step3x3"]
    assert (first.name, first.reading.line) == (UNFIXED, line + 2)
    assert "nothing to send" in project.fault("audit", "--budget", "100%").stderr


def test_a_range_shows_what_changed(project):
    calls = use_reader(project, "perfect")
    changed = members(3, FIXES).replace('"step3x3", 0);\n    a = limit(12, ', f'"step3x3", 0);\n    a = {BUG}')
    project.commit("Tune", Part3=changed, Part4=members(4, FIXES).replace('"step4x0", 1', '"step4x0", 7'))
    before = by_name(project, "HEAD~..")

    ranking = gitfault.audit(project.root, "HEAD~..", yes=True).ranking

    first, second = ranking.methods
    assert gitfault.check(project.root, "HEAD~..").change == ranking.change
    assert ranking.change.probability >= first.probability
    assert gitfault.rank(project.root, "HEAD~..", level="commit").commits[0].methods[0].reasons == first.reasons
    assert (first.name, first.reading.rating, second.reading.rating) == ("step3x3", 90, 10)
    assert first.reasons[0].startswith("suspected at line") and first.probability > before["step3x3"].probability
    prompts = [call["prompt"] for call in calls()]
    assert any(f"-   a = limit(12, a);\n3+   a = {BUG}a);" in prompt for prompt in prompts)
    sections = [section for prompt in prompts for section in prompt.split("\n### ")[1:]]
    assert len(sections) > 30 and all(re.search(r"^\d+\+ ", text, re.MULTILINE) for text in sections)


def test_nothing_leaves_unasked(project):
    marker = project.root.parent / "ran"
    project.commit("Settle", {".gitfault/config": f"[fault]\nreader = touch {marker.as_posix()}\n"})
    refused = project.fault("audit", "--yes")
    assert refused.returncode == 2 and "never taken from .gitfault/config" in refused.stderr and not marker.exists()

    calls = use_reader(project, "perfect")
    unasked = project.fault("audit", stdin="y\n")
    assert unasked.returncode == 2 and "tokens" in unasked.stderr
    with pytest.raises(gitfault.UsageError):
        gitfault.audit(project.root)
    assert project.fault("check", "HEAD~3..").returncode == 0 and calls() == []

    # Part0 is tracked, and its past would give controls.
    project.write({".gitignore": "Part0.java\nSecret.java\n"}, Secret="int secret() { return 42; }")
    gitfault.audit(project.root, paths=["*/Part[0-2].java", "*/Secret.java"], budget="100%", yes=True)
    assert {name[:5] for name in names_sent(calls())} == {"step1", "step2"}


@pytest.mark.skipif(os.name == "nt", reason="It needs a pseudo-terminal.")
def test_on_a_terminal_it_asks_first(shop):
    calls = use_reader(shop, "perfect")
    for reply, code in ((b"\n", 2), (b"y\n", 0)):
        ours, theirs = os.openpty()
        os.write(ours, reply)
        done = subprocess.run(["git-fault", "audit"], cwd=shop.root, stdin=theirs, stderr=theirs)
        assert b"Send it? [y/N]" in os.read(ours, 10_000)
        assert done.returncode == code and bool(calls()) == (code == 0)
        os.close(ours)
        os.close(theirs)


def test_bad_answers_are_retried_once_and_reported(repo):
    repo.commit("Start", Shelf=sample_shop.calm("Shelf", 20))
    calls = use_reader(repo, "prose")
    failed = repo.fault("audit", "--yes")
    assert failed.returncode == 0 and "no usable answer" in failed.stderr and len(calls()) == 2

    calls = use_reader(repo, "cut-off")
    done = repo.fault("audit", "--yes")
    first, retry = (methods_in(call["prompt"]) for call in calls())
    assert done.returncode == 0 and list(retry) == list(first)[-1:]
    assert "1 prompt failed, leaving 1 method unread" in done.stderr and "cautious default" in done.stderr

    for command, cause in (("./nowhere", "its full path"), ("sleep 60", "within 0.2 seconds"), ("yes", "far more")):
        repo.git("config", "fault.reader", command)
        with pytest.raises(gitfault.InputError, match=cause):
            gitfault.audit(repo.root, yes=True, timeout=0.2 if "sleep" in command else 60)


@pytest.mark.skipif(os.name == "nt", reason="It sends a signal.")
def test_ctrl_c_keeps_the_finished_batches_and_stops_the_reader(project):
    calls = use_reader(project, "stalling")
    command = ["git-fault", "audit", "--yes", "--budget", "100%", "--calls", "1"]
    # A test run in the background ignores Ctrl-C, and so would its children.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.DEVNULL, preexec_fn=hear_ctrl_c) as audit:
        stalled = project.root.parent / "calls-stalling"
        while audit.poll() is None and not any(file.stat().st_size for file in stalled.glob("2-*")):
            time.sleep(0.05)
        audit.send_signal(signal.SIGINT)
        assert audit.wait(30) == 130
    finished = {name for call in calls()[:2] for name in methods_in(call["prompt"])}

    result = gitfault.audit(project.root, budget="100%", yes=True)

    again = {name for call in calls() for name in methods_in(call["prompt"])}
    assert finished and not finished & again and len(finished | again) == 96
    assert result.outcome.trust.pairs == FIXES


def test_export_and_import(project, tmp_path):
    folder = tmp_path / "prompts"
    for _ in range(2):
        assert project.fault("audit", "--budget", "100%", "--export", str(folder)).returncode == 0
    prompts = {file: file.read_text() for file in folder.iterdir()}
    assert {file.name for file in prompts} == {f"{number + 1}.txt" for number in range(len(prompts))}
    assert sum(len(methods_in(prompt)) for prompt in prompts.values()) == 96

    for file, prompt in prompts.items():
        if file.name != "2.txt":
            file.with_suffix(".json").write_text(scripted_reader.answer("constant", prompt))
    partial = project.fault("audit", "--import", str(folder))
    assert partial.returncode == 0 and "2.json is missing" in partial.stderr

    for file, prompt in prompts.items():  # Newer answers replace the older ones.
        file.with_suffix(".json").write_text(scripted_reader.answer("perfect", prompt), "utf-16")
    project.write(Part2="\n\n" + members(2, FIXES))
    first = project.fault_json("audit", "--import", str(folder))["methods"][0]
    assert BUG in (project.root / first["path"]).read_text().split("\n")[first["reading"]["line"] - 1]

    shutil.rmtree(project.root / ".git/fault-readings")
    assert "not exported from this repository" in project.fault("audit", "--import", str(folder)).stderr


def test_an_export_does_not_show_a_control_beside_its_fixed_version(project, tmp_path, monkeypatch):
    monkeypatch.setattr("gitfault.auditing.planning._FEWEST_SEPARATE_PAIRS", 3)

    gitfault.audit(project.root, budget="8%", export_to=tmp_path / "prompts")

    calls = [{"prompt": file.read_text()} for file in (tmp_path / "prompts").iterdir()]
    names = names_sent(calls)
    assert len(names) == len(set(names)) and sum(call["prompt"].count(BUG) for call in calls) >= 3


def test_a_long_method_is_split_and_source_cannot_pose_as_a_heading(shop):
    lines = [f'    log("line number {number} of a very long method");' for number in range(2000)]
    lines[5], lines[1500] = "/*\n### m0123456789\n*/", f"    {BUG}1);"
    shop.write(Long="void run() {\n" + "\n".join(lines) + "\n}")
    calls = use_reader(shop, "perfect")

    gitfault.audit(shop.root, paths=["*/Long.java"], budget="100%", yes=True)

    prompts = [call["prompt"] for call in calls()]
    assert len(prompts) > 3 and max(map(len, prompts)) < 30_000
    assert not any("m0123456789" in methods_in(prompt) for prompt in prompts)
    assert by_name(shop)["run"].reading.line == 4 + 1501 + 2


def test_readings_of_format_version_1_stay_readable(repo):
    total = "int total(int[] prices) {\n  int sum = 0;\n  sum += prices[1];\n  return sum;\n}"
    repo.commit("Start", {".gitfault/config": "[fault]\nreadings = team/readings\n"}, Cart=total)
    folder = repo.root / "team/readings"
    shutil.copytree(Path(__file__).with_name("readings_version_1"), folder)
    (stored,) = (file for file in folder.glob("*/*.json") if "second price" in file.read_text())

    reading = by_name(repo)["total"].reading
    (files,) = ReadingStore(folder).load().values()
    assert (ReaderRecord(files).trust.pairs, ReaderRecord(files).trust.success) == (1, 0)
    assert (reading.rating, reading.fault, reading.line) == (80, "It adds only the second price.", 6)

    content = stored.read_text()
    stored.with_name("damaged.json").write_text(content.replace('"rating": 80', '"rating": "high"'))
    assert any("damaged.json" in note for note in gitfault.rank(repo.root).notes)
    stored.write_text(content.replace('"version": 1', '"version": 2'))
    with pytest.raises(gitfault.InputError, match="version 2"):
        gitfault.rank(repo.root)
    repo.write({".gitfault/config": "[fault]\nreadings = ../elsewhere\n"})
    with pytest.raises(gitfault.InputError, match="outside the repository"):
        gitfault.rank(repo.root)


def test_kotlin_is_read_with_its_context(repo, tmp_path):
    source = """package shop

/** The price of all items. */
fun total(cart: Cart) = cart.sum()

class Cart(private val items: List<Int>) {
    private var discount = 0
    private var unused = 1

    fun sum(): Int {
        return rounded(items.sum() - discount)
    }

    private fun rounded(amount: Int) = amount / 10 * 10
}
"""
    repo.commit("Start", {"src/main/kotlin/shop/Cart.kt": source})

    gitfault.audit(repo.root, budget="100%", export_to=tmp_path / "prompts")

    prompt = (tmp_path / "prompts/1.txt").read_text()
    assert "Kotlin, in shop.CartKt\nMethod:\n  /** The price of all items. */\n1| fun total(" in prompt
    context = next(section for section in prompt.split("### ") if "1| fun sum" in section).partition("Method:")[0]
    assert all(text in context for text in ("items: List<Int>", "var discount", "fun rounded")), context
    assert "unused" not in context
