import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitfault.languages import read_outline
from gitfault.languages.clauses import substitutions
from gitfault.languages.outline import OUTSIDE_METHODS
from gitfault.languages.source import SourceFile


def outline(source, path="Cart.kt"):
    return read_outline(path, source if isinstance(source, bytes) else source.encode())


def places(source):
    return {f"{owner}#{signature}": (first, last) for (owner, signature), first, last in outline(source).lines()}


def only_method(source, path="Cart.kt"):
    (method,) = (method for key, method in outline(source, path).methods.items() if key != OUTSIDE_METHODS)
    return method


def between_two(member):
    """`member` starts on line 5."""
    return f"class C {{\n  fun first() {{\n    a()\n  }}\n  {member}\n  fun last() {{\n    z()\n  }}\n}}\n"


def test_finds_every_kind_of_code():
    source = """package p
    import q.R
    fun top(a: Int, vararg more: q.R<Int>?) = a
    fun <T : Comparable<T>> List<T>?.`odd name`(block: (Int, T) -> Unit = { _, _ -> }, less: Boolean = 1 < 2) {}
    @Marked(1)
    class A
        @Inject constructor(val plain: Int = 1) : Base(1), I by other {
        val simple = f(1)
        val lazily by lazy { load() }
        var isOpen: Boolean = if (a) b else c
            get() = field
            private set(value) { field = value }
        val listener = object : Listener { override fun on() {} }
        init { check(plain > 0) }
        constructor(text: String) : this(1)
        abstract fun bodiless(block: () -> Unit = {})
        fun outer() { fun local() {}; run { object : R { fun inner() {} } } }
        companion object { fun make() = A() }
        enum class E { PLAIN, ONE { fun own() {} }, SUM({ a -> a }); fun shared() = 1 }
    }
    class B(size: Int) : Base({ size + 1 })
    interface I { val Text.size: Int get() = 1 }
    """
    assert places(source) == {
        "p.<file>#top(Int, R...)": (3, 3),
        "p.<file>#odd name(List, Function, Boolean)": (4, 4),
        "p.A#lazily.<initializer>()": (9, 9),
        "p.A#isOpen.<initializer>()": (10, 10),
        "p.A#isOpen()": (11, 11),
        "p.A#setOpen(Boolean)": (12, 12),
        "p.A.listener#on()": (13, 13),
        "p.A#<initializer>()": (14, 14),
        "p.A#A(String)": (15, 15),
        "p.A#outer()": (17, 17),
        "p.A.Companion#make()": (18, 18),
        "p.A.E.ONE#own()": (19, 19),
        "p.A.E#SUM.<initializer>()": (19, 19),
        "p.A.E#shared()": (19, 19),
        "p.B#B(Int)": (21, 21),
        "p.I#getSize(Text)": (22, 22),
    }


def test_a_file_may_name_its_class():
    assert [*places('@file:JvmName("Carts")\npackage p\nfun f() = 1')] == ["p.Carts#f()"]


@pytest.mark.parametrize(
    ("java", "kotlin"),
    [
        ("{ return a + 1; }", "= a + 1"),
        ("{ int b = a > 0 ? a : -a; return b; }", "{ val b = if (a > 0) a else -a; return b }"),
        ("{ if (a) b(); else if (!c) { d(); } else e(); }", "{ if (a) b() else if (!c) { d() } else e() }"),
        (
            "{ for (int i : all) { if (i > 0) continue; use(i); } }",
            "{ for (i in all) { if (i > 0) continue\n use(i) } }",
        ),
        (
            "{ switch (a) { case 1 -> b(); case 2 -> { c(); d(); } default -> e(); } }",
            "{ when (a) { 1 -> b()\n 2 -> { c(); d() }\n else -> e() } }",
        ),
        ("{ return all.filter(x -> x > 0).map(x -> x * 2); }", "= all.filter { it > 0 }.map { it * 2 }"),
        ("{ all.forEach(x -> { a(x); b(x); }); }", "{ all.forEach { a(it); b(it) } }"),
        ("{ return a != null ? a : b; }", "= a ?: b"),
        ("{ return a == null ? null : a.b(); }", "= a?.b()"),
        ("{ var b = a(); if (b == null) return; c(b); }", "{ val b = a() ?: return\n c(b) }"),
        (
            "{ try { a(); } catch (E e) { throw new F(e); } finally { b(); } }",
            "{ try { a() } catch (e: E) { throw F(e) } finally { b() } }",
        ),
    ],
)
def test_the_same_logic_counts_the_same_as_in_java(java, kotlin):
    def counts(method):
        names = ("statements", "complexity", "paths", "nesting", "call_sites", "null_tests", "returns", "throws")
        return {name: getattr(method.measures, name) for name in names}, method.callees

    assert counts(only_method(f"fun f() {kotlin}")) == counts(only_method(f"class C {{ int f() {java} }}", "C.java"))


@pytest.mark.parametrize(
    "member",
    [
        'fun f() = "${ map { "}" + it } } \\" {" + \'{\' + """ ${"""}"""} } " """',
        'fun f() = $$"""${ """ + `a { b`',
        "fun f() { /* a /* nested } */ { */ }",
        "context(scope: Scope) fun f() = when (a) {\n is B if a.ok -> set(1)\n else -> open()\n }",
        "val f =\n fun(a: Int) { b(a) }",
        "fun f() = if (a) b else\n object : R { fun g() {} }",
        "fun f() { a( ; }",
        "fun f() {\n    if (x) {\n      a()\n  }",
        "fun f() {\n      a()\n    }\n  }",
        'fun f() {\n    log("half typed\n  }',
        "fun f(a: Int,",
        "fun f() {\n<<<<<<< HEAD\n    if (a) {\n=======\n    if (b) {\n>>>>>>> topic\n      c()\n    }\n  }",
    ],
)
def test_odd_or_broken_code_loses_no_other_function(member):
    found, start = places(between_two(member)), 6 + member.count("\n")
    assert (found["C#first()"], found["C#last()"]) == ((2, 4), (start, start + 2))


def test_layout_comments_and_last_commas_are_no_change():
    digests = [
        only_method(f"fun f() = {call}").digest for call in ('g(1, "a b")', 'g(\n1, /* x */ "a b",\n)', 'g(1, "ab")')
    ]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("old", "new", "is_rename"),
    [
        (b"val sum = 0", b"val total = 0", True),
        (b"fun f(a: Int, sum: Int", b"fun f(a: Int, total: Int", True),
        (b"for (i in 0 until sum", b"for (i in 0 until total", False),
    ],
)
def test_only_a_declaration_renames(old, new, is_rename):
    assert substitutions(old, new)[1] == ({(b"sum", b"total")} if is_rename else set())


def test_clauses_and_comments_are_located():
    source = SourceFile("A.kt", b"/** Doc */\r\nfun f(a: Int) {\r\n  // if a\r\n  if (a >\r\n 1) return\r\n}")
    (key,) = (key for key in source.places if "f(Int)" in key)
    assert [(clause.first_line, clause.last_line) for clause in source.clauses(key)] == [(2, 2), (4, 5), (5, 5)]
    assert source.comment_above(key) == "/** Doc */"


LINES = [
    "fun plain(a: Int): Int {\n    return a + 1\n  }",
    "fun plain(a: Long) = 2",
    "fun short() = a",
    ".chained()",
    "get() = field",
    "/** Explains. */",
    "@Marked",
    "@Test fun test() {}",
    "private",
    "val field = 3",
    "val open =",
    "val task = object : Task {\n  fun run() { go() }\n  }",
    "init { start() }",
    "constructor(a: Int) : this()",
    "abstract fun bodiless()",
    "class Bare",
    "class Inner {\n  fun plain(a: Long) = 2\n  fun short() = a\n  }",
    "enum class Kind { ONE, TWO { fun own() {} };\n  fun short() = a\n  }",
    'val text = """\n  fun short() = a\n  val field = 3"""',
    *("{", "}", "/*", "*/", '"', ";", "(", "package q"),
]


@settings(max_examples=80)
@given(st.integers(0, 2**32))
def test_an_earlier_outline_saves_time_and_changes_nothing(seed):
    chance = random.Random(seed)
    lines, earlier = chance.choices(LINES[:-8], k=6), None
    for _ in range(8):
        at = chance.randrange(len(lines) + 1)
        lines[at : at + chance.randrange(2)] = chance.choices(LINES, k=chance.randrange(2))
        head, tail = chance.choice([("class C {", "}")] * 6 + [("class D {", "}"), ("", "")])
        source = "\n  ".join(["package p\nfun top() = 1", head, *lines, tail]).encode()
        whole, earlier = read_outline("C.kt", source), read_outline("C.kt", source, earlier)
        assert ([*earlier.methods.items()], [*earlier.lines()]) == ([*whole.methods.items()], [*whole.lines()]), source
