"""Exports of issue trackers: reading them as people save them, and letting them decide."""

import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitfault.errors import InputError
from gitfault.labels.fixes import evidence_key
from gitfault.labels.trackers import named_ids
from gitfault.labels.trackers.dates import DateError, read_dates
from gitfault.labels.trackers.exports import read_export
from gitfault.labels.trackers.tracker import Export, Tracker
from gitfault.pipeline.project import Project
from gitfault.storage.cache import Cache

JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Created,Resolved,Labels,Labels,Description
"Café totals, again",SHOP-1,1001,Bug,Closed,Major,Fixed,07/Jan/20 3:45 PM,10/Jan/20 11:05 PM,a,b,"two
lines"
Coupons,SHOP-2,1002,New Feature,Resolved,Minor,Fixed,07/Jan/20 4:00 PM,08/Jan/20 1:00 PM,bug,,
Slow,SHOP-3,1003,Bug,Open,Critical,,07/Jan/20 5:00 PM,,,,
Odd,SHOP-4,1004,Bug,Closed,Major,Won't Fix,07/Jan/20 6:00 PM,08/Jan/20 9:00 AM,,,
"""
BUGZILLA = """\
bug_id,"bug_severity","priority","bug_status","resolution","short_desc","opendate","changeddate"
1,"major","P2","RESOLVED","FIXED","Totals",2020-01-07 15:45:00,2020-01-11 00:05:00
2,"enhancement","P3","VERIFIED","FIXED","Coupons",2020-01-07 16:00:00,2020-01-08 13:00:00
3,"normal","P3","NEW"," ---","Slow",2020-01-07 17:00:00,2020-01-07 17:00:00
4,"normal","P1","CLOSED","INVALID","Odd",2020-01-07 18:00:00,2020-01-08 09:00:00
"""
GITHUB = json.dumps(
    [
        {"id": "I_x", "number": number, "labels": [{"name": label}], "state": state, "stateReason": reason,
         "createdAt": "2020-01-07T15:45:00Z", "closedAt": closed}
        for number, label, state, reason, closed in [
            (1, "type: bug", "CLOSED", "COMPLETED", "2020-01-11T00:05:00Z"),
            (2, "enhancement", "CLOSED", "COMPLETED", "2020-01-08T13:00:00Z"),
            (3, "bug", "OPEN", "", None),
            (4, "bug", "CLOSED", "NOT_PLANNED", "2020-01-08T09:00:00Z"),
        ]
    ]
)  # fmt: skip
EXPORTS = {"SHOP-{}": JIRA, "Bug {} -": BUGZILLA, "Fixes #{}:": GITHUB}


def seconds(text):
    return int(datetime.fromisoformat(f"{text}Z").timestamp())


def latest(text):
    """A date without a zone is read in the last zone to reach it."""
    return seconds(text) + 12 * 3600


def change(repo, message):
    return repo.commit(message, Cart=f"int total() {{ return {repo.now.day}; }}")


def fixes(repo, *args):
    return {fix["commit"]: fix for fix in repo.fault_json("fixes", *args)["fixes"]}


def use(repo, export):
    repo.write({".gitfault/config": "[fault]\nissues = issues.txt\n", "issues.txt": export})


@pytest.mark.parametrize("mention", EXPORTS)
def test_the_tracker_decides_for_the_commits_that_name_its_issues(repo, mention):
    change(repo, "Start")
    bug = change(repo, f"{mention.format(1)} Add rounding")
    change(repo, f"{mention.format(2)} Fix NPE in coupons")
    still_open = change(repo, f"{mention.format(3)} Fix a deadlock")
    change(repo, f"{mention.format(4)} Fix a leak")
    unknown = change(repo, f"{mention.format(11)} Fix a crash")
    use(repo, EXPORTS[mention])

    found = fixes(repo)

    assert set(found) == {bug, still_open, unknown}
    assert found[bug]["confidence"] == 1
    assert found[bug]["why"].endswith("1, a fixed bug")
    past = Project.open(repo.root).past("HEAD")
    in_its_zone = seconds if EXPORTS[mention] is GITHUB else latest
    assert past.fixes.report_times()[past.history.index[bug]] == in_its_zone("2020-01-07T15:45")


def test_an_issue_counts_once_it_is_resolved_but_head_knows_the_whole_export(repo):
    change(repo, "Start")
    bug = change(repo, "SHOP-1 Add rounding")
    use(repo, JIRA)
    assert list(fixes(repo)) == [bug]
    project = Project.open(repo.root)
    key_then = evidence_key(project.repo, project.settings)

    before, _, after, _ = (change(repo, "Tidy") for _ in range(4))

    assert not fixes(repo, "--at", bug)
    assert not fixes(repo, "--at", before)
    assert list(fixes(repo, "--at", after)) == [bug]
    assert evidence_key(project.repo, project.settings) != key_then


def test_an_issue_named_only_in_a_merge_decides_for_its_branch(repo):
    change(repo, "Start")
    repo.git("switch", "-qc", "topic")
    commit = change(repo, "Add rounding")
    repo.git("switch", "-q", "main")
    repo.merge("topic", message="Merge branch 'feature/SHOP-1-rounding'")
    use(repo, JIRA)

    assert list(fixes(repo)) == [commit]


def test_the_users_pattern_and_lists_win_over_the_tracker(repo):
    change(repo, "Start")
    denied, bug = change(repo, "SHOP-1 Add rounding"), change(repo, "SHOP-1 Round more")
    matched = change(repo, "SHOP-2 [defect] Coupons")
    use(repo, JIRA)
    repo.git("config", "fault.notFix", denied)
    repo.git("config", "fault.fixPattern", r"\[defect\]")

    assert set(fixes(repo)) == {bug, matched}


def test_a_changed_export_is_read_again_and_a_bare_clone_reads_the_committed_one(repo):
    use(repo, JIRA)
    change(repo, "Start")
    bug = change(repo, "SHOP-1 Add rounding")
    repo.git("clone", "-q", "--bare", ".", "../bare")
    assert list(fixes(repo)) == [bug]

    use(repo, JIRA.replace("Bug,Closed", "Task,Closed"))

    assert not fixes(repo)
    assert [fix["commit"] for fix in repo.fault_json("fixes", cwd="../bare")["fixes"]] == [bug]


def test_an_export_that_matches_no_commit_is_an_error_that_shows_both_sides(repo):
    change(repo, "Start")
    change(repo, "TILL-7 Fix a leak")
    use(repo, JIRA)

    done = repo.fault("fixes")

    assert done.returncode == 3
    assert "SHOP-1" in done.stderr and "TILL-7" in done.stderr


def test_an_export_is_not_read_through_a_link(repo, tmp_path):
    change(repo, "SHOP-1 Start")
    (tmp_path / "private.csv").write_text(JIRA, encoding="utf-8")
    repo.write({".gitfault/config": "[fault]\nissues = issues.txt\n"})
    (repo.root / "issues.txt").symlink_to(tmp_path / "private.csv")

    assert "can't read the tracker's export issues.txt" in repo.fault("fixes").stderr
    repo.git("config", "fault.issues", str(tmp_path / "private.csv"))
    assert repo.fault("fixes").returncode == 0


@pytest.mark.parametrize(
    "saved",
    [
        JIRA.encode("utf-8-sig"),
        JIRA.encode("utf-16"),
        JIRA.encode("cp1252"),
        JIRA.replace("\n", "\r\n").encode(),
        f"sep=;\nOur issues\n\n{JIRA.replace(',', ';')};;;\n".encode(),
        JIRA.replace(",", "\t").encode(),
        JIRA.replace("Issue Type", "Work type").replace("Issue key", "KEY").encode(),
        JIRA.replace("lines", "x" * 200_000).encode(),
        JIRA.replace("Slow,", JIRA.partition("\n")[0] + "\nSlow,").encode(),
    ],
    ids=["bom", "utf-16", "cp1252", "crlf", "semicolons", "tabs", "headings", "long cell", "joined"],
)
def test_a_jira_export_is_read_however_it_was_saved(saved):
    issues = read_export("issues.csv", saved)

    assert [(issue.id, issue.kind, issue.priority, issue.is_fixed_bug) for issue in issues] == [
        ("SHOP-1", "Bug", "Major", True),
        ("SHOP-2", "New Feature", "Minor", False),
        ("SHOP-3", "Bug", "Critical", None),
        ("SHOP-4", "Bug", "Major", False),
    ]
    assert issues[0].settled == latest("2020-01-10T23:05")


def test_without_a_severity_bugzilla_cannot_tell_a_bug_from_an_enhancement():
    export = b'"Bug ID","Product","Status","Resolution","Changed"\n7,"Shop","CLOSED","FIXED",2020-01-08 09:00:00\n'

    assert [(issue.id, issue.is_fixed_bug) for issue in read_export("bugs.csv", export)] == [("7", None)]


@pytest.mark.parametrize(
    ("kind", "status", "resolution", "is_fixed_bug"),
    [
        ("Bug", "Closed", "ERRATA", True),
        ("Production Bug", "Done", "", True),
        ("Bug", "Closed", "Shipped to customer", None),
        ("Bug", "Closed", "Cannot Reproduce", None),
        ("Bug", "Closed", "Duplicate", None),
        ("Bug", "In QA", "", None),
        ("Bug", "Closed", "NOTABUG", False),
        ("Bug", "Won't Do", "", False),
        ("Sub-task", "Closed", "Fixed", None),
        ("Incident", "Closed", "Fixed", None),
        ("Improvement", "Open", "", False),
    ],
)
def test_only_known_types_and_resolutions_decide(kind, status, resolution, is_fixed_bug):
    (issue,) = read_export("issues.csv", f"Key,Type,Status,Resolution\nSHOP-1,{kind},{status},{resolution}".encode())

    assert issue.is_fixed_bug is is_fixed_bug


@pytest.mark.parametrize(
    ("fields", "is_fixed_bug"),
    [
        ({"labels": [{"name": "P1"}, {"name": "kind/bug"}]}, True),
        ({"labels": [], "issueType": {"name": "Bug"}}, True),
        ({"labels": [{"name": "not a bug"}]}, False),
        ({"labels": [{"name": "bug"}, {"name": "wontfix"}]}, False),
        ({"labels": ["type: regression", "area/docs"], "issueType": None}, True),
        ({"labels": [":bug: Bug", "in: invalid-input"]}, True),
        ({"labels": ["C-enhancement"]}, False),
        ({"labels": ["type: test"]}, False),
        ({"labels": ["bug", "status: won't fix"]}, False),
        ({"labels": ["bug", "enhancement"]}, None),
        ({"labels": ["debugging", "area/docker", "in: http-request", "needs-test-case", "build", "area/docs"]}, None),
        ({"labels": ["fault-tolerance", "area/crash", "regression-test", "possible bug", "bug?"]}, None),
        ({"labels": []}, None),
    ],
)
def test_githubs_labels_give_the_type(fields, is_fixed_bug):
    (issue,) = read_export("issues.json", json.dumps({"number": 1, "state": "CLOSED"} | fields).encode())

    assert issue.is_fixed_bug is is_fixed_bug


@pytest.mark.parametrize(
    ("export", "complaint"),
    [
        ("", "no column of issue ids"),
        ("[]", "holds no issues"),
        (GITHUB[:-9], "not valid JSON"),
        ('[{"number": 1, "title": "x"}]', "which issues are bugs"),
        ("Issue key,Status\nSHOP-1,Done\n", "which issues are bugs"),
        (JIRA.replace("SHOP-3", "three"), "line 5: 'three' is not an issue's id"),
        (JIRA.replace("Slow", "Slow, very").replace(",,,,\n", ",,,,x\n"), "line 5: 13 cells"),
        (JIRA.replace("10/Jan", "10/Mär"), "line 3: the date '10/Mär/20 11:05 PM'"),
        ("Key,Type\n" + "".join(f"SHOP-{n},Fehler\n" for n in range(30)), "none is a bug (it has 'Fehler')"),
    ],
)
def test_an_export_that_cannot_be_used_is_refused_with_its_cause(export, complaint):
    with pytest.raises(InputError) as refusal:
        read_export("issues", export.encode())

    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "14/Mar/21 3:45 AM",
        "2021-03-14 08:45:00 PDT",
        "Sun Mar 14 16:45:00 CET 2021",
        "2021-03-14 17:45 GMT+2",
        "2021-03-15 00:45 Asia/Tokyo",
        "2021-03-14 03:45 XYZ",
        "2021-03-14T16:45:00.000+0100",
        "2021-03-14 15:45:00 UTC",
        "Sun, 14 Mar 2021 10:45:00 -0500",
        "March 14, 2021 3:45am",
        "14.03.2021 03:45",
        "3/14/21 3:45",
        "44269.15625",
    ],
)
def test_dates_are_read_in_their_zone_or_else_as_late_as_they_can_be(text):
    assert read_dates([text]) == {text: seconds("2021-03-14T15:45")}


def test_the_order_of_day_and_month_is_taken_from_the_other_dates_and_never_guessed():
    assert read_dates(["01/02/2021", "13/02/2021"])["01/02/2021"] == latest("2021-02-01T23:59:59")
    with pytest.raises(DateError, match="day or the month first"):
        read_dates(["01/02/2021", "03/02/2021"])
    with pytest.raises(DateError, match="another order"):
        read_dates(["13/02/2021", "02/13/2021"])
    for incomplete in ("March 2021", "14 March 15:45", "15:45:10", "2021-13-01", "7"):
        with pytest.raises(DateError, match="no known form"):
            read_dates([incomplete])


@given(st.sampled_from(list(EXPORTS.values())), st.integers(0, 600), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_export_is_read_or_refused_but_never_crashes(export, start, length, noise):
    content = export.encode()
    try:
        issues = read_export("issues", content[:start] + noise + content[start + length :])
    except InputError as error:
        assert error.hint
    else:
        assert all(issue.id for issue in issues)


@pytest.mark.parametrize(
    ("message", "ids"),
    [
        ("[SHOP-12] Read UTF-8, see SHOP-12 and TILL-3", ["SHOP-12", "TILL-3"]),
        ("Tidy\n\nBug: 4567", ["4567"]),
        ("Fix https://bugs.example.org/show_bug.cgi?id=4567", ["4567"]),
        ("Fixes #12, closes gh-13, not other/repo#14", ["12", "13"]),
        ("Upgrade to 1.2, with 100 tests", []),
    ],
)
def test_the_ids_that_a_message_names(message, ids):
    assert named_ids(message) == ids


def test_a_pull_request_is_no_bug_and_the_subject_outranks_the_body(tmp_path):
    tracker = Tracker([Export.load("bugs.csv", BUGZILLA.encode(), Cache(tmp_path))])

    assert not tracker.named("Add coupons (#1)")
    assert not tracker.named("Round\n\nWorks around https://bugs.example.com/show_bug.cgi?id=1, upstream bug 2")
    assert tracker.named("Partial fix for https://bugs.example.org/show_bug.cgi?id=1")
    assert tracker.named("Round\n\nhttps://bugs.example.org/show_bug.cgi?id=1")
    assert [issue.id for issue in tracker.named("Bug 2 - Coupons\n\nUnlike bug 1.")] == ["2"]


@pytest.mark.parametrize(
    ("reference", "ids"),
    [
        ("https://github.com/Example/Shop/issues/1#issuecomment-2", ["1"]),
        ("(example/shop#1)", ["1"]),
        ("#1/#2", ["1", "2"]),
        ("#1, as in https://github.com/other/shop/issues/2", ["1"]),
        ("[#1](https://github.com/other/lib/issues/1)", []),
        ("github.com/other/lib/issues/1 and other/lib#2 and lib#3", []),
        ("https://gitlab.example.org/other/lib/-/issues/1", []),
        ("upstream issue #1", []),
    ],
)
def test_an_issue_of_another_repository_is_not_ours(tmp_path, reference, ids):
    with_address = GITHUB.replace('"id": "I_x"', '"url": "https://github.com/example/shop/issues/1"', 1)
    for export, remotes in ((GITHUB, ["example/shop"]), (with_address, ["other/lib"])):
        tracker = Tracker([Export.load("issues.json", export.encode(), Cache(tmp_path))], remotes)

        assert [issue.id for issue in tracker.named(f"Round the total\n\nSee {reference}")] == ids


def test_the_remotes_tell_which_addresses_are_ours(repo):
    change(repo, "Start")
    bug = change(repo, "Add rounding\n\nCloses https://github.com/example/shop/issues/1")
    crash = change(repo, "Fix a crash\n\nWorks around https://github.com/other/lib/issues/2")
    use(repo, GITHUB)
    repo.git("remote", "add", "origin", "git@github.com:example/shop.git")

    assert set(fixes(repo)) == {bug, crash}
