"""Reasons are true of the method, and are chosen from the model's own factors."""

from shop import calm, cart

import gitfault
from gitfault.model.reasons import Factor, reasons


def facts(repo, target):
    return {factor.topic: factor.text for factor in gitfault.explain(repo.root, target, jobs=1).factors}


def test_facts_have_the_real_values(shop):
    bill = "int bill(int a) { if (a > 0) { while (a > 9) a--; } return total(a); }"
    shop.commit("Add the bill", Cart=cart(5, calm_part=f"{calm('Cart')}\n{bill}"))

    assert facts(shop, "Cart.total").items() >= {
        "own fixes": "5 fixes, the last in Aug 2022",
        "own changes": "5 changes since Aug 2021",
        "file fixes": "5 fixes in its file since Aug 2020",
        "file changes": "6 changes in its file since Aug 2021",
    }.items()  # fmt: skip
    assert facts(shop, "Cart.bill").items() >= {
        "own fixes": "never fixed",
        "age": "new in Aug 2022",
        "neighbours": "calls total(), fixed in Aug 2022",
    }.items()  # fmt: skip


def test_what_holds_for_the_method_alone_comes_before_what_its_neighbours_share():
    package, file = Factor("", 3, "package", 1, shared=True), Factor("", 2, "file", 1, shared=True)
    fixed, new = Factor("", 1.2, "fixed", 4, shared=False), Factor("", 1.5, "new", 1, shared=False)
    harmless, lowering = Factor("", 9, "never fixed", 0, shared=False), Factor("", 0.5, "old fix", 4, shared=False)

    assert reasons([package, file, new, fixed]) == ["fixed", "new"]
    assert reasons([harmless, package, file, new, lowering]) == ["new", "package"]
    assert reasons([harmless, lowering]) == ["nothing stands out"]


def test_no_fact_points_against_its_factor(shop):
    for method in shop.fault_json("rank", "--all")["methods"][:3]:
        for factor in shop.fault_json("explain", f"{method['path']}:{method['start_line']}")["factors"]:
            is_absence = factor["text"].startswith(("never", "unchanged", "no branches", "no fixes", "no changes"))
            assert not (is_absence and factor["times"] > 1)
