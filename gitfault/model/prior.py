"""The model of methods that ships with gitfault, learned from other projects. `training/train_prior.py` rebuilds it."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.model.calibration import Calibration
from gitfault.model.learner import Regressor, read_model, write_model

PRIOR_FILE = Path(__file__).with_name("prior.json")


@dataclass(frozen=True, slots=True)
class Prior:
    regressor: Regressor  # of the faults for each statement
    calibration: Calibration
    root_commits: list[str]  # of the projects that it learned from
    # Each feature's values in `training/sample_history.py` when the prior was trained. A test compares them.
    sample_features: dict[str, list[float]]

    def saw_project(self, moment: Moment) -> bool:
        """A backtest on a project that the prior learned from looks too good, and must say so."""
        return not set(self.root_commits).isdisjoint(root_commits(moment))

    def save(self) -> None:
        write_model(PRIOR_FILE, asdict(self) | {"regressor": self.regressor.as_json()})


@cache
def shipped_prior() -> Prior:
    parts = read_model(PRIOR_FILE)
    regressor, calibration = Regressor.from_json(parts["regressor"]), Calibration.from_json(parts["calibration"])
    return Prior(regressor, calibration, parts["root_commits"], parts["sample_features"])


def root_commits(moment: Moment) -> list[str]:
    history = moment.history
    return [history.ids[root] for root in np.flatnonzero(moment.known & (history.commits.parent == NONE))]
