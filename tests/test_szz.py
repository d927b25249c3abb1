"""Which commit brought in the fault that a fix corrects."""

import pytest
from builder import SOURCES, java

FIX = "Fix a read past the end"
FAULTY = "int last(int[] items, int count) {\n    audit.record(items, count);\n    return items[count + offset];\n}"
FIXED = FAULTY.replace("+ offset", "- 1")
OTHER = "\nint size(int[] items) {\n    return items.length * 2;\n}"


def trace(repo, fix):
    (found,) = repo.fault_json("szz", fix)["fixes"]
    return found


def inducers(repo, fix):
    return trace(repo, fix)["induced_by"]


@pytest.fixture
def inducer(repo):
    repo.commit("Start", Cart=FAULTY.replace("count + offset", "0") + OTHER, Till="int open() { return 1; }")
    return repo.commit("SHOP-7 Use the count", Cart=FAULTY + OTHER)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return items[count + offset];", "return items[\n        count+offset\n    ] ;"),
        ("offset];", "offset]; // the newest"),
        ("\n", "\r\n"),
        ("count", "filled"),
        ("last", "newest"),
    ],
    ids=["layout", "comment", "line ends", "renamed parameter", "renamed method"],
)
def test_szz_looks_past_a_change_that_leaves_the_clause_as_it_was(repo, inducer, old, new):
    tidied = (FAULTY + OTHER).replace(old, new)
    repo.commit("Tidy", Cart=tidied)
    fix = repo.commit(FIX, Cart=tidied.replace("offset", "(-1)"))

    assert inducers(repo, fix) == [inducer]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int last", "private static int last"),
        ("int last(int[]", '@SuppressWarnings({"all"})\nint last(@Size(min = 1) int[]'),
        ("int count)", "int count) throws IOException"),
    ],
)
def test_szz_looks_past_a_change_of_modifiers(repo, old, new):
    writer = repo.commit("Start", Cart=FAULTY)
    modified = FAULTY.replace(old, new)
    repo.commit("Tidy", Cart=modified)
    guarded = modified.replace("    audit", "    if (count == 0) return 0;\n    audit")

    assert inducers(repo, repo.commit(FIX, Cart=guarded)) == [writer]


def test_szz_looks_past_a_chain_of_renames(repo):
    both = FAULTY + OTHER.replace("items)", "items, int count)")
    writer = repo.commit("Start", Cart=both)
    renamed = both.replace("size", "capacity").replace("last", "size")
    repo.commit("Tidy", Cart=renamed)
    guarded = renamed.replace("    audit", "    if (count == 0) return 0;\n    audit")

    assert inducers(repo, repo.commit(FIX, Cart=guarded)) == [writer]


def test_a_change_of_modifiers_is_blamed_only_by_a_fix_of_modifiers(repo):
    writer = repo.commit("Start", Cart="int limit = 5;")
    shared = repo.commit("Share the limit", Cart="static int limit = 5;")
    assert inducers(repo, repo.commit(FIX, Cart="int limit = 5;")) == [shared]

    assert inducers(repo, repo.commit(FIX, Cart="int limit = 6;")) == [writer]


def test_szz_follows_code_that_was_extracted_and_then_moved(repo, inducer):
    caller = "int last(int[] items, int count) {\n    audit.record(items, count);\n    return pick(items, count);\n}"
    pick = "\nstatic int pick(int[] items, int count) {\n    return items[count + offset];\n}"
    repo.commit("Extract", Cart=caller + OTHER + pick)
    repo.commit("Move", Cart=caller + OTHER, Picker=pick)
    fix = repo.commit(FIX, Picker=pick.replace("+ offset", "- 1"))

    found = trace(repo, fix)

    assert found["induced_by"] == [inducer]
    assert [(method["path"], method["name"]) for method in found["methods"]] == [(f"{SOURCES}/Picker.java", "pick")]


def test_szz_looks_past_the_commits_that_blame_ignores(repo, inducer):
    qualified = repo.commit("Qualify fields", Cart=FAULTY.replace("offset", "this.offset") + OTHER)
    fix = repo.commit(FIX, Cart=FIXED + OTHER)
    assert inducers(repo, fix) == [qualified]

    repo.commit("Ignore it", {".git-blame-ignore-revs": f"# Qualify fields\n{qualified}\n"})

    assert inducers(repo, fix) == [inducer]


def test_szz_looks_past_a_change_to_many_files(repo, inducer):
    aisles = {f"Aisle{n}": f"int row() {{ return {n}; }}" for n in range(160)}
    repo.commit("Run the migration", Cart=FAULTY.replace("offset", "this.offset") + OTHER, **aisles)

    assert inducers(repo, repo.commit(FIX, Cart=FIXED + OTHER)) == [inducer]


def test_a_fix_that_only_adds_lines_blames_those_around_them(repo, inducer):
    other = OTHER.replace("2", "3")
    repo.commit("Resize", Cart=FAULTY + other)
    guarded = repo.commit(FIX, Cart=FAULTY.replace("    return", "    if (count == 0) return 0;\n    return") + other)

    assert inducers(repo, guarded) == [inducer]


def test_a_fix_that_only_adds_a_method_blames_the_last_ancestor_that_changed_the_class(repo, inducer):
    repo.git("branch", "topic")
    repo.commit("Audit less", Cart=FAULTY.replace("record", "note") + OTHER)
    repo.git("switch", "-q", "topic")
    fix = repo.commit(FIX, Cart=FAULTY + OTHER + "\npublic int hashCode() { return id; }")
    repo.git("switch", "-q", "main")
    repo.merge("topic")

    assert inducers(repo, fix) == [inducer]


def test_tests_and_refactorings_tangled_into_a_fix_are_left_out(repo, inducer):
    test = "src/test/java/shop/CartTest.java"
    sum_up = "\nint sum(int[] prices) {\n    int acc = 0;\n    for (int p : prices) acc += p;\n    return acc;\n}"
    close = "void close(Drawer drawer) {\n    drawer.lockAndReport(true);\n    journal.flushEverything();\n}"
    repo.commit("Add more", {test: java("CartTest", close)}, Cart=FAULTY + OTHER + sum_up, Drawer=close)
    fix = repo.commit(
        FIX,
        {test: java("CartTest", close.replace("true", "false"))},
        Cart=f"{FIXED}{OTHER}{sum_up.replace('acc', 'total')}\n{close}",
        Drawer="",
    )

    found = trace(repo, fix)

    assert found["induced_by"] == [inducer]
    assert [method["name"] for method in found["methods"]] == ["last"]


def test_one_of_several_writers_is_chosen_and_the_newest_wins_a_draw(repo, inducer):
    newer = repo.commit("Resize", Cart=FAULTY + OTHER.replace("2", "3"))

    assert inducers(repo, repo.commit(FIX, Cart=FIXED + OTHER.replace("2", "4"))) == [newer]


def test_nothing_later_than_the_trackers_report_is_blamed(repo, inducer):
    attempt = repo.commit("Try another offset", days=10, Cart=FAULTY.replace("offset", "2") + OTHER)
    fix = repo.commit("SHOP-9 Take the last item", Cart=FIXED + OTHER)
    assert inducers(repo, fix) == [attempt]

    repo.write({"issues.csv": "Issue key,Issue Type,Resolution,Created\nSHOP-9,Bug,Fixed,2020-01-12 09:00\n"})
    repo.git("config", "fault.issues", "issues.csv")

    assert inducers(repo, fix) == [inducer]


@pytest.mark.parametrize(
    ("sentence", "is_used"),
    [
        ("This is a regression from commit {commit:.9}.", True),
        ("It was introduced by SHOP-8, I think.", True),
        ("Broken since #88.", True),
        ("See also SHOP-8 and {commit:.9}.", False),
        ("This was caused by {elsewhere}.", False),
    ],
)
def test_a_commit_that_the_message_names_is_the_inducer_if_it_changed_the_file(repo, inducer, sentence, is_used):
    other = OTHER.replace("2", "3")
    named = repo.commit("SHOP-8 Resize (#88)", Cart=FAULTY + other)
    elsewhere = repo.commit("Open later", Till="int open() { return 2; }")
    fix = repo.commit(f"{FIX}\n\n{sentence.format(commit=named, elsewhere=elsewhere)}", Cart=FIXED + other)

    assert inducers(repo, fix) == [named if is_used else inducer]


def test_a_merge_is_not_blamed_for_what_it_brought_in_and_any_branch_can_be_asked(repo):
    repo.commit("Start", Cart=FAULTY.replace("count + offset", "0") + OTHER)
    repo.git("switch", "-qc", "topic")
    inducer = repo.commit("Use the count", Cart=FAULTY + OTHER)
    repo.git("switch", "-q", "main")
    repo.commit("Resize", Cart=FAULTY.replace("count + offset", "0") + OTHER.replace("2", "3"))
    repo.merge("topic")
    repo.git("switch", "-qc", "unmerged")
    fix = repo.commit("Tweak", Cart=FIXED + OTHER.replace("2", "3"))
    repo.git("switch", "-q", "main")

    assert inducers(repo, fix) == [inducer]


def test_a_commit_that_changes_no_code_blames_nobody(repo, inducer):
    comment = repo.commit(FIX, Cart=f"// Mind the end.\n{FAULTY}{OTHER}")

    assert "No earlier commit is to blame" in repo.fault("szz", comment).stdout


def test_fixes_and_szz_give_the_same_answer(repo, inducer):
    fix = repo.commit("Fix NPE and a read past the end", Cart=FIXED + OTHER)

    assert repo.fault_json("fixes", inducer)["fixes"] == [trace(repo, fix)]
