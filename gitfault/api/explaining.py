"""Why is this method listed, and what went wrong here before?"""

import re
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from gitfault.api.opening import Location, Options, open_at
from gitfault.errors import InputError
from gitfault.history.columns import Rows
from gitfault.labels.reports import CommitSummary, past_fixes
from gitfault.model.reasons import Factor
from gitfault.pipeline.copies import with_copies
from gitfault.pipeline.marks import marks_for
from gitfault.pipeline.readings import AuditedForecaster
from gitfault.review.budget import BudgetSpec
from gitfault.review.listing import Listing
from gitfault.review.marks import covered
from gitfault.review.results import RankedMethod
from gitfault.review.targets import find_row


@dataclass(frozen=True, slots=True)
class Explanation:
    commit: str
    method: RankedMethod  # Its rank is that in `rank --all`; if it is reviewed, the one that it would have.
    methods: int  # in that list
    within_budget: bool
    reviewed: bool
    factors: tuple[Factor, ...]  # from the one that raises the score most to the one that lowers it most
    fixes: tuple[CommitSummary, ...]  # newest first


def explain(path: Location, target: str | int, *, at: str | None = None, **options: Unpack[Options]) -> Explanation:
    """Give a method's risk, rank and cost, the model's own reasons for them, and its past fixes.

    A target that is a number is a rank in the list of `rank --all`.
    """
    project, source = open_at(path, at, options)
    forecaster = AuditedForecaster(project, source, at)
    forecast = forecaster.forecast
    reviewed = covered(forecast.inventory, marks_for(project, source, at))
    unreviewed = np.flatnonzero(~reviewed)
    position = _position_at_rank(str(target), unreviewed)
    if position is None:
        position = find_row(str(target), forecast.inventory, project.repo)

    rank = int(np.searchsorted(unreviewed, position)) + 1
    others_reviewed = reviewed & (np.arange(len(reviewed)) != position)
    sizes = forecast.inventory.table.statements
    budget = BudgetSpec.from_setting(project.settings.budget).of(int(sizes.sum()))
    (method,) = Listing.of(forecast, np.array([position])).methods([rank], forecaster.reasons([position]))
    if not reviewed[position]:
        (method,) = with_copies(project, source, [method], only_clearest=False)
    return Explanation(
        commit=forecast.commit,
        method=forecaster.readings.added_to([method])[0],
        methods=len(unreviewed) + int(reviewed[position]),
        within_budget=position < budget.end(sizes.tolist(), others_reviewed.tolist()),
        reviewed=bool(reviewed[position]),
        factors=tuple(forecaster.factors(position)),
        fixes=tuple(past_fixes(project.past(source), [int(forecast.rows[position])])[0]),
    )


def _position_at_rank(target: str, listed: Rows) -> int | None:
    """Return None if the target is not a rank."""
    if not (number := re.fullmatch(r"#?([0-9]{1,18})", target.strip())):
        return None
    if not 1 <= int(number[1]) <= len(listed):
        raise InputError(
            f"no method has rank {number[1]}: the list has {len(listed):,}",
            hint="Take a rank from the # column of: git fault rank",
        )
    return int(listed[int(number[1]) - 1])
