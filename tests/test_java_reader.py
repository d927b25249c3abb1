import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitfault.languages.java.outline import read_outline
from gitfault.languages.outline import OUTSIDE_METHODS, UnreadableError


def outline(source):
    return read_outline(source if isinstance(source, bytes) else source.encode())


def places(source):
    return {f"{owner}#{signature}": (first, last) for (owner, signature), first, last in outline(source).lines()}


def measure(source, name):
    (method,) = (method for key, method in outline(source).methods.items() if key != OUTSIDE_METHODS)
    return getattr(method.measures, name)


def between_two(member):
    """`member` starts on line 5."""
    return f"class C {{\n  void first() {{\n    a();\n  }}\n  {member}\n  void last() {{\n    z();\n  }}\n}}\n"


def test_finds_the_methods_of_every_kind_of_type():
    source = """package p;
    class A {
        A(int x) {}
        abstract void bodiless();
        static class B<T> { <U> void generic(java.util.List<U> items, T[] more, int legacy[]) {} }
        Runnable field = new Runnable() { public void run() {} };
        void outer() { new Thread() { public void inner() {} }; class Local { void local() {} } }
    }
    interface I { void bodiless(); default void usual() {} }
    enum E { ONE { int value() { return 1; } }; int value() { return 0; } }
    record R(int x, String y) { R {} int twice() { return 2 * x; } }
    @interface Note { int value() default 1; }
    sealed interface S permits R { static void make(final String... names) {} }
    """
    assert [*places(source)] == [
        "p.A#A(int)",
        "p.A.B#generic(List, T[], int[])",
        "p.A.field#run()",
        "p.A#outer()",
        "p.I#usual()",
        "p.E.ONE#value()",
        "p.E#value()",
        "p.R#R(int, String)",
        "p.R#twice()",
        "p.S#make(String...)",
    ]


def test_a_compact_source_file_has_methods_without_a_class():
    assert places('import module java.base;\n\nvoid main() {\n  IO.println("Hi");\n}\n') == {"#main()": (3, 5)}


@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("if (o instanceof Outer.P(int x)) { a(); }", 2),
        ("if (o instanceof P(final int x, final int y)) { a(); }", 2),
        ("if (o instanceof Box<P>(P(var x, _))) { a(); }", 2),
        ("if (o instanceof int i) { a(); }", 2),
        ("switch (o) { case Outer.P(int x) -> a(); default -> b(); }", 3),
        ("switch (o) { case Outer.P(Outer.Q(int y)) -> a(); default -> b(); }", 3),
        ("switch (o) { case final String s -> a(); default -> b(); }", 3),
        ("switch (o) { case @A String s -> a(); default -> b(); }", 3),
        ("switch (o) { case A _, B _ -> a(); default -> b(); }", 3),
        ("switch (o) { case A(_), B(_) -> a(); default -> b(); }", 3),
        ("switch (o) { case String s when s.isEmpty() -> a(); case null, default -> b(); }", 3),
        ("var _ = a();", 1),
        ('String s = """ } void fake() { """;', 1),
        ("int \\u0061b = 1;", 1),
    ],
)
def test_reads_java_up_to_25(statement, count):
    member = f"void middle(Object o) {{\n    {statement}\n  }}"
    assert places(between_two(member)) == {"C#first()": (2, 4), "C#middle(Object)": (5, 7), "C#last()": (8, 10)}
    assert measure(f"class C {{ {member} }}", "statements") == count + 1


@pytest.mark.parametrize("call", ["super(x)", "this(x, 1)"])
def test_statements_may_come_before_another_constructor(call):
    member = f"C(int x) {{\n    check(x);\n    {call};\n  }}"
    assert places(between_two(member)) == {"C#first()": (2, 4), "C#C(int)": (5, 8), "C#last()": (9, 11)}


def test_annotated_varargs_keep_overloads_apart():
    source = "class C { void f() {} void f(String @Nullable ... a) {} void f(int @Min(1) @a.B... a) {} }"
    assert [*places(source)] == ["C#f()", "C#f(String...)", "C#f(int...)"]


@pytest.mark.parametrize(
    "broken",
    [
        "int x = ;",
        "void f() { a( ; }",
        "void f() { x. }",
        "void f() {\n    if (x) {\n      a();\n  }",
        "void f() {\n    a();",
        "void f() {\n      a();\n    }\n  }",
        'void f() {\n    log("half typed\n  }',
        "void f() {\n    items[size(\n  }",
        "void f(int a,",
        "void f() {\n<<<<<<< HEAD\n    if (a) {\n=======\n    if (b) {\n>>>>>>> topic\n      c();\n    }\n  }",
    ],
)
def test_a_syntax_error_elsewhere_loses_no_method(broken):
    found, start = places(between_two(broken)), 6 + broken.count("\n")
    assert (found["C#first()"], found["C#last()"]) == ((2, 4), (start, start + 2))


def test_a_file_that_stops_midway_keeps_its_finished_methods():
    assert places("class C {\n  void first() {\n    a();\n  }\n  void last() {\n    if (")["C#first()"] == (2, 4)


@pytest.mark.parametrize(
    "saved", [lambda text: text.replace(b"\n", b"\r\n"), lambda text: b"\xef\xbb\xbf" + text], ids=["CRLF", "BOM"]
)
def test_how_a_file_was_saved_changes_nothing(saved):
    plain = between_two('/** Says. */\n  String say() {\n    return """\n      Hi\n      """; // Done\n  }').encode()
    assert outline(saved(plain)).methods[("C", "say()")].digest == outline(plain).methods[("C", "say()")].digest
    assert places(saved(plain)) == places(plain)


def test_names_in_latin_1_stay_apart():
    assert len(places('class C { void caféx() { a("é"); } void caféy() {} /* é */ }'.encode("latin-1"))) == 2


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (between_two("").encode("utf-16"), "UTF-16"),
        (between_two("").replace("\n", "\r").encode(), "CR alone"),
    ],
)
def test_what_is_not_java_is_refused(source, why):
    with pytest.raises(UnreadableError, match=why):
        outline(source)


def test_an_empty_file_has_no_methods():
    assert places("") == {}


@pytest.mark.parametrize(
    ("body", "statements"),
    [
        ("return " + "a + " * 10_000 + "a;", 2),
        ("a" + ".b()" * 3000 + ";", 2),
        ("if (a) {" * 2000 + "}" * 2000, 2001),
    ],
    ids=["terms", "calls", "nesting"],
)
def test_long_expressions_and_deep_nesting_are_measured(body, statements):
    assert measure(f"class C {{ int f() {{ {body} }} }}", "statements") == statements


def test_layout_and_comments_do_not_change_a_digest():
    def digest(body):
        return outline(f"class C {{ void f() {{ {body} }} }}").methods[("C", "f()")].digest

    assert digest('a(1,"x y");') == digest('// Why\n a( 1, /* one */\n "x y" );')
    assert digest('a(1,"x y");') != digest('a(1,"xy");')


MEMBERS = [
    "\n  int plain(int a) {\n    return a + 1;\n  }",
    "\n  int plain(long a) { return 2; }",
    "\n  /** Explains. */",
    "\n  // void commented() {}",
    "\n  @Override",
    "\n  static",
    "\n  int field = 3;",
    "\n  Runnable task = new Runnable() { public void run() { go(); } };",
    "\n  static { start(); }",
    "\n  abstract void bodiless();",
    "\n  class Inner {\n  int plain(int a) {\n    return a + 1;\n  }\n  }",
    "\n  enum Kind { ONE, /* Second */ TWO { void own() {} };\n  int plain(long a) { return 2; }\n  }",
    "\n  record Pair(int a) {\n    Pair { check(a); }\n  }",
    '\n  String text = """\n  int field = 3;\n  int plain(long a) { return 2; }""";',
    "\n  void varargs(String @Nullable ... all) {}",
    "\n  ;",
]
SCRAPS = ["{", "}", "/*", "*/", "//", '"', ";", "(", "\n", "class X {", "enum Y {", "package q;", "void g() {"]


def edited(parts, chance):
    parts, at = list(parts), chance.randrange(len(parts) + 1)
    match chance.randrange(8):
        case 0:
            parts.insert(at, chance.choice(SCRAPS))
        case 1 | 2:
            del parts[at : at + 1]
        case 3:
            parts[at : at + 2] = parts[at : at + 2][::-1]
        case _:
            parts.insert(at, chance.choice(MEMBERS))
    return parts


@settings(max_examples=80)
@given(st.integers(0, 2**32))
def test_an_earlier_outline_saves_time_and_changes_nothing(seed):
    chance = random.Random(seed)
    parts, earlier = chance.choices(MEMBERS, k=6), None
    for _ in range(8):
        parts = edited(parts, chance)
        head = chance.choice(
            ["package p;\nclass C {"] * 6 + ["package p;\nclass D {", "class C {", "record C(int b) {"]
        )
        source = "".join([head, *parts, "\n}\n"]).encode()
        whole, earlier = read_outline(source), read_outline(source, earlier)
        assert [*earlier.methods.items()] == [*whole.methods.items()], source
        assert ([*earlier.lines()], earlier.texts, earlier.generated) == (
            [*whole.lines()],
            whole.texts,
            whole.generated,
        )
