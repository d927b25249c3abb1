"""`git fault review`, and the options of `rank` that serve a review."""

import json
import re

import pytest
from builder import SOURCES, java
from hypothesis import given
from hypothesis import strategies as st
from shop import CART, cart

import gitfault
from gitfault.review.budget import ReviewerShare
from gitfault.review.marks import MARKS_FILE

WIDE = ("--budget", "30")


def review(repo, answers, *words, env=None):
    """Return the output, and the number and name of each method that was shown."""
    done = repo.fault("review", *words, stdin=answers, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout, re.findall(r"^--- (\d+ of \d+): ([^(]+)", done.stdout, re.MULTILINE)


def test_a_review_resumes_comes_back_to_what_it_skipped_and_does_not_refill(shop):
    names = [method.short_name for method in gitfault.rank(shop.root, budget=30).methods]
    batch = [(f"{number} of {len(names)}", name) for number, name in enumerate(names, 1)]

    first, shown_first = review(shop, "y\r\nwhat\nn\n", *WIDE)
    _, shown_second = review(shop, "y\n" * 20, *WIDE)
    third, shown_third = review(shop, "y\n" * 20, *WIDE)
    last, shown_last = review(shop, "y\n" * 20, *WIDE)

    assert (shown_first, shown_second, shown_third, shown_last) == (batch[:3], batch[2:], batch[1:2], [])
    assert "n - skip" in first
    assert f"Reviewed 1 of {len(names)} methods" in first
    assert all("git fault review --new --budget 30" in text for text in (third, last))
    assert sorted(marked.method.short_name for marked in gitfault.reviewed(shop.root)) == sorted(names)
    assert gitfault.start_review(shop.root, budget=30, new=True).current().method.short_name not in names


def test_an_edit_is_shown_and_the_mark_is_for_the_edited_code(shop):
    editor = 'edit() { echo "$1" > ../line; echo "// edited" | cat - "$2" | sed s/return/return\\ 77+/ > ../new; '
    editor += 'cp ../new "$2"; }; edit'
    line = gitfault.rank(shop.root).methods[0].line

    text, shown = review(shop, "f\ne\ny\nq\n", env={"GIT_EDITOR": editor})

    assert (shop.root.parent / "line").read_text() == f"+{line}\n"
    assert [name for _, name in shown[:2]] == ["Cart.total", "Cart.total"]
    assert text.index("\n@@ -") < text.index("77+")
    assert [marked.state for marked in gitfault.reviewed(shop.root)] == ["reviewed"]


def test_undo_takes_a_mark_back_and_a_damaged_batch_starts_anew(shop):
    session = gitfault.start_review(shop.root)
    first = session.current()
    session.mark()

    assert (session.undo(), session.undo(), session.current()) == (True, False, first)
    assert gitfault.reviewed(shop.root) == []
    session.skip()
    next((shop.root / ".git/fault-review").iterdir()).write_text("[")
    assert gitfault.start_review(shop.root).current() == first


def test_a_range_shows_its_changed_lines_and_a_new_commit_is_not_missed(shop):
    shop.git("checkout", "-q", "-b", "topic")
    shop.commit("Extend", Cart=cart(9))

    text, shown = review(shop, "y\n", "main..")
    shop.commit("Add a gift", Gift="Gift() { wrap(); }")

    assert shown == [("1 of 1", "Cart.total")]
    assert len(re.findall(r"^ ?\d+ \+", text, re.MULTILINE)) == 1
    assert review(shop, "", "main..")[1] == [("1 of 1", "Gift::new")]


def test_the_source_comes_with_each_fix_and_the_lines_of_it_that_still_stand(repo):
    def till(*lines, above=""):
        return above + "int pay(int sum) {\n" + "".join(f"\t{line}\n" for line in lines) + "\treturn sum;\n}"

    repo.commit("Add a till", Till=till("open();", "sum = wrong(sum);", "log(1);"))
    fix = repo.commit("Fix the crash in pay", Till=till("open();", "sum = right(sum);", "log(2);"))
    repo.commit("Extend", Till=till("begin(); // ``` \x1b[2J", "open();", "sum = right(sum);", "log(3);", above="\n\n"))

    (method,) = repo.fault_json("rank", "--all", "--with-source")["methods"]
    lines = (repo.root / method["path"]).read_text().splitlines()
    (past,) = method["fixes"]

    assert method["source"].splitlines() == lines[method["start_line"] - 1 : method["end_line"]]
    assert (past["commit"], [lines[line - 1].strip() for line in past["lines"]]) == (fix, ["sum = right(sum);"])
    assert [line[0] + line[1:].strip() for line in past["diff"].splitlines() if "sum =" in line] == [
        "-sum = wrong(sum);",
        "+sum = right(sum);",
    ]
    markdown, table = (
        repo.fault("rank", "--all", "--with-source", "--format", form).stdout for form in ("markdown", "table")
    )
    assert "\n````java\n" in markdown
    assert "\n```diff\n" in markdown
    assert "\x1b" not in markdown + table


@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.integers(1, 40)), min_size=1), st.integers(1, 4))
def test_shares_split_no_file_and_differ_by_at_most_one_file(entries, parts):
    paths, sizes = zip(*entries, strict=True)
    held = [ReviewerShare(part, parts).holds(paths, sizes) for part in range(1, parts + 1)]
    totals = [sum(size for size, own in zip(sizes, flags, strict=True) if own) for flags in held]
    owners = [flags.index(True) for flags in zip(*held, strict=True)]

    assert sum(totals) == sum(sizes)
    assert len(set(zip(paths, owners, strict=True))) == len(set(paths))
    assert max(totals) - min(totals) <= max(sum(size for name, size in entries if name == path) for path in paths)


def test_one_reviewers_marks_do_not_move_the_shares(shop):
    def shares():
        return [[m.target for m in gitfault.rank(shop.root, budget="50%", share=f"{n}/2").methods] for n in (1, 2)]

    first, second = shares()
    assert sorted(first + second) == sorted(m.target for m in gitfault.rank(shop.root, budget="50%").methods)
    gitfault.mark_reviewed(shop.root, first[:3])
    assert shares() == [first[3:], second]
    assert (shop.root / MARKS_FILE).exists()


def test_a_long_risky_method_is_named_and_its_mark_does_not_make_the_list_grow(shop):
    def long(turn):
        return "int big(int a) {\n" + "".join(f"if (a > {n}) a = f{n}({turn});\n" for n in range(40)) + "return a;\n}"

    for turn in range(6):
        shop.commit("Fix the crash in big" if turn else "Add big", Big=long(turn), days=5)
    by_risk = gitfault.rank(shop.root, order="risk", all=True).methods
    ranking = gitfault.rank(shop.root, budget=40)
    (big,) = (method for method in ranking.too_long if method.name == "big")

    assert [m.probability for m in by_risk] == sorted((m.probability for m in by_risk), reverse=True)
    assert "Big.big" in shop.fault("rank", "--budget", "40").stdout
    assert shop.fault_json("explain", str(big.rank))["method"]["name"] == "big"
    before = len(gitfault.rank(shop.root, budget=100, order="risk").methods)
    gitfault.mark_reviewed(shop.root, ["Big.big"])
    assert len(gitfault.rank(shop.root, budget=100, order="risk").methods) == before


def test_since_takes_a_date(shop):
    shop.commit("Add a gift", days=400, Gift="int wrap() { return 1; }")
    day = shop.git("log", "-1", "--format=%as").strip()

    for since in (day, "2 weeks ago"):
        assert [method.name for method in gitfault.rank(shop.root, since=since, all=True).methods] == ["wrap"]
    assert gitfault.rank(shop.root, since="1971-01-01").candidates == gitfault.rank(shop.root).candidates
    with pytest.raises(gitfault.InputError, match="revision or date"):
        gitfault.rank(shop.root, since="2026-02-30")


def test_quickfix_has_paths_from_here_and_a_file_name_implies_its_format(shop):
    shop.write({f"{SOURCES}/Gift.java": java("Gift", "int wrap() { return 1; }")})

    lines = shop.fault("rank", "--format", "quickfix", cwd="src").stdout.splitlines()
    shop.fault("rank", "-o", "list.JSON")

    assert re.fullmatch(rf"{CART.removeprefix('src/')}:\d+: Cart.total \(risk \d+%\): .+", lines[0])
    assert len(json.loads((shop.root / "list.JSON").read_text())["methods"]) == len(lines)
