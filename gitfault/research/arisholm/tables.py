"""The tables of the paper's section 4 and its Figure 4, with its values beside ours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gitfault.history.columns import Floats
from gitfault.research.arisholm.experiment import ArisholmResult, ProjectResults
from gitfault.research.arisholm.models import (
    CE_SHARES,
    CONFUSION_CRITERIA,
    CURVE_SHARES,
    LEARNERS,
    METRIC_SETS,
    OWN_ROWS,
    RANKING_CRITERIA,
)
from gitfault.research.criteria import ALPHA, Difference, compare
from gitfault.research.report import OWN_MODEL, ChartLine, StudyCell, StudyChart, StudyReport, StudyTable, defined, mean

# The paper's Tables 2 to 11: ROC area, then CE at 1, 5, 20 and 100%
PUBLISHED_MEANS = {
    "Neural network": (0.756, 0.104, 0.073, 0.130, 0.227),
    "Decorate C4.5": (0.752, 0.101, 0.062, 0.156, 0.259),
    "SVM": (0.749, 0.079, 0.051, 0.123, 0.200),
    "Logistic regression": (0.737, 0.137, 0.099, 0.155, 0.217),
    "Boost C4.5": (0.732, 0.099, 0.076, 0.168, 0.272),
    "PART": (0.708, 0.087, 0.074, 0.162, 0.213),
    "C4.5 + PART": (0.703, 0.090, 0.070, 0.152, 0.192),
    "C4.5": (0.699, 0.080, 0.052, 0.129, 0.196),
    "Process": (0.772, 0.190, 0.130, 0.285, 0.478),
    "Process + OO": (0.768, 0.123, 0.071, 0.129, 0.199),
    "Total": (0.759, 0.116, 0.083, 0.170, 0.224),
    "Process + Delta": (0.736, 0.175, 0.116, 0.233, 0.394),
    "OO + Delta": (0.720, 0.001, 0.009, 0.022, 0.037),
    "OO": (0.702, 0.025, 0.006, 0.007, -0.013),
    "Delta": (0.648, 0.049, 0.071, 0.183, 0.236),
}


CRITERIA = (*RANKING_CRITERIA, *CONFUSION_CRITERIA)


@dataclass(frozen=True, slots=True)
class VariedChoice:
    """What is varied: the learner or the metric set. The results of any two levels are matched by their order."""

    name: str
    field: str
    levels: tuple[str, ...]

    def of(self, results: Sequence[ArisholmResult], level: str) -> list[ArisholmResult]:
        return [result for result in results if getattr(result, self.field) == level]

    def values(self, results: Sequence[ArisholmResult], level: str, criterion: str) -> Floats:
        return np.array([result.scores["criteria"][criterion] for result in self.of(results, level)])

    def difference(self, results: Sequence[ArisholmResult], one: str, other: str, criterion: str) -> Difference:
        return compare(self.values(results, one, criterion), self.values(results, other, criterion))

    def ranked(self, results: Sequence[ArisholmResult]) -> list[str]:
        """Best first, by the mean rank over ROC area and the four CEs."""
        means = np.array([[mean(self.values(results, level, c)) for c in RANKING_CRITERIA] for level in self.levels])
        ranks = (means[:, None] < means[None]).sum(axis=(1, 2))
        return [self.levels[level] for level in np.argsort(ranks, kind="stable")]


BY_LEARNER = VariedChoice("learner", "learner", tuple(LEARNERS))
BY_METRIC_SET = VariedChoice("metric set", "metric_set", tuple(METRIC_SETS))


def report(projects: Sequence[ProjectResults], notes: list[str]) -> StudyReport:
    results = [result for project in projects for result in project.results]
    choices = BY_METRIC_SET, BY_LEARNER
    tables = [
        _data_sets(projects),
        *(_ranking_means(results, choice) for choice in choices),
        *(_confusion_means(results, choice) for choice in choices),
        _process_against_oo(projects, results),
        _by_density(results),
        _spread(results, BY_METRIC_SET, BY_LEARNER),
        _spread(results, BY_LEARNER, BY_METRIC_SET),
        *(_pairs(results, choice) for choice in choices),
        _selections(projects),
        _models(results),
    ]
    title = "Arisholm et al. (2010): faulty classes in the next release"
    return StudyReport(title, _findings(results), tables, [_curves(results)], notes)


def _findings(results: Sequence[ArisholmResult]) -> list[str]:
    process, oo = (mean(BY_METRIC_SET.values(results, level, "CE 20%")) for level in ("Process", "OO"))
    difference = BY_METRIC_SET.difference(results, "Process", "OO", "CE 20%")
    verdict = ("beat" if process > oo else "lose to") if difference.is_significant else "can't be told from"
    return [
        f"Process measures {verdict} OO measures on CE at 20%: {process:.3f} against {oo:.3f}, "
        f"with p = {difference.p_value:.1g} and d = {difference.cohens_d:.2f}. The paper has 0.285 against 0.007.",
        f"By mean rank over ROC area and CE, the best metric set is {BY_METRIC_SET.ranked(results)[0]} and the best "
        f"learner is {BY_LEARNER.ranked(results)[0]}. The paper has Process and Boost C4.5.",
    ]


def _data_sets(projects: Sequence[ProjectResults]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = [
        (project.data.name, name, len(members), int(project.data.classes.faulty[members].sum()))
        for project in projects
        for name, members in {
            "training": project.sets.training,
            "balanced": project.sets.balanced,
            **project.sets.tests,
        }.items()
    ]
    return StudyTable("data_sets", "Data sets", ("project", "set", "classes", "faulty"), rows)


def _means(
    results: Sequence[ArisholmResult], choice: VariedChoice, level: str, criteria: Sequence[str]
) -> list[StudyCell]:
    return [defined(mean(choice.values(results, level, criterion))) for criterion in criteria]


def _ranking_means(results: Sequence[ArisholmResult], choice: VariedChoice) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = []
    for level in (*choice.ranked(results), *OWN_ROWS):
        ours, papers = (
            _means(results, choice, level, RANKING_CRITERIA),
            PUBLISHED_MEANS.get(level, [None] * len(RANKING_CRITERIA)),
        )
        rows.append((level, *(cell for pair in zip(ours, papers, strict=True) for cell in pair)))
    columns = (choice.name, *(name for criterion in RANKING_CRITERIA for name in (criterion, f"paper's {criterion}")))
    title = f"Mean ROC area and cost-effectiveness by {choice.name}"
    note = f"The row {OWN_MODEL} orders classes by probability for each statement, and all others by probability."
    return StudyTable(f"{choice.field}s_ranking", title, columns, rows, note)


def _by_density(results: Sequence[ArisholmResult]) -> StudyTable:
    """gitfault's order is not the paper's, so show what the paper's models gain from it."""
    rows: list[tuple[StudyCell, ...]] = [
        (
            level,
            *(
                defined(mean(r.scores["by_density"][name] for r in BY_METRIC_SET.of(results, level)))
                for name in CE_SHARES
            ),
        )
        for level in (*BY_METRIC_SET.ranked(results), OWN_MODEL)
    ]
    title = "Mean cost-effectiveness when every model orders by probability for each statement"
    return StudyTable("by_density", title, (BY_METRIC_SET.name, *CE_SHARES), rows, "The paper does not try this order.")


def _confusion_means(results: Sequence[ArisholmResult], choice: VariedChoice) -> StudyTable:
    rows = [
        (level, *_means(results, choice, level, CONFUSION_CRITERIA)) for level in (*choice.ranked(results), OWN_MODEL)
    ]
    title = f"Mean confusion-matrix criteria by {choice.name}"
    return StudyTable(f"{choice.field}s_confusion", title, (choice.name, *CONFUSION_CRITERIA), rows)


def _process_against_oo(projects: Sequence[ProjectResults], results: Sequence[ArisholmResult]) -> StudyTable:
    groups = {project.data.name: project.results for project in projects}
    rows: list[tuple[StudyCell, ...]] = []
    for name, own in [*groups.items(), *[("ALL", results)] * (len(groups) > 1)]:
        for criterion in CE_SHARES:
            means = (_means(own, BY_METRIC_SET, level, [criterion])[0] for level in ("Process", "OO", OWN_MODEL))
            rows.append((name, criterion, *means, *_test(BY_METRIC_SET.difference(own, "Process", "OO", criterion))))
    columns = ("project", "criterion", "Process", "OO", OWN_MODEL, "p", "d", "significant")
    note = f"Wilcoxon's p, significant at alpha = {ALPHA}, and Cohen's d compare Process with OO."
    return StudyTable("process_against_oo", "Process against OO measures", columns, rows, note)


def _test(difference: Difference) -> tuple[StudyCell, ...]:
    return defined(difference.p_value), defined(difference.cohens_d), difference.is_significant


def _spread(results: Sequence[ArisholmResult], choice: VariedChoice, other: VariedChoice) -> StudyTable:
    best = other.ranked(results)[0]
    rows: list[tuple[StudyCell, ...]] = []
    for criterion in CRITERIA:
        for level in choice.levels:
            values = choice.values(results, level, criterion)
            values = values[~np.isnan(values)]
            spread = (
                (values.mean(), values.std(ddof=1), values.min(), values.max()) if len(values) > 1 else [math.nan] * 4
            )
            rows.append(
                (criterion, level, *map(defined, spread), *_means(other.of(results, best), choice, level, [criterion]))
            )
    columns = ("criterion", choice.name, "mean", "std. dev.", "min", "max", f"mean with the best {other.name}")
    note = f"The best {other.name} is {best}."
    return StudyTable(
        f"{choice.field}s_spread", f"Each criterion by {choice.name}", columns, rows, note, headline=False
    )


def _pairs(results: Sequence[ArisholmResult], choice: VariedChoice) -> StudyTable:
    rows = [
        (criterion, one, other, *_test(choice.difference(results, one, other, criterion)))
        for criterion in CRITERIA
        for one, other in combinations(choice.levels, 2)
    ]
    note = f"Wilcoxon's signed-rank test at alpha = {ALPHA}. Cohen's d is positive where the first has the higher mean."
    columns = ("criterion", "first", "second", "p", "d", "significant")
    return StudyTable(f"{choice.field}s_pairs", f"All pairs of {choice.name}s", columns, rows, note, headline=False)


def _selections(projects: Sequence[ProjectResults]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = [
        (project.data.name, name, " ".join(kept)) for project in projects for name, kept in project.selected.items()
    ]
    return StudyTable("cfs", "Measures that CFS keeps", ("project", "metric set", "measures"), rows, headline=False)


def _models(results: Sequence[ArisholmResult]) -> StudyTable:
    rows: list[tuple[StudyCell, ...]] = [
        (
            r.project,
            r.test_set,
            r.learner,
            r.metric_set,
            r.cfs,
            *(defined(r.scores["criteria"][name]) for name in CRITERIA),
        )
        for r in results
    ]
    columns = ("project", "test set", "learner", "metric set", "CFS", *CRITERIA)
    return StudyTable("models", "Every model on every test set", columns, rows, headline=False)


def _curves(results: Sequence[ArisholmResult]) -> StudyChart:
    lines = []
    for level in ("Process", "OO", OWN_MODEL):
        curves = [result.scores["curve"] for result in BY_METRIC_SET.of(results, level)]
        low, median, high = np.quantile(curves, [0.25, 0.5, 0.75], axis=0).tolist()
        lines.append(ChartLine(level, CURVE_SHARES, median, (low, high)))
    title = "Figure 4: median and quartiles of the cost-effectiveness curves"
    return StudyChart("figure_4", title, "Share of statements", "Share of faulty classes", lines, shows_shares=True)
