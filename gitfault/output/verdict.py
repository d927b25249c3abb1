"""What the terminal and the report say about a backtest, so that both say the same."""

import math

from gitfault.backtesting.results import FEWEST_FIXES, HEADLINE_SHARE, Backtest, Estimate, Rule, TestedRelease, Verdict
from gitfault.model.evaluation import CalibrationBin
from gitfault.output.history import SHORT_ID
from gitfault.output.text import counted, percent

RULE_NAMES = {
    Rule.GITFAULT: "gitfault",
    Rule.CHURN: "Recent churn",
    Rule.HOTSPOTS: "Hotspots",
    Rule.SIZE: "Largest first",
    Rule.CHANCE: "Chance",
}
_IN_A_SENTENCE = {Rule.CHURN: "recent churn", Rule.HOTSPOTS: "the hotspot formula", Rule.SIZE: "largest first"}


def extent(result: Backtest) -> str:
    first, last = result.releases[0].date, result.releases[-1].date
    when = f"on {first}" if first == last else f"from {first} to {last}"
    return (
        f"Ranked at {counted(len(result.releases), 'release')} {when}, with only what was known then, "
        f"and scored against the {counted(result.fixes, 'fix')} that mended that code within a year."
    )


def conclusion(result: Backtest) -> str:
    """The one sentence to take away."""
    if not result.releases:
        return "The history is too thin to tell: no release with production Java has a full year of commits after it."
    if result.verdict is Verdict.TOO_THIN or result.rival is None:
        fixes = counted(result.fixes, "fix")
        return f"The history is too thin to tell: {fixes} followed the releases tested, and it takes {FEWEST_FIXES}."
    ours, theirs = (result.rules[rule].found[HEADLINE_SHARE].value for rule in (Rule.GITFAULT, result.rival))
    start = (
        f"Reading the top {percent(HEADLINE_SHARE)} of the code would have met {percent(ours)} "
        "of the next year's fixes to it"
    )
    times = f"{ours / HEADLINE_SHARE:.1f} times chance"
    rival = f"{_IN_A_SENTENCE[result.rival]}, {percent(theirs)}"
    endings = {
        Verdict.NO_BETTER_THAN_CHANCE: "which can't be told from chance",
        Verdict.BEHIND: f"{times}, but a simple rule did better ({rival})",
        Verdict.LEVEL: f"{times}, but a simple rule did as well, within the margin of error ({rival})",
        Verdict.AHEAD: f"{times}, and more than the best simple rule ({rival})",
    }
    return f"{start}, {endings[result.verdict]}."


def caveat(result: Backtest) -> str | None:
    if not result.prior_saw_project:
        return None
    return (
        "The model that ships with gitfault was trained on this repository among others, later years included, "
        "so these figures may flatter it."
    )


def promise(result: Backtest) -> str | None:
    if result.expected_share is None:
        return None
    came = result.rules[Rule.GITFAULT].found[HEADLINE_SHARE].value
    return (
        f"The top {percent(HEADLINE_SHARE)} was expected to take {percent(result.expected_share)} of the fixes, "
        f"and took {percent(came)}."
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
