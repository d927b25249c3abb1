"""A repository's text stays text in every format."""

import csv
import io
import json
from dataclasses import replace
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from shop import CART, cart

from gitfault.output import annotations, markdown, records, table
from gitfault.output.terminal import Terminal, cells
from gitfault.output.text import printable
from gitfault.review.budget import Budget
from gitfault.review.results import RankedMethod, Ranking, Warnings

PIECES = [
    "\x1b[31m",
    "\x9b",
    "\u202e",
    "\udce9",
    "\n",
    "\r",
    "::",
    "|",
    "`",
    "\\",
    "[/b]",
    "[a](b)",
    "<b>",
    "&lt;",
    "*",
]
hostile = st.lists(st.sampled_from([*PIECES, *'=@+-_,"%{', "%0A", "a", "名"]), min_size=1).map("".join)


def ranking(text, *, path=None, reasons=None):
    path = path or f"{text}.java"
    method = RankedMethod("1", path, "p.C", text, f"{text}()", 3, 9, 4, "", 1, 5, 0.3, 1, 1, reasons or (text,))
    return Ranking("c", Budget(5, 100), (method,), since=text, candidates=1, within_budget=1)


@given(hostile)
def test_the_terminal_gets_no_control_character(text):
    result = ranking(text)
    for written in (
        table.ranking(result, Terminal()),
        table.push_warning([Warnings("c", "b", result.methods)], Terminal()),
    ):
        assert f"{printable(text)}.java:5\n" in written
        assert written.replace("\n", "").isprintable()


@given(hostile)
def test_markdown_renders_the_text_itself(text):
    tokens = MarkdownIt().enable("table").parse(markdown.ranking(ranking(text)))
    inline = [token.children for token in tokens if token.type == "inline"]
    texts = ["".join(part.content for part in parts).replace("\u200b", "") for parts in inline]

    assert {part.type for parts in inline for part in parts} <= {"text", "code_inline"}
    assert texts[-3:-1] == [printable(text), f"{printable(text)}.java:5"]


@given(hostile)
def test_csv_holds_no_formula(text):
    _, row = csv.reader(io.StringIO(records.ranking_csv(ranking(text))))

    assert not any(cell.startswith(tuple("=+-@")) for cell in row)
    assert row[2].removeprefix("'") == f"{printable(text)}.java"


@given(hostile)
def test_json_and_annotations_keep_the_path(text):
    result, path = ranking(text), f"{text}.java"
    (finding,) = json.loads(annotations.sarif(annotations.annotations_of(result)))["runs"][0]["results"]
    uri = finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    (line,) = annotations.github(annotations.annotations_of(result)).splitlines()
    properties = dict(field.split("=", 1) for field in line.split("::")[1].removeprefix("warning ").split(","))

    assert json.loads(records.ranking_json(result).encode("ascii"))["methods"][0]["path"] == path
    assert json.loads(annotations.gitlab(annotations.annotations_of(result)))[0]["location"]["path"] == path
    assert unquote(uri, errors="surrogateescape") == path
    assert list(properties) == ["file", "line", "title"]
    assert printable(unquote(properties["file"])) == printable(path)


@given(st.integers(40, 220))
def test_reasons_wrap_to_the_terminal_and_paths_never_do(width):
    path = "a folder/" * 14 + "C.java"
    result = ranking("名前", path=path, reasons=("3 fixes in 14 months", "rewritten 3 weeks ago") * 4)
    lines = table.ranking(result, Terminal(width)).splitlines()

    assert [line.strip() for line in lines if path in line] == [f"{path}:5"]
    assert max(cells(line) for line in lines if path not in line) <= width
    assert " ".join(lines).count("rewritten") == 4


def test_findings_point_at_the_changed_line_and_keep_their_fingerprints(shop):
    shop.git("config", "fault.warn", "100%")
    found = []
    for blank_lines in (0, 2):
        shop.commit("Change the total", Cart="\n" * blank_lines + cart(9 + blank_lines))
        (sarif,) = json.loads(shop.fault("check", "HEAD~..", "--format", "sarif").stdout)["runs"][0]["results"]
        (gitlab,) = json.loads(shop.fault("rank", "HEAD~..", "--format", "gitlab").stdout)
        assert sarif["locations"][0]["physicalLocation"]["region"]["startLine"] == 6 + blank_lines
        assert gitlab["location"] == {"path": CART, "lines": {"begin": 6 + blank_lines}}
        found.append((sarif["partialFingerprints"], gitlab["fingerprint"]))

    assert found[0] == found[1]
    assert shop.fault("check", "HEAD~..", "--format", "github").stdout.startswith(f"::warning file={CART},line=8,")


def test_a_summary_stays_under_githubs_limit_and_says_what_is_missing():
    many = ranking("名" * 100).methods * 3000
    summary = markdown.ranking(replace(ranking("a"), methods=many)) + markdown.warnings(Warnings("c", "b", many))

    assert len(summary.encode()) < 2**20
    assert f"{3000 - summary.count('| 1 |'):,} more rows did not fit" in summary
