"""Where a commit gives one method's name to another, each history follows its body."""

import pytest

import gitfault

BODIES = {
    "sum": "int sum = 0; for (int item : items) { sum += item; } return sum;",
    "tax": "if (items.length == 0) { throw empty(); } long tax = items[0] * 2L; log(tax); return (int) tax;",
    "edited tax": "if (items.length == 0) { throw empty(); } long tax = items[0] * 3L; log(tax); return (int) tax;",
    "count": "int count = items.length; check(count); return count;",
    "other": "reset(); load(items); return 7;",
    "call of c": "return c(items);",
    "call of d": "return d(items);",
}


def methods(**bodies):
    return "\n".join(f"int {name}(int[] items) {{ {BODIES[body]} }}" for name, body in bodies.items())


def ids(repo, at):
    return {method.name: method.id for method in gitfault.rank(repo.root, at=at, all=True, budget=1).methods}


@pytest.mark.parametrize(
    ("after", "former_names"),
    [
        ({"b": "sum", "c": "tax", "z": "count"}, {"b": "a", "c": "b", "z": "z"}),
        ({"b": "sum", "c": "edited tax", "z": "count"}, {"b": "a", "c": "b", "z": "z"}),
        ({"b": "sum", "z": "tax", "a": "count"}, {"b": "a", "z": "b", "a": "z"}),
        ({"a": "sum", "b": "other", "c": "tax"}, {"a": "a", "b": None, "c": "b"}),
        ({"b": "sum", "z": "count"}, {"b": "a", "z": "z"}),
        ({"a": "sum", "b": "call of c", "c": "tax"}, {"a": "a", "b": "b", "c": None}),
        ({"b": "call of c", "c": "call of d", "d": "tax"}, {"b": "b", "c": None, "d": None}),
    ],
    ids=[
        "chain",
        "chain with an edit",
        "rotation",
        "name reused",
        "name taken over",
        "extracted, not renamed",
        "extracted twice",
    ],
)
def test_history_follows_the_body(repo, after, former_names):
    repo.commit("Add prices", Price=methods(a="sum", b="tax", z="count"))
    repo.commit("Rename", Price=methods(**after))

    name_before = {method_id: name for name, method_id in ids(repo, "HEAD~").items()}
    assert {name: name_before.get(method_id) for name, method_id in ids(repo, "HEAD").items()} == former_names
