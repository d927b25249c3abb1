# ruff: noqa: RUF001
"""Which commits count as fixes, with no set-up and with the user's settings."""

import itertools
import shutil

import numpy as np
import pytest
from builder import java
from hypothesis import given
from hypothesis import strategies as st

from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.fixes import evidence, own_likelihoods, relations
from gitfault.labels.fixes.classifier import Vocabulary, shipped_classifier
from gitfault.labels.fixes.glossary import Meaning, look_up
from gitfault.labels.fixes.messages import parse_message, words_in_message
from gitfault.pipeline.project import Project

FIX = "Fix NPE when the cart is empty"


def method(value):
    return f"int total(int[] items) {{\n    return items.length + {value};\n}}"


class Shop:
    """Each commit changes one statement, so that its message decides."""

    def __init__(self, repo):
        self.repo, self._values = repo, itertools.count(1)
        repo.commit("Start the shop", Cart=method(0), Till=method(-1), Shelf=method(-2))

    def change(self, message, name="Cart"):
        return self.repo.commit(message, **{name: method(next(self._values))})

    def branch(self, name, *messages, merge):
        self.repo.git("switch", "-qc", name)
        commits = [self.change(message, "Till") for message in messages]
        self.repo.git("switch", "-q", "main")
        self.change("Add a discount")
        return *commits, self.repo.merge(name, message=merge)

    def fixes(self, *args):
        return {fix["commit"]: fix for fix in self.repo.fault_json("fixes", *args)["fixes"]}

    def head(self):
        return self.repo.git("rev-parse", "HEAD")


@pytest.fixture
def shop(repo):
    return Shop(repo)


def test_messages_in_the_common_styles_are_told_apart(shop):
    fixes = [
        FIX,
        "SHOP-123 NPE when a coupon has expired",
        "Bug 123 - Total is wrong after removing an item",
        "fix(cart): keep the order of items",
        "Deadlock between checkout and restocking",
        "Prevent a connection leak on timeout (#41)\n\n* Add a test\n* Tidy up",
    ]
    others = [
        "Bug 124 - Add support for gift cards",
        "Add an option to round totals\n\nFixes #12",
        "fix typo",
        "Fix Javadoc warnings",
        "feat: handle missing prices correctly",
        "fix(docs): wrong link",
        "Introduce coupons (#42)\n\n* Add coupons\n* Fix NPE\n* Fix a race that causes a crash",
        "Simplify the sum",
    ]
    commits = {shop.change(message): message for message in fixes + others}

    assert sorted(commits[commit] for commit in shop.fixes()) == sorted(fixes)


@pytest.mark.parametrize(
    ("fixes", "others"),
    [
        (
            ["修复购物车空指针异常", "解决订单金额计算错误的问题", "修改登录bug", "修复总价，补充单元测试"],
            ["新增购物车功能", "修正注释中的错别字", "增加错误提示", "✨ feat（cart）：解决方案页面", "重构订单服务"],
        ),
        (
            ["カートの不具合を修正", "合計金額の計算を修正", "保存時にエラーになる問題に対応"],
            ["クーポン機能を追加", "誤字を修正", "設定できるように修正", "デバッグログを削除"],
        ),
        (
            ["장바구니 버그 수정", "결제 오류 해결", "합계가 표시되지 않는 문제 수정"],
            ["쿠폰 기능 추가", "오타 수정", "에러 메시지 추가", "사용하지 않는 코드 제거"],
        ),
        (
            ["Исправлена ошибка в корзине", "Починил расчёт скидки +тесты", "Устранена утечка памяти"],
            ["Добавлена скидка", "Исправлены опечатки", "Добавлена обработка ошибок", "Новый префикс заказа"],
        ),
        (
            ["Fehler bei der Summenberechnung behoben", "Rundung korrigiert", "Absturz bei leerem Warenkorb"],
            ["Rabatte hinzugefügt", "Tippfehler korrigiert", "Fehlermeldung ergänzt", "Javadoc korrigiert"],
        ),
        (
            ["Correction du calcul du total", "Corrige un plantage au démarrage", "Résolution du problème de TVA"],
            ["Ajout d'un prix fixe", "Correction de fautes d'orthographe", "Ajout d'un message d'erreur"],
        ),
        (
            ["Corregido el cálculo del total", "Arregla el fallo del carrito", "Error al guardar el pedido"],
            ["Añade descuentos", "Corrección de la documentación", "Se agrega manejo de errores"],
        ),
        (
            ["Corrige erro no total do carrinho", "Correção do cálculo do frete", "Conserta o desconto"],
            ["Adiciona cupons", "Correção dos testes", "Melhora o tratamento de erros"],
        ),
    ],
    ids=["Chinese", "Japanese", "Korean", "Russian", "German", "French", "Spanish", "Portuguese"],
)
def test_plain_messages_in_other_languages_are_told_apart(fixes, others):
    scores = shipped_classifier().score_messages([parse_message(message) for message in fixes + others])

    assert [message for message, score in zip(fixes + others, scores, strict=True) if score > 0] == fixes


def test_a_fix_in_another_language_is_explained_in_its_own_words(shop):
    fix = shop.change("Correção do total")

    assert shop.fixes()[fix]["why"].startswith('its message says "Correção"')


def test_english_words_do_not_pass_for_foreign_ones():
    for subject in ("Reparent nodes", "Throw IncorrectObjectTypeException", "Problematic suppression during a scan"):
        assert look_up(subject).meaning is Meaning.UNKNOWN


def test_a_fix_to_code_that_is_not_shipped_is_not_listed(shop):
    sample = "examples/src/main/java/shop/Demo.java"
    shop.repo.commit("Add a demo", {sample: java("Demo", method(0))})
    fix = shop.repo.commit(FIX, {sample: java("Demo", method(1))})
    assert not shop.fixes()

    shop.repo.git("config", "fault.fix", fix)
    assert list(shop.fixes()) == [fix]


def test_a_hotfix_is_a_fix_by_its_subject_or_its_branch(shop):
    on_branch, _ = shop.branch("hotfix/1.0.1", "SHOP-12", merge="Merge branch 'hotfix/1.0.1' into main")
    named = [shop.change(message) for message in ("hotfix: cart total", "[HOT-FIX] Coupons", "Hotfix for the till")]
    shop.change("Hotfix a typo in the Javadoc")
    shop.change("Bump the version for the hotfix")

    assert set(shop.fixes()) == {on_branch, *named}


def test_a_commits_own_likelihood_ignores_what_came_later(shop):
    fix, feature, listed = shop.change(FIX), shop.change("Add coupons", "Till"), shop.change("Tune", "Shelf")
    bug = shop.change("SHOP-1 Add rounding", "Shelf")
    shop.repo.git("revert", "--no-edit", fix)
    shop.repo.write({"issues.csv": "Key,Type,Status\nSHOP-1,Bug,Open\n"})
    shop.repo.git("config", "fault.issues", "issues.csv")
    shop.repo.git("config", "fault.fix", listed[:9])
    past = Project.open(shop.repo.root).past("HEAD")
    rows = np.array([past.history.index[commit] for commit in (bug, listed, feature, fix)])

    own = own_likelihoods(past.repo, past.history, rows, past.settings, past.cache)

    before_revert = past.fixes.likelihoods(past.moment.back_at(past.moment.position - 1))
    assert own.tolist() == [1, 1, *before_revert[rows[2:]]]
    assert own[2] < 0.5 < own[3]
    assert not len(own_likelihoods(past.repo, past.history, rows[:0], past.settings, past.cache))


def test_a_fix_has_a_reason_and_a_confidence_that_follows_the_evidence(shop):
    vague, plain = shop.change("Small fix"), shop.change(FIX)

    found = shop.fixes()

    assert found[plain]["why"].startswith('its message says "Fix", "NPE"')
    assert 0.5 <= found[vague]["confidence"] < found[plain]["confidence"] <= 1


def test_a_commit_must_change_the_product(shop):
    shop.repo.commit(FIX, Cart="// Mind empty carts.\n" + method(0))
    shop.repo.commit(FIX, {"src/test/java/CartTest.java": "class CartTest {}", "pom.xml": "<project/>"})
    scala = shop.repo.commit(FIX, {"src/main/scala/Basket.scala": "class Basket"})
    field = shop.repo.commit(FIX, Cart="int limit = 3;\n" + method(0))

    assert {commit: fix["methods"] for commit, fix in shop.fixes().items()} == {scala: [], field: []}


def test_only_a_real_change_log_counts_as_one(shop):
    logs = ["CHANGES", "docs/changelog.xml", "src/changes/changes.xml", "src/changelog/2.x/leak.xml", "NEWS.md"]
    others = ["web/history.jsp", "web/news.html", "changePassword.xml", "history/a.xml", "src/main/db/changelog.xml"]
    commits = {path: shop.repo.commit("Note it", {path: "text"}) for path in logs + others}

    history = Project.open(shop.repo.root).past("HEAD").history

    assert [path for path, commit in commits.items() if history.commits.changelog[history.index[commit]]] == logs


def test_a_very_large_change_is_no_fix(shop):
    shop.repo.commit("Add aisles", **{f"Aisle{n}": method(n) for n in range(40)})
    sweep = shop.repo.commit(FIX, **{f"Aisle{n}": method(n + 100) for n in range(40)})

    assert not shop.fixes()
    assert shop.repo.fault_json("szz", sweep)["fixes"][0]["why"] == "it changes too much to be one bug fix"


@pytest.mark.parametrize(
    "message",
    [
        f"Merge pull request #7 from someone/topic\n\n{FIX}",
        f"Merge branch 'topic' into 'main'\n\n{FIX}\n\nSee merge request shop/shop!7",
        "Merge branch 'bugfix/npe-when-cart-is-empty'",
        f"Merged PR 7: {FIX}",
    ],
)
def test_a_fix_named_only_in_its_merge_counts_from_the_merge(shop, message):
    commit, merge = shop.branch("topic", "Update Till.java", merge=message)

    assert list(shop.fixes()) == [commit]
    assert f"its merge {merge[:10]}" in shop.fixes()[commit]["why"]
    assert not shop.fixes("--at", commit)


def test_a_merge_adds_no_fix_to_a_branch_that_names_its_own(shop):
    _, fix, _ = shop.branch("topic", "Rename a variable", FIX, merge=f"Merge pull request #7 from a/topic\n\n{FIX}")
    shop.branch("stable", "Tune the till", merge=f"Merge branch 'stable' into fix-npe\n\n* stable:\n  {FIX}")

    assert list(shop.fixes()) == [fix]


def test_a_merge_that_only_fixes_its_own_conflicts_makes_no_fix(shop):
    shop.branch("topic", "Add coupons", merge="Fixed broken merge conflicts from pull request 7")

    assert not shop.fixes()


def test_a_reverted_fix_counts_until_the_revert_and_again_when_it_returns(shop):
    fix = shop.change(FIX)
    shop.repo.git("revert", "--no-edit", fix)
    assert not shop.fixes()
    assert list(shop.fixes("--at", fix)) == [fix]

    shop.repo.git("revert", "--no-edit", "HEAD")
    assert {commit: found.get("same_as") for commit, found in shop.fixes().items()} == {shop.head(): None}


def test_a_revert_is_known_by_its_diff_or_by_the_merge_that_it_names(shop):
    shop.change(FIX)
    shop.repo.commit("Back out r1234", Cart=method(0))
    _, merge = shop.branch("topic", FIX, merge="Merge branch 'topic'")
    shop.repo.git("revert", "--no-edit", "-m1", merge)

    assert not shop.fixes()


def test_a_revert_that_gives_a_fault_as_its_reason_is_a_fix(shop):
    feature = shop.change("Add coupons")
    reason = "It causes an NPE and a deadlock when the cart is empty, which is a regression."
    revert = shop.repo.commit(f'Revert "Add coupons"\n\nThis reverts commit {feature}.\n\n{reason}', Cart=method(0))

    assert list(shop.fixes()) == [revert]


@pytest.mark.parametrize("reworded", [False, True])
def test_a_cherry_picked_fix_is_listed_twice_and_counted_once(shop, reworded):
    shop.repo.git("switch", "-qc", "stable")
    original = shop.change(FIX)
    shop.repo.git("switch", "-q", "main")
    shop.change("Add a till", "Till")
    if reworded:
        shop.repo.commit("Avoid a crash on empty carts", Cart=method(1))
    else:
        shop.repo.git("cherry-pick", original)
    copy = shop.head()
    shop.repo.merge("stable")

    assert {commit: fix.get("same_as") for commit, fix in shop.fixes().items()} == {original: None, copy: original}
    past = Project.open(shop.repo.root).past("HEAD")
    counted = past.fixes.likelihoods(past.moment) >= 0.5
    assert [past.history.ids[row] for row in counted.nonzero()[0]] == [copy]


def test_a_copy_that_had_to_be_adapted_is_known_by_its_trailer(shop):
    shop.repo.git("switch", "-qc", "stable")
    original = shop.change(FIX)
    shop.repo.git("switch", "-q", "main")
    copy = shop.change(f"{FIX}\n\n(cherry picked from commit {original})", "Till")
    shop.repo.merge("stable")

    assert shop.fixes()[copy]["same_as"] == original


def test_the_same_fix_made_again_later_is_another_fix(shop):
    first = shop.repo.commit(FIX, Cart=method(1))
    shop.repo.commit("Simplify", Cart=method(0))
    second = shop.repo.commit(FIX, Cart=method(1))

    assert {commit: fix.get("same_as") for commit, fix in shop.fixes().items()} == {first: None, second: None}


def test_the_pattern_replaces_the_classifier_and_the_lists_win_over_it(shop):
    unmatched, listed = shop.change(FIX), shop.change("Add coupons")
    matched, denied = shop.change("Tune\n\nDefect: 12"), shop.change("Tune\n\nDefect: 13")
    settings = f"[fault]\nfixPattern = ^defect: \\\\d+\nfix = {listed[:8]} {'0' * 40}\nnotFix = {denied}\n"
    shop.repo.write({".gitfault/config": settings})

    assert {commit: fix["confidence"] for commit, fix in shop.fixes().items()} == {listed: 1, matched: 1}
    assert "does not match" in shop.repo.fault_json("szz", unmatched)["fixes"][0]["why"]


def test_a_listed_merge_stands_for_its_commits(shop):
    commit, merge = shop.branch("topic", "Tune the till", merge="Merge branch 'topic'")
    shop.repo.git("config", "fault.fix", merge)

    assert list(shop.fixes()) == [commit]


def test_a_pattern_that_would_backtrack_for_ever_is_harmless(shop):
    shop.change("a" * 200 + "!")
    shop.repo.git("config", "fault.fixPattern", "^(a+)+$")

    assert not shop.fixes()


@pytest.mark.parametrize("pattern", ["(open", r"(a)\1", "((a{999}){999}){999}"])
def test_a_bad_pattern_is_refused_with_its_cause(shop, pattern):
    shop.repo.git("config", "fault.fixPattern", pattern)

    done = shop.repo.fault("fixes")

    assert done.returncode == 3
    assert "fault.fixPattern" in done.stderr


def test_earlier_moments_are_judged_as_if_nothing_had_followed(shop):
    fix = shop.change(FIX)
    shop.repo.git("revert", "--no-edit", fix)
    shop.branch("topic", "Update Till.java", merge=f"Merge pull request #7 from a/topic\n\n{FIX}")
    shop.change(FIX, "Shelf")
    project = Project.open(shop.repo.root)
    past = project.past("HEAD")

    for position in range(past.moment.position + 1):
        moment = past.moment.back_at(position)
        alone = project.past(moment.commit_id)
        assert past.fixes.fixes(moment) == alone.fixes.fixes(alone.moment)
        assert past.fixes.likelihoods(moment).tolist() == alone.fixes.likelihoods(alone.moment).tolist()


def test_only_new_commits_are_read_and_the_result_is_that_of_an_empty_cache(shop, monkeypatch):
    shop.change(FIX)
    shop.fixes()
    new, asked, real = shop.change("Fix a leak", "Till"), [], evidence.messages
    monkeypatch.setattr(evidence, "messages", lambda repo, commits: asked.extend(commits) or real(repo, commits))

    assert Project.open(shop.repo.root).past("HEAD").fixes
    assert asked == [new]
    warm = shop.fixes()
    shutil.rmtree(shop.repo.root / ".git" / "fault")
    assert shop.fixes() == warm


@given(st.text(alphabet='aZ9 \n"#-:/*.@(é') | st.text())
def test_any_message_can_be_weighed(text):
    for is_merge in (False, True):
        for start in ("", 'Revert "', "Merge branch '", "Merge pull request #1 from a/"):
            assert shipped_classifier().score_messages([parse_message(start + text, is_merge=is_merge)]).shape == (1,)


@given(st.lists(st.lists(st.sampled_from(["Fix", "NPE", "add", "SHOP-1", "when", "qzx", "|", "\n"])).map(" ".join)))
def test_a_message_weighs_the_same_among_any_others(texts):
    said, weigh = [parse_message(text) for text in texts], shipped_classifier().score_messages

    assert weigh(said).tolist() == [weigh([one])[0] for one in said]


def test_the_terms_of_a_message_are_its_words_their_groups_and_their_neighbours():
    vocabulary = Vocabulary(["cart"])

    found = vocabulary.find(["SHOP-1 NPE\n\nCarts"])

    assert {" ".join(vocabulary.spelling(term)) for term in found.terms} == {
        *("* <id>", "* npe", "* <crash>", "* |", "* cart"),
        *("s: <id>", "s: npe", "s: <crash>", "^ npe", "^ <crash>"),
        *("<id> npe", "<id> <crash>", "npe |", "<crash> |", "| cart"),
    }


def test_names_and_ids_do_not_reach_the_classifier():
    one = "SHOP-1 Fix CartService.add()\n\nSigned-off-by: Developer <developer@example.com>"
    other = "TILL-22 Fix TillReader.read()\n"

    assert words_in_message(one) == words_in_message(other)


class Graph:
    older_commits = 0

    def __init__(self, parents):
        self.parents, self.ids = parents.__getitem__, parents
        self.first_parents = [own[0] if own else NONE for own in parents]
        self.other_parents = {commit: own[1:] for commit, own in enumerate(parents) if own[1:]}

    def ancestors(self, commit):
        return {commit}.union(*map(self.ancestors, self.parents(commit)))


@given(st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=3), max_size=12))
def test_a_merge_brings_in_what_its_first_parent_lacks(choices):
    graph = Graph([[], *(list(dict.fromkeys(n % row for n in picks)) for row, picks in enumerate(choices, 1))])

    for commit in range(1, len(choices) + 1):
        expected = graph.ancestors(commit) - graph.ancestors(graph.parents(commit)[0]) - {commit}
        assert sorted(relations.merged_by(graph, commit)) == sorted(expected)
    moment, known = Moment.of(graph, len(choices)), graph.ancestors(len(choices))
    for commit in known:
        assert {one for one in known if relations.precedes(moment, one, commit)} == graph.ancestors(commit)
