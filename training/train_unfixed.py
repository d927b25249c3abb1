"""Rebuild the weights of `unfixed`, and print how they do on projects that they did not see.

    python training/train_unfixed.py CLONES WORK [PROJECT...]

CLONES holds each project of training/projects.txt as CLONES/OWNER/NAME. WORK keeps the mined histories and the
examples. Delete its .pairs files when the twins or the labels change, and its .code and .read files with them.
"""

import argparse
import csv
import json
import os
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from regression import regress
from scipy.special import expit
from unfixed_examples import Example, ProjectExamples

from gitfault.features.feature import Direction
from gitfault.git.objects import BlobReader
from gitfault.history.columns import Column, Floats, Mask, Table
from gitfault.languages import LANGUAGES
from gitfault.pipeline.project import Project
from gitfault.storage.files import replace_file
from gitfault.unfixed_copies.confidence import WEIGHTS_FILE, Weights, log_odds, shipped_weights
from gitfault.unfixed_copies.edits import MethodEdits
from gitfault.unfixed_copies.matching import MatchFeatures, find_matches
from gitfault.unfixed_copies.shortlist import Shortlist
from gitfault.unfixed_copies.statements import MethodCode
from gitfault.unfixed_copies.twins import PairFeatures

FLAGGED = 0.06  # the share of fixes that get a finding. Larger projects have more, and should stay under a tenth.
PAIRS_FOR_EACH_FIX = {"shortlist_limit": 5, "lead_limit": 1, "quick_limit": 0.1}
SIBLING_DISCOUNT = 1  # in log-odds
RIDGE = 2
RIDGE_OF_CORRECTION = 6
FOLDS = 4
LABELS_FILE = Path(__file__).with_name("unfixed_labels.csv")
KEYWORDS = frozenset().union(*(language.keywords for language in LANGUAGES))
FEATURES = (*PairFeatures._fields, "place_on_shortlist", *MatchFeatures._fields)
# Features whose direction is plain, and must not be turned round by noise in the labels
RAISING = frozenset(
    b"""removed_clauses neighbours dropped_calls shared_clauses share_of_clauses shared_calls share_of_calls same_name
    same_structure shared_writers last_changed_together same_folder matched share_matched has_expression
    variables_agree context same_before same_after share_of_hunk share_of_hunks likeness same_source
    inserted_in_context inserted_between""".decode().split()
)
LOWERING = frozenset(
    b"""added_clauses twin_was_edited moves_code edit_size commit_size place_on_shortlist missing_variables
    new_variables needs_own_members needs_new_members twin_has_words named_for_old named_for_new""".decode().split()
)

_Result = TypeVar("_Result")


class Matches(Table):
    """A row for each match in the examples' shortlists."""

    example = Column(np.int32)
    twin = Column(np.int32)
    is_missed = Column(np.bool_)
    was_read = Column(np.bool_)
    weight = Column(np.float64)
    features = Column(np.float64, width=len(FEATURES))


def weights_of(example: Example, is_missed: Mask) -> Floats:
    """A fix with many copies must not outweigh the others. An edit that was taken back is too easy to find."""
    missed = (0.15 if example.edit_taken_back else 1) / max(is_missed.sum(), 1) ** 0.7
    return np.where(is_missed, missed, 1 if example.is_sampled else 0.15)


def fit(features: Floats, names: tuple[str, ...], is_missed: Mask, weights: Floats) -> Floats:
    """Return the slopes of a logistic regression."""
    directions = [
        Direction.RAISES if name in RAISING else Direction.LOWERS if name in LOWERING else Direction.EITHER
        for name in names
    ]
    offsets = np.full(len(features), np.log(weights @ is_missed / weights.sum()))
    inputs = centred(features)
    return regress(inputs, is_missed, weights, offsets, ridge=RIDGE, directions=directions, logistic=True)[1:]


def centred(features: Floats) -> Floats:
    """Also put a constant in front."""
    return np.column_stack([np.ones(len(features)), features - features.mean(axis=0)])


def by_name(names: tuple[str, ...], slopes: Floats) -> dict[str, float]:
    return dict(zip(names, slopes.round(3).tolist(), strict=True))


def fit_shortlist(examples: list[Example]) -> Weights:
    labels = [np.array(example.labels(example.pairs), bool) for example in examples]
    features = np.concatenate([example.pairs.features for example in examples])
    weights = np.concatenate([*map(weights_of, examples, labels)])
    slopes = by_name(PairFeatures._fields, fit(features, PairFeatures._fields, np.concatenate(labels), weights))
    sampled = [example.pairs.features for example in examples if example.is_sampled]
    scores = -np.sort(-log_odds(np.concatenate(sampled), PairFeatures._fields, slopes))
    limits: dict[str, Any] = {
        name: round(float(scores[int(pairs * len(sampled))]), 3) for name, pairs in PAIRS_FOR_EACH_FIX.items()
    }
    return replace(shipped_weights(), shortlist=slopes, **limits)


def find_all_matches(examples: list[Example], shortlists: list[Shortlist]) -> Matches:
    code = lru_cache(1000)(lambda stored: MethodCode.read(stored.key, stored.clauses, KEYWORDS, stored.file_text))
    edits = lru_cache(100)(lambda old, new: MethodEdits(code(old), code(new)))
    rows: list[Mapping[str, object]] = []
    for number, (example, shortlist) in enumerate(zip(examples, shortlists, strict=True)):
        pairs, is_missed = shortlist.pairs, np.array(example.labels(shortlist.pairs), bool)
        weights = weights_of(example, is_missed)
        for row, pair in enumerate(zip(pairs.changes.tolist(), pairs.twins.tolist(), strict=True)):
            if pair not in example.code:
                continue
            old, new, twin = example.code[pair]
            found = find_matches(edits(old, new), code(twin))
            rows += (
                {
                    "example": number,
                    "twin": pair[1],
                    "is_missed": is_missed[row],
                    "was_read": example.read_pair is not None,
                    "weight": (1 if example.read_pair else weights[row]) / len(found),
                    "features": [*pairs.features[row], np.log1p(shortlist.places[row]), *match.features],
                }
                for match in found
            )
    return Matches.from_rows(rows)


def fit_matches(matches: Matches) -> tuple[Floats, float]:
    """Learn from repeated edits, and correct that by the findings that were read. Return slopes and an intercept."""
    repeats, read = matches.where(~matches.was_read), matches.where(matches.was_read)
    slopes = fit(repeats.features, FEATURES, repeats.is_missed, repeats.weight)
    read = best_of_each_example(read, read.features @ slopes)
    scores, ones = read.features @ slopes, np.ones(len(read))
    inputs, offsets = centred(read.features), scores - scores.mean()
    constant, *corrections = regress(inputs, read.is_missed, ones, offsets, ridge=RIDGE_OF_CORRECTION, logistic=True)
    slopes = slopes + corrections
    for column, name in enumerate(FEATURES):
        slopes[column] = np.clip(slopes[column], 0 if name in RAISING else None, 0 if name in LOWERING else np.inf)
    return slopes, constant - float((read.features @ slopes).mean())


def best_of_each_example(matches: Matches, scores: Floats) -> Matches:
    best_first = np.argsort(-scores)
    return matches.take(best_first[np.unique(matches.example[best_first], return_index=True)[1]])


def best_scores(examples: list[Example], matches: Matches, scores: Floats) -> Floats:
    best = np.full(len(examples), -99.0)
    np.maximum.at(best, matches.example, scores)
    return best


def limit_for(flagged: float, examples: list[Example], matches: Matches, scores: Floats) -> float:
    sampled = [example.is_sampled for example in examples]
    return float(np.quantile(best_scores(examples, matches, scores)[sampled], 1 - flagged))


def judge(examples: list[Example], matches: Matches, scores: Floats) -> None:
    best = best_scores(examples, matches, scores)
    for flagged in (0.04, FLAGGED, 0.08, 0.1, 0.15):
        limit = limit_for(flagged, examples, matches, scores)
        right = matches.where(
            matches.is_missed & (best[matches.example] >= limit) & (scores >= limit - SIBLING_DISCOUNT)
        )
        found = set(zip(right.example.tolist(), right.twin.tolist(), strict=True))
        repeated: list[float] = []
        taken_back: list[float] = []
        for number, example in enumerate(examples):
            if example.missed and not example.read_pair:
                recall = float(np.mean([(number, twin) in found for twin in {twin for _, twin in example.missed}]))
                (taken_back if example.edit_taken_back else repeated).append(recall)
        print(
            f"flagged {flagged:.3f}: recall {np.mean(repeated):.3f} of {len(repeated)} repeated fixes, "
            f"{np.mean(taken_back):.3f} of {len(taken_back)} edits taken back"
        )
    read = [number for number, example in enumerate(examples) if example.read_pair]
    for quarter in np.array_split(sorted(read, key=lambda number: -best[number]), 4):
        faults = sum(bool(examples[number].missed) for number in quarter)
        print(
            f"confidence {expit(best[quarter]).mean():.2f}: {faults} faults in {len(quarter)} findings that were read"
        )


def fit_confidence(examples: list[Example], matches: Matches, weights: Weights) -> Weights:
    projects = sorted({example.project for example in examples})
    folds = np.array([projects.index(example.project) % FOLDS for example in examples])[matches.example]
    unseen = np.zeros(len(matches))
    for fold in range(FOLDS):
        slopes, intercept = fit_matches(matches.where(folds != fold))
        unseen[folds == fold] = matches.features[folds == fold] @ slopes + intercept
    judge(examples, matches, unseen)

    slopes, intercept = fit_matches(matches)
    limit, named = (
        limit_for(FLAGGED, examples, matches, matches.features @ slopes + intercept),
        by_name(FEATURES, slopes),
    )
    return replace(
        weights,
        pair={name: named[name] for name in PairFeatures._fields},
        place_on_shortlist=named["place_on_shortlist"],
        match={name: named[name] for name in MatchFeatures._fields},
        intercept=round(float(intercept), 3),
        finding_limit=round(limit, 3),
        sibling_limit=round(limit - SIBLING_DISCOUNT, 3),
    )


@contextmanager
def opened(clones: Path, work: Path, name: str) -> Iterator[ProjectExamples]:
    os.environ["GITFAULT_CACHE"] = str(work / name.partition("/")[2])
    project = Project.open(clones / name)
    with BlobReader(project.repo) as blobs:
        yield ProjectExamples(name, project, blobs)


def kept(file: Path, make: Callable[[str], _Result], project: str) -> _Result:
    if not file.exists():
        print(f"making {file.name}", flush=True)
        replace_file(file, pickle.dumps(make(project)))
    return pickle.loads(file.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("projects", nargs="*", default=Path(__file__).with_name("projects.txt").read_text().split())
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    labels = list(csv.DictReader(LABELS_FILE.read_text().splitlines()))

    def with_pairs(name: str) -> list[Example]:
        with opened(args.clones, args.work, name) as project:
            return project.examples()

    def with_code(name: str) -> list[tuple[Example, Shortlist]]:
        with opened(args.clones, args.work, name) as project:
            return [(example, project.add_code(example, weights)) for example in paired[name]]

    def with_labels(name: str) -> list[tuple[Example, Shortlist]]:
        with opened(args.clones, args.work, name) as project:
            read = [project.read_finding(label) for label in labels if label["project"] == name]
            return [(example, project.add_code(example, weights)) for example in read]

    files = {name: args.work / name.replace("/", "+") for name in args.projects}
    paired = {name: kept(Path(f"{file}.pairs"), with_pairs, name) for name, file in files.items()}
    weights = fit_shortlist([example for examples in paired.values() for example in examples])
    shortlisted = [row for name, file in files.items() for row in kept(Path(f"{file}.code"), with_code, name)]
    for name in dict.fromkeys(label["project"] for label in labels):
        shortlisted += kept(args.work / f"{name.replace('/', '+')}.read", with_labels, name)
    examples, shortlists = [example for example, _ in shortlisted], [shortlist for _, shortlist in shortlisted]
    weights = fit_confidence(examples, find_all_matches(examples, shortlists), weights)
    replace_file(WEIGHTS_FILE, json.dumps(asdict(weights), indent=1).encode() + b"\n")


if __name__ == "__main__":
    main()
