"""What the terminal and the report say about a backtest, so that both say the same."""

import math

from gitfault.backtesting.results import (
    FEWEST_FIXES,
    HEADLINE_SHARE,
    Backtest,
    Estimate,
    HookTest,
    Rule,
    TestedRelease,
    Verdict,
)
from gitfault.model.evaluation import CalibrationBin, rate_interval
from gitfault.output.history import SHORT_ID
from gitfault.output.text import counted, percent

RULE_NAMES = {
    Rule.GITFAULT: "gitfault",
    Rule.CHURN: "Recent churn",
    Rule.HOTSPOTS: "Hotspots",
    Rule.SIZE: "Largest first",
    Rule.CHANCE: "Chance",
}
TITLES = {
    Verdict.AHEAD: "The list is worth following in this project",
    Verdict.LEVEL: "The list helps in this project, but a simple rule did as well",
    Verdict.BEHIND: "The list helps in this project, but a simple rule did better",
    Verdict.NO_BETTER_THAN_CHANCE: "The list has not proved better than chance in this project",
    Verdict.TOO_THIN: "The history is too thin to tell whether the list helps",
}
_IN_A_SENTENCE = {
    Rule.CHURN: "recently changed code",
    Rule.HOTSPOTS: "complex code that changes often",
    Rule.SIZE: "code in the largest methods",
}
_TRAINED_HERE = (
    "The model that ships with gitfault was trained on this repository among others, later years included, "
    "so these figures may be too good."
)
_LOWEST_LISTED_RISK = 0.05
_TOLERATED_FACTOR = 1.5  # between the predicted rate and the observed one


def extent(result: Backtest) -> str:
    first, last = result.releases[0].date, result.releases[-1].date
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return (
        f"The test ranked the code at {counted(len(result.releases), 'release')} {when}, with only what was known "
        f"then. It compared each list with the next year's bug fixes to that code, {result.fixes:,} in all."
    )


def conclusion(result: Backtest) -> str:
    """The figures behind the verdict, for a reader who knows nothing of the method."""
    if not result.releases:
        return "No release with production code has a full year of commits after it."
    if result.verdict is Verdict.TOO_THIN or result.rival is None:
        return f"Only {counted(result.fixes, 'bug fix')} followed the releases, and a verdict needs {FEWEST_FIXES}."
    ours, theirs = (result.rules[rule].found[HEADLINE_SHARE].value for rule in (Rule.GITFAULT, result.rival))
    found = (
        f"In past years, the {percent(HEADLINE_SHARE)} of the code that gitfault listed first held {percent(ours)} "
        "of the next year's bug fixes"
    )
    if result.verdict is Verdict.NO_BETTER_THAN_CHANCE:
        return f"{found}. Code picked by chance holds {percent(HEADLINE_SHARE)}, and the test shows no clear lead."
    comparisons = {Verdict.BEHIND: "did better", Verdict.LEVEL: "did as well, within the margin of error"}
    return (
        f"{found}, {ours / HEADLINE_SHARE:.1f} times as many as code picked by chance. "
        f"The best simple rule {comparisons.get(result.verdict, 'did worse')}: "
        f"the same amount of {_IN_A_SENTENCE[result.rival]} held {percent(theirs)}."
    )


def caveat(result: Backtest) -> str | None:
    """What a reader must know before trusting the figures."""
    return " ".join(filter(None, (_poor_calibration(result), _TRAINED_HERE * result.prior_saw_project))) or None


def _poor_calibration(result: Backtest) -> str | None:
    """Judge only the levels of Risk that a list usually shows."""
    bands = [band for band in result.calibration if band.low >= _LOWEST_LISTED_RISK]
    methods = sum(band.count for band in bands)
    if result.verdict is Verdict.TOO_THIN or not methods:
        return None
    predicted = sum(band.predicted * band.count for band in bands) / methods
    observed = sum(band.observed * band.count for band in bands) / methods
    low, high = rate_interval(observed, methods)
    if low <= predicted <= high or observed / _TOLERATED_FACTOR <= predicted <= observed * _TOLERATED_FACTOR:
        return None
    return (
        f"Risk has been too {'high' if predicted > observed else 'low'} in this project, so don't take its "
        f"percentages literally. Methods with a Risk of {percent(_LOWEST_LISTED_RISK)} or more had a mean Risk of "
        f"{percent(predicted)}, and {percent(observed)} of them needed a bug fix."
    )


def hook_conclusion(test: HookTest) -> str:
    warned, rest = test.hook.warned, test.hook.rest
    start = (
        f"Of {counted(test.pushes, 'commit')} from {test.first} to {test.last}, "
        f"{test.pushes - test.without_code.count:,} changed production code, "
        f"and the hook would have warned on {f'{warned.count:,}' if warned.count else 'none'}."
    )
    if lift := test.hook.lift:
        return f"{start} These brought in a bug {lift.value:.1f} times as often as the other commits."
    if not warned.count:
        return start
    bugs = warned.inducing + rest.inducing
    return (
        f"{start} {counted(bugs, 'commit')} brought in a bug, and {warned.inducing:,} of those got a warning. "
        "These numbers are too small to judge the hook."
    )


def predicted_and_found(result: Backtest) -> str | None:
    if result.expected_share is None:
        return None
    found = result.rules[Rule.GITFAULT].found[HEADLINE_SHARE].value
    return (
        f"The top {percent(HEADLINE_SHARE)} was predicted to hold {percent(result.expected_share)} of the bug fixes, "
        f"and it held {percent(found)}."
    )


def release_name(release: TestedRelease) -> str:
    return release.name or release.commit[:SHORT_ID]


def share_and_interval(figure: Estimate) -> tuple[str, str]:
    return f"{figure.value:.0%}", "" if figure.low == figure.high else f"{100 * figure.low:.0f}-{100 * figure.high:.0f}"


def number_and_interval(figure: Estimate) -> tuple[str, str]:
    if math.isnan(figure.value):
        return "-", ""
    return f"{figure.value:z.2f}", "" if figure.low == figure.high else f"{figure.low:z.2f} to {figure.high:z.2f}"


def risk_band(band: CalibrationBin) -> str:
    return f"{100 * band.low:g}-{100 * band.high:g}%"
