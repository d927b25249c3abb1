"""Runs the scripts of action.yml and ci/gitlab.yml on checkouts like those that the two services make."""

import json
import re
from pathlib import Path

import pytest
import yaml
from builder import RepoBuilder
from shop import CART, calm, cart

PROJECT = Path(__file__).parents[1]
ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
BASE = "main$(touch${IFS}ran)"  # Anybody can name a branch.


@pytest.fixture
def request_to_merge(shop):
    """Return the commits of a branch, and of its trial merge with a base that has moved on."""
    shop.commit("Warn of every change", {".gitfault/config": "[fault]\nwarn = 100%\n"})
    fork = shop.git("rev-parse", "HEAD")
    shop.git("switch", "-qc", "topic")
    head = shop.commit("Change the total", Cart=cart(9))
    shop.git("switch", "-qc", BASE, "main")
    shop.commit("Somebody else's change", Shelf=calm("Shelf").replace("*=", "/="))
    shop.git("switch", "-qc", "trial")
    return {"fork": fork, "head": head, "merge": shop.merge("topic")}


def run_action(checkout, folder, head="", base="", **inputs):
    """Run the action's own scripts, but for the install. Return the last one's result, and the summary."""
    values = {f"inputs.{name}": inputs.get(name, declared["default"]) for name, declared in ACTION["inputs"].items()}
    values |= {"runner.temp": str(folder), "github.event.pull_request.head.sha": head}
    summary, outputs = folder / "summary", folder / "outputs"
    runner = {"GITHUB_BASE_REF": base, "RUNNER_TEMP": folder, "GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs}
    runner |= {"GITHUB_SERVER_URL": "https://github.example", "GITHUB_REPOSITORY": "team/shop"}
    summary.write_text("")
    outputs.write_text("")
    log = ""
    for step in ACTION["runs"]["steps"]:
        if "run" not in step or "Install" in step["name"] or ("if" in step and not outputs.read_text()):
            continue
        assert "${{" not in step["run"]
        env = {
            name: re.sub(r"\${{ (.*?) }}", lambda key: values[key[1]], text)
            for name, text in step.get("env", {}).items()
        }
        done = checkout.run("bash", "-eo", "pipefail", "-c", step["run"], env=runner | env)
        log += done.stdout + done.stderr
        if done.returncode:
            break
    return done.returncode, log, summary.read_text()


def shallow_checkout(shop, commit, folder):
    checkout = RepoBuilder.init(folder / "checkout")
    checkout.git("remote", "add", "origin", shop.root.as_uri())
    checkout.git("fetch", "-q", "--no-tags", "--depth=1", "origin", f"+{commit}:refs/remotes/pull/1/merge")
    checkout.git("checkout", "-q", commit)
    return checkout


def test_the_action_reviews_a_pull_request_from_the_default_checkout(shop, request_to_merge, tmp_path):
    checkout = shallow_checkout(shop, request_to_merge["merge"], tmp_path)
    status, log, summary = run_action(checkout, tmp_path, request_to_merge["head"], BASE, strict="true", sarif="true")

    assert status == 1, log
    assert f"::warning file={CART},line=6" in log
    assert f"](https://github.example/team/shop/blob/{request_to_merge['head']}/{CART}#L6-" in summary
    assert ("Cart.total" in summary, "Shelf" in summary) == (True, False)
    assert len(json.loads((tmp_path / "gitfault.sarif").read_text())["runs"][0]["results"]) == 1
    assert run_action(checkout, tmp_path, request_to_merge["head"], BASE, top="1; touch ran")[0] == 2
    assert checkout.git("status", "--porcelain") == ""


def test_on_a_branch_the_action_fills_the_cache_and_warns_of_nothing(shop, tmp_path):
    checkout = shallow_checkout(shop, shop.git("rev-parse", "HEAD"), tmp_path)
    status, log, summary = run_action(checkout, tmp_path, strict="true", sarif="true")

    assert (status, "::warning" in log, "Cart.total" in summary) == (0, False, True), log
    assert json.loads((tmp_path / "gitfault.sarif").read_text())["runs"][0]["results"] == []
    assert any((tmp_path / "gitfault" / "cache").iterdir())


@pytest.mark.parametrize("pipeline", ["merge request", "merged results", "target branch"])
def test_the_gitlab_job_reports_only_the_requests_own_changes(shop, request_to_merge, pipeline):
    (script,) = yaml.safe_load((PROJECT / "ci" / "gitlab.yml").read_text())["gitfault"]["script"]
    fork, head, merge = request_to_merge.values()
    commit, base, source = {
        "merge request": (head, fork, ""),
        "merged results": (merge, fork, head),
        "target branch": (BASE, "", ""),
    }[pipeline]
    shop.git("checkout", "-q", commit)
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": source}

    assert shop.run("bash", "-ec", script, env=variables).returncode == 0
    issues = json.loads((shop.root / "gitfault.json").read_text())
    assert [issue["location"]["path"] for issue in issues] == ([CART] if base else [])
    assert not base or "Shelf" not in (shop.root / "gitfault.md").read_text()
