"""The model of changes that ships with gitfault. `training/train_change_prior.py` rebuilds it."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gitfault.history.columns import Floats, Matrix, Rows
from gitfault.model.calibration import Odds
from gitfault.model.learner import Regressor, read_model, write_model

CHANGE_PRIOR_FILE = Path(__file__).with_name("prior.json")
# SZZ now and then blames a commit for a fault in a method that it did not edit. `commit_odds` take this on top.
FAULTS_OF_ANY_COMMIT = 0.005


@dataclass(frozen=True, slots=True)
class ChangePrior:
    regressor: Regressor
    fault_rate: float  # for each unit of exposure, in an average edit of an average project
    method_odds: Odds  # by the edit's expected faults and `rest_of_commit`
    commit_odds: Odds  # by the commit's expected faults alone, so that both figures give one order
    commit_scores: list[float]  # evenly spaced quantiles of the expected faults of the training projects' commits
    # Each feature's values in `training/sample_history.py` when the prior was trained. A test compares them.
    sample_features: dict[str, list[float]]

    def expected(self, features: Matrix, exposure: Floats) -> Floats:
        return self.fault_rate * exposure * np.exp(self.regressor.predict(features))

    def save(self) -> None:
        write_model(CHANGE_PRIOR_FILE, asdict(self) | {"regressor": self.regressor.as_json()})


def rest_of_commit(expected: Floats, commit: Rows) -> Floats:
    """For each edit, what its commit's other edits expect, as a multiple of its own. One fault may span several."""
    return np.maximum(np.bincount(commit, expected)[commit] / expected - 1, 0)


@cache
def shipped_change_prior() -> ChangePrior:
    parts = read_model(CHANGE_PRIOR_FILE)
    return ChangePrior(
        regressor=Regressor.from_json(parts["regressor"]),
        fault_rate=parts["fault_rate"],
        method_odds=Odds(*parts["method_odds"]),
        commit_odds=Odds(*parts["commit_odds"]),
        commit_scores=parts["commit_scores"],
        sample_features=parts["sample_features"],
    )
