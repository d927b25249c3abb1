"""The classes of a commit with their object-oriented measures, read from the blobs once and then kept."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from gitfault.git.objects import BlobReader
from gitfault.history.columns import Floats, Rows
from gitfault.history.moment import Moment
from gitfault.history.tables import NONE
from gitfault.labels.past import LabelledPast
from gitfault.research.metrics.class_structure import OO_MEASURES, oo_measures
from gitfault.research.metrics.java_classes import ClassFacts, read_class
from gitfault.storage.cache import Entry, fingerprint

_KIND = "classes"
_KEPT_SNAPSHOTS = 1000


@dataclass(frozen=True, slots=True)
class Classes:
    """A row for each production file that declares a type, in the order of paths."""

    files: Rows  # identities, which last through moves
    paths: list[str]
    names: list[str]
    last_lines: list[int]
    measures: Floats  # as in OO_MEASURES

    def deltas(self, earlier: "Classes | None") -> Floats:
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

    def classes(self, moment: Moment) -> Classes:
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
        return Classes(np.array([identities[path] for path in paths], np.intp), paths, names, last_lines, measures)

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
