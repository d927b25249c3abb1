import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitfault.languages.java.outline import read_outline
from gitfault.languages.outline import OUTSIDE_METHODS
from gitfault.languages.source import SourceFile
from gitfault.languages.text import UnreadableError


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
        ('switch (o) { case Box<T>(@A("(") T t, a.Q(int y)) when t.ok() -> { a(); } default -> b(); }', 3),
        ("if (o instanceof a.P(b.Q(final int x), @A int y) && x > y) { a(); }", 2),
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
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"Done\n", b"Done\r"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.decode().encode("utf-16"),
        lambda text: ("\ufeff" + text.decode()).encode("utf-16-be"),
        lambda text: text + b"\x1a",
    ],
    ids=["CRLF", "CR", "one CR", "BOM", "UTF-16", "UTF-16BE", "Ctrl-Z"],
)
def test_how_a_file_was_saved_changes_nothing(saved):
    plain = between_two('/** Says. */\n  String say() {\n    return """\n      Hi\n      """; // Done\n  }').encode()
    assert outline(saved(plain)).methods[("C", "say()")].digest == outline(plain).methods[("C", "say()")].digest
    assert places(saved(plain)) == places(plain)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "in€"),
        ("latin-1", "prüfé"),
        ("cp1251", "сумма"),
        ("shift_jis", "価格表"),
        ("shift_jis", "ｱ表"),
        ("shift_jis", "倍本"),
        ("gbk", "金衆"),
        ("big5", "成功"),
        ("euc_kr", "가격"),
    ],
)
def test_names_and_strings_stay_whole_in_any_encoding(encoding, word):
    def read(bound):
        member = f'int {word}(int n) {{\n    if (is("{word}") && n > {bound}) {{ n++; }}\n    return n;\n  }}'
        return outline(between_two(member).encode(encoding)).methods

    key = ("C", word.encode(encoding).decode(errors="surrogateescape") + "(int)")
    assert [*read(1)] == [("C", "first()"), key, ("C", "last()"), OUTSIDE_METHODS]
    assert read(1)[key].measures.statements == 4
    assert read(1)[key].digest != read(2)[key].digest


def test_an_escaped_quote_after_a_latin_1_letter_does_not_end_the_string():
    source = 'class C { void f() { a("café\\"; b(); \\""); } }'.encode("latin-1")
    assert measure(source, "call_sites") == 1


def test_unicode_escapes_are_translated_first():
    source = "class C {\n  void pr\\u00fcfe() \\u007b // \\u000a hidden();\n    a(\"\\\\u0022\", '\\u0000');\n  }\n}"
    assert places(source) == {"C#prüfe()": (2, 4)}
    assert measure(source, "statements") == 3


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"class C { " + b"+ ] " * 8000, "as Java"),
        (b"class C { void f() { " + b"A = * " * 5000, "as Java"),
        (b"class C { void f() { x = " + b"a$/**/<" * 4000, "as Java"),
        (b"class C { " + b"/* " * 10_000, "as Java"),
    ],
    ids=["binary", "slow recovery", "large recovery", "type arguments", "open comments"],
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


def digest(body):
    return outline(f"class C {{ void f() {{ {body} }} }}").methods[("C", "f()")].digest


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('a(1,"x y");', '// Why\n a( 1, /* one */\n "x y" );'),
        ("x = a++ + b;", "x = a+++b;"),
        ("x = a + ++b;", "x = a +\n    ++b;"),
        ('a("""\n  x\n   y\n  """);', 'a(""" \n\tx  \n\t y\n\t""");'),
        ('a("é");', '\\u0061("\\u00e9");'),
    ],
)
def test_layout_and_comments_do_not_change_a_digest(one, other):
    assert digest(one) == digest(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('a("x y");', 'a("xy");'),
        ("x = a + ++b;", "x = a++ + b;"),
        ("x = - -a;", "x = --a;"),
        ("return new Cart();", "return newCart();"),
        ('a("""\n  x y""");', 'a("""\n  xy""");'),
        ('a("""\n  x\n  y""");', 'a("""\n  xy""");'),
        ('a("""\n  x\n  """);', 'a("""\n   x\n  """);'),
        ("if (o instanceof A.P(int x)) {}", "if (o instanceof B.P(int x)) {}"),
        ("switch (o) { case P(@A int x) -> a(); }", "switch (o) { case P(@B int x) -> a(); }"),
    ],
)
def test_any_change_to_what_compiles_changes_the_digest(one, other):
    assert digest(one) != digest(other)


def test_measures_count_syntax_and_not_text():
    source = """class C { @Deprecated synchronized Object f(int returned, String... all) {
        String s = "return null; throw new - ! = synchronized", t = null;
        if (s == null || null != t || s == nullable) { return null; }
        if (!done && returned >= 1) { throw error; }
        returned -= a - 1;
        return g(x -> x);
    } }"""
    expected = {"null_tests": 2, "null_returns": 1, "returns": 2, "throws": 1, "minuses": 2, "negations": 1}
    expected |= {"assignments": 3, "locks": 1, "deprecations": 1, "local_variables": 2}
    assert {name: measure(source, name) for name in expected} == expected


def test_code_outside_methods_is_read_like_a_method():
    source = """class A {
        static { for (;;) { a(); } }
        { b(); }
        int plain = f("->");
        Op op = x -> {
            return new Op() { int inner() { one(); two(); return 3; } };
        };
        enum E { PLAIN(1), SUM((a, b) -> a + b) { void own() {} } }
    }"""
    statements = {key: method.measures.statements for key, method in outline(source).methods.items()}
    assert statements == {
        ("A", "<static-initializer>()"): 3,
        ("A", "<initializer>()"): 2,
        ("A", "op.<initializer>()"): 3,
        ("A.op", "inner()"): 4,
        ("A.E", "SUM.<initializer>()"): 2,
        ("A.E.SUM", "own()"): 1,
        OUTSIDE_METHODS: 0,
    }
    assert places(source)["A#op.<initializer>()"] == (5, 7)


def test_an_initializer_keeps_its_identity_when_another_is_put_before_it(repo):
    def ids():
        return {method["statements"]: method["id"] for method in repo.fault_json("rank", "--all")["methods"]}

    old = "static { load(prices); check(prices); }"
    repo.commit("Load prices", Cart=old)
    before = ids()
    repo.commit("Start the log", Cart=f"static {{ log.start(); }}\n{old}")
    assert ids()[3] == before[3] != ids()[2]


def test_methods_that_a_test_framework_runs_are_left_out():
    members = """@Test void a() {} @org.junit.jupiter.api.BeforeEach void b() {} @Before void c() {}
        @VisibleForTesting @TestOnly void shipped() {}"""
    assert [*places(f"package p;\nimport org.junit.Before;\nclass C {{ {members} }}")] == ["p.C#shipped()"]
    assert [*places(f"class C {{ {members} }}")] == ["C#c()", "C#shipped()"]


def test_clauses_comments_and_fields_are_located():
    source = SourceFile(
        "A.java",
        b"class A {\r int x = 1; // One\r /** Doc */\r int f(final int a) {\r // if a\r if (a >\r 1) return 2;\r }}",
    )
    key = ("A", "f(int)")
    assert [(clause.first_line, clause.last_line) for clause in source.clauses(key)] == [(4, 4), (6, 7), (7, 7)]
    assert (source.comment_above(key), source.fields("A")) == (" /** Doc */", ["int x = 1;"])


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
    "\n  Op op = x -> x;",
    "\n  @Test void test() {}",
    "\n  abstract void bodiless();",
    "\n  class Inner {\n  int plain(int a) {\n    return a + 1;\n  }\n  }",
    "\n  enum Kind { ONE, /* Second */ TWO { void own() {} };\n  int plain(long a) { return 2; }\n  }",
    "\n  record Pair(int a) {\n    Pair { check(a); }\n  }",
    '\n  String text = """\n  int field = 3;\n  int plain(long a) { return 2; }""";',
    "\n  void varargs(String @Nullable ... all) {}",
    "\n  ;",
    "\n  enum Size { S, M(1) { void own() {} }, L }",
    "\n  enum Size { S, M(1) { void own() {} }, L(x -> x), LL }",
    "\n  enum Size { M(1) { void own() {} }, LL;\n  int field = 3; }",
    "\n  enum Size { S, LL\n  int field = 3; }",
]
FRAGMENTS = ["{", "}", "/*", "*/", "//", '"', ";", "(", "\n", "class X {", "enum Y {", "package q;", "void g() {"]


def edited(parts, chance):
    parts, at = list(parts), chance.randrange(len(parts) + 1)
    match chance.randrange(8):
        case 0:
            parts.insert(at, chance.choice(FRAGMENTS))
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
