"""The readers that fuzz.py feeds. Each takes `mutant`, which picks one of the samples given and mutates it."""

import subprocess
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

import gitfault
from gitfault.git.repository import Repository, decode
from gitfault.history.method import Method
from gitfault.history.releases import version_of
from gitfault.history.scope import Scope
from gitfault.labels.trackers.exports import read_export
from gitfault.languages import read_outline
from gitfault.languages.text import UnreadableError, text_lines
from gitfault.review import marks, targets
from gitfault.review.budget import BudgetSpec
from gitfault.review.jacoco import read_report
from gitfault.settings import load_settings
from gitfault.storage.cache import Cache

PATH = "src/main/java/shop/Cart.java"
JAVA = b'''package shop;
import java.util.*;
/** A cart. */
public class Cart<T extends Item> implements Priced {
    private final Runnable task = new Runnable() { public void run() { go("}"); } };
    enum Kind { ONE { int value() { return 1; } }, TWO; int value() { return '{'; } }
    record Line(int count, String... notes) { Line { assert count > 0; } }
    Cart(int size) { check(size); super(size); }
    @Override public int total(Map<String, List<int[]>> prices, String @Nullable ... codes) throws Oops {
        int sum = 0; // so far
        for (var line : lines) if (line == null) continue; else if (a && b) sum += line.count(); else break;
        try (var in = open()) { lines.forEach(line -> log("""
            text"""));
        } catch (A | B error) { throw new Oops(error); } finally { close(); }
        return switch (kind) { case Outer.P(int x) when x > 1 -> x; case A _, B _ -> 2; default -> sum; };
    }
}
'''
KOTLIN = b'''@file:JvmName("Carts")
package shop
import java.util.*
/** A /* nested */ cart. */
class Cart<T : Item> @Inject constructor(val size: Int = 1) : Base({ size }), Priced by prices {
    private val task = object : Runnable { override fun run() { go("}") } }
    val total by lazy { lines.sumOf { it.count } }
    var name: String? = null
        get() = field ?: "${size.let { "$it }" }}"
        private set(value) { field = value }
    enum class Kind { ONE { override fun value() = 1 }, TWO({ 2 }); open fun value() = '{'.code }
    init { check(size > 0) }
    constructor(text: String) : this(text.length)
    suspend fun <R> List<R>?.`pay all`(block: (Int) -> Unit = {}, vararg codes: String): Int {
        for (line in lines) if (line == null) continue else if (a && b) sum += line?.count ?: return 0
        try { log("""
            text ${"""}"""}""") } catch (error: Oops) { throw Oops(error) } finally { close() }
        return when (kind) { is Box if kind.open -> 1; in 1..2 -> { 2 } else -> sum }
    }
    companion object { fun empty() = Cart<Item>() }
}
'''
SETTINGS = b"""[fault]\n\tbudget = 5%\n\tstrict = yes\n\tinclude = tools/**/[a-z]*.java, gen\n\texclude = "web/"
\treleaseTags = v[0-9]*\n\tfixPattern = "^(fix|bug)\\\\b"\n\tfix = 0123abc\n\tissues = issues.csv\n"""
MARKS = b"# gitfault reviewed marks, version 1\nshop.Cart#total(int, String) 0123456789abcdef fedcba9876543210\n"
EXPORTS = (
    b"Summary,Issue key,Issue Type,Status,Resolution,Created,Resolved\n"
    b'"Totals, again",SHOP-1,Bug,Closed,Fixed,07/Jan/20 3:45 PM,11/Jan/20 12:05 AM\nB,SHOP-2,Task,Open,,43831.5,\n',
    b'bug_id;"bug_severity";"resolution";"opendate"\n1;"major";"FIXED";2020-01-07 15:45:00 +0100\n2;x;;13/01/2020\n',
    b'[{"number": 1, "labels": [{"name": "bug"}], "state": "CLOSED", "stateReason": "COMPLETED", '
    b'"issueType": {"name": "Bug"}, "createdAt": "2020-01-07T15:45:00Z", "closedAt": null}]',
)
TARGETS = (
    b"src/main/java/shop/Cart.java:12:3",
    b"'shop.Cart#total(final java.util.List<Map<A, B>> items, int... more)'",
    b"at app//shop.Cart$1.lambda$total$0(Cart.java:12) ~[shop.jar:1.0]",
    b"Cart.<init>",
    b"at shop.CartKt$total$$inlined$map$1.invoke$lambda$0(Cart.kt:12)",
)
JACOCO = (Path(__file__).parents[1] / "tests/data/jacoco/jacoco.xml").read_bytes()
TAGS = (b"v7.7.0.202606012155-r", b"netty-4.2.7.Final", b"rel/2.26.0", b"REL_3_0", b"archive/backport-1-to-4.0.x")
MESSAGES = (
    b"SHOP-12: Fix NPE in Cart.total (#34)\n\nIt was introduced by 0123abcd.\n\nBug: 5678\nChange-Id: I0123\n",
    b'Revert "Add totals"\n\nThis reverts commit 0123456789012345678901234567890123456789.\n',
    b"Merge pull request #3 from someone/fix-total\n\n(cherry picked from commit 0123abc)\n",
)
CONVENTIONS = {
    b".mailmap": b"New <new@example.com> Old <old@example.com>\n",
    b".gitattributes": b'[attr]made linguist-generated\n"Other *.java" made\nweb/** -linguist-vendored\n',
    b".git-blame-ignore-revs": b"# Layout\n0123456789012345678901234567890123456789\n",
}


class Readers:
    SHARES: ClassVar = {
        "java": 6, "kotlin": 6, "history": 6, "settings": 2, "exports": 2,
        "marks": 1, "targets": 1, "budgets": 0.5, "jacoco": 1, "tags": 0.5,
    }  # fmt: skip

    def __init__(self, scratch, java_folder=None):
        self._scratch = scratch
        subprocess.run(["git", "init", "--quiet", "--bare", scratch], check=True)
        self._repo = Repository.discover(scratch)
        self._sources = [file.read_bytes() for file in sorted(java_folder.rglob("*.java"))] if java_folder else [JAVA]

    def java(self, mutant, chance):
        self._read(PATH, chance.choice([JAVA, chance.choice(self._sources)]), mutant)

    def kotlin(self, mutant, _):
        self._read("Cart.kt", KOTLIN, mutant)

    def _read(self, path, original, mutant):
        """An earlier outline must change nothing, and every method must lie within its file."""
        versions = [original, mutant(original), mutant(original)]
        earlier = None
        for source in versions:
            with suppress(UnreadableError):
                whole = read_outline(path, source)
                earlier = read_outline(path, source, earlier) if earlier else whole
                assert (earlier.methods, [*earlier.lines()]) == (whole.methods, [*whole.lines()])
                assert all(1 <= first <= last <= len(text_lines(source)) + 1 for _, first, last in whole.lines())

    def history(self, mutant, chance):
        """All that git prints, from forged commits: headers, messages, paths and files. Then the whole pipeline."""

        def sometimes(*samples):
            return mutant(*samples) if chance.random() < 0.4 else chance.choice(samples)

        Cache.of(self._repo).clear()
        commits = []
        for number in range(4):
            name = sometimes(b"Cart")[:200].replace(b"/", b"").replace(b"\0", b"")
            files = {path: sometimes(text) for path, text in CONVENTIONS.items()} | {name + b".java": mutant(JAVA)}
            entries = b"".join(b"100644 blob %b\t%b\0" % (self._store("blob", files[path]), path) for path in files)
            tree = self._repo.run("mktree", "-z", stdin=entries).strip()
            parents = b"".join(b"parent %b\n" % parent for parent in [*commits[-1:], *commits[: chance.randrange(2)]])
            person = b"Old <old@example.com> %d +0100\n" % (1_600_000_000 + number * 20_000_000)
            people = b"author " + sometimes(person) + b"committer " + sometimes(person)
            commits.append(self._store("commit", b"tree %b\n%b%b\n%b" % (tree, parents, people, sometimes(*MESSAGES))))
        tip = commits[-1].decode()
        gitfault.fixes(self._scratch, at=tip, jobs=1)
        gitfault.rank(self._scratch, at=tip, budget="100%", jobs=1)

    def settings(self, mutant, _):
        settings = load_settings(self._repo, mutant(SETTINGS))
        scope = Scope(settings.include, settings.exclude)
        return scope.is_included(PATH), scope.is_excluded(PATH), BudgetSpec.from_setting(settings.budget)

    def exports(self, mutant, _):
        read_export("issues", mutant(*EXPORTS))

    def marks(self, mutant, _):
        marks.parse(mutant(MARKS))

    def targets(self, mutant, chance):
        methods = [
            Method("0", PATH, "shop.Cart", signature.partition("(")[0], signature, 10 * at, 10 * at + 5, 3, "0")
            for at, signature in enumerate(["Cart()", "total(List, int...)", "total()"])
        ]
        chance.choice([targets.find_one, targets.find_all])(decode(mutant(*TARGETS)), methods, self._repo)

    def budgets(self, mutant, _):
        assert BudgetSpec.parse(decode(mutant(b"2.5%", b"400"))).of(1000).statements >= 0

    def jacoco(self, mutant, _):
        (report := self._scratch / "jacoco.xml").write_bytes(mutant(JACOCO))
        read_report(report)

    def tags(self, mutant, _):
        version_of(decode(mutant(*TAGS)))

    def _store(self, kind, content):
        return self._repo.run("hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=content).strip()
