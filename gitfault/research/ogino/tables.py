"""Tables I, II, V and VI and Figure 4 of the paper, with its values beside ours."""

import json
import math
from collections.abc import Sequence
from itertools import product

from gitfault.research.ogino import published
from gitfault.research.ogino.experiment import Model, Protocol, Result
from gitfault.research.ogino.models import LEARNERS
from gitfault.research.ogino.subject import Subject
from gitfault.research.report import OWN_MODEL, Cell, Chart, Line, StudyReport, Table, defined, mean

# Each learner at the paper's threshold, and at the one with the best F on training data.
ROWS = (*product(LEARNERS, ("0.5", "chosen")), (OWN_MODEL, "chosen"))
FIGURES = ("precision", "recall", "F")
_BESIDE_THE_PAPER = tuple(name for figure in FIGURES for name in (figure, f"paper's {figure}"))


def report(
    subjects: Sequence[Subject], results: Sequence[Result], protocols: Sequence[Protocol], notes: list[str]
) -> StudyReport:
    protocols = [protocol for protocol in protocols if _select(results, "isBuggy", protocol, "RF")]
    tables = [
        _table_i(subjects),
        _table_ii(subjects),
        _table_v(results, protocols),
        _table_vi(results, protocols),
        _by_project(subjects, results, protocols),
        _figure_4_table(results, protocols),
        _hindsight(results, protocols),
        _models(results),
    ]
    findings = [
        f"hasBeenFixed holds for {_recall(subjects):.0%} of the buggy methods. The paper has {published.RECALL:.0%}.",
        *(_finding(results, protocol) for protocol in protocols),
    ]
    charts = [_figure_4(results, protocol) for protocol in protocols]
    return StudyReport("Ogino et al. (2021): buggy methods, release by release", findings, tables, charts, notes)


def _select(results: Sequence[Result], label: str, protocol: str, learner: str) -> list[Result]:
    return [r for r in results if (r.model.label, r.model.protocol, r.model.learner) == (label, protocol, learner)]


def _mean_f(results: Sequence[Result], protocol: str, learner: str, threshold: str) -> float:
    return mean(result.figures[threshold][2] for result in _select(results, "isBuggy", protocol, learner))


def _finding(results: Sequence[Result], protocol: Protocol) -> str:
    forest, tuned, own = (_mean_f(results, protocol, *row) for row in (*ROWS[:2], ROWS[-1]))
    return (
        f"Under the {protocol} protocol the forest's mean F on isBuggy is {forest:.3f} (0.19 in the paper), "
        f"or {tuned:.3f} with its threshold chosen. gitfault's is {own:.3f}."
    )


def _recall(subjects: Sequence[Subject]) -> float:
    releases = [rows for subject in subjects for rows in subject.releases]
    return float(
        sum((rows.is_buggy & rows.has_been_fixed).sum() for rows in releases)
        / sum(rows.is_buggy.sum() for rows in releases)
    )


def _table_i(subjects: Sequence[Subject]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for subject in subjects:
        buggy = sum(int(r.is_buggy.sum()) for r in subject.releases) / sum(len(r.is_buggy) for r in subject.releases)
        sizes = subject.days, len(subject.releases), subject.commits, subject.fixes, len(subject.releases[-1].is_buggy)
        rows.append((subject.name, *sizes, buggy))
        if paper := published.project_named(subject.name):
            rows.append((f"{subject.name} in the paper", *paper[:-1]))
    note = "Methods are those of the last release. In place of fixes the paper counts bug reports."
    columns = ("project", "days", "releases", "commits", "fixes", "methods", "buggy share")
    return Table("table_1", "Table I: the projects", columns, rows, note)


def _table_ii(subjects: Sequence[Subject]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for subject in subjects:
        paper = published.project_named(subject.name)
        rows.append((subject.name, _recall([subject]), paper.recall if paper else None))
    rows.append(("ALL", _recall(subjects), published.RECALL))
    return Table(
        "table_2", "Table II (RQ1): recall of hasBeenFixed for isBuggy", ("project", "recall", "paper's recall"), rows
    )


def _performance(results: Sequence[Result], label: str, protocol: str, learner: str, threshold: str) -> list[Cell]:
    chosen = _select(results, label, protocol, learner)
    paper = published.PERFORMANCE.get((label, learner)) if (protocol, threshold) == ("paper", "0.5") else None
    cells: list[Cell] = [len(chosen)]
    for index in range(len(FIGURES)):
        cells += [defined(mean(r.figures[threshold][index] for r in chosen)), paper[index] if paper else None]
    return cells


def _table_v(results: Sequence[Result], protocols: Sequence[Protocol]) -> Table:
    labels = [("hasBeenFixed", "paper"), *(("isBuggy", protocol) for protocol in protocols)]
    rows = [(label, protocol, *_performance(results, label, protocol, "RF", "0.5")) for label, protocol in labels]
    columns = ("label", "protocol", "models", *_BESIDE_THE_PAPER)
    return Table(
        "table_5", "Table V (RQ2): the forest on each label", columns, rows, "Each figure is a mean over models."
    )


def _table_vi(results: Sequence[Result], protocols: Sequence[Protocol]) -> Table:
    rows = [
        (row[0], protocol, row[1], *_performance(results, "isBuggy", protocol, *row))
        for protocol in protocols
        for row in ROWS
    ]
    note = "The paper protocol trains on all later fixes, and the closed one on those known at the test release."
    columns = ("learner", "protocol", "threshold", "models", *_BESIDE_THE_PAPER)
    return Table("table_6", "Table VI (RQ3): each learner on isBuggy", columns, rows, note)


def _by_project(subjects: Sequence[Subject], results: Sequence[Result], protocols: Sequence[Protocol]) -> Table:
    groups = [(subject.name, [r for r in results if r.model.project == subject.name]) for subject in subjects]
    rows: list[tuple[Cell, ...]] = []
    for protocol, (name, own) in product(protocols, [*groups, *[("ALL", list(results))] * (len(groups) > 1)]):
        forest, tuned, ours = (_mean_f(own, protocol, *row) for row in (*ROWS[:2], ROWS[-1]))
        ratios = ours / (forest or math.nan), ours / (tuned or math.nan)
        rows.append((name, protocol, *map(defined, (forest, tuned, ours, *ratios))))
    columns = ("project", "protocol", "RF at 0.5", "RF chosen", OWN_MODEL, "ratio to 0.5", "ratio to chosen")
    return Table("against_the_forest", "Mean F on isBuggy: gitfault against the forest", columns, rows)


def _hindsight(results: Sequence[Result], protocols: Sequence[Protocol]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for protocol, learner in product(protocols, (*LEARNERS, OWN_MODEL)):
        area = mean(result.roc_area for result in _select(results, "isBuggy", protocol, learner))
        rows.append((learner, protocol, defined(area), _mean_f(results, protocol, learner, "hindsight")))
    note = "F at the threshold that is best for the test release itself: no choice of threshold can do better."
    columns = ("learner", "protocol", "ROC area", "F in hindsight")
    return Table("hindsight", "How well each learner orders the methods", columns, rows, note, headline=False)


def _f_by_release(results: Sequence[Result], protocol: Protocol) -> dict[int, list[float]]:
    """For each number of a release, how many projects have it, and then the mean F of each learner."""
    groups: dict[int, list[Result]] = {}
    for result in results:
        if (result.model.label, result.model.protocol) == ("isBuggy", protocol):
            groups.setdefault(result.model.number, []).append(result)
    return {
        number: [len({r.model.project for r in group}), *(_mean_f(group, protocol, *row) for row in ROWS[::2])]
        for number, group in sorted(groups.items())
    }


def _figure_4_table(results: Sequence[Result], protocols: Sequence[Protocol]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (protocol, number, *row) for protocol in protocols for number, row in _f_by_release(results, protocol).items()
    ]
    note = "In the paper F falls as history grows, and the network leads only at the second release."
    columns = ("protocol", "release", "projects", *(learner for learner, _ in ROWS[::2]))
    return Table("figure_4", "Figure 4 (RQ4): mean F on isBuggy as history accumulates", columns, rows, note)


def _figure_4(results: Sequence[Result], protocol: Protocol) -> Chart:
    points = _f_by_release(results, protocol)
    lines = [
        Line(learner, list(points), [row[column] for row in points.values()])
        for column, (learner, _) in enumerate(ROWS[::2], 1)
    ]
    return Chart(
        f"figure_4_{protocol}",
        f"Figure 4: mean F by release, {protocol} protocol",
        "Test release",
        "F on isBuggy",
        lines,
    )


def _models(results: Sequence[Result]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (*result.model, threshold, *figures, defined(result.roc_area), json.dumps(result.settings))
        for result in results
        for threshold, figures in result.figures.items()
    ]
    columns = (*Model._fields, "threshold", *FIGURES, "ROC area", "settings")
    return Table("models", "Every model", columns, rows, headline=False)
