import shlex
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitfault.cli import failures
from gitfault.cli.options import rejoined
from gitfault.errors import GitfaultError, InputError, UsageError
from gitfault.git.repository import Repository
from gitfault.history.method import Method
from gitfault.review.targets import find_all, find_one


def method(id, class_name, signature, start, path="core/src/shop/Cart.java"):
    return Method(id, path, class_name, signature.partition("(")[0], signature, start, start + 4, 3, "")


KOTLIN_PATH = "core/src/shop/Bag.kt"
METHODS = [
    method("new", "shop.Cart", "Cart()", 5),
    method("add", "shop.Cart", "add(int)", 10),
    method("add many", "shop.Cart", "add(List, String...)", 20),
    method("last", "shop.Cart", "last()", 30),
    method("price", "shop.Cart.Item", "price(Map.Entry, byte[][])", 40),
    method("static", "shop.Cart", "<static-initializer>()", 50),
    method("field", "shop.Cart", "ORDER.<initializer>()", 60),
    method("top", "shop.BagKt", "weigh(Bag)", 5, KOTLIN_PATH),
    method("total", "shop.Bag", "total(Int)", 10, KOTLIN_PATH),
    method("lazy", "shop.Bag", "size.<initializer>()", 20, KOTLIN_PATH),
    method("getter", "shop.Bag", "getColour()", 30, KOTLIN_PATH),
    method("init", "shop.Bag", "<initializer>()", 40, KOTLIN_PATH),
    method("factory", "shop.Bag.Companion", "of one(Int)", 50, KOTLIN_PATH),
    method("core pay", "shop.Till", "pay()", 5, "core/src/shop/Till.java"),
    method("web pay", "shop.Till", "pay()", 5, "web app/src/shop/Till.java"),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    return Repository(folder, "", folder, folder, False, False, {})


@pytest.mark.parametrize(
    ("target", "id"),
    [
        ("core/src/shop/Cart.java:34", "last"),
        ("./core/src/shop/Cart.java:30:7", "last"),
        ("Cart.java:12", "add"),
        ("Cart.last", "last"),
        ("shop.Cart#last", "last"),
        ("Cart::last", "last"),
        ("last", "last"),
        ("Cart.Cart", "new"),
        ("Cart.add(int)", "add"),
        ("shop.Cart#add(final int count)", "add"),
        ("shop.Cart#add(java.util.List<Map<A, B>>,String[])", "add many"),
        ("Item.price(Entry<K, V> entry, byte[][] raw)", "price"),
        ("shop.Cart$Item#price", "price"),
        ("\tat shop.Cart.add(Cart.java:21)", "add many"),
        ("at shop.Cart.last(Cart.java:11)", "last"),
        ("at app//shop.Cart.<init>(Cart.java:6) ~[shop.jar:1.0]", "new"),
        ("at shop@1.2/shop.Cart.lambda$add$0(Cart.java:12)", "add"),
        ("at shop.Cart$1.run(Cart.java:32)", "last"),
        ("shop.Cart$Item.price(Unknown Source)", "price"),
        ("at shop.Cart.<clinit>(Cart.java:51)", "static"),
        ("at shop.Cart.lambda$static$0(Cart.java:61)", "field"),
        ("shop.Cart#ORDER.<initializer>()", "field"),
        ("Cart.ORDER.<initializer>", "field"),
        ("Cart.ORDER", "field"),
        ("Cart.<static-initializer>", "static"),
        ("BagKt.weigh", "top"),
        ("Bag.kt:11", "total"),
        ("Bag.colour", "getter"),
        ("Bag$total$1.invoke", "total"),
        ("shop.Bag.Companion#of one(Int)", "factory"),
        ("at shop.BagKt.weigh$default(Bag.kt:5)", "top"),
        ("at shop.BagKt__PartKt.weigh(Bag.kt:5)", "top"),
        ("at shop.Bag$total$1$2.invokeSuspend(Bag.kt:12)", "total"),
        ("at shop.Bag$total$$inlined$map$1.emit(Emitters.kt:223)", "total"),
        ("at shop.Bag.total$lambda$0(Bag.kt:12)", "total"),
        ("at shop.Bag.total-Ab3x$core(Bag.kt:12)", "total"),
        ("at shop.Bag.access$total(Bag.kt:1)", "total"),
        ("at shop.Bag$DefaultImpls.total(Bag.kt:12)", "total"),
        ("at shop.Bag$size$2.invoke(Bag.kt:21)", "lazy"),
        ("at shop.Bag.size_delegate$lambda$0(Bag.kt:21)", "lazy"),
        ("at shop.Bag.<init>(Bag.kt:41)", "init"),
        ("at shop.Bag$Companion.of one(Bag.kt:51)", "factory"),
    ],
)
def test_each_form_of_target_finds_its_method(root, target, id):
    assert find_one(target, METHODS, root).id == id


def test_a_path_is_read_from_the_current_folder(root):
    inside = replace(root, prefix="core/src/")

    assert find_one("shop/Till.java:6", METHODS, inside).id == "core pay"
    assert find_one("../../web app/src/shop/Till.java:6", METHODS, inside).id == "web pay"
    assert find_one(f"{root.root}/core/src/shop/Till.java:6", METHODS, inside).id == "core pay"


@pytest.mark.parametrize(("target", "ids"), [("Cart.add", ["add", "add many"]), ("Till.pay", ["core pay", "web pay"])])
def test_several_matches_are_listed_so_that_they_can_be_pasted_back(capfd, root, target, ids):
    with pytest.raises(UsageError) as refusal:
        find_one(target, METHODS, root)
    assert failures.report(refusal.value) == 2
    listed = capfd.readouterr().err.splitlines()[1:-1]

    assert [find_one(shlex.split(line)[0], METHODS, root).id for line in listed] == ids
    assert [find_one(line, METHODS, root).id for line in listed] == ids


@pytest.mark.parametrize(("target", "hint"), [("Cart.lsat", "Cart.last"), ("Cart.java:36", "Cart.java:30")])
def test_a_miss_points_to_what_is_near(root, target, hint):
    with pytest.raises(InputError) as refusal:
        find_one(target, METHODS, root)
    assert hint in refusal.value.hint


def test_a_class_or_a_file_stands_for_its_methods(root):
    assert [found.id for found in find_all("Cart", METHODS, root)] == [
        "new",
        "add",
        "add many",
        "last",
        "price",
        "static",
        "field",
    ]
    assert len(find_all("core/src/shop/Cart.java", METHODS, root)) == 7
    with pytest.raises(UsageError, match="several classes"):
        find_all("Till", METHODS, root)


def test_words_that_the_shell_split_are_joined_again():
    words = ["at", "a.B.c(B.java:1)", "~[b.jar]", "B#d(int,", "int)", "B.e"]
    assert rejoined(words) == ["at a.B.c(B.java:1) ~[b.jar]", "B#d(int, int)", "B.e"]


@given(st.lists(st.sampled_from([*"().:#$<>,/ '\n\0", "at ", "Cart", "add", "lambda$", ".java", "12", ".."])))
def test_no_target_crashes(root, pieces):
    try:
        assert set(find_all("".join(pieces), METHODS, root)) <= set(METHODS)
    except GitfaultError as refusal:
        assert refusal.hint
