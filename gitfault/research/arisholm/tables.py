"""The tables of the paper's section 4, and its Figure 4."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gitfault.model.evaluation import Floats
from gitfault.research.arisholm.experiment import Outcome, Result
from gitfault.research.arisholm.models import (
    CE_SHARES,
    CONFUSION_CRITERIA,
    CURVE_SHARES,
    LEARNERS,
    METRIC_SETS,
    RANKING_CRITERIA,
)
from gitfault.research.arisholm.own_model import OWN_ROWS
from gitfault.research.arisholm.published import MEANS
from gitfault.research.comparison import ALPHA, Difference, compare
from gitfault.research.report import OWN_MODEL, Cell, Chart, Line, StudyReport, Table, defined, mean

CRITERIA = (*RANKING_CRITERIA, *CONFUSION_CRITERIA)


@dataclass(frozen=True, slots=True)
class Factor:
    """What is varied: the learner or the metric set. The results of any two levels are matched by their order."""

    name: str
    field: str
    levels: tuple[str, ...]

    def of(self, results: Sequence[Result], level: str) -> list[Result]:
        return [result for result in results if getattr(result, self.field) == level]

    def values(self, results: Sequence[Result], level: str, criterion: str) -> Floats:
        return np.array([result.criteria[criterion] for result in self.of(results, level)])

    def difference(self, results: Sequence[Result], one: str, other: str, criterion: str) -> Difference:
        return compare(self.values(results, one, criterion), self.values(results, other, criterion))

    def ranked(self, results: Sequence[Result]) -> list[str]:
        """Best first, by the mean rank over ROC area and the four CEs."""
        means = np.array([[mean(self.values(results, level, c)) for c in RANKING_CRITERIA] for level in self.levels])
        ranks = (means[:, None] < means[None]).sum(axis=(1, 2))
        return [self.levels[level] for level in np.argsort(ranks, kind="stable")]


BY_LEARNER = Factor("learner", "learner", tuple(LEARNERS))
BY_METRIC_SET = Factor("metric set", "metric_set", tuple(METRIC_SETS))


def report(outcomes: Sequence[Outcome], notes: list[str]) -> StudyReport:
    results = [result for outcome in outcomes for result in outcome.results]
    factors = BY_METRIC_SET, BY_LEARNER
    tables = [
        _data_sets(outcomes),
        *(_ranking_means(results, factor) for factor in factors),
        *(_confusion_means(results, factor) for factor in factors),
        _process_against_oo(outcomes, results),
        _by_density(results),
        _spread(results, BY_METRIC_SET, BY_LEARNER),
        _spread(results, BY_LEARNER, BY_METRIC_SET),
        *(_pairs(results, factor) for factor in factors),
        _selections(outcomes),
        _models(results),
    ]
    title = "Arisholm et al. (2010): faulty classes in the next release"
    return StudyReport(title, _findings(results), tables, [_curves(results)], notes)


def _findings(results: Sequence[Result]) -> list[str]:
    process, oo = (mean(BY_METRIC_SET.values(results, level, "CE 20%")) for level in ("Process", "OO"))
    difference = BY_METRIC_SET.difference(results, "Process", "OO", "CE 20%")
    verdict = ("beat" if process > oo else "lose to") if difference.is_significant else "can't be told from"
    return [
        f"Process measures {verdict} OO measures on CE at 20%: {process:.3f} against {oo:.3f}, "
        f"with p = {difference.p_value:.1g} and d = {difference.cohens_d:.2f}. The paper has 0.285 against 0.007.",
        f"By mean rank over ROC area and CE, the best metric set is {BY_METRIC_SET.ranked(results)[0]} and the best "
        f"learner is {BY_LEARNER.ranked(results)[0]}. The paper has Process and Boost C4.5.",
    ]


def _data_sets(outcomes: Sequence[Outcome]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (outcome.subject.name, name, len(members), int(outcome.subject.classes.faulty[members].sum()))
        for outcome in outcomes
        for name, members in {
            "training": outcome.sets.training,
            "balanced": outcome.sets.balanced,
            **outcome.sets.tests,
        }.items()
    ]
    return Table("data_sets", "Data sets", ("project", "set", "classes", "faulty"), rows)


def _means(results: Sequence[Result], factor: Factor, level: str, criteria: Sequence[str]) -> list[Cell]:
    return [defined(mean(factor.values(results, level, criterion))) for criterion in criteria]


def _ranking_means(results: Sequence[Result], factor: Factor) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for level in (*factor.ranked(results), *OWN_ROWS):
        ours, papers = (
            _means(results, factor, level, RANKING_CRITERIA),
            MEANS.get(level, [None] * len(RANKING_CRITERIA)),
        )
        rows.append((level, *(cell for pair in zip(ours, papers, strict=True) for cell in pair)))
    columns = (factor.name, *(name for criterion in RANKING_CRITERIA for name in (criterion, f"paper's {criterion}")))
    title = f"Mean ROC area and cost-effectiveness by {factor.name}"
    note = f"The row {OWN_MODEL} orders classes by probability for each statement, and all others by probability."
    return Table(f"{factor.field}s_ranking", title, columns, rows, note)


def _by_density(results: Sequence[Result]) -> Table:
    """gitfault's order is not the paper's, so show what the paper's models gain from it."""
    rows: list[tuple[Cell, ...]] = [
        (level, *(defined(mean(r.by_density[name] for r in BY_METRIC_SET.of(results, level))) for name in CE_SHARES))
        for level in (*BY_METRIC_SET.ranked(results), OWN_MODEL)
    ]
    title = "Mean cost-effectiveness when every model orders by probability for each statement"
    return Table("by_density", title, (BY_METRIC_SET.name, *CE_SHARES), rows, "The paper does not try this order.")


def _confusion_means(results: Sequence[Result], factor: Factor) -> Table:
    rows = [
        (level, *_means(results, factor, level, CONFUSION_CRITERIA)) for level in (*factor.ranked(results), OWN_MODEL)
    ]
    title = f"Mean confusion-matrix criteria by {factor.name}"
    return Table(f"{factor.field}s_confusion", title, (factor.name, *CONFUSION_CRITERIA), rows)


def _process_against_oo(outcomes: Sequence[Outcome], results: Sequence[Result]) -> Table:
    groups = {outcome.subject.name: outcome.results for outcome in outcomes}
    rows: list[tuple[Cell, ...]] = []
    for project, own in [*groups.items(), *[("ALL", results)] * (len(groups) > 1)]:
        for criterion in CE_SHARES:
            means = (_means(own, BY_METRIC_SET, level, [criterion])[0] for level in ("Process", "OO", OWN_MODEL))
            rows.append((project, criterion, *means, *_test(BY_METRIC_SET.difference(own, "Process", "OO", criterion))))
    columns = ("project", "criterion", "Process", "OO", OWN_MODEL, "p", "d", "significant")
    note = f"Wilcoxon's p, significant at alpha = {ALPHA}, and Cohen's d compare Process with OO."
    return Table("process_against_oo", "Process against OO measures", columns, rows, note)


def _test(difference: Difference) -> tuple[Cell, ...]:
    return defined(difference.p_value), defined(difference.cohens_d), difference.is_significant


def _spread(results: Sequence[Result], factor: Factor, other: Factor) -> Table:
    best = other.ranked(results)[0]
    rows: list[tuple[Cell, ...]] = []
    for criterion in CRITERIA:
        for level in factor.levels:
            values = factor.values(results, level, criterion)
            values = values[~np.isnan(values)]
            spread = (
                (values.mean(), values.std(ddof=1), values.min(), values.max()) if len(values) > 1 else [math.nan] * 4
            )
            rows.append(
                (criterion, level, *map(defined, spread), *_means(other.of(results, best), factor, level, [criterion]))
            )
    columns = ("criterion", factor.name, "mean", "std. dev.", "min", "max", f"mean with the best {other.name}")
    note = f"The best {other.name} is {best}."
    return Table(f"{factor.field}s_spread", f"Each criterion by {factor.name}", columns, rows, note, headline=False)


def _pairs(results: Sequence[Result], factor: Factor) -> Table:
    rows = [
        (criterion, one, other, *_test(factor.difference(results, one, other, criterion)))
        for criterion in CRITERIA
        for one, other in combinations(factor.levels, 2)
    ]
    note = f"Wilcoxon's signed-rank test at alpha = {ALPHA}. Cohen's d is positive where the first has the higher mean."
    columns = ("criterion", "first", "second", "p", "d", "significant")
    return Table(f"{factor.field}s_pairs", f"All pairs of {factor.name}s", columns, rows, note, headline=False)


def _selections(outcomes: Sequence[Outcome]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (outcome.subject.name, name, " ".join(kept)) for outcome in outcomes for name, kept in outcome.selected.items()
    ]
    return Table("cfs", "Measures that CFS keeps", ("project", "metric set", "measures"), rows, headline=False)


def _models(results: Sequence[Result]) -> Table:
    rows: list[tuple[Cell, ...]] = [
        (r.project, r.test_set, r.learner, r.metric_set, r.cfs, *(defined(r.criteria[name]) for name in CRITERIA))
        for r in results
    ]
    columns = ("project", "test set", "learner", "metric set", "CFS", *CRITERIA)
    return Table("models", "Every model on every test set", columns, rows, headline=False)


def _curves(results: Sequence[Result]) -> Chart:
    lines = []
    for level in ("Process", "OO", OWN_MODEL):
        curves = [result.curve for result in BY_METRIC_SET.of(results, level)]
        low, median, high = np.quantile(curves, [0.25, 0.5, 0.75], axis=0).tolist()
        lines.append(Line(level, CURVE_SHARES, median, (low, high)))
    title = "Figure 4: median and quartiles of the cost-effectiveness curves"
    return Chart("figure_4", title, "Share of statements", "Share of faulty classes", lines, shows_shares=True)
