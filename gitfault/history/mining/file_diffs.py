"""Compares versions of files, method by method. It decides no identity, so any process can do it in any order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from gitfault.git.objects import Absent, BlobReader
from gitfault.history.mining.comparison import Comparison, compare
from gitfault.languages import read_outline
from gitfault.languages.measures import unnumbered
from gitfault.languages.outline import Key, Outline, ParsedMethod
from gitfault.languages.text import UnreadableError

_REMEMBERED_SOURCE_BYTES = 24_000_000  # An outline takes about five times its source.


class FileJob(NamedTuple):
    path: str
    old: str | None
    new: str | None
    wants_lines: bool = False
    only_lines: bool = False

    @property
    def file_name(self) -> str:
        """Versions of one name are read together, so that a moved file finds its earlier outline."""
        return self.path.rpartition("/")[2]


class FileDiff(NamedTuple):
    skipped: str | None = None  # why the new version can't be read
    generated: bool = False
    gone: Sequence[ParsedMethod] = ()
    came: Sequence[ParsedMethod] = ()
    changed: Sequence[tuple[ParsedMethod, Comparison]] = ()  # under the same key as before
    layout_changed: Sequence[Key] = ()  # only comments or layout differ, and no measure
    lines: Sequence[tuple[Key, int, int]] | None = None


class FileDiffer:
    def __init__(self, blobs: BlobReader, unstored: Mapping[str, bytes | Absent] | None = None) -> None:
        self._blobs = blobs
        self._unstored = unstored or {}
        self._latest: dict[str, tuple[str, Outline]] = {}  # by path, the least recently used first
        self._remembered_bytes = 0

    def diff(self, jobs: Sequence[FileJob]) -> list[FileDiff]:
        order = sorted(range(len(jobs)), key=lambda index: jobs[index].file_name)
        groups = [list(group) for _, group in groupby(map(jobs.__getitem__, order), key=lambda job: job.file_name)]
        known = [dict(self._latest[job.path] for job in group if job.path in self._latest) for group in groups]
        # All are asked for at once, so that git unpacks the next ones while these are parsed.
        sources = self._blobs.read(
            blob
            for group, outlines in zip(groups, known, strict=True)
            for blob in _last_uses(group)
            if blob not in outlines and blob not in self._unstored
        )
        results = [FileDiff()] * len(jobs)
        diffs = (self._diff_namesakes(group, outlines, sources) for group, outlines in zip(groups, known, strict=True))
        for index, result in zip(order, chain.from_iterable(diffs), strict=True):
            results[index] = result
        return results

    def _diff_namesakes(
        self, jobs: list[FileJob], known: dict[str, Outline], sources: Iterator[bytes | Absent]
    ) -> Iterator[FileDiff]:
        outlines: dict[str | None, Outline | str | None] = {None: None}
        outlines.update(known.items())
        last_use = _last_uses(jobs)
        namesake = None
        for index, job in enumerate(jobs):
            for blob in (job.old, job.new):
                if blob and blob not in outlines:
                    earlier = self._latest[job.path][1] if job.path in self._latest else namesake
                    outlines[blob] = _outline(
                        job.path, self._unstored[blob] if blob in self._unstored else next(sources), earlier
                    )
                if blob and isinstance(outline := outlines[blob], Outline):
                    self._remember(job.path, blob, namesake := outline)
            old, new = outlines[job.old], outlines[job.new]
            yield FileDiff(new) if isinstance(new, str) else _diff(None if isinstance(old, str) else old, new, job)
            if not job.new:
                self._forget(job.path)
            for blob in (job.old, job.new):
                if blob and last_use[blob] == index:
                    outlines.pop(blob, None)

    def _remember(self, path: str, blob: str, outline: Outline) -> None:
        self._forget(path)
        self._latest[path] = blob, outline
        self._remembered_bytes += outline.size
        while self._remembered_bytes > _REMEMBERED_SOURCE_BYTES:
            self._forget(next(iter(self._latest)))

    def _forget(self, path: str) -> None:
        if latest := self._latest.pop(path, None):
            self._remembered_bytes -= latest[1].size


def _last_uses(jobs: list[FileJob]) -> dict[str, int]:
    """The blobs in the order of their first use."""
    return {blob: index for index, job in enumerate(jobs) for blob in (job.old, job.new) if blob}


def _outline(path: str, source: bytes | Absent, earlier: Outline | None) -> Outline | str:
    if isinstance(source, Absent):
        return source.value
    try:
        return read_outline(path, source, earlier)
    except UnreadableError as error:
        return str(error)


def _diff(old: Outline | None, new: Outline | None, job: FileJob) -> FileDiff:
    if not new:
        return FileDiff(gone=list(old.methods.values()) if old else ())
    lines = list(new.lines()) if job.wants_lines else None
    if job.only_lines or not old:
        return FileDiff(None, new.generated, came=() if job.only_lines else list(new.methods.values()), lines=lines)
    came, changed, layout_changed = [], [], []
    kept = _identified_by_key(old, new)
    for key, method in new.methods.items():
        before = kept.get(key)
        if before is None:
            came.append(method)
        elif before is not method and (before.digest != method.digest or before.measures != method.measures):
            changed.append((method._replace(clauses=b""), compare(before, method)))
        elif old.texts.get(key) != new.texts.get(key):
            layout_changed.append(key)
    some_gone = len(old.methods) + len(came) > len(new.methods)
    gone = (
        [method for key, method in old.methods.items() if key not in new.methods or key not in kept]
        if some_gone
        else []
    )
    return FileDiff(None, new.generated, gone, came, changed, layout_changed, lines)


def _identified_by_key(old: Outline, new: Outline) -> dict[Key, ParsedMethod]:
    """Return the old methods whose key can be trusted. The others must be matched by their code."""
    if old.language != new.language:
        return {}
    if old.namesakes == new.namesakes:
        return old.methods
    # Methods of one name are numbered in order, so the numbers shift when one comes or goes.
    recounted = {key for key, _ in old.namesakes.items() ^ new.namesakes.items()}
    return {
        key: method
        for key, method in old.methods.items()
        if (method.owner, unnumbered(method.signature)) not in recounted or method == new.methods.get(key)
    }
