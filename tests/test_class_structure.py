import math

import pytest

from gitfault.research.metrics.class_structure import OO_MEASURES, oo_measures
from gitfault.research.metrics.java_classes import read_class


def measured(**sources):
    classes = [read_class(source.encode(), stem) for stem, source in sources.items()]
    rows = oo_measures(classes).tolist()
    return {stem: dict(zip(OO_MEASURES, row, strict=True)) for stem, row in zip(sources, rows, strict=True)}


def picked(row, names):
    return [row[name] for name in names.split()]


def test_size_complexity_and_cohesion_by_hand():
    cart = measured(
        Cart="""package shop;
        import java.util.List;
        import java.util.Map;
        import static org.checks.Checks.check;
        @Deprecated public final class Cart implements Cloneable, Comparable<Cart> {
            static int carts;
            int size, limit;
            void add(int limit) { if (size < limit && limit > 0) size++; }
            int room() { return this.limit - size; }
            void touch(Cart other) { other.size = 0; }
        }"""
    )["Cart"]

    assert picked(cart, "No_Methods NOQ NOC TCC MAXCC AVCC") == [3, 1, 2, 5, 3, 1.6667]
    assert picked(cart, "NOS UWCS INST MOD INTR PACK") == [10, 6, 2, 2, 2, 2]
    assert cart["LCOM"] == (3 - (2 + 1) / 2) / (3 - 1)


def test_halstead_and_maintainability_by_hand():
    row = measured(A="class A {\n// One line of comment\nint twice(int n) { return n + n; }\n}")["A"]
    # Operators: ( { return + ;  Operands: int twice int n n n
    volume = 11 * math.log2(8)
    index = 171 - 5.2 * math.log(volume) - 0.23

    assert row["HEFF"] == pytest.approx(volume * 5 / 2 * 6 / 3)
    assert picked(row, "MINC MI") == pytest.approx([index, index + 50 * math.sin(math.sqrt(2.4 / 2))], abs=1e-3)


def test_hierarchy_and_calls_are_resolved_across_packages():
    rows = measured(
        Base="package a; public class Base extends Thread { protected Store store; void reset() {} }",
        Store="package a; public class Store { Item first() { return null; } void put(Item... all) {} }",
        Item="package a; public class Item { int price() { return 1; } static Item none() { return null; } }",
        Middle="package b; import a.*; public class Middle extends Base {}",
        Leaf="""package c; import b.Middle; import a.Item;
            public class Leaf extends Middle {
                void one() { reset(); start(); two(); store.first().price(); store.put(); }
                void two() { store.put(Item.none(), null); String name = ""; name.trim(); }
            }""",
    )

    assert picked(rows["Leaf"], "LOC HIER EXT MPC RFC FOUT") == [1, 2, 5, 6, 9, 3]
    assert [rows[name]["FIN"] for name in ("Base", "Store", "Item", "Leaf")] == [1, 3, 2, 0]
    assert picked(rows["Base"], "NSUP NSUB R-R S-R") == [1, 2, 0.25, 2]
    assert picked(rows["Leaf"], "NSUP NSUB") == [3, 0]


def test_an_import_decides_between_classes_of_one_name():
    rows = measured(
        Near="package a; class Tool { void use() {} }",
        Far="package b; public class Tool { public void use() {} }",
        User="package a; import b.Tool; class User { void work() { var tool = new Tool(); tool.use(); } }",
    )

    assert (rows["Near"]["FIN"], rows["Far"]["FIN"]) == (0, 2)


def test_nested_and_secondary_types_count_for_the_public_class():
    source = b"package p; class Helper { void a() {} } public record Pair(int x, int y) { enum E { ON; void b() {} } }"
    facts = read_class(source, "Pair")

    assert facts.qualified == "p.Pair"
    assert picked(measured(Pair=source.decode())["Pair"], "No_Methods INST UWCS") == [2, 2, 5]


def test_methods_in_enum_constants_and_fields_count_once():
    row = measured(
        Sign="""enum Sign {
            PLUS(make()) { int apply(int a) { if (a > 0) return Math.abs(a); return a; } };
            Runnable task = new Runnable() { public void run() { new Thread() { public void run() {} }; } };
        }"""
    )["Sign"]

    assert picked(row, "No_Methods TCC NOS") == [2, 3, 1 + 2 + 4 + 2]
    assert picked(row, "EXT MPC") == [3, 3]


def test_odd_sources_are_survived():
    rows = measured(
        A="class A extends B { String s() { return b" + ".f()" * 3000 + "; } }", B="class B extends A { void x( { }"
    )

    assert rows["A"]["NSUP"] == 1
    assert read_class(b"package p;", "package-info") is None
