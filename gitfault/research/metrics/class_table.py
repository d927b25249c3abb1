"""All of Arisholm's Table 1, for the classes of each release."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gitfault.history.columns import Floats
from gitfault.labels.past import LabelledPast
from gitfault.research.metrics.class_process import PROCESS_MEASURES, process_measures
from gitfault.research.metrics.class_requests import change_requests
from gitfault.research.metrics.class_snapshots import Classes, ClassReader
from gitfault.research.metrics.class_structure import OO_MEASURES

DELTA_MEASURES = tuple(f"delta_{name}" for name in OO_MEASURES)
CLASS_MEASURES = OO_MEASURES + DELTA_MEASURES + PROCESS_MEASURES


def class_tables(
    past: LabelledPast, releases: Sequence[int], wanted: range, test_failures: Mapping[str, int]
) -> Iterator[tuple[Classes, Floats]]:
    """Yield the classes of each `wanted` release, with the columns of CLASS_MEASURES. Earlier releases are its past."""
    reader, requests = ClassReader(past), change_requests(past, releases, test_failures)
    earlier = reader.classes(past.moment.back_at(releases[wanted.start - 1])) if wanted.start else None
    for release in wanted:
        classes = reader.classes(past.moment.back_at(releases[release]))
        process = process_measures(requests, release, classes.files)
        yield classes, np.hstack([classes.measures, classes.deltas(earlier), process])
        earlier = classes
