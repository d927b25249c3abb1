import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitfault.auditing.answers import read_answer
from gitfault.auditing.reading import Reading
from gitfault.auditing.trust import adjusted, evidence, measure_trust, odds_factors


def weights_of(skill, pairs, trials=200):
    """`skill` is how many standard deviations higher the faulty controls are rated."""
    random = np.random.default_rng(1)
    return np.array(
        [measure_trust(random.normal(skill, 1, pairs), random.normal(0, 1, pairs)).weight for _ in range(trials)]
    )


def test_the_weight_grows_with_skill_and_with_the_number_of_controls():
    guessing, good, better_known, perfect = (weights_of(*reader) for reader in ((0, 40), (1, 40), (1, 100), (6, 40)))
    assert np.mean(guessing == 0) > 0.95 and np.mean(good > 0) > 0.95
    assert 0.6 < good.mean() < better_known.mean() < 1 and perfect.min() > 1.5
    assert measure_trust(np.zeros(8), np.ones(8)).weight == 0 < measure_trust(np.zeros(1), np.ones(1)).weight


def test_risk_stays_calibrated_when_ratings_also_follow_size():
    random = np.random.default_rng(1)
    statements = random.integers(1, 60, 40_000)
    probability = 0.003 * statements
    is_faulty = random.random(len(statements)) < probability
    log_odds = 0.6 * (random.normal(size=len(statements)) + is_faulty + np.log(statements)) - 2.5
    reference = statements + 1.0
    found = evidence(np.rint(100 / (1 + np.exp(-log_odds))).astype(int), statements, reference)
    faulty = np.flatnonzero(is_faulty)[:500]
    sound = [random.choice(np.flatnonzero(~is_faulty & (statements == size))) for size in statements[faulty]]

    factors = odds_factors(found, measure_trust(found[faulty], found[sound]).weight, reference)
    risk = adjusted(probability, probability, factors)[1]

    for band in np.array_split(np.argsort(risk), 4):
        assert risk[band].mean() == pytest.approx(is_faulty[band].mean(), rel=0.3)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"rating": 70, "fault": "Too\\n  far.", "line": 3', Reading(70, "Too far.", 3)),
        ('"rating": "69.8", "fault": "None", "line": 3', Reading(70)),
        ('"rating": 0, "fault": {"a": 1}', Reading(0)),
        ('"rating": 5, "fault": "x", "line": -2', Reading(5, "x")),
        *((f'"rating": {rating}', None) for rating in ("101", "-1", "true", "null", "NaN", "1e999", '"high"', "[5]")),
    ],
)
def test_an_entry_is_checked(entry, expected):
    answer = f'A draft: {{"id": "other", "rating": 1}} {{"methods": [{{"id": "a", {entry}}}, {{"id": "b", "rat'
    assert read_answer(answer, {"a", "b"}) == ({"a": expected} if expected else {})


_VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)


@given(
    st.text(),
    st.fixed_dictionaries({"id": st.just("a") | _VALUES, "rating": _VALUES, "fault": _VALUES, "line": _VALUES}),
)
def test_no_answer_gives_an_invalid_reading(prose, entry):
    for reading in read_answer(prose + json.dumps({"methods": [entry]}) + '{"a":' * 20, {"a"}).values():
        assert 0 <= reading.rating <= 100 and (reading.line is None or reading.line >= 0)
        assert reading.fault is None or ("\n" not in reading.fault and 0 < len(reading.fault) <= 300)
