from pathlib import Path

import pytest

import gitfault

JAVA_PATH, KOTLIN_PATH = "src/main/java/shop/Cart.java", "src/main/java/shop/Cart.kt"
JAVA = """package shop;

public class Cart {
    private final Tax mTax;

    public Cart(Tax tax) {
        tax.check();
        mTax = tax;
    }

    public Tax getTax() { return mTax; }

    public int total(List<Item> items) {
        int sum = 0;
        for (Item item : items) {
            sum += item.getPrice();
        }
        return sum;
    }
}
"""
KOTLIN = """package shop

class Cart(val tax: Tax) {
    init {
        tax.check()
    }

    fun total(items: List<Item>): Int {
        var sum = 0
        for (item in items) {
            sum += item.price - rebate
        }
        return sum
    }
}
"""


@pytest.mark.parametrize("first", [None, "rename", "convert"])
def test_a_converted_method_keeps_its_past_and_szz_looks_past_the_conversion(repo, first):
    written = repo.commit("Add a cart", {JAVA_PATH: JAVA})
    with_rebate = JAVA.replace("getPrice()", "getPrice() - rebate")
    inducer = repo.commit("Give rebates", {JAVA_PATH: with_rebate})
    if first:
        repo.commit(
            "Prepare", {JAVA_PATH: None, KOTLIN_PATH: with_rebate} if first == "rename" else {JAVA_PATH: KOTLIN}
        )
    files = {KOTLIN_PATH: KOTLIN} if first == "rename" else {JAVA_PATH: None, KOTLIN_PATH: KOTLIN}
    repo.commit("Fix the bug by converting to Kotlin", files)
    fix = repo.commit("Fix wrong total with rebates", {KOTLIN_PATH: KOTLIN.replace("- rebate", "* (1 - rebate)")})

    log = repo.fault_json("log", "Cart.total")["commits"]
    assert [entry["commit"] for entry in log if entry["changes"][0] in ("body", "introduced")] == [
        fix,
        inducer,
        written,
    ]
    assert [entry["changes"] for entry in log].count(["converted"]) == 1
    assert [found["commit"] for found in repo.fault_json("fixes")["fixes"]] == [fix]
    assert repo.fault_json("szz", fix)["fixes"][0]["induced_by"] == [inducer]


def test_a_mixed_project_has_one_list(repo):
    tools = "package shop\n\nfun Int.half(): Int {\n    return this / 2\n}\n"
    others = {f"src/{name}/kotlin/shop/Helper.kt": tools for name in ("commonTest", "androidTest")}
    repo.commit(
        "Start", {JAVA_PATH: JAVA, "src/commonMain/kotlin/shop/tools.kt": tools, "build.gradle.kts": tools} | others
    )

    methods = repo.fault_json("rank", "--all")["methods"]

    assert sorted(f"{method['class']}.{method['name']}" for method in methods) == [
        "shop.Cart.Cart",
        "shop.Cart.getTax",
        "shop.Cart.total",
        "shop.ToolsKt.half",
    ]


def test_a_java_project_does_not_load_the_kotlin_grammar(repo):
    repo.commit("Start", {JAVA_PATH: JAVA})
    code = "import sys, gitfault; gitfault.rank('.', jobs=1); print(*(m for m in sys.modules if 'tree_sitter_' in m))"
    loaded = repo.run("python", "-c", code).stdout
    assert "tree_sitter_java" in loaded
    assert "kotlin" not in loaded


TOOLS = """package shop.tools

inline fun twice(action: () -> Unit) {
    action()
}

fun greet(names: List<String>) {
    twice { names.forEach(::println) }
    println()
}
"""


@pytest.mark.parametrize(
    ("tool", "inline_run", "expected"),
    [("JaCoCo", 0, None), ("JaCoCo", 3, 1), ("Kover", 0, 0), ("Kover", 3, 1)],
    ids=["JaCoCo before 0.8.13", "JaCoCo", "Kover, not run", "Kover"],
)
def test_coverage_of_inline_functions_and_their_callers(repo, tmp_path, tool, inline_run, expected):
    repo.commit("Start", {"src/main/kotlin/tools.kt": TOOLS})
    place = 'line="{}"' if tool == "JaCoCo" else ""
    methods = "".join(
        f'<method name="{name}" {place.format(line)}><counter type="LINE" missed="0" covered="{lines}"/></method>'
        for name, line, lines in [("twice", 4, 1), ("greet", 8, 4)]
    )
    lines = "".join(f'<line nr="{nr}" ci="{run}"/>' for nr, run in {4: inline_run, 8: 5, 9: 0, 12: 2, 13: 0}.items())
    (report := tmp_path / "report.xml").write_text(
        '<report name="shop"><package name="shop/tools">'
        f'<class name="shop/tools/ToolsKt" sourcefilename="tools.kt">{methods}</class>'
        f'<sourcefile name="tools.kt">{lines}</sourcefile></package></report>'
    )

    ranked = gitfault.rank(repo.root, all=True, coverage=[report]).methods

    assert {method.name: method.tested and method.tested.share for method in ranked} == {
        "twice": expected,
        "greet": 0.5,
    }


def test_a_real_report_fits_kotlin(repo):
    """JaCoCo 0.8.6 wrote it for the classes of Kotlin 2.0.21, without their maps of inlined lines."""
    data = Path(__file__).parent / "data/jacoco"
    repo.commit("Start", {"src/main/kotlin/shop/Till.kt": (data / "Till.kt").read_bytes()})

    ranked = gitfault.rank(repo.root, all=True, coverage=[data / "kotlin.xml"]).methods

    untested = {method.name: method.tested.untested_lines for method in ranked if method.tested}
    assert len(untested) == 8
    assert {name: lines for name, lines in untested.items() if lines} == {
        "isEmpty": (15,),
        "receipt": (24,),
        "refund": (32,),
        "settle": (36,),
    }
