import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_history import rounded, sample_features

from gitfault.model.prior import shipped_prior
from gitfault.model.scoring import score

INTRICATE = """
    int parse(String text, int from) {
        int depth = 0;
        for (int at = from; at < text.length() - 1; at++) {
            if (text.charAt(at) == '(' && !escaped(text, at - 1)) { depth++; }
            else if (closes(text, at) && --depth == %d) { return at - from; }
        }
        return -1;
    }"""


def getters(count):
    return "\n".join(f"int get{number}() {{ return value{number}; }}" for number in range(count))


def test_the_prior_was_trained_on_todays_features():
    """If this fails, a feature has changed: run training/train_prior.py."""
    trained_on, features = shipped_prior().sample_features, sample_features()

    assert list(trained_on) == [feature.name for feature in features]
    assert shipped_prior().regressor.directions == [feature.direction for feature in features]
    for name, values in rounded(features).items():
        assert any(values), f"the sample history says nothing about {name}"
        assert values == pytest.approx(trained_on[name], rel=1e-3, abs=2e-4), name


def test_a_lone_method_without_a_past_has_a_small_risk(repo):
    repo.commit("Start", Cart="int size() { return 1; }")

    (method,) = repo.fault_json("rank", "--all")["methods"]

    assert 0 < method["probability"] < 0.06


def test_without_fixes_the_prior_puts_intricate_and_changing_code_first(repo):
    repo.commit("Start", Cart=getters(30), Reader=INTRICATE % 0, Scanner=INTRICATE % 1)
    for depth in range(2, 6):
        repo.commit("Support deeper nesting", Reader=INTRICATE % depth, days=45)

    first, second, *rest = repo.fault_json("rank", "--all")["methods"]

    assert (first["class"], second["class"]) == ("shop.Reader", "shop.Scanner")
    assert first["probability"] > 3 * max(method["probability"] for method in rest)


@given(st.lists(st.tuples(st.floats(1e-4, 1), st.integers(1, 300)), min_size=1, max_size=60))
def test_the_bonus_for_size_reorders_only_the_densest_methods(methods):
    expected, statements = map(np.array, zip(*methods, strict=True))
    density = expected / (statements + 0.5)
    is_dense = density > 3 * expected.sum() / (statements + 0.5).sum()

    scores = score(expected, statements)

    assert np.allclose(scores[~is_dense], density[~is_dense])
    assert scores[is_dense].min(initial=np.inf) >= scores[~is_dense].max()
