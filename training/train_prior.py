"""Rebuild the prior that ships with gitfault, and print how it does on projects that it did not see.

    python training/train_prior.py CLONES WORK [--compare]

CLONES holds each project of training/projects.txt as CLONES/OWNER/NAME. WORK keeps the mined histories and tables.
"""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from prior_examples import Corpus, gather
from prior_fitting import FEWEST_FIXES, fit_calibration, fit_prior, forecasts

from gitfault.history.columns import Floats
from gitfault.model import evaluation as scores
from gitfault.model.calibration import Calibration
from gitfault.model.examples import Examples
from gitfault.model.scoring import score

Forecasts = list[tuple[str, Examples, Floats]]
FAMILIES = {
    "its own fixes and changes": ("own fixes", "own changes"),
    "the age of its lines": ("age",),
    "its file and package": ("file fixes", "file changes", "package"),
    "its code": ("branching", "content", "comments"),
    "its uniqueness": ("uniqueness",),
    "methods that resemble it": ("resemblance",),
    "its neighbours": ("neighbours",),
}


def judge(name: str, unseen: Forecasts, calibration: Calibration) -> None:
    results = []
    for _, year, density in unseen:
        if year.fixes >= FEWEST_FIXES:
            expected = calibration.expected(density, year.statements, year.fix_pace, year.weights)
            order = scores.rank_order(score(expected, year.statements, year.weights), year.statements)
            sizes, faults, weights = (column[order] for column in (year.statements, year.faults, year.weights))
            curve, best = (
                make(sizes * weights, faults * weights) for make in (scores.effort_curve, scores.optimal_curve)
            )
            promise = scores.effort_curve(sizes * weights, expected[order] * weights)
            hits = np.interp(20, np.cumsum(weights), np.cumsum((faults > 0) * weights)) / 20
            gains = (scores.cost_effectiveness(curve, best, share) for share in (0.05, 0.2, 1))
            results.append([curve.found_at(0.05), promise.found_at(0.05), curve.found_at(0.2), *gains, hits])
    names = ("found@5", "promised", "found@20", "CE.05", "CE.20", "CE1", "hit@20")
    means = "  ".join(f"{label} {mean:.3f}" for label, mean in zip(names, np.mean(results, axis=0), strict=True))
    print(f"{name:38}{means}  ({len(results)} years)", flush=True)


def show_calibration(unseen: Forecasts, calibration: Calibration) -> None:
    """Each year is judged as the product would: adapted to the year before it."""
    rows = []
    for (last_name, last, last_density), (name, year, density) in zip([unseen[-1], *unseen], unseen, strict=False):
        adapted = calibration.adapted(last, last_density) if name == last_name and last.fixes else calibration
        expected = adapted.expected(density, year.statements, year.fix_pace, year.weights)
        rows.append((adapted.probability(expected, year.statements), year.faults > 0, year.weights))
    chance, faulty, weights = map(np.concatenate, zip(*rows, strict=True))
    band = np.digitize(chance, scores.CALIBRATION_EDGES)
    for number in np.unique(band):
        promised, came = (
            np.average(column[band == number], weights=weights[band == number]) for column in (chance, faulty)
        )
        print(f"risk {promised:.4f}  fixed {came:.4f}  of {weights[band == number].sum():,.0f} methods")


def compare(corpus: Corpus, calibration: Calibration) -> None:
    def keeping(topics: Iterable[str]) -> Forecasts:
        kept = np.isin(corpus.topics, list(topics))
        years = {name: [replace(year, table=year.table[:, kept]) for year in own] for name, own in corpus.years.items()}
        return list(forecasts(years, trees=False, local=False))

    judge("the prior alone", list(forecasts(corpus.years, local=False)), calibration)
    judge("its linear part alone", keeping(corpus.topics), calibration)
    so_far: list[str] = []
    for family, topics in FAMILIES.items():
        so_far += topics
        judge(f"  adding {family}", keeping(so_far), calibration)
    for family, topics in FAMILIES.items():
        judge(f"  without {family}", keeping(set(corpus.topics) - set(topics)), calibration)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--compare", action="store_true", help="also show what each part and each family of measures adds"
    )
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    corpus = gather(args.clones, Path(__file__).with_name("projects.txt").read_text().split(), args.work)
    unseen = list(forecasts(corpus.years))
    calibration = fit_calibration([(year, density) for _, year, density in unseen])
    prior = fit_prior(corpus.years)
    replace(prior, features=corpus.features, calibration=calibration, root_commits=corpus.root_commits).save()
    judge("the prior and the project's own trees", unseen, calibration)
    show_calibration(unseen, calibration)
    if args.compare:
        compare(corpus, calibration)


if __name__ == "__main__":
    main()
