"""A row for each method or class at each release, with its measures and labels, and its CSV and Parquet files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gitfault.features.calls import Calls
from gitfault.features.snapshot import Snapshot
from gitfault.history.columns import Ints
from gitfault.history.inventory import Inventory
from gitfault.history.tables import DAY, Lines, method_id
from gitfault.labels.faults import HORIZON
from gitfault.labels.past import LabelledPast
from gitfault.output.csv import csv_text, spreadsheet_cell
from gitfault.output.text import printable
from gitfault.research.metrics.methods import process_metrics, product_metrics
from gitfault.research.metrics.release_labels import CommitsByUnit, ReleaseLabels, flags
from gitfault.research.releases import Milestone, date_of
from gitfault.storage.files import replacing

DatasetLevel = Literal["method", "class"]
DatasetColumn = NDArray[Any]  # Numbers, or objects for texts and labels. A label that is not yet known is None.
DatasetPart = dict[str, DatasetColumn]  # the rows of one release

LABELS = ("isBuggy", "hasBeenFixed", "fixedInNextRelease")
_METHOD_TEXTS = ("path", "class", "name", "signature")
_SIZES = ("start_line", "end_line", "statements")


@dataclass(frozen=True, slots=True)
class Dataset:
    level: DatasetLevel
    parts: list[DatasetPart]

    def __len__(self) -> int:
        return sum(len(part["id"]) for part in self.parts)

    def columns(self) -> DatasetPart:
        """Return all releases as one table, such as `pandas.DataFrame` takes."""
        return {name: np.concatenate([part[name] for part in self.parts]) for name in self.parts[0]}


def paper_metrics(snapshot: Snapshot, releases: Sequence[Milestone], release: int) -> DatasetPart:
    """Ogino's 24 metrics. The process metrics cover the interval since the release before."""
    since = snapshot.moment.back_at(releases[release - 1].position) if release else None
    metrics = {**product_metrics(snapshot, Calls(snapshot)), **process_metrics(snapshot, since)}
    return {name: np.asarray(values, float).round(6) for name, values in metrics.items()}


def days_observed(past: LabelledPast, release: Milestone) -> int:
    return max(past.moment.observed_until - past.moment.back_at(release.position).observed_until, 0) // DAY


def method_parts(past: LabelledPast, releases: Sequence[Milestone], lines: Lines) -> Iterator[DatasetPart]:
    labels = ReleaseLabels(past, [release.position for release in releases], "method", as_of=past.moment)
    # Most versions of methods last for many releases, so each is spelled out only once.
    names = np.full((len(_METHOD_TEXTS), len(past.history.versions)), "", object)
    spelled_id = cache(method_id)
    for number, release in enumerate(releases):
        snapshot = Snapshot(past, past.moment.back_at(release.position))
        inventory = Inventory.of(past, snapshot.moment, lines)
        new = np.flatnonzero(names[0, snapshot.rows] == "")
        for version, method in zip(snapshot.rows[new].tolist(), inventory.methods(new), strict=True):
            names[:, version] = method.path, method.class_name, method.name, method.signature
        places = {
            "id": _texts(list(map(spelled_id, inventory.table.id.tolist()))),
            **dict(zip(_METHOD_TEXTS, names[:, snapshot.rows], strict=True)),
            **{name: getattr(inventory.table, name).astype(np.int64) for name in _SIZES},
        }
        metrics = paper_metrics(snapshot, releases, number)
        yield _labelled(past, releases, number, labels, snapshot.versions.method, places) | metrics


def class_parts(
    past: LabelledPast, releases: Sequence[Milestone], test_failures: Mapping[str, int]
) -> Iterator[DatasetPart]:
    from gitfault.research.metrics.classes import CLASS_MEASURES, class_tables  # The method level needs no parser.

    positions = [release.position for release in releases]
    labels = ReleaseLabels(past, positions, "file", as_of=past.moment)
    for number, (classes, x) in enumerate(class_tables(past, positions, range(len(releases)), test_failures)):
        places = {
            "id": _texts(list(map(method_id, past.history.versions.id[classes.files].tolist()))),
            "path": _texts(classes.paths),
            "class": _texts(classes.names),
            "start_line": np.ones(len(x), np.int64),
            "end_line": np.array(classes.last_lines, np.int64),
        }
        measures = dict(zip(CLASS_MEASURES, x.T, strict=True))
        yield _labelled(past, releases, number, labels, classes.files, places) | measures


def _labelled(
    past: LabelledPast,
    releases: Sequence[Milestone],
    number: int,
    labels: ReleaseLabels,
    units: Ints,
    places: DatasetPart,
) -> DatasetPart:
    moment, observed = past.moment.back_at(releases[number].position), days_observed(past, releases[number])
    fixing, inducing = labels.buggy_at(number)
    earlier = labels.fixed_in(number)
    has_successor = number + 1 < len(releases)
    following = labels.fixed_in(number + 1) if has_successor else {}

    def label(commits: CommitsByUnit, *, closed: bool) -> DatasetColumn:
        return np.array([False if closed else None, True], object)[flags(units, commits).astype(np.intp)]

    def listed(commits: CommitsByUnit) -> DatasetColumn:
        texts = {unit: " ".join(sorted(past.history.ids[commit] for commit in own)) for unit, own in commits.items()}
        return _texts([texts.get(unit, "") for unit in units.tolist()])

    return {
        "release": _texts([releases[number].name] * len(units)),
        "commit": _texts([moment.commit_id] * len(units)),
        "date": _texts([date_of(moment)] * len(units)),
        **places,
        "isBuggy": label(fixing, closed=observed >= HORIZON // DAY),
        "hasBeenFixed": label(earlier, closed=True),
        "fixedInNextRelease": label(following, closed=has_successor),
        "fixing_commits": listed(fixing),
        "inducing_commits": listed(inducing),
        "past_fixing_commits": listed(earlier),
        "next_fixing_commits": listed(following),
        "days_observed": np.full(len(units), observed, np.int64),
    }


def _texts(texts: list[str]) -> DatasetColumn:
    return np.array(texts, object)


def csv_chunks(dataset: Dataset) -> Iterator[str]:
    """Yield the heading, and then each release. Most values repeat, so each distinct one is formatted only once."""
    yield csv_text([dataset.parts[0].keys()])
    cell = cache(_cell)
    for part in dataset.parts:
        columns = [list(map(cell, column)) if column.dtype == object else _numbers(column) for column in part.values()]
        yield csv_text(zip(*columns, strict=True))


def write_parquet(dataset: Dataset, file: Path) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    shown = cache(printable)  # Parquet takes only UTF-8, which a path need not be.

    def converted(name: str, column: DatasetColumn) -> object:
        if name in LABELS:
            return arrow.array(column, arrow.bool_())
        return arrow.array(list(map(shown, column)), arrow.string()) if column.dtype == object else arrow.array(column)

    tables = [arrow.table({name: converted(name, column) for name, column in part.items()}) for part in dataset.parts]
    with replacing(file) as stream:
        parquet.write_table(arrow.concat_tables(tables), stream, compression="zstd")


def _cell(value: str | bool | None) -> object:
    return int(value) if isinstance(value, bool) else spreadsheet_cell(value)


def _numbers(column: DatasetColumn) -> list[str]:
    distinct = np.unique(column + 0)  # Adding zero turns -0.0 into 0.0.
    texts = np.array([f"{number:.15g}" for number in distinct.tolist()], object)
    return texts[np.searchsorted(distinct, column)].tolist()
