"""Rebuild the model of changes that ships with gitfault, and print how it does on projects that it did not see.

    python training/train_change_prior.py CLONES WORK

CLONES holds each project of training/projects.txt as CLONES/OWNER/NAME. WORK keeps each project's examples: empty it
when a feature, the labels or the prior of methods change. Run it after train_prior.py, whose model gives it a feature.
"""

import argparse
import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from prior_examples import project_names
from regression import fit_linear, fit_odds, scaling_of
from sample_history import rounded, sample_change_features

from gitfault.history.columns import Floats, Mask, Numbers
from gitfault.labels.faults import HORIZON
from gitfault.labels.induced import InducedFaults
from gitfault.model.boosting import TrainingRows, boost
from gitfault.model.calibration import Odds
from gitfault.model.change.checkpoint import ChangeModel, standing_risk
from gitfault.model.change.examples import ChangeExamples, examples_between
from gitfault.model.change.prior import FAULTS_OF_ANY_COMMIT, ChangePrior, rest_of_commit
from gitfault.model.evaluation import roc_area
from gitfault.model.learner import Regressor, quarter_starts
from gitfault.model.trees import NO_TREES
from gitfault.pipeline.project import Project
from gitfault.storage.files import replace_file

FIRST_DAY = datetime(2010, 1, 1, tzinfo=UTC)
FEWEST_FAULTS = 4  # in a year that is learned from, or judged
RIDGE = 150
TREES = {
    "num_iterations": 100,
    "learning_rate": 0.08,
    "lambda_l2": 100,
    "min_data_in_leaf": 300,
    "feature_fraction": 0.3,
}
FOLDS = 3
OWN_YEARS = 2
BAND_EDGES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4)
UNCALIBRATED = Odds(0, 1, 0)

YearsByProject = dict[str, list[ChangeExamples]]  # oldest first


class Outcomes(NamedTuple):
    """Of methods, or of commits."""

    expected: Floats
    sizes: Numbers
    faulty: Mask


class UnseenYear(NamedTuple):
    project: str
    methods: Outcomes
    commits: Outcomes
    changed_lines: Floats  # of each commit
    level: float


def load_project(clone: Path, work: Path) -> list[ChangeExamples]:
    file = work / f"{clone.name}.changes.pickle"
    if not file.exists():
        replace_file(file, pickle.dumps(yearly_examples(clone)))
    years: list[ChangeExamples] = pickle.loads(file.read_bytes())
    return years


def yearly_examples(clone: Path) -> list[ChangeExamples]:
    """Only changes after which a whole year has passed. Each half of a year has its own background."""
    past = Project.open(clone).past("HEAD")
    now = past.moment
    starts = [at for at in quarter_starts(now) if FIRST_DAY.timestamp() <= now.calendar[at] <= now.time - HORIZON]
    moments = [now.back_at(position) for position in starts[::2]]
    halves = list(examples_between(past, moments, partial(standing_risk, past), InducedFaults(past, since=0)))
    return [ChangeExamples.joined(halves[start : start + 2]) for start in range(0, len(halves), 2)]


def fit_prior(years: YearsByProject, directions: list[int]) -> ChangePrior:
    """The result has no calibration yet."""
    examples = [year for project in years.values() for year in project if year.faults.sum() >= FEWEST_FAULTS]
    rows = _stacked(year.training_rows(year.exposure) for year in examples)
    linear, _ = fit_linear(scaling_of(rows.features), rows, directions, RIDGE)
    first = ChangePrior(Regressor(linear, NO_TREES, directions), 1, UNCALIBRATED, UNCALIBRATED, [0], {})
    rows = _stacked(year.training_rows(first.expected(year.features, year.exposure)) for year in examples)
    prior = replace(first, regressor=Regressor(linear, boost(rows, directions, TREES), directions))
    rates = [
        sum(year.faults.sum() for year in project) / sum(prior.expected(y.features, y.exposure).sum() for y in project)
        for project in years.values()
    ]
    return replace(prior, fault_rate=float(np.median(rates)))


def _stacked(years: Iterable[TrainingRows]) -> TrainingRows:
    """A year with many faults should count more than one with few, but not in proportion."""
    weighted = [rows._replace(weights=rows.weights * (30 / rows.targets.sum()) ** 0.5) for rows in years]
    return TrainingRows(*map(np.concatenate, zip(*weighted, strict=True)))


def judge_unseen(years: YearsByProject, directions: list[int]) -> Iterator[UnseenYear]:
    """Judge each year by a prior that never saw its project, adapted to the years before it."""
    for fold in range(FOLDS):
        left_out = list(years)[fold::FOLDS]
        prior = fit_prior({name: project for name, project in years.items() if name not in left_out}, directions)
        for name in left_out:
            for index, year in enumerate(years[name]):
                earlier = years[name][:index][-OWN_YEARS:]
                model = (
                    ChangeModel.adapted(prior, ChangeExamples.joined(earlier))
                    if earlier
                    else ChangeModel.unadapted(prior)
                )
                yield _judged(name, year, model)


def _judged(project: str, year: ChangeExamples, model: ChangeModel) -> UnseenYear:
    expected, (first, commit) = model.expected(year.features, year.exposure), year.commits()
    is_method = year.is_method
    methods = Outcomes(expected[is_method], rest_of_commit(expected, commit)[is_method], year.faults[is_method] > 0)
    commits = Outcomes(np.bincount(commit, expected).astype(float), np.zeros(len(first)), year.commit_is_faulty[first])
    lines = np.bincount(commit, year.changed_lines).astype(float)
    return UnseenYear(project, methods, commits, lines, model.level)


def joined(outcomes: Iterable[Outcomes]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*outcomes, strict=True)))


def show_figures(unseen: Sequence[UnseenYear]) -> None:
    judged = [year for year in unseen if FEWEST_FAULTS <= year.commits.faulty.sum() < len(year.commits.faulty)]
    weights = [year.commits.faulty.sum() ** 0.5 for year in judged]
    for name, scores in (
        ("the model", [year.commits.expected for year in judged]),
        ("the largest diff", [year.changed_lines for year in judged]),
    ):
        figures = [_figures(of_year, year.commits.faulty) for of_year, year in zip(scores, judged, strict=True)]
        caught, area = np.average(figures, axis=0, weights=weights)
        print(f"{name:18}faulty commits in the top tenth {caught:.3f}  ROC area {area:.3f}  ({len(judged)} years)")


def _figures(scores: Floats, faulty: Mask) -> tuple[float, float]:
    top_tenth = np.argsort(-scores, kind="stable")[: round(len(scores) / 10)]
    return faulty[top_tenth].sum() / faulty.sum(), roc_area(scores, faulty)


def show_calibration(name: str, outcomes: Outcomes, odds: Odds) -> None:
    chance = odds.probability(outcomes.expected, outcomes.sizes)
    band = np.digitize(chance, BAND_EDGES)
    for number in np.unique(band):
        predicted, observed = chance[band == number].mean(), outcomes.faulty[band == number].mean()
        print(f"risk {predicted:.4f}  faulty {observed:.4f}  of {np.count_nonzero(band == number):,} {name}")


def train(clones: Iterable[Path], work: Path) -> ChangePrior:
    years = {clone.name: found for clone in clones if (found := load_project(clone, work))}
    features = sample_change_features()
    directions = [int(feature.direction) for feature in features]
    unseen = list(judge_unseen(years, directions))
    show_figures(unseen)

    def calibrated(name: str, outcomes: Outcomes) -> Odds:
        odds = fit_odds(*outcomes, np.ones(len(outcomes.faulty)))
        show_calibration(name, outcomes, odds)
        return odds

    commits = joined(year.commits for year in unseen)
    scores = np.concatenate([year.commits.expected / year.level for year in unseen])
    return replace(
        fit_prior(years, directions),
        method_odds=calibrated("methods", joined(year.methods for year in unseen)),
        commit_odds=calibrated("commits", commits._replace(expected=commits.expected + FAULTS_OF_ANY_COMMIT)),
        commit_scores=np.quantile(scores, np.linspace(0.0025, 0.9975, 200)).round(5).tolist(),
        sample_features=rounded(features),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    train([args.clones / name for name in project_names()], args.work).save()


if __name__ == "__main__":
    main()
