from itertools import product

import numpy as np
import pytest
from builder import RepoBuilder
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sample_history import rounded, sample_features

import gitfault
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
    is_dense = density > 2.7 * expected.sum() / (statements + 0.5).sum()

    scores = score(expected, statements)

    assert np.allclose(scores[~is_dense], density[~is_dense])
    assert scores[is_dense].min(initial=np.inf) >= scores[~is_dense].max()


def like_method(number, version):
    steps = f"int sum = load(a) + {100 * (number + 1) + version}; if (sum > limit) {{ sum = clamp(sum); }} return sum;"
    return f"int step{'ABCDEF'[number]}(int a) {{ {steps} }}"


@settings(max_examples=6)
@given(st.lists(st.integers(0, 12), min_size=6, max_size=6), st.sampled_from([1, 20, 150]))
@example([12, 1, 0, 0, 0, 0], 20)
def test_of_two_like_methods_the_one_with_a_further_fix_never_scores_lower(tmp_path_factory, fixes, days):
    """Each method has the fixes of those with fewer, on the same days, and some before them."""
    repo, versions = RepoBuilder.init(tmp_path_factory.mktemp("like") / "repo"), [0] * 6
    repo.commit("Start", Steps="\n".join(map(like_method, range(6), versions)))
    for left in range(max(fixes), 0, -1):
        versions = [version + (count >= left) for version, count in zip(versions, fixes, strict=True)]
        repo.commit("Fix a wrong sum", days=days, Steps="\n".join(map(like_method, range(6), versions)))

    methods = sorted(gitfault.rank(repo.root, all=True, jobs=1).methods, key=lambda method: method.name)

    for (fewer, one), (more, other) in product(zip(fixes, methods, strict=True), repeat=2):
        if more > fewer:
            assert other.score >= one.score and other.probability >= one.probability


def test_one_more_fix_never_lowers_a_methods_risk(repo):
    others = "\n".join(like_method(number, 0) for number in range(1, 6))
    repo.commit("Start", Steps=f"{like_method(0, 0)}\n{others}", Cart=getters(30))
    repo.commit("Fix a wrong value", days=400, Cart=getters(30).replace("value1;", "value2;"))
    risks = []
    for version in range(1, 9):
        risks += [method.probability for method in gitfault.rank(repo.root, all=True).methods if method.name == "stepA"]
        repo.commit("Fix a wrong sum", days=0, Steps=f"{like_method(0, version)}\n{others}")

    assert risks == sorted(risks)
