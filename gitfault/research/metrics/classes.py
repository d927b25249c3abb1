"""All measures of Arisholm's Table 1, for the Java classes of each release."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from gitfault.git.objects import BlobReader
from gitfault.history.columns import Floats, Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.past import LabelledPast
from gitfault.research.metrics.class_process import PROCESS_MEASURES, change_requests, process_measures
from gitfault.research.metrics.class_structure import OO_MEASURES, oo_measures
from gitfault.research.metrics.java_classes import ClassFacts, read_class
from gitfault.storage.cache import Entry, fingerprint

DELTA_MEASURES = tuple(f"delta_{name}" for name in OO_MEASURES)
CLASS_MEASURES = OO_MEASURES + DELTA_MEASURES + PROCESS_MEASURES

_KIND = "classes"
_KEPT_SNAPSHOTS = 1000


@dataclass(frozen=True, slots=True)
class MeasuredClasses:
    """A row for each production file that declares a type, in the order of paths."""

    files: Rows  # identities, which last through moves
    paths: list[str]
    names: list[str]
    last_lines: list[int]
    measures: Floats  # as in OO_MEASURES

    def deltas(self, earlier: "MeasuredClasses | None") -> Floats:
        """A class that is new has grown from zero."""
        before = np.zeros_like(self.measures)
        if earlier:
            _, now, then = np.intersect1d(self.files, earlier.files, return_indices=True)
            before[now] = earlier.measures[then]
        return (self.measures - before).round(4)


class ClassReader:
    """Ask for moments in order: only the files that differ from the last one's are parsed."""

    def __init__(self, past: LabelledPast) -> None:
        self._past = past
        self._parsed: dict[str, tuple[str, ClassFacts | None]] = {}  # by path, with the blob

    def classes(self, moment: Moment) -> MeasuredClasses:
        history, files = self._past.history, self._past.production_files(moment)
        files = files.where(files.skipped == NONE)
        blobs = dict(sorted(zip(history.texts(files.path), history.texts(files.blob), strict=True)))
        key = fingerprint(OO_MEASURES, blobs)
        if not (entry := self._past.cache.read(_KIND, key)):
            entry = self._measure(blobs)
            self._past.cache.write(_KIND, key, entry, keep=_KEPT_SNAPSHOTS)
        paths, names, last_lines = entry.values
        identities = dict(zip(history.texts(files.path), files.file.tolist(), strict=True))
        measures = np.frombuffer(entry.buffers[0], "<f8").reshape(-1, len(OO_MEASURES))
        return MeasuredClasses(
            np.array([identities[path] for path in paths], np.intp), paths, names, last_lines, measures
        )

    def _measure(self, blobs: dict[str, str]) -> Entry:
        changed = [path for path, blob in blobs.items() if self._parsed.get(path, ("",))[0] != blob]
        with BlobReader(self._past.repo) as reader:
            for path, source in zip(changed, reader.read(blobs[path] for path in changed), strict=True):
                _, earlier = self._parsed.get(path, ("", None))
                facts = read_class(source, PurePosixPath(path).stem, earlier) if isinstance(source, bytes) else None
                self._parsed[path] = blobs[path], facts
        self._parsed = {path: self._parsed[path] for path in blobs}
        found = {path: facts for path, (_, facts) in self._parsed.items() if facts}
        classes = list(found.values())
        values = [list(found), [facts.qualified for facts in classes], [facts.last_line for facts in classes]]
        return Entry(values, [oo_measures(classes).astype("<f8").tobytes()])


def class_tables(
    past: LabelledPast, releases: Sequence[int], wanted: range, test_failures: Mapping[str, int]
) -> Iterator[tuple[MeasuredClasses, Floats]]:
    """Yield the classes of each `wanted` release, with the columns of CLASS_MEASURES. Earlier releases are its past."""
    reader, requests = ClassReader(past), change_requests(past, releases, test_failures)
    earlier = reader.classes(past.moment.back_at(releases[wanted.start - 1])) if wanted.start else None
    for release in wanted:
        classes = reader.classes(past.moment.back_at(releases[release]))
        process = process_measures(requests, release, classes.files)
        yield classes, np.hstack([classes.measures, classes.deltas(earlier), process])
        earlier = classes
