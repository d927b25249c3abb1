"""Trains the fix classifier, and writes its weights into the package. It needs the `study` extra."""

import argparse
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from fix_labels import Example, read_examples
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from gitfault.api.project import Project
from gitfault.git.commits import walk
from gitfault.git.repository import Repository
from gitfault.history.fixes import classifier, phrasing, wording
from gitfault.history.fixes.classifier import THRESHOLD, UNIT, Classifier
from gitfault.history.fixes.shape import Diffs
from gitfault.history.tables import Floats, Mask

FEWEST_PROJECTS = 4  # A term that fewer use is somebody's jargon.
MOST_TERMS = 12_000
REGULARISATION = 1.0  # scikit-learn's C
TEACHER_WEIGHT = 0.7
SHAPE_SCALE = 0.2  # below 1, so that these weights are shrunk harder than those of words
# Labels were added where the verdict was in doubt, which leaves doubtful commits with odds too low for the best F.
LEANING = 0.2


@dataclass(frozen=True)
class Data:
    """The labelled examples come first. Only they have a shape: the teacher saw none, so its labels ignore it."""

    examples: list[Example]
    words: Any  # a sparse matrix of examples and terms
    vocabulary: list[str]
    shapes: dict[str, Floats]

    @property
    def labelled(self) -> int:
        return len(next(iter(self.shapes.values())))


def gather(clones: Path, labelled: list[Example], taught: list[Example], caches: Path | None) -> Data:
    examples = labelled + taught
    terms = [wording.terms(phrasing.of_commit(example.message).words) for example in examples]
    users = defaultdict(set)
    for example, found in zip(examples, terms, strict=True):
        for term in found:
            users[term].add(example.project)
    names = proper_names(clones, examples)
    vocabulary = sorted(
        term
        for term, projects in users.items()
        if len(projects) >= FEWEST_PROJECTS and names.isdisjoint(term.removeprefix("s:").removeprefix("^").split())
    )
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary, dtype=float).transform(terms)
    words = sparse.diags([classifier.damping(len(found)) for found in terms]) @ counts
    return Data(examples, words.tocsr(), vocabulary, shapes_of(clones, labelled, caches))


def proper_names(clones: Path, examples: Sequence[Example]) -> set[str]:
    """Collect the names of projects and their authors, and the words that are mostly written with a capital."""
    projects = {example.project for example in examples}
    authors = {commit.author for name in projects for commit in walk(Repository.discover(clones / name), ["HEAD"])}
    capitalised: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    users = defaultdict(set)
    for example in examples:
        for word in re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+\b", wording.without_trailers(example.message)):
            (plain if word.islower() else capitalised)[wording.stem(word.lower())] += 1
            if word.islower():
                users[wording.stem(word)].add(example.project)
    people = {wording.stem(word) for author in authors for word in re.findall(r"[a-z]+", author.lower())}
    names = {word for word in people if len(users[word]) < len(projects) / 4 and len(word) > 2}
    names |= {word for word, count in capitalised.items() if count > plain[word]}
    names |= {wording.stem(word) for name in projects for word in re.findall(r"[a-z]{3,}", name.lower())}
    return {name for name in names if wording.kind_of(name) == name} - {"bug", "issu", "security", "log", "i"}


def shapes_of(clones: Path, examples: Sequence[Example], caches: Path | None) -> dict[str, Floats]:
    parts = []
    for name, group in groupby(examples, lambda example: example.project):
        if caches:
            os.environ["GITFAULT_CACHE"] = str(caches / name.partition("/")[2])
        commits = [example.commit for example in group]
        project = Project.open(clones / name, jobs=1)
        project.mine([project.repo.commit("HEAD")])
        history = project.mine(commits)
        parts.append(Diffs(history, np.array([history.index[commit] for commit in commits])).features())
    return {feature: np.concatenate([part[feature] for part in parts]) for feature in parts[0]}


def train(data: Data, chosen: Mask) -> Classifier:
    """Fit on the chosen examples, and once more with only the terms that mattered most."""
    shapes = np.column_stack(list(data.shapes.values()))
    means = shapes[chosen[: data.labelled]].mean(axis=0).round(3)
    is_taught = np.arange(len(data.examples)) >= data.labelled
    centred = np.vstack([(shapes - means) * SHAPE_SCALE, np.zeros((is_taught.sum(), len(means)))])
    matrix = sparse.hstack([centred, is_taught[:, None], data.words]).tocsr()[chosen]
    chances = np.array([example.chance for example in data.examples])[chosen]
    weights = np.where(is_taught, TEACHER_WEIGHT, 1)[chosen]
    first_term = len(means) + 1
    _, all_terms = fit(matrix, chances, weights)
    importance = np.abs(all_terms[first_term:]) * np.sqrt(matrix[:, first_term:].getnnz(axis=0))
    kept = np.sort(np.argsort(-importance, kind="stable")[:MOST_TERMS])
    bias, fitted = fit(matrix[:, np.r_[:first_term, first_term + kept]], chances, weights)
    term_weights = np.rint(fitted[first_term:] * UNIT).astype(int).tolist()
    shape_weights = np.rint(fitted[: len(means)] * SHAPE_SCALE * UNIT).astype(int).tolist()
    return Classifier(
        bias=round((bias + LEANING) * UNIT),
        terms={data.vocabulary[term]: weight for term, weight in zip(kept, term_weights, strict=True) if weight},
        shape=dict(zip(data.shapes, zip(means.tolist(), shape_weights, strict=True), strict=True)),
    )


def fit(matrix: Any, chances: Floats, weights: Floats) -> tuple[float, Floats]:
    """An example stands once as a fix and once as none, each with its share of the weight."""
    both = np.r_[weights * chances, weights * (1 - chances)]
    rows = np.flatnonzero(both)
    model = LogisticRegression(C=REGULARISATION, solver="liblinear", intercept_scaling=10, tol=1e-3)
    model.fit(matrix[rows % len(chances)], rows < len(chances), sample_weight=both[rows])
    return float(model.intercept_[0]), model.coef_[0]


def report(data: Data, model: Classifier, tested: Mask) -> None:
    rows = np.flatnonzero(tested)
    words = np.array([model.weigh_words(phrasing.of_commit(data.examples[row].message)) for row in rows])
    said = classifier.chances(words + model.weigh_shapes(data.shapes)[rows]) >= THRESHOLD
    true = np.array([data.examples[row].chance == 1 for row in rows])
    right = (said & true).sum()
    precision, recall, f_score = right / said.sum(), right / true.sum(), 2 * right / (said.sum() + true.sum())
    print(f"{len(rows)} commits left out: precision {precision:.3f}, recall {recall:.3f}, F {f_score:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, as OWNER/NAME")
    parser.add_argument("labels", type=Path, nargs="+", help="CSV files of repo,commit,label")
    parser.add_argument("--teacher", type=Path, nargs="*", default=[], help="the output of fix_teacher.py")
    parser.add_argument("--caches", type=Path, help="a folder that holds each project's cache, as NAME")
    parser.add_argument(
        "--leave-out", nargs="+", default=[], metavar="OWNER/NAME",
        help="write nothing, but score these projects' commits in the first label file",
    )  # fmt: skip
    args = parser.parse_args()
    labelled = [example for example in read_examples(args.clones, args.labels) if example.chance != 0.5]
    data = gather(args.clones, labelled, read_examples(args.clones, args.teacher), args.caches)
    left_out = np.array([example.project in args.leave_out for example in data.examples])
    model = train(data, ~left_out)
    if args.leave_out:
        report(data, model, left_out & np.array([example.source == args.labels[0] for example in data.examples]))
    else:
        text = json.dumps(asdict(model), indent=0, ensure_ascii=False)
        Path(classifier.__file__).with_name(classifier.WEIGHTS_FILE).write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
