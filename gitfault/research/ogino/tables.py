"""Tables I, II, V and VI and Figure 4 of the paper, with its values beside ours."""

import json
import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from gitfault.research.ogino.data import OginoData
from gitfault.research.ogino.experiment import OginoModel, OginoResult, TrainingProtocol
from gitfault.research.ogino.models import LEARNERS
from gitfault.research.report import OWN_MODEL, ChartLine, StudyCell, StudyChart, StudyReport, StudyTable, defined, mean


class PublishedProject(NamedTuple):
    days: int
    releases: int
    commits: int
    bug_reports: int
    methods: int
    buggy_share: float
    recall: float


# Tables I and II
PUBLISHED_PROJECTS = {
    "lucene-solr": PublishedProject(6967, 9, 34319, 6232, 72356, 0.023, 0.22),
    "wicket": PublishedProject(5860, 7, 20972, 2871, 22961, 0.025, 0.22),
    "cassandra": PublishedProject(4239, 4, 25671, 5402, 28567, 0.056, 0.36),
    "linuxtools": PublishedProject(4197, 8, 10733, 2201, 28644, 0.012, 0.16),
    "egit": PublishedProject(4021, 5, 6473, 2529, 8082, 0.072, 0.34),
    "jgit": PublishedProject(4029, 5, 8014, 700, 14098, 0.011, 0.16),
    "eclipse.jdt.core": PublishedProject(7062, 4, 24804, 9716, 23910, 0.079, 0.43),
    "poi": PublishedProject(6824, 4, 10421, 2620, 34218, 0.036, 0.20),
}
PUBLISHED_RECALL = 0.28

# Tables V and VI: precision, recall and F
PUBLISHED_PERFORMANCE = {
    ("hasBeenFixed", "RF"): (0.33, 0.75, 0.40),
    ("isBuggy", "RF"): (0.15, 0.61, 0.19),
    ("isBuggy", "DNN"): (0.13, 0.64, 0.18),
}


def _published_project(folder: str) -> PublishedProject | None:
    """A clone's folder may have a longer name, such as org.eclipse.linuxtools."""
    return next((row for name, row in PUBLISHED_PROJECTS.items() if f".{folder.lower()}".endswith(f".{name}")), None)


# Each learner at the paper's threshold, and at the one with the best F on training data.
ROWS = (*product(LEARNERS, ("0.5", "chosen")), (OWN_MODEL, "chosen"))
_FOREST_AND_OURS = (("RF", "0.5"), ("RF", "chosen"), (OWN_MODEL, "chosen"))
_EACH_LEARNER = (("RF", "0.5"), ("DNN", "0.5"), (OWN_MODEL, "chosen"))
FIGURES = ("precision", "recall", "F")
_BESIDE_THE_PAPER = tuple(name for figure in FIGURES for name in (figure, f"paper's {figure}"))


def report(
    projects: Sequence[OginoData],
    results: Sequence[OginoResult],
    protocols: Sequence[TrainingProtocol],
    notes: list[str],
) -> StudyReport:
    protocols = [protocol for protocol in protocols if _select(results, "isBuggy", protocol, "RF")]
    tables = [
        _table_i(projects),
        _table_ii(projects),
        _table_v(results, protocols),
        _table_vi(results, protocols),
        _by_project(projects, results, protocols),
        _figure_4_table(results, protocols),
        _hindsight(results, protocols),
        _models(results),
    ]
    findings = [
        f"hasBeenFixed holds for {_recall(projects):.0%} of the buggy methods. The paper has {PUBLISHED_RECALL:.0%}.",
        *(_finding(results, protocol) for protocol in protocols),
    ]
    charts = [_figure_4(results, protocol) for protocol in protocols]
    return StudyReport("Ogino et al. (2021): buggy methods, release by release", findings, tables, charts, notes)


def _select(results: Sequence[OginoResult], label: str, protocol: str, learner: str) -> list[OginoResult]:
    return [r for r in results if (r.model.label, r.model.protocol, r.model.learner) == (label, protocol, learner)]


def _mean_f(results: Sequence[OginoResult], protocol: str, learner: str, threshold: str) -> float:
    return mean(result.scores["figures"][threshold]["F"] for result in _select(results, "isBuggy", protocol, learner))


def _finding(results: Sequence[OginoResult], protocol: TrainingProtocol) -> str:
    forest, tuned, own = (_mean_f(results, protocol, *row) for row in _FOREST_AND_OURS)
    return (
        f"Under the {protocol} protocol the forest's mean F on isBuggy is {forest:.3f} (0.19 in the paper), "
        f"or {tuned:.3f} with its threshold chosen. gitfault's is {own:.3f}."
    )


def _recall(projects: Sequence[OginoData]) -> float:
    releases = [rows for data in projects for rows in data.releases]
    return float(
        sum((rows.is_buggy & rows.has_been_fixed).sum() for rows in releases)
        / sum(rows.is_buggy.sum() for rows in releases)
    )


def _table_i(projects: Sequence[OginoData]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = []
    for data in projects:
        buggy = sum(int(r.is_buggy.sum()) for r in data.releases) / sum(len(r.is_buggy) for r in data.releases)
        sizes = data.days, len(data.releases), data.commits, data.fixes, len(data.releases[-1].is_buggy)
        rows.append((data.name, *sizes, buggy))
        if paper := _published_project(data.name):
            sizes = paper.days, paper.releases, paper.commits, paper.bug_reports, paper.methods
            rows.append((f"{data.name} in the paper", *sizes, paper.buggy_share))
    note = "Methods are those of the last release. In place of fixes the paper counts bug reports."
    columns = ("project", "days", "releases", "commits", "fixes", "methods", "buggy share")
    return StudyTable("table_1", "Table I: the projects", columns, rows, note)


def _table_ii(projects: Sequence[OginoData]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = []
    for data in projects:
        paper = _published_project(data.name)
        rows.append((data.name, _recall([data]), paper.recall if paper else None))
    rows.append(("ALL", _recall(projects), PUBLISHED_RECALL))
    return StudyTable(
        "table_2", "Table II (RQ1): recall of hasBeenFixed for isBuggy", ("project", "recall", "paper's recall"), rows
    )


def _performance(
    results: Sequence[OginoResult], label: str, protocol: str, learner: str, threshold: str
) -> list[StudyCell]:
    chosen = _select(results, label, protocol, learner)
    paper = PUBLISHED_PERFORMANCE.get((label, learner)) if (protocol, threshold) == ("paper", "0.5") else None
    cells: list[StudyCell] = [len(chosen)]
    for index, figure in enumerate(FIGURES):
        cells += [
            defined(mean(r.scores["figures"][threshold][figure] for r in chosen)),
            paper[index] if paper else None,
        ]
    return cells


def _table_v(results: Sequence[OginoResult], protocols: Sequence[TrainingProtocol]) -> StudyTable:
    labels = [("hasBeenFixed", "paper"), *(("isBuggy", protocol) for protocol in protocols)]
    rows = [(label, protocol, *_performance(results, label, protocol, "RF", "0.5")) for label, protocol in labels]
    columns = ("label", "protocol", "models", *_BESIDE_THE_PAPER)
    return StudyTable(
        "table_5", "Table V (RQ2): the forest on each label", columns, rows, "Each figure is a mean over models."
    )


def _table_vi(results: Sequence[OginoResult], protocols: Sequence[TrainingProtocol]) -> StudyTable:
    rows = [
        (row[0], protocol, row[1], *_performance(results, "isBuggy", protocol, *row))
        for protocol in protocols
        for row in ROWS
    ]
    note = "The paper protocol trains on all later fixes, and the closed one on those known at the test release."
    columns = ("learner", "protocol", "threshold", "models", *_BESIDE_THE_PAPER)
    return StudyTable("table_6", "Table VI (RQ3): each learner on isBuggy", columns, rows, note)


def _by_project(
    projects: Sequence[OginoData], results: Sequence[OginoResult], protocols: Sequence[TrainingProtocol]
) -> StudyTable:
    groups = [(data.name, [r for r in results if r.model.project == data.name]) for data in projects]
    rows: list[tuple[StudyCell, ...]] = []
    for protocol, (name, own) in product(protocols, [*groups, *[("ALL", list(results))] * (len(groups) > 1)]):
        forest, tuned, ours = (_mean_f(own, protocol, *row) for row in _FOREST_AND_OURS)
        ratios = ours / (forest or math.nan), ours / (tuned or math.nan)
        rows.append((name, protocol, *map(defined, (forest, tuned, ours, *ratios))))
    columns = ("project", "protocol", "RF at 0.5", "RF chosen", OWN_MODEL, "ratio to 0.5", "ratio to chosen")
    return StudyTable("against_the_forest", "Mean F on isBuggy: gitfault against the forest", columns, rows)


def _hindsight(results: Sequence[OginoResult], protocols: Sequence[TrainingProtocol]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = []
    for protocol, learner in product(protocols, (*LEARNERS, OWN_MODEL)):
        area = mean(result.scores["roc_area"] for result in _select(results, "isBuggy", protocol, learner))
        rows.append((learner, protocol, defined(area), _mean_f(results, protocol, learner, "hindsight")))
    note = "F at the threshold that is best for the test release itself: no choice of threshold can do better."
    columns = ("learner", "protocol", "ROC area", "F in hindsight")
    return StudyTable("hindsight", "How well each learner orders the methods", columns, rows, note, headline=False)


def _f_by_release(results: Sequence[OginoResult], protocol: TrainingProtocol) -> dict[int, list[float]]:
    """For each number of a release, how many projects have it, and then the mean F of each learner."""
    groups: dict[int, list[OginoResult]] = {}
    for result in results:
        if (result.model.label, result.model.protocol) == ("isBuggy", protocol):
            groups.setdefault(result.model.number, []).append(result)
    return {
        number: [len({r.model.project for r in group}), *(_mean_f(group, protocol, *row) for row in _EACH_LEARNER)]
        for number, group in sorted(groups.items())
    }


def _figure_4_table(results: Sequence[OginoResult], protocols: Sequence[TrainingProtocol]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = [
        (protocol, number, *row) for protocol in protocols for number, row in _f_by_release(results, protocol).items()
    ]
    note = "In the paper F falls as history grows, and the network leads only at the second release."
    columns = ("protocol", "release", "projects", *(learner for learner, _ in _EACH_LEARNER))
    return StudyTable("figure_4", "Figure 4 (RQ4): mean F on isBuggy as history accumulates", columns, rows, note)


def _figure_4(results: Sequence[OginoResult], protocol: TrainingProtocol) -> StudyChart:
    points = _f_by_release(results, protocol)
    lines = [
        ChartLine(learner, list(points), [row[column] for row in points.values()])
        for column, (learner, _) in enumerate(_EACH_LEARNER, 1)
    ]
    return StudyChart(
        f"figure_4_{protocol}",
        f"Figure 4: mean F by release, {protocol} protocol",
        "Test release",
        "F on isBuggy",
        lines,
    )


def _models(results: Sequence[OginoResult]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = [
        (
            *result.model,
            threshold,
            *figures.values(),
            defined(result.scores["roc_area"]),
            json.dumps(result.scores["settings"]),
        )
        for result in results
        for threshold, figures in result.scores["figures"].items()
    ]
    columns = (*OginoModel._fields, "threshold", *FIGURES, "ROC area", "settings")
    return StudyTable("models", "Every model", columns, rows, headline=False)
