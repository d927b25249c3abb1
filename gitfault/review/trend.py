"""How the expected faults have moved over the releases, by module."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal

import numpy as np

from gitfault.history.columns import Floats, Ints, among
from gitfault.history.moment import Moment
from gitfault.history.releases import Release, snapshots
from gitfault.languages.production import source_root
from gitfault.review.listing import group_of

_FEWEST_MOMENTS = 5


@dataclass(frozen=True, slots=True)
class TrendPoint:
    release: str | None  # None for the present, and where the calendar stands in for a tag
    date: date
    expected_faults: Mapping[str, float]  # in the year after `date`, by path or by part of the project


@dataclass(frozen=True, slots=True)
class Trend:
    split_by: Literal["module", "package"]
    points: tuple[TrendPoint, ...]  # oldest first; the last is the present

    @classmethod
    def of(cls, by_path: Sequence[TrendPoint]) -> "Trend":
        """Sum the paths of each module. A project that now has one module is split by package instead."""
        module_of = partial(group_of, grouping="module")
        has_modules = len({module_of(path) for path in by_path[-1].expected_faults}) > 1
        part_of = module_of if has_modules else _package_of
        return cls("module" if has_modules else "package", tuple(_by_part(point, part_of) for point in by_path))


def moments_of_trend(now: Moment, releases: Sequence[Release], backtested: Sequence[int]) -> list[Moment]:
    """Each moment costs a ranking. So start from the backtest's positions, and add only a few of the year since."""
    positions = {
        *backtested,
        *(later for later in snapshots(now.calendar_of_all_commits, releases) if later > max(backtested, default=-1)),
    }
    if len(positions) < _FEWEST_MOMENTS:  # A young project's releases are close together.
        positions |= {release.position for release in releases[-_FEWEST_MOMENTS:]}
    return [now.back_at(position) for position in sorted(positions - {now.position})]


def faults_by_path(moment: Moment, method_ids: Ints, expected: Floats) -> dict[str, float]:
    """Sum what was expected of methods over the files that held them at that moment."""
    versions = moment.history.versions.take(moment.live_versions)
    versions = versions.take(np.argsort(versions.id))
    # The settings of that time may have included files that are not mined now.
    is_known = among(method_ids, versions.id)
    paths = versions.path[np.searchsorted(versions.id, method_ids[is_known])]
    return sum_by_name(moment.history.texts(paths), expected[is_known].tolist())


def sum_by_name(names: Iterable[str], amounts: Iterable[float]) -> dict[str, float]:
    sums: defaultdict[str, float] = defaultdict(float)
    for name, amount in zip(names, amounts, strict=True):
        sums[name] += amount
    return dict(sorted(sums.items()))


def _by_part(point: TrendPoint, part_of: Callable[[str], str]) -> TrendPoint:
    by_path = point.expected_faults
    return TrendPoint(point.release, point.date, sum_by_name(map(part_of, by_path), by_path.values()))


def _package_of(path: str) -> str:
    return path.removeprefix(source_root(path)).rpartition("/")[0].replace("/", ".")
