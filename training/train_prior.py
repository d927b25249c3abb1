"""Rebuild the prior of methods that ships with gitfault, and print how it does on projects that it did not see.

    python training/train_prior.py CLONES WORK [--compare]

CLONES holds each project of training/projects.txt as CLONES/OWNER/NAME. WORK keeps the examples between runs.
"""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from prior_examples import load_project, project_names
from prior_fitting import (
    FEWEST_FIXES,
    UnseenYear,
    YearsByProject,
    expected_faults,
    fit_calibration,
    fit_prior,
    forecast_unseen,
)
from sample_history import rounded, sample_features

from gitfault.features.feature import Feature, Topic
from gitfault.model import evaluation
from gitfault.model.calibration import Calibration
from gitfault.model.prior import Prior
from gitfault.model.scoring import score

FAMILIES = {
    "its own fixes and changes": (Topic.OWN_FIXES, Topic.OWN_CHANGES),
    "the age of its lines": (Topic.AGE,),
    "its file and package": (Topic.FILE_FIXES, Topic.FILE_CHANGES, Topic.PACKAGE),
    "its code": (Topic.BRANCHING, Topic.CONTENT, Topic.COMMENTS),
    "its uniqueness": (Topic.UNIQUENESS,),
    "methods that resemble it": (Topic.RESEMBLANCE,),
    "its neighbours": (Topic.NEIGHBOURS,),
}


def figures_of(unseen: UnseenYear, calibration: Calibration) -> dict[str, float]:
    year, expected = unseen.examples, expected_faults(unseen, calibration)
    order = np.lexsort((year.statements, -score(expected, year.statements, year.weights)))
    weights = year.weights[order]

    def running(amounts: np.ndarray) -> np.ndarray:
        return np.append(0, np.cumsum(amounts[order] * weights))

    read, found, promised = (running(column) for column in (year.statements, year.faults, expected))
    return {
        "found@5": np.interp(0.05 * read[-1], read, found) / found[-1],
        "promised@5": np.interp(0.05 * read[-1], read, promised) / promised[-1],
        "found@20": np.interp(0.2 * read[-1], read, found) / found[-1],
        "hit@20": np.interp(20, running(np.ones(len(order))), running(year.faults > 0)) / 20,
    }


def show_figures(title: str, unseen: Iterable[UnseenYear], calibration: Calibration) -> None:
    results = [figures_of(one, calibration) for one in unseen if one.examples.fixes >= FEWEST_FIXES]
    means = "  ".join(f"{name} {np.mean([result[name] for result in results]):.3f}" for name in results[0])
    print(f"{title:38}{means}  ({len(results)} years)", flush=True)


def show_calibration(unseen: list[UnseenYear], calibration: Calibration) -> None:
    """Each year is judged as the product would judge it: adapted to the year before."""
    chances = []
    for last, one in zip([unseen[-1], *unseen], unseen, strict=False):
        can_adapt = last.project == one.project and last.examples.fixes
        adapted = calibration.adapted(last.examples, last.log_density) if can_adapt else calibration
        chances.append(adapted.probability(expected_faults(one, adapted), one.examples.statements))
    chance = np.concatenate(chances)
    faulty = np.concatenate([one.examples.faults > 0 for one in unseen])
    weights = np.concatenate([one.examples.weights for one in unseen])
    bands = np.digitize(chance, evaluation.CALIBRATION_EDGES)
    for band in np.unique(bands):
        rows = bands == band
        predicted, observed = (np.average(column[rows], weights=weights[rows]) for column in (chance, faulty))
        print(f"risk {predicted:.4f}  fixed {observed:.4f}  of {weights[rows].sum():,.0f} methods")


def compare_families(years: YearsByProject, features: list[Feature], calibration: Calibration) -> None:
    def without(topics: Iterable[Topic]) -> Iterable[UnseenYear]:
        kept = [column for column, feature in enumerate(features) if feature.topic not in topics]
        fewer = {name: [replace(one, features=one.features[:, kept]) for one in own] for name, own in years.items()}
        directions = [int(features[column].direction) for column in kept]
        return forecast_unseen(fewer, directions, with_trees=False, with_own_trees=False)

    show_figures("the prior's linear part alone", without(()), calibration)
    for family, topics in FAMILIES.items():
        show_figures(f"  without {family}", without(topics), calibration)


def train(clones: Iterable[Path], work: Path, *, compare: bool = False) -> Prior:
    projects = {clone.name: load_project(clone, work) for clone in clones}
    years = {name: project.years for name, project in projects.items()}
    features = sample_features()
    directions = [int(feature.direction) for feature in features]

    unseen = list(forecast_unseen(years, directions))
    calibration = fit_calibration(unseen)
    show_figures("the prior and the project's own trees", unseen, calibration)
    show_calibration(unseen, calibration)
    if compare:
        compare_families(years, features, calibration)
    roots = sorted(root for project in projects.values() for root in project.root_commits)
    return Prior(fit_prior(years, directions), calibration, roots, rounded(features))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--compare", action="store_true", help="also show what each family of features adds")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    train([args.clones / name for name in project_names()], args.work, compare=args.compare).save()


if __name__ == "__main__":
    main()
