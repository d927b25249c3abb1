"""Measures what a language model's ratings add to the list, on bug fixes that came after a cut-off.

    python benchmarks/audit_trial.py sample TRIAL.json PROMPTS CLONE... [--cutoff 2026-04-01] [--depth 0.5]
    (have a model answer each PROMPTS/N.txt in N.json, blind: it must see neither TRIAL.json nor the clones)
    python benchmarks/audit_trial.py score TRIAL.json PROMPTS

Reading all methods would cost too much, so `sample` draws from the top of each list at the cut-off: methods that were
then fixed, methods that were not, and controls from before the cut-off. It writes the prompts of `git fault audit`.
`score` applies the rule of `git fault audit`, and weights each method by the inverse of its chance of being drawn.
"""

import argparse
import json
import sys
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from gitfault.auditing import BATCH_TOKENS
from gitfault.auditing.controls import choose_controls
from gitfault.auditing.excerpts import make_excerpts
from gitfault.auditing.folder import read_answers, write_prompts
from gitfault.auditing.opinions import ReaderRecord
from gitfault.auditing.prompts import estimate_tokens, make_batches, prompt_for, room_in
from gitfault.auditing.store import Question, StoredFile
from gitfault.auditing.trust import (
    Trust,
    TrustBasis,
    adjusted,
    discount_factors,
    evidence,
    measure_trust,
    odds_factors,
    rescored,
)
from gitfault.auditing.versions import versions_at
from gitfault.labels.faults import FaultLabels
from gitfault.pipeline.forecasting import Forecaster
from gitfault.pipeline.project import Project

REVIEW_BUDGET = 0.05
ROOM = room_in(BATCH_TOKENS)


def draw(sizes, count, random):
    """Draw about `count` rows, with chances in proportion to `sizes`. Return them and their chances."""
    chances = np.zeros(len(sizes))
    while (open_rows := (chances < 1) & (sizes > 0)).any():
        chances[open_rows] = sizes[open_rows] * (count - (chances >= 1).sum()) / sizes[open_rows].sum()
        if chances[open_rows].max() < 1:
            break
    chances = np.minimum(chances, 1)
    # Even steps through the rows spread the sample over the whole depth of the list.
    rows = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + random.random()), prepend=0))
    return rows, chances[rows]


def sample_project(clone, arguments, random):
    project = Project.open(clone, jobs=1)
    cutoff = int(datetime.fromisoformat(arguments.cutoff).replace(tzinfo=UTC).timestamp())
    now = project.past("HEAD").moment
    position = int(np.flatnonzero((now.calendar < cutoff) & (now.times[now.mainline] < cutoff))[-1])
    commit = now.back_at(position).commit_id
    then = project.as_at(commit)
    forecast = Forecaster(then, commit).forecast
    table = forecast.inventory.table

    past = project.past("HEAD")
    moment, labels = past.moment.back_at(position), FaultLabels(past)
    methods = past.methods(moment)
    # A fix that was written before the cut-off, and merged after it, does not count.
    faults = labels.outcome(moment, methods, as_of=past.moment).faults
    faults = faults - labels.outcome(moment, methods, as_of=past.moment, horizon=cutoff - moment.time).faults
    faults_by_id = dict(zip(past.history.versions.id[methods].tolist(), faults.tolist(), strict=True))
    faults = np.array([faults_by_id.get(number, 0) for number in table.id.tolist()])

    depths = np.cumsum(table.statements) / table.statements.sum()
    in_reach = depths <= arguments.depth
    fixed, fixed_chances = draw(faults * in_reach, arguments.fixed, random)
    interest = np.sqrt(table.statements * forecast.expected) * in_reach * (faults == 0)
    sound, sound_chances = draw(interest, max(arguments.sound, 2 * len(fixed)), random)
    drawn, chances = np.concatenate([fixed, sound]), np.concatenate([fixed_chances, sound_chances])

    known = then.past(commit)
    versions = versions_at(known.moment, known.methods(known.moment)[forecast.rows[drawn]])
    pairs = choose_controls(known, {*forecast.inventory.paths}, arguments.controls, with_change=False)
    everything = {v.digest: v for v in [*(v for pair in pairs for v in (pair.faulty, pair.sound)), *versions]}
    excerpts = list(make_excerpts(project.repo, [*everything.values()], {}, ROOM))
    record = {
        "name": clone.name,
        "commit": commit,
        "prior_saw_project": forecast.training.prior_saw_project,
        "list": {
            "statements": table.statements.tolist(),
            "expected": forecast.expected.tolist(),
            "probability": forecast.probability.tolist(),
            "faults": faults.tolist(),
        },
        "drawn": [
            {"rank": rank, "chance": chance, "digest": version.digest, "method": "#".join(version.key)}
            for rank, chance, version in zip(drawn.tolist(), chances.tolist(), versions, strict=True)
        ],
        "controls": [{"faulty": pair.faulty.digest, "sound": pair.sound.digest} for pair in pairs],
        "questions": {excerpt.id: asdict(excerpt.question) for excerpt in excerpts},
    }
    return record, excerpts


def sample(arguments):
    random, records, prompts = np.random.default_rng(arguments.seed), [], []
    for clone in arguments.clones:
        record, excerpts = sample_project(clone, arguments, random)
        own = [prompt_for(batch) for batch in make_batches(excerpts, ROOM)]
        records.append(record)
        prompts += own
        print(f"{clone.name}: {len(record['drawn'])} methods, {sum(map(estimate_tokens, own)):,} tokens", flush=True)
    arguments.trial.write_text(json.dumps({"depth": arguments.depth, "projects": records}))
    write_prompts(arguments.prompts, prompts)


@dataclass(frozen=True)
class ProjectTrial:
    """One project's list at the cut-off, and what the reader answered. `drawn` holds ranks in that list."""

    name: str
    statements: np.ndarray
    expected: np.ndarray
    probability: np.ndarray
    faults: np.ndarray
    drawn: np.ndarray
    chances: np.ndarray
    ratings: np.ndarray
    has_suspicion: np.ndarray
    control_ratings: np.ndarray  # a row for each pair: the faulty method, then the sound one
    control_statements: np.ndarray

    @classmethod
    def load(cls, record, readings):
        questions = {name: Question(**fields) for name, fields in record["questions"].items()}
        answers = [question.answered(readings[name]) for name, question in questions.items() if name in readings]
        reader = ReaderRecord([StoredFile(1, record["commit"], answers)])
        if missing := {question.digest for question in questions.values()} - reader.answers.keys():
            sys.exit(f"{len(missing)} methods of {record['name']} have no answer")
        drawn = [reader.answers[method["digest"]] for method in record["drawn"]]
        controls = [reader.answers[pair[side]] for pair in record["controls"] for side in ("faulty", "sound")]
        return cls(
            name=record["name"] + "*" * record["prior_saw_project"],
            **{name: np.array(column) for name, column in record["list"].items()},
            drawn=np.array([method["rank"] for method in record["drawn"]]),
            chances=np.array([method["chance"] for method in record["drawn"]]),
            ratings=np.array([answer.rating for answer in drawn]),
            has_suspicion=np.array([bool(answer.fault) for answer in drawn]),
            control_ratings=np.array([answer.rating for answer in controls], int).reshape(-1, 2),
            control_statements=np.array([answer.statements for answer in controls], int).reshape(-1, 2),
        )

    @cached_property
    def depths(self):
        return np.cumsum(self.statements) / self.statements.sum()

    @property
    def is_fixed(self):
        return self.faults[self.drawn] > 0

    def keeping(self, rows, pairs=slice(None)):
        by_method = {name: getattr(self, name)[rows] for name in ("drawn", "chances", "ratings", "has_suspicion")}
        by_pair = {name: getattr(self, name)[pairs] for name in ("control_ratings", "control_statements")}
        return replace(self, **by_method, **by_pair)

    def resampled(self, random):
        groups = (np.flatnonzero(self.is_fixed), np.flatnonzero(~self.is_fixed))
        rows = np.concatenate([random.choice(group, len(group)) for group in groups])
        return self.keeping(rows, random.choice(len(self.control_ratings), len(self.control_ratings)))

    @cached_property
    def reference(self):
        """As in a whole audit: each drawn method stands for many, and the faulty controls for none."""
        of_controls = (self.control_statements + 1) * [0, 1]
        return np.concatenate([(self.statements[self.drawn] + 1) / self.chances, of_controls.ravel()])

    @cached_property
    def evidence(self):
        """Of the drawn methods, and then of the controls."""
        sizes = np.concatenate([self.statements[self.drawn], self.control_statements.ravel()])
        return evidence(np.concatenate([self.ratings, self.control_ratings.ravel()]), sizes, self.reference)

    def with_weight(self, weight):
        """Return the expected faults and the probability of each drawn method."""
        factors = odds_factors(self.evidence, weight, self.reference)[: len(self.drawn)]
        counts = np.bincount(self.drawn, 1 / self.chances, len(self.expected))
        discounts = (counts > 0) * Trust(TrustBasis.EARNED, weight, 0, None).history_discount
        factors *= discount_factors(self.expected, self.statements, discounts, counts)[self.drawn]
        return adjusted(self.expected[self.drawn], self.probability[self.drawn], factors)

    def found_by_history(self):
        return (self.faults[self.drawn] / self.chances) @ (self.depths[self.drawn] <= REVIEW_BUDGET)

    def found_with_readings(self, weight, depth):
        """Estimate the faults in the first 5% of the statements, once the list has been read down to `depth`."""
        expected = self.expected.copy()
        expected[self.drawn] = self.with_weight(weight)[0]
        scores = rescored(expected, self.expected, self.statements)
        unread = np.flatnonzero(self.depths > depth)
        rows, counts = np.append(self.drawn, unread), np.append(1 / self.chances, np.ones(len(unread)))
        order = np.argsort(-scores[rows], kind="stable")
        rows, counts = rows[order], counts[order]
        # A sound method stands for many, which lie on both sides of it. Counting all of them before it errs on the
        # safe side: a fixed method's place is interpolated between the ends of its sound neighbours.
        is_sound = self.faults[rows] == 0
        effort = self.statements[rows] * counts / self.statements.sum()
        places = np.interp(np.arange(len(rows)), np.flatnonzero(is_sound), np.cumsum(effort * is_sound)[is_sound])
        places[: np.argmax(is_sound)] /= 2
        places += np.cumsum(effort * ~is_sound)
        return (self.faults[rows] * counts) @ (places <= REVIEW_BUDGET)


def trust_of(trials):
    """The controls of all projects are pooled. An audit would take 40 to 100 pairs from its one project."""
    return measure_trust(*np.concatenate([trial.evidence[len(trial.drawn) :] for trial in trials]).reshape(-1, 2).T)


def found_at(trials, depth, weight=None):
    """Return for each project the faults found by history alone and with the readings."""
    trials = [trial.keeping(trial.depths[trial.drawn] <= depth) for trial in trials]
    weight = trust_of(trials).weight if weight is None else weight
    return np.array([(trial.found_by_history(), trial.found_with_readings(weight, depth)) for trial in trials])


def print_found(trials, depth, arguments):
    found, totals = found_at(trials, depth, arguments.weight), [trial.faults.sum() for trial in trials]
    exact = [trial.faults @ (trial.depths <= REVIEW_BUDGET) for trial in trials]
    print(f"\nfound@5 after reading the top {depth:.0%}\n{'':<24}{'Faults':>7}{'History':>9}{'(exact)':>9}{'Audit':>8}")
    rows = [*zip([trial.name for trial in trials], totals, exact, found, strict=True)]
    for name, total, by_history, (before, after) in [*rows, ("All", sum(totals), sum(exact), found.sum(axis=0))]:
        print(f"{name:<24}{total:>7.0f}{before / total:>9.3f}{by_history / total:>9.3f}{after / total:>8.3f}")
    random = np.random.default_rng(arguments.seed)
    resamples = ([trial.resampled(random) for trial in trials] for _ in range(arguments.resamples))
    sums = np.array([found_at(resample, depth, arguments.weight).sum(axis=0) for resample in resamples])
    low, high = np.quantile(sums[:, 1] / sums[:, 0], [0.05, 0.95])
    print(f"Ratio: {found[:, 1].sum() / found[:, 0].sum():.2f} (90% interval {low:.2f} to {high:.2f})")


def print_calibration(trials, weight):
    """The fixes cover only some months, so each project's risks are first scaled to the number of its fixed methods."""
    print(f"\n{'Risk changed by':<18}{'Drawn':>6}{'Expected':>10}{'Fixed':>7}{'Expected by history':>21}")
    columns = []
    for trial in trials:
        before, after = trial.probability[trial.drawn], trial.with_weight(weight)[1]
        fixed = trial.is_fixed / trial.chances
        scale = fixed.sum() / (before / trial.chances).sum() / trial.chances
        columns.append([after / before, after * scale, fixed, before * scale])
    change, expected, fixed, by_history = np.concatenate(columns, axis=1)
    for low, high in pairwise([0, 0.5, 1, 2, 100]):
        band = (change >= low) & (change < high)
        figures = f"{expected[band].sum():>10.0f}{fixed[band].sum():>7.0f}{by_history[band].sum():>21.0f}"
        print(f"{f'x{low} to x{high}':<18}{band.sum():>6}{figures}")


def score(arguments):
    saved = json.loads(arguments.trial.read_text())
    readings = {
        name: reading for prompt in read_answers(arguments.prompts) for name, reading in prompt.readings.items()
    }
    trials = [ProjectTrial.load(record, readings) for record in saved["projects"]]
    is_fixed = np.concatenate([trial.is_fixed for trial in trials])
    has_suspicion = np.concatenate([trial.has_suspicion for trial in trials])
    drawn = np.concatenate([trial.evidence[: len(trial.drawn)] for trial in trials])
    trust = trust_of(trials)
    print(f"{len(is_fixed)} methods, of which {is_fixed.sum()} were fixed. The prior saw projects with a star.")
    print(f"ROC area of the ratings, beyond size: {np.mean(drawn[is_fixed, None] > drawn[~is_fixed]):.3f}")
    suspected, others = is_fixed[has_suspicion].mean(), is_fixed[~has_suspicion].mean()
    print(f"Fixed: {suspected:.0%} of the {has_suspicion.sum()} with a suspected fault, and {others:.0%} of the others")
    print(f"Controls: {trust}")
    for depth in sorted({min(depth, saved["depth"]) for depth in (0.1, 0.2, 0.3, 0.4, 0.5)}):
        print_found(trials, depth, arguments)
    print_calibration(trials, trust.weight if arguments.weight is None else arguments.weight)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(required=True)
    sampling, scoring = steps.add_parser("sample"), steps.add_parser("score")
    for step, run in ((sampling, sample), (scoring, score)):
        step.add_argument("trial", type=Path)
        step.add_argument("prompts", type=Path)
        step.add_argument("--seed", type=int, default=1)
        step.set_defaults(run=run)
    sampling.add_argument("clones", nargs="+", type=Path)
    sampling.add_argument("--cutoff", default="2026-04-01", help="choose a day after the model's training ended")
    sampling.add_argument("--depth", type=float, default=0.5, help="the share of the list to draw from")
    sampling.add_argument("--fixed", type=int, default=70, help="most fixed methods from each project")
    sampling.add_argument("--sound", type=int, default=60, help="fewest others from each project")
    sampling.add_argument("--controls", type=int, default=12, help="pairs from each project")
    scoring.add_argument("--weight", type=float, help="in place of the weight that the controls give")
    scoring.add_argument("--resamples", type=int, default=300)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
