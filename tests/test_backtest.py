from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from bazaar import STALLS, stall
from bazaar import bazaar as bazaar
from builder import SOURCES, RepoBuilder, java
from shop import branching, cart

import gitfault
from gitfault.api.backtests import ranking_at
from gitfault.backtesting import judging
from gitfault.backtesting.results import Pushes, Rule, Split, Verdict
from gitfault.backtesting.trials import ScoredMethods, Trial
from gitfault.model.evaluation import CalibrationBin
from gitfault.model.prior import shipped_prior
from gitfault.output.backtest import table
from gitfault.output.terminal import Terminal
from gitfault.output.verdict import caveat, conclusion
from gitfault.pipeline.assessing import assess_each
from gitfault.pipeline.project import Project

pytestmark = pytest.mark.filterwarnings("error")


def past_ranking(repo, revision):
    project = Project.open(repo.root, jobs=1)
    methods = ranking_at(project, project.repo.commit(revision)).methods
    return [
        (f"{number:016x}", risk) for number, risk in zip(methods.id.tolist(), methods.probability.tolist(), strict=True)
    ]


def trial(faults, **scores):
    """A thousand methods of one statement and a file each. A rule that is not named knows nothing."""
    methods = ScoredMethods.zeros(1000)
    methods.statements = 1
    for rule, first in scores.items():
        methods.scores_by(rule)[first] = 1
    faulty = np.isin(np.arange(1000), faults)
    return Trial(methods, faulty.astype(float), np.arange(1000), len(faults), len(faults))


def test_the_list_is_scored_beside_the_simple_rules(bazaar):
    result = bazaar.fault_json("backtest", "--pushes", "0")
    found = {rule: figures["found"]["0.05"] for rule, figures in result["rules"].items()}

    assert found["gitfault"]["value"] > 0.9
    assert found["size"]["value"] == 0
    assert found["chance"] == {"value": 0.05, "low": 0.05, "high": 0.05}
    assert result["rules"]["chance"]["roc_area"]["value"] == 0.5
    assert (result["verdict"], result["prior_saw_project"], result["hook"]) == ("level", False, None)
    assert sum(band["count"] for band in result["calibration"]) == sum(one["methods"] for one in result["releases"])


def test_only_closed_years_and_faults_that_were_there_count(bazaar):
    result = gitfault.backtest(bazaar.root, pushes=0)
    last = result.releases[-1]

    assert [release.name for release in result.releases] == [f"v1.{minor}.0" for minor in range(1, 10)]
    # A stall's later fixes change a line that was written after the release.
    assert {release.fixes for release in result.releases} == {5}
    assert last.date <= bazaar.now.date() - timedelta(days=365) < last.date + timedelta(days=180)
    assert [release.name for release in gitfault.backtest(bazaar.root, releases=3, pushes=0).releases] == [
        "v1.4.0",
        "v1.7.0",
        "v1.9.0",
    ]


def test_the_terminal_gets_a_curve_and_starts_with_the_verdict(bazaar):
    text = bazaar.fault("backtest", "--pushes", "12", env={"PYTHONIOENCODING": "ascii"}).stdout

    assert "\\" not in text
    assert "* gitfault" in text
    assert "Of 12 commits" in text
    assert "of the next year's bug fixes" in text.splitlines()[1]
    assert "a simple rule did as well" in text.splitlines()[0]
    assert "CE at" not in text


def test_a_past_ranking_is_that_of_rank_with_the_settings_of_its_time(bazaar):
    bazaar.commit("Leave out a stall", {".gitfault/config": f"[fault]\nexclude = {SOURCES}/StallA.java\n"})
    for revision in ("v1.8.0", "HEAD"):
        ranked = gitfault.rank(bazaar.root, at=revision, all=True).methods

        assert past_ranking(bazaar, revision) == [(method.id, method.probability) for method in ranked]
        assert any("StallA" in method.path for method in ranked) == (revision != "HEAD")


def test_later_commits_change_no_earlier_ranking(bazaar, tmp_path, monkeypatch):
    early = RepoBuilder.init(tmp_path / "early")
    early.git("fetch", "-q", str(bazaar.root), *(f"refs/tags/v1.{n}.0:refs/tags/v1.{n}.0" for n in range(1, 9)))
    early.git("reset", "-q", "--hard", "v1.8.0")
    # What might leak: a revert and a fix that name old commits, new settings, and commits to ignore.
    old = bazaar.git("rev-parse", "v1.7.0~1")
    later = {".git-blame-ignore-revs": old, ".gitfault/config": "[fault]\nfixPattern = sign\n"}
    bazaar.commit(f"Revert a sign\n\nThis reverts commit {old}.", later, StallL=stall("StallL", 1))
    bazaar.git("tag", "v2.0.0")
    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "empty"))
    seen_from_later = past_ranking(bazaar, "v1.8.0"), gitfault.backtest(bazaar.root, at="v1.8.0", releases=2, pushes=6)
    monkeypatch.delenv("GITFAULT_CACHE")

    assert (past_ranking(early, "HEAD"), gitfault.backtest(early.root, releases=2, pushes=6, jobs=1)) == seen_from_later


def test_a_history_that_is_too_young_or_too_calm_says_so(shop):
    young = shop.fault("backtest", "--at", "v1.0.0")
    assert young.returncode == 0
    assert young.stdout.startswith("The history is too thin to tell")

    shop.commit("Wait", days=400)
    shop.commit("Fix the overflow", days=1, Shelf="int size() { return 1; }")
    assert shop.fault_json("backtest")["verdict"] == "too thin"


def test_a_repository_without_java_is_refused(repo):
    repo.commit("Start", {"README": "Soon"})

    assert [repo.fault(command).returncode for command in ("backtest", "report")] == [3, 3]
    with pytest.raises(gitfault.UsageError):
        gitfault.backtest(repo.root, releases=0)


def test_it_says_when_the_prior_learned_from_this_repository(bazaar, monkeypatch, tmp_path):

    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "empty"))
    shipped_prior().root_commits.append(bazaar.git("rev-list", "--max-parents=0", "HEAD"))
    try:
        result = gitfault.backtest(bazaar.root, releases=1, pushes=0, jobs=1)
    finally:
        shipped_prior().root_commits.pop()

    assert "trained on this repository" in table(result, Terminal())


@pytest.mark.parametrize(
    ("faults", "ours", "churn", "expected"),
    [
        (range(40), range(30), range(5), Verdict.AHEAD),
        (range(40), range(20), range(20, 38), Verdict.LEVEL),
        (range(40), range(12), range(38), Verdict.BEHIND),
        (range(40), range(38, 90), range(38), Verdict.NO_BETTER_THAN_CHANCE),
        (range(19), range(19), [], Verdict.TOO_THIN),
    ],
)
def test_a_lead_counts_only_beyond_its_interval(faults, ours, churn, expected):
    rules = judging.performances([trial(faults, gitfault=[*ours], churn=[*churn])])

    assert judging.verdict(rules, len(faults)) is expected


def test_the_same_faults_at_two_releases_are_no_more_evidence_than_at_one():
    once = trial(range(40), gitfault=[*range(20)])
    alone, twice = (judging.performances(trials)[Rule.GITFAULT].found[0.05] for trials in ([once], [once, once]))

    assert alone == twice
    # Half of 40 has a standard error of 0.08.
    assert (alone.low, alone.high) == pytest.approx((alone.value - 0.15, alone.value + 0.15), abs=0.02)


def test_each_verdict_has_its_own_sentence_and_no_figure_says_more_than_the_data(bazaar):
    result = gitfault.backtest(bazaar.root, pushes=0)

    assert len({conclusion(replace(result, verdict=verdict)) for verdict in Verdict}) == len(Verdict)
    for predicted, observed, word in ((0.3, 0.1, "too high"), (0.1, 0.3, "too low"), (0.12, 0.1, None)):
        said = caveat(replace(result, calibration=(CalibrationBin(0.1, 0.5, 500, predicted, observed),)))
        assert word in said if word else said is None
    assert Split(Pushes(4, 3), Pushes(196, 20)).lift is None
    assert Split(Pushes(20, 10), Pushes(180, 18)).lift.value == pytest.approx(5)


def test_a_replayed_push_warns_just_when_check_does(bazaar):
    calm_change = stall("StallL", 0).replace("b *= 3", "b /= 3")
    commits = [bazaar.commit("Divide", StallL=calm_change), bazaar.commit("Indent", StallB=" " + stall("StallB", 71))]
    commits += [bazaar.commit("Tune", **{name: stall(name, 99) for name in STALLS[:count]}) for count in (1, 5)]
    commits += [bazaar.commit("Tune again", **{name: stall(name, 98) for name in STALLS})]
    commits += [bazaar.commit("Add discounts", Discount=branching("apply", 136))]
    project = Project.open(bazaar.root, jobs=1)
    rows = [project.mine(commits).index[commit] for commit in commits]
    assessments = dict(assess_each(project, commits[-1], rows))
    replayed = [row in assessments and bool(len(assessments[row].to_warn_about(0.1))) for row in rows]

    assert replayed == [bool(gitfault.check(bazaar.root, f"{commit}^!", jobs=1).methods) for commit in commits]
    assert {*replayed} == {True, False}


def test_the_hook_is_judged_by_the_faults_that_pushes_induced(bazaar):
    bazaar.git("config", "fault.warn", "50%")
    hook = bazaar.fault_json("backtest", "--releases", "1", "--pushes", "18")["hook"]

    # Only the fixes touch old methods, and each is fixed again five months later. New signs are the larger diffs.
    assert hook["warned"]["count"] == hook["warned"]["inducing"] > 0
    assert hook["rest"] == {"count": 18 - hook["warned"]["count"], "inducing": 0}
    assert hook["largest_diffs"]["warned"]["count"] == hook["warned"]["count"]
    assert hook["largest_diffs"]["warned"]["inducing"] < hook["warned"]["inducing"]
    assert date.fromisoformat(hook["last"]) <= bazaar.now.date() - timedelta(days=365)


def test_a_fix_in_the_year_of_two_releases_counts_once(repo):
    repo.commit("Open", Cart=cart(0))
    for minor in (1, 2):
        repo.commit("Prepare", days=130)
        repo.commit("Release")
        repo.git("tag", f"v1.{minor}.0")
    repo.commit("Fix the wrong total again", Cart=cart(9))
    repo.commit("Wait", days=365)
    result = gitfault.backtest(repo.root, pushes=0, jobs=1)

    assert [release.fixes for release in result.releases] == [1, 1]
    assert result.fixes == 1


def test_old_settings_that_are_broken_or_took_in_other_code_do_not_stop_it(repo):
    def release(settings, version):
        repo.commit("Prepare", {".gitfault/config": settings}, days=130)
        repo.commit("Fix the wrong total", Cart=cart(version))
        repo.git("tag", f"v1.{version}.0")

    repo.commit("Open", {"src/test/java/Kit.java": java("Kit", "int kit() { return 1; }")}, Cart=cart(0))
    release("[fault\n", 1)
    release("[fault]\ninclude = src/test\n", 2)
    release("", 3)
    repo.commit("Wait", days=365)
    result = gitfault.backtest(repo.root, jobs=1)

    assert [(one.name, one.methods, one.fixes) for one in result.releases] == [("v1.2.0", 13, 1), ("v1.3.0", 13, 0)]
    assert sum("left out of the backtest" in note for note in result.notes) == 1
    assert result.hook.pushes == 6


def test_work_on_a_second_core_changes_no_result(bazaar, tmp_path, monkeypatch):
    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "one core"))
    alone = gitfault.backtest(bazaar.root, releases=1, pushes=6, jobs=1)

    monkeypatch.setenv("GITFAULT_CACHE", str(tmp_path / "two cores"))
    monkeypatch.setattr("gitfault.history.mining.miner._COMMITS_OF_A_LONG_RUN", 1)
    monkeypatch.setattr("gitfault.api.backtests._COMMITS_WORTH_A_PROCESS", 1)
    monkeypatch.delattr("gitfault.api.backtests.assess_each")  # Only the other process can judge the pushes now.

    assert alone.hook
    assert repr(gitfault.backtest(bazaar.root, releases=1, pushes=6, jobs=2)) == repr(alone)
