import pytest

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
    culprit = repo.commit("Give rebates", {JAVA_PATH: with_rebate})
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
        culprit,
        written,
    ]
    assert [entry["changes"] for entry in log].count(["converted"]) == 1
    assert [found["commit"] for found in repo.fault_json("fixes")["fixes"]] == [fix]
    assert repo.fault_json("szz", fix)["fixes"][0]["induced_by"] == [culprit]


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
