"""Why is this method listed, and what went wrong here before?"""

from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from gitfault.api.forecasting import Forecaster
from gitfault.api.inspect import CommitSummary, past_fixes
from gitfault.api.marking import covered, marks_for
from gitfault.api.opening import Location, Options, find_row, open_at
from gitfault.model.reasons import Factor
from gitfault.review.budget import BudgetSpec
from gitfault.review.listing import Listing
from gitfault.review.results import RankedMethod


@dataclass(frozen=True, slots=True)
class Explanation:
    commit: str
    method: RankedMethod  # Its rank is that in `rank --all`; if it is reviewed, the one that it would have.
    methods: int  # in that list
    within_budget: bool
    reviewed: bool
    factors: tuple[Factor, ...]  # from the one that raises the score most to the one that lowers it most
    fixes: tuple[CommitSummary, ...]  # newest first


def explain(path: Location, target: str, *, at: str | None = None, **options: Unpack[Options]) -> Explanation:
    """Give a method's risk, rank and cost, the model's own reasons for them, and its past fixes."""
    project, source = open_at(path, at, options)
    forecaster = Forecaster(project, source)
    forecast = forecaster.forecast
    position = find_row(target, forecast.inventory, project)

    reviewed = covered(forecast.inventory, marks_for(project, source, at))
    listed = np.union1d(np.flatnonzero(~reviewed), [position])
    rank = int(np.searchsorted(listed, position)) + 1
    budget = BudgetSpec.from_setting(project.settings.budget).of(int(forecast.inventory.table.statements.sum()))
    (method,) = Listing.of(forecast, np.array([position])).methods(1, forecaster.reasons, 1)
    return Explanation(
        commit=forecast.commit,
        method=replace(method, rank=rank),
        methods=len(listed),
        within_budget=rank <= budget.reach(Listing.of(forecast, listed).sizes),
        reviewed=bool(reviewed[position]),
        factors=tuple(forecaster.factors(position)),
        fixes=tuple(past_fixes(project, source, [int(forecast.rows[position])])[0]),
    )
