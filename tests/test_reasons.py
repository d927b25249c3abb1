"""Reasons are true of the method, and are chosen from the model's own factors."""

import pytest
from shop import calm, cart

import gitfault
from gitfault.model.reasons import Factor, choose_reasons, with_subject


def reasons(factors):
    return [factor.text for factor in choose_reasons(factors)]


def facts(repo, target):
    return {factor.topic: factor.text for factor in gitfault.explain(repo.root, target, jobs=1).factors}


def test_facts_have_the_real_values(shop):
    bill = "int bill(int a) { if (a > 0) { while (a > 9) a--; } return total(a); }"
    shop.commit("Add the bill", Cart=cart(5, calm_part=f"{calm('Cart')}\n{bill}"))

    assert facts(shop, "Cart.total").items() >= {
        "own fixes": "had 5 bugs, the last in Aug 2022",
        "own changes": "changed 5 times since Aug 2021",
        "file fixes": "5 bug fixes in its file since Aug 2020",
        "file changes": "6 changes in its file since Aug 2021",
    }.items()  # fmt: skip
    assert facts(shop, "Cart.bill").items() >= {
        "own fixes": "no bug fix so far",
        "age": "new in Aug 2022",
        "neighbours": "calls total(), which had a bug in Aug 2022",
    }.items()  # fmt: skip


def test_what_holds_for_the_method_alone_comes_before_what_its_neighbours_share():
    package, file = Factor("", 3, "package", 1, shared=True), Factor("", 2, "file", 1, shared=True)
    fixed, new = Factor("", 1.2, "fixed", 4, shared=False), Factor("", 1.5, "new", 1, shared=False)
    harmless, lowering = Factor("", 9, "never fixed", 0, shared=False), Factor("", 0.5, "old fix", 4, shared=False)

    assert reasons([package, file, new, fixed]) == ["fixed", "new"]
    assert reasons([harmless, package, file, new, lowering]) == ["new", "package"]
    assert reasons([harmless, lowering]) == []


def test_no_fact_points_against_its_factor(shop):
    for method in shop.fault_json("rank", "--all")["methods"][:3]:
        for factor in shop.fault_json("explain", f"{method['path']}:{method['start_line']}")["factors"]:
            is_absence = factor["text"].startswith(("unchanged", "no branches", "no bug", "no changes"))
            assert not (is_absence and factor["times"] > 1)


def test_the_reasons_quote_the_last_bug(shop):
    first = gitfault.rank(shop.root).methods[0]

    assert 'had 5 bugs, the last in Aug 2022: "Fix the wrong total, part 5"' in first.reasons


@pytest.mark.parametrize(("subject", "shown"), [("word " * 40, "word " * 11 + "word…"), ("修" * 99, "修" * 63 + "…")])
def test_a_long_subject_is_cut(subject, shown):
    assert with_subject("had a bug", subject) == f'had a bug: "{shown}"'


def test_a_callee_is_named_only_where_it_surely_is_one(shop):
    calls = {"own": "total(a)", "viaThis": "this.total(a)", "library": "Money.total(a)", "unknown": "other().total(a)"}
    methods = "\n".join(f"int {name}(int a) {{ return {call}; }}" for name, call in calls.items())
    shop.commit(
        "Add bills",
        Cart=cart(5, calm_part=f"{calm('Cart')}\n{methods}"),
        Bill="int ofClass(int a) { return Cart.total(a); } int inherited(int a) { return total(a); }",
    )

    named = {name for name in (*calls, "ofClass", "inherited") if "calls total()" in facts(shop, name)["neighbours"]}
    assert named == {"own", "viaThis", "ofClass"}
