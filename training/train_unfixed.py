"""Rebuild the weights of `unfixed`, and print how they do on projects that they did not see.

    python training/train_unfixed.py CLONES WORK [PROJECT...]

CLONES holds each project of training/projects.txt as CLONES/OWNER/NAME. WORK keeps the mined histories and the
examples. Delete its .pairs files when the twins or the labels change, and its .code files with them.
"""

import argparse
import json
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from regression import regress
from unfixed_examples import Example, ProjectExamples

from gitfault.api.project import Project
from gitfault.features.feature import Direction
from gitfault.git.objects import BlobReader
from gitfault.history.columns import Floats, Mask, Rows
from gitfault.languages import LANGUAGES
from gitfault.storage.files import replace_file
from gitfault.unfixed_copies.confidence import WEIGHTS_FILE, Weights, log_odds, shipped_weights
from gitfault.unfixed_copies.edits import MethodEdits
from gitfault.unfixed_copies.matching import MatchFeatures, find_matches
from gitfault.unfixed_copies.shortlist import Shortlist
from gitfault.unfixed_copies.statements import MethodCode
from gitfault.unfixed_copies.twins import PairFeatures

FLAGGED = 0.08  # the share of fixes that get a finding
PAIRS_FOR_EACH_FIX = {"shortlist_limit": 3, "lead_limit": 1, "quick_limit": 0.1}
SIBLING_DISCOUNT = 1.5  # in log-odds
RIDGE = 2
FOLDS = 4
# Most copies are never fixed, so the labels tell the order of the findings, but not how often one is right.
CONFIDENCE_AT_LIMIT = 0.4
KEYWORDS = frozenset().union(*(language.keywords for language in LANGUAGES))
# Features whose direction is plain, and must not be turned round by noise in the labels
RAISING = frozenset(
    b"""removed_clauses neighbours dropped_calls shared_clauses share_of_clauses shared_calls share_of_calls same_name
    same_structure shared_writers last_changed_together same_file same_folder matched share_matched has_expression
    variables_agree context same_before same_after share_of_hunk
    share_of_hunks likeness same_source inserted_in_context inserted_between""".decode().split()
)
LOWERING = frozenset(
    b"""added_clauses twin_was_edited moves_code edit_size commit_size place_on_shortlist missing_variables
    new_variables twin_has_words named_for_old named_for_new""".decode().split()
)


@dataclass(frozen=True)
class Matches:
    """A row for each match in the examples' shortlists."""

    example: Rows
    twin: Rows
    is_lead: Mask
    is_missed: Mask
    features: Floats
    weights: Floats

    names = (*PairFeatures._fields, "place_on_shortlist", *MatchFeatures._fields)


def weights_of(example: Example, is_missed: Mask) -> Floats:
    """A fix with many copies must not outweigh the others. An edit that was taken back is too easy to find."""
    missed = (0.15 if example.edit_taken_back else 1) / max(is_missed.sum(), 1) ** 0.7
    return np.where(is_missed, missed, 1 if example.is_sampled else 0.15)


def fit(features: Floats, names: tuple[str, ...], is_missed: Mask, weights: Floats) -> dict[str, float]:
    directions = [
        Direction.RAISES if name in RAISING else Direction.LOWERS if name in LOWERING else Direction.EITHER
        for name in names
    ]
    means = features.mean(axis=0)
    inputs = np.column_stack([np.ones(len(features)), features - means])
    offsets = np.full(len(features), np.log(weights @ is_missed / weights.sum()))
    _, *slopes = regress(inputs, is_missed, weights, offsets, ridge=RIDGE, directions=directions, logistic=True)
    return {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}


def fit_shortlist(examples: list[Example]) -> Weights:
    labels = [np.array(example.labels(example.pairs), bool) for example in examples]
    features = np.concatenate([example.pairs.features for example in examples])
    weights = np.concatenate([*map(weights_of, examples, labels)])
    slopes = fit(features, PairFeatures._fields, np.concatenate(labels), weights)
    sampled = [example.pairs.features for example in examples if example.is_sampled]
    scores = -np.sort(-log_odds(np.concatenate(sampled), PairFeatures._fields, slopes))
    limits = {name: round(float(scores[int(pairs * len(sampled))]), 3) for name, pairs in PAIRS_FOR_EACH_FIX.items()}
    return replace(shipped_weights(), shortlist=slopes, **limits)


def find_all_matches(examples: list[Example], shortlists: list[Shortlist], weights: Weights) -> Matches:
    code = lru_cache(1000)(lambda key, clauses: MethodCode.read(key, clauses, KEYWORDS))
    edits = lru_cache(100)(lambda old, new: MethodEdits(code(*old), code(*new)))
    rows = []
    for number, (example, shortlist) in enumerate(zip(examples, shortlists, strict=True)):
        pairs, is_missed = shortlist.pairs, np.array(example.labels(shortlist.pairs), bool)
        for row, (pair, weight) in enumerate(
            zip(zip(pairs.changes, pairs.twins, strict=True), weights_of(example, is_missed), strict=True)
        ):
            if pair in example.code:
                old, new, twin = example.code[pair]
                found = find_matches(edits(old, new), code(*twin))
                is_lead = shortlist.scores[row] >= weights.lead_limit
                for match in found:
                    features = [*pairs.features[row], np.log1p(shortlist.places[row]), *match.features]
                    rows.append((number, pair[1], is_lead, is_missed[row], features, weight / len(found)))
    return Matches(*map(np.array, zip(*rows, strict=True)))


def scores_of(matches: Matches, learnt_from: Mask) -> tuple[Floats, dict[str, float]]:
    slopes = fit(
        matches.features[learnt_from], Matches.names, matches.is_missed[learnt_from], matches.weights[learnt_from]
    )
    return log_odds(matches.features, Matches.names, slopes), slopes


def best_leads(examples: list[Example], matches: Matches, scores: Floats) -> Floats:
    best = np.full(len(examples), -99.0)
    np.maximum.at(best, matches.example[matches.is_lead], scores[matches.is_lead])
    return best


def limit_for(flagged: float, examples: list[Example], matches: Matches, scores: Floats) -> float:
    sampled = [example.is_sampled for example in examples]
    return float(np.quantile(best_leads(examples, matches, scores)[sampled], 1 - flagged))


def judge(examples: list[Example], matches: Matches, scores: Floats) -> None:
    for flagged in (0.04, 0.06, 0.08, 0.1, 0.15):
        limit = limit_for(flagged, examples, matches, scores)
        listed = (best_leads(examples, matches, scores)[matches.example] >= limit) & (
            scores >= limit - SIBLING_DISCOUNT
        )
        found = set(
            zip(
                matches.example[listed & matches.is_missed].tolist(),
                matches.twin[listed & matches.is_missed].tolist(),
                strict=True,
            )
        )
        recalls = {False: [], True: []}
        for number, example in enumerate(examples):
            if twins := {twin for _, twin in example.missed}:
                recalls[example.edit_taken_back].append(np.mean([(number, twin) in found for twin in twins]))
        print(
            f"flagged {flagged:.2f}  recall {np.mean(recalls[False]):.3f} of {len(recalls[False])} repeated fixes, "
            f"{np.mean(recalls[True]):.3f} of {len(recalls[True])} edits taken back"
        )


def fit_confidence(examples: list[Example], matches: Matches, weights: Weights) -> Weights:
    projects = sorted({example.project for example in examples})
    folds = np.array([projects.index(example.project) % FOLDS for example in examples])[matches.example]
    unseen = np.zeros(len(folds))
    for fold in range(min(FOLDS, len(projects))):
        scores, _ = scores_of(matches, folds != fold)
        unseen[folds == fold] = (scores - limit_for(FLAGGED, examples, matches, scores))[folds == fold]
    judge(examples, matches, unseen)

    scores, slopes = scores_of(matches, np.ones(len(folds), bool))
    finding_limit = round(float(np.log(CONFIDENCE_AT_LIMIT / (1 - CONFIDENCE_AT_LIMIT))), 3)
    return replace(
        weights,
        pair={name: slopes[name] for name in PairFeatures._fields},
        place_on_shortlist=slopes["place_on_shortlist"],
        match={name: slopes[name] for name in MatchFeatures._fields},
        intercept=round(finding_limit - limit_for(FLAGGED, examples, matches, scores), 3),
        finding_limit=finding_limit,
        sibling_limit=round(finding_limit - SIBLING_DISCOUNT, 3),
    )


@contextmanager
def opened(clones: Path, work: Path, name: str) -> Iterator[ProjectExamples]:
    os.environ["GITFAULT_CACHE"] = str(work / name.partition("/")[2])
    project = Project.open(clones / name)
    with BlobReader(project.repo) as blobs:
        yield ProjectExamples(name, project, blobs)


def kept(file: Path, make: Callable[..., object], *arguments: object) -> object:
    if not file.exists():
        print(f"making {file.name}", flush=True)
        replace_file(file, pickle.dumps(make(*arguments)))
    return pickle.loads(file.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("projects", nargs="*", default=Path(__file__).with_name("projects.txt").read_text().split())
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    def with_pairs(name: str) -> list[Example]:
        with opened(args.clones, args.work, name) as project:
            return project.examples()

    def with_code(name: str) -> list[tuple[Example, Shortlist]]:
        with opened(args.clones, args.work, name) as project:
            return [(example, project.add_code(example, weights)) for example in paired[name]]

    files = {name: args.work / name.replace("/", "+") for name in args.projects}
    paired = {name: kept(Path(f"{file}.pairs"), with_pairs, name) for name, file in files.items()}
    weights = fit_shortlist([example for examples in paired.values() for example in examples])
    shortlisted = [row for name, file in files.items() for row in kept(Path(f"{file}.code"), with_code, name)]
    examples, shortlists = map(list, zip(*shortlisted, strict=True))
    weights = fit_confidence(examples, find_all_matches(examples, shortlists, weights), weights)
    replace_file(WEIGHTS_FILE, json.dumps(asdict(weights), indent=1).encode() + b"\n")


if __name__ == "__main__":
    main()
