"""Pools the trials into figures with intervals, and says what they show.

Every figure is a weighted mean over the methods that turned out faulty, of where each stood in its release's list.
So a bootstrap is one product of matrices. It draws a weight for each file, the same at every release: faults cluster
in files, and the years after two releases may share fixes.
"""

from collections.abc import Sequence

import numpy as np

from gitfault.backtesting.results import (
    CE_SHARES,
    CURVE_SHARES,
    FEWEST_FIXES,
    HEADLINE_SHARE,
    SHARES_READ,
    Estimate,
    Performance,
    Rule,
    TestedRelease,
    Verdict,
)
from gitfault.backtesting.trials import ScoredMethods, Trial
from gitfault.history.columns import Floats
from gitfault.history.moment import Moment, day_of
from gitfault.model.evaluation import CalibrationBin, EffortCurve, calibration_table, effort_curve, sound_below

_DRAWS = 1000


def performances(trials: Sequence[Trial]) -> dict[Rule, Performance]:
    trials = [trial for trial in trials if trial.fixes]
    if not trials:
        return {}
    faults = np.concatenate([trial.faults[trial.faults > 0] for trial in trials])
    by_method = _draw_weights(trials)
    by_fault = by_method * faults
    by_method, by_fault = (weights / weights.sum(axis=1, keepdims=True) for weights in (by_method, by_fault))
    optimal = _pooled_curve(trials, [trial.faults / trial.methods.statements for trial in trials])
    curves = {rule: _pooled_curve(trials, [trial.methods.scores_by(rule) for trial in trials]) for rule in Rule}
    ours = by_fault @ curves[Rule.GITFAULT].found_by_unit(HEADLINE_SHARE)

    def cost_effectiveness(rule: Rule, share: float) -> Floats:
        best = by_fault @ optimal.gain_by_unit(share)
        return by_fault @ curves[rule].gain_by_unit(share) / np.where(best > 1e-12, best, np.nan)

    def roc_area(rule: Rule) -> Floats:
        # The list's order weighs the cost of reading. Which methods are faulty at all is what Risk estimates.
        def scores(methods: ScoredMethods) -> Floats:
            return methods.probability if rule is Rule.GITFAULT else methods.scores_by(rule)

        return by_method @ np.concatenate([sound_below(scores(trial.methods), trial.faults > 0) for trial in trials])

    return {
        rule: Performance(
            found={share: _estimate(by_fault @ curves[rule].found_by_unit(share)) for share in SHARES_READ},
            cost_effectiveness={share: _estimate(cost_effectiveness(rule, share)) for share in CE_SHARES},
            roc_area=_estimate(roc_area(rule)),
            lead=_estimate(ours - by_fault @ curves[rule].found_by_unit(HEADLINE_SHARE)),
            curve=tuple(_rounded(by_fault[0] @ curves[rule].found_by_unit(share)) for share in CURVE_SHARES),
        )
        for rule in Rule
    }


def _found_in(trial: Trial) -> dict[Rule, float]:
    def found(rule: Rule) -> float:
        return _rounded(_pooled_curve([trial], [trial.methods.scores_by(rule)]).found_at(HEADLINE_SHARE))

    return {rule: found(rule) for rule in Rule} if trial.fixes else {}


def expected_share(trials: Sequence[Trial]) -> float | None:
    """Weigh each release's expected share by its faults, as the share that was found is weighed."""
    trials = [trial for trial in trials if trial.fixes]
    faults = [trial.faults.sum() for trial in trials]
    curves = [effort_curve(trial.methods.statements, trial.methods.expected) for trial in trials]
    return (
        _rounded(np.average([curve.found_at(HEADLINE_SHARE) for curve in curves], weights=faults))
        if any(faults)
        else None
    )


def calibration(trials: Sequence[Trial]) -> list[CalibrationBin]:
    if not trials:
        return []
    probabilities = np.concatenate([trial.methods.probability for trial in trials])
    return calibration_table(probabilities, np.concatenate([trial.faults > 0 for trial in trials]))


def best_rival(rules: dict[Rule, Performance]) -> Rule | None:
    simple = [rule for rule in rules if rule not in (Rule.GITFAULT, Rule.CHANCE)]
    return min(simple, key=lambda rule: rules[rule].lead.value, default=None)


def verdict(rules: dict[Rule, Performance], fixes: int) -> Verdict:
    """A lead counts only if its whole interval is above zero."""
    rival = best_rival(rules)
    if fixes < FEWEST_FIXES or rival is None:
        return Verdict.TOO_THIN
    if rules[Rule.CHANCE].lead.low <= 0:
        return Verdict.NO_BETTER_THAN_CHANCE
    if rules[rival].lead.high < 0:
        return Verdict.BEHIND
    return (
        Verdict.AHEAD if all(rules[rule].lead.low > 0 for rule in Rule if rule is not Rule.GITFAULT) else Verdict.LEVEL
    )


def summarise(name: str | None, moment: Moment, trial: Trial) -> TestedRelease:
    statements, found = int(trial.methods.statements.sum()), _found_in(trial)
    return TestedRelease(
        name, moment.commit_id, day_of(moment.observed_until), len(trial.methods), statements, trial.fixes, found
    )


def _pooled_curve(trials: Sequence[Trial], scores: Sequence[Floats]) -> EffortCurve:
    """Where each faulty method stands when its release is read in the order of these scores."""
    pairs = zip(trials, scores, strict=True)
    return EffortCurve.pooled([effort_curve(trial.methods.statements, trial.faults, own) for trial, own in pairs])


def _draw_weights(trials: Sequence[Trial]) -> Floats:
    """A row for each draw of Rubin's Bayesian bootstrap, after a first row of ones for the data as it is."""
    files, file_of_method = np.unique(
        np.concatenate([trial.files[trial.faults > 0] for trial in trials]), return_inverse=True
    )
    drawn = np.random.default_rng(0).standard_exponential((_DRAWS, len(files)))
    return np.vstack([np.ones(len(files)), drawn])[:, file_of_method]


def _estimate(draws: Floats) -> Estimate:
    return Estimate(*map(_rounded, (draws[0], *np.quantile(draws[1:], [0.025, 0.975]))))


def _rounded(figure: float | np.floating) -> float:
    """Drop the rounding error, which would give chance an interval, and a tie a winner."""
    return round(float(figure), 6) + 0.0
