"""Measures what a language model's ratings add to the list, on bug fixes that came after a cut-off.

    python benchmarks/audit_trial.py sample TRIAL.json PROMPTS CLONE... [--cutoff 2026-04-01] [--depth 0.5]
    (have a model answer each PROMPTS/N.txt in N.json, blind: it must see neither TRIAL.json nor the clones)
    python benchmarks/audit_trial.py score TRIAL.json PROMPTS

Reading all methods would cost too much, so `sample` draws from the top of each list at the cut-off: methods that were
then fixed, methods that were not, and controls from before the cut-off. It writes the prompts of `git fault audit`.
`score` applies the rule of `git fault audit`, and weights each method by the inverse of its chance of being drawn.
"""

import json
from dataclasses import asdict
from datetime import UTC, datetime

import numpy as np

from gitfault.api.forecasting import Forecaster
from gitfault.api.project import Project
from gitfault.auditing.controls import choose_controls
from gitfault.auditing.excerpts import make_excerpts
from gitfault.auditing.prompts import estimate_tokens, make_batches, prompt_for
from gitfault.auditing.versions import versions_at
from gitfault.labels.faults import FaultLabels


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
    sound, sound_chances = draw(interest, arguments.sound, random)
    drawn, chances = np.concatenate([fixed, sound]), np.concatenate([fixed_chances, sound_chances])

    known = then.past(commit)
    versions = versions_at(known.moment, known.methods(known.moment)[forecast.rows[drawn]])
    pairs = choose_controls(known, {*forecast.inventory.paths}, arguments.controls, with_change=False)
    everything = {v.digest: v for v in [*(v for pair in pairs for v in (pair.faulty, pair.sound)), *versions]}
    excerpts = list(make_excerpts(project.repo, [*everything.values()], {}))
    record = {
        "name": clone.name,
        "commit": commit,
        "prior_saw_project": forecast.basis.prior_saw_project,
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
        own = [prompt_for(batch) for batch in make_batches(excerpts)]
        records.append(record)
        prompts += own
        print(f"{clone.name}: {len(record['drawn'])} methods, {sum(map(estimate_tokens, own)):,} tokens", flush=True)
    arguments.trial.write_text(json.dumps({"depth": arguments.depth, "projects": records}))
    arguments.prompts.mkdir(parents=True)
    for number, prompt in enumerate(prompts, 1):
        (arguments.prompts / f"{number}.txt").write_text(prompt, "utf-8")
