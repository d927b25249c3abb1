"""What a backtest found. The terminal, the JSON and the report all render these same values."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from gitfault.model.evaluation import CalibrationBin, rate_ratio

SHARES_READ = (0.01, 0.05, 0.2)
CE_SHARES = (0.05, 0.2, 1.0)
HEADLINE_SHARE = 0.05
FEWEST_FIXES = 20  # With fewer, one fix more or less moves the headline by over five points.
FEWEST_FOR_A_RATIO = 10  # warnings, and commits that brought in a fault
# Finest where people stop reading.
CURVE_SHARES = (*(step / 200 for step in range(60)), *(step / 50 for step in range(15, 51)))


class Rule(StrEnum):
    """A way to order the methods."""

    GITFAULT = "gitfault"
    CHURN = "churn"
    HOTSPOTS = "hotspots"
    SIZE = "size"
    CHANCE = "chance"


class Verdict(StrEnum):
    TOO_THIN = "too thin"
    NO_BETTER_THAN_CHANCE = "no better than chance"
    BEHIND = "behind"  # a simple rule
    LEVEL = "level"
    AHEAD = "ahead"


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Performance:
    """How one rule did, over the faults of all releases together. A figure that the data leaves undefined is NaN."""

    found: dict[float, Estimate]  # the share of faults, by the share of statements read
    cost_effectiveness: dict[float, Estimate]
    roc_area: Estimate
    lead: Estimate  # of gitfault over this rule, in faults found at HEADLINE_SHARE
    curve: tuple[float, ...]  # faults found at each of CURVE_SHARES


@dataclass(frozen=True, slots=True)
class TestedRelease:
    name: str | None  # None where the calendar stands in for a tag
    commit: str
    date: date
    methods: int
    statements: int
    fixes: int  # in the year after it, to code that it held
    found: dict[Rule, float]  # at HEADLINE_SHARE; empty if there were no fixes


@dataclass(frozen=True, slots=True)
class Pushes:
    count: int
    inducing: int  # SZZ blames them for a fix within a year


@dataclass(frozen=True, slots=True)
class Split:
    """The pushes that a rule warns on, and the others."""

    warned: Pushes
    rest: Pushes

    @property
    def share_warned(self) -> float:
        return self.warned.count / (self.warned.count + self.rest.count)

    @property
    def lift(self) -> Estimate | None:
        """How many times as often a warned push induced a fault. None if the numbers are too small to tell."""
        inducing = self.warned.inducing, self.rest.inducing
        if min(self.warned.count, sum(inducing)) < FEWEST_FOR_A_RATIO or not all(inducing):
            return None
        return Estimate(*rate_ratio(self.warned.inducing, self.warned.count, self.rest.inducing, self.rest.count))


@dataclass(frozen=True, slots=True)
class HookTest:
    first: date
    last: date
    hook: Split
    largest_diffs: Split  # as many as the hook warned on
    without_code: Pushes  # those of the rest that change no production Java

    @property
    def pushes(self) -> int:
        return self.hook.warned.count + self.hook.rest.count


@dataclass(frozen=True, slots=True)
class Backtest:
    commit: str
    verdict: Verdict
    releases: tuple[TestedRelease, ...]
    fixes: int  # each counted once, though the years after two releases may overlap
    rules: dict[Rule, Performance]  # empty if there were no fixes
    rival: Rule | None  # the simple rule that found most at HEADLINE_SHARE
    expected_share: float | None  # what the headline of `rank` promised for HEADLINE_SHARE
    calibration: tuple[CalibrationBin, ...]
    prior_saw_project: bool
    hook: HookTest | None = None
    notes: tuple[str, ...] = ()
