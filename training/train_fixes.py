"""Trains the fix classifier, and writes its weights into the package. It needs the `study` extra."""

import argparse
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
from fix_labels import Example, read_examples
from scipy import optimize, sparse, special

from gitfault.git.commits import walk
from gitfault.git.repository import Repository
from gitfault.history.columns import Floats, Mask
from gitfault.labels.fixes import classifier
from gitfault.labels.fixes.classifier import THRESHOLD, UNIT, UNKNOWN, Classifier, Vocabulary
from gitfault.labels.fixes.diffs import CommitDiffs
from gitfault.labels.fixes.messages import GROUP_OF, parse_message, stem, without_trailers, words_in_message
from gitfault.pipeline.project import Project
from gitfault.storage.files import replace_file

FEWEST_PROJECTS = 4  # A term that fewer use is somebody's jargon.
MOST_TERMS = 12_000
PENALTY = 0.4  # on the squares of the weights
TEACHER_WEIGHT = 0.7
DIFF_SCALE = 0.2  # below 1, so that these weights are shrunk harder than those of words
# The best F lies at odds below even, and this moves that point to THRESHOLD.
BIAS_SHIFT = 0.2
FOLDS = 4


@dataclass(frozen=True)
class TrainingData:
    """The labelled examples come first. Only they have diff features, because the teacher read messages alone."""

    examples: list[Example]
    words: Any  # a sparse matrix of examples and terms
    terms: list[tuple[str, str]]
    diffs: dict[str, Floats]

    @property
    def labelled(self) -> int:
        return len(next(iter(self.diffs.values())))


def word_matrix(examples: Sequence[Example], names: set[str]) -> tuple[Any, list[tuple[str, str]]]:
    texts = [parse_message(example.message).text for example in examples]
    vocabulary = Vocabulary(sorted(set(chain.from_iterable(map(words_in_message, texts))) - names))
    found = vocabulary.find(texts)
    terms, columns = np.unique(found.terms, return_inverse=True)
    _, projects = np.unique([example.project for example in examples], return_inverse=True)
    users = sparse.csr_array((np.ones(len(columns)), (columns, projects[found.messages])))
    common = np.flatnonzero(users.count_nonzero(axis=1) >= FEWEST_PROJECTS).tolist()
    spellings = {column: vocabulary.spelling(terms[column]) for column in common}
    kept = [column for column in common if UNKNOWN not in spellings[column]]
    matrix = sparse.csr_array((found.damping[found.messages], (found.messages, columns)))
    return matrix[:, kept], [spellings[column] for column in kept]


def proper_names(clones: Path, examples: Sequence[Example]) -> set[str]:
    """Collect the names of projects and their authors, and the words that are mostly written with a capital."""
    projects = {example.project for example in examples}
    authors = {commit.author for name in projects for commit in walk(Repository.discover(clones / name), ["HEAD"])}
    capitalised: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    users = defaultdict(set)
    for example in examples:
        for word in re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+\b", without_trailers(example.message)):
            (plain if word.islower() else capitalised)[stem(word.lower())] += 1
            if word.islower():
                users[stem(word)].add(example.project)
    people = {stem(word) for author in authors for word in re.findall(r"[a-z]+", author.lower())}
    names = {word for word in people if len(users[word]) < len(projects) / 4 and len(word) > 2}
    names |= {word for word, count in capitalised.items() if count > plain[word]}
    names |= {stem(word) for name in projects for word in re.findall(r"[a-z]{3,}", name.lower())}
    return names - {*GROUP_OF, "bug", "issu", "security", "log", "i"}


def diff_features_of(clones: Path, examples: Sequence[Example], caches: Path | None) -> dict[str, Floats]:
    parts = []
    for name, group in groupby(examples, lambda example: example.project):
        if caches:
            os.environ["GITFAULT_CACHE"] = str(caches / name.partition("/")[2])
        commits = [example.commit for example in group]
        history = Project.open(clones / name).mine(commits)
        parts.append(CommitDiffs(history, np.array([history.index[commit] for commit in commits])).features())
    return {feature: np.concatenate([part[feature] for part in parts]) for feature in parts[0]}


def train(data: TrainingData, chosen: Mask) -> Classifier:
    """Fit on the chosen examples, and once more with only the terms that mattered most."""
    shapes = np.column_stack(list(data.diffs.values()))
    means = shapes[chosen[: data.labelled]].mean(axis=0).round(3)
    is_from_teacher = np.arange(len(data.examples)) >= data.labelled
    centred = np.vstack([(shapes - means) * DIFF_SCALE, np.zeros((is_from_teacher.sum(), len(means)))])
    # The teacher's labels get a bias of their own, which is then dropped.
    others = sparse.csr_array(np.column_stack([centred, is_from_teacher, np.ones(len(centred))])[chosen])
    words, first_term = data.words[chosen], others.shape[1]
    chances = np.array([example.chance for example in data.examples])[chosen]
    weights = np.where(is_from_teacher, TEACHER_WEIGHT, 1)[chosen]
    with_all = fit(sparse.hstack([others, words]), chances, weights)
    importance = np.abs(with_all[first_term:]) * np.sqrt(words.count_nonzero(axis=0))
    kept = np.sort(np.argsort(-importance, kind="stable")[:MOST_TERMS])
    fitted = fit(sparse.hstack([others, words[:, kept]]), chances, weights) * UNIT
    terms: dict[str, dict[str, int]] = {}
    for term, weight in zip(kept, fitted[first_term:], strict=True):
        first, second = data.terms[term]
        terms.setdefault(first, {})[second] = round(weight)
    shape = {name: (float(means[at]), round(fitted[at] * DIFF_SCALE)) for at, name in enumerate(data.diffs)}
    return Classifier(round(fitted[first_term - 1] + BIAS_SHIFT * UNIT), terms, shape)


def fit(matrix: Any, chances: Floats, weights: Floats) -> Floats:
    """Logistic regression on chances, which scikit-learn does not take as labels."""
    # Columns of like curvature converge in a fraction of the steps.
    scale = (PENALTY + 0.1 * (weights @ matrix.power(2))) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        fitted = scaled * scale
        odds = matrix @ fitted
        value = weights @ (np.logaddexp(0, odds) - chances * odds) + PENALTY * fitted @ fitted / 2
        return value, ((weights * (special.expit(odds) - chances)) @ matrix + PENALTY * fitted) * scale

    return optimize.minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", tol=1e-6).x * scale


def cross_validate(data: TrainingData, scored: Path) -> None:
    """Judge the commits of one label file, each with a model that has not seen its project."""
    _, projects = np.unique([example.project for example in data.examples], return_inverse=True)
    rows = np.flatnonzero([example.source == scored for example in data.examples])
    scores = np.zeros(len(data.examples), int)
    for fold in range(FOLDS):
        model, tested = train(data, projects % FOLDS != fold), rows[projects[rows] % FOLDS == fold]
        words = model.score_messages([parse_message(data.examples[row].message) for row in tested])
        scores[tested] = words + model.score_diffs(data.diffs)[tested]
    found = classifier.chances(scores[rows]) >= THRESHOLD
    true = np.array([data.examples[row].chance == 1 for row in rows])
    right = (found & true).sum()
    precision, recall, f_score = right / found.sum(), right / true.sum(), 2 * right / (found.sum() + true.sum())
    print(f"{len(rows)} commits: precision {precision:.3f}, recall {recall:.3f}, F {f_score:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of clones, as OWNER/NAME")
    parser.add_argument("labels", type=Path, nargs="+", help="CSV files of repo,commit,label")
    parser.add_argument("--teacher", type=Path, nargs="*", default=[], help="the output of fix_teacher.py")
    parser.add_argument("--caches", type=Path, help="a folder that holds each project's cache, as NAME")
    parser.add_argument(
        "--cross-validate", action="store_true", help="write nothing, but score the first label file across projects"
    )
    args = parser.parse_args()
    labelled = [example for example in read_examples(args.clones, args.labels) if example.chance != 0.5]
    examples = labelled + read_examples(args.clones, args.teacher)
    words, terms = word_matrix(examples, proper_names(args.clones, examples))
    data = TrainingData(examples, words, terms, diff_features_of(args.clones, labelled, args.caches))
    if args.cross_validate:
        cross_validate(data, args.labels[0])
    else:
        text = json.dumps(asdict(train(data, np.ones(len(examples), bool))), indent=0, ensure_ascii=False)
        replace_file(classifier.WEIGHTS_FILE, f"{text}\n".encode())


if __name__ == "__main__":
    main()
