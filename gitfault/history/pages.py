"""Stores each clause's fingerprint and origin in compressed pages. A version's fingerprints precede its origins."""

from typing import NamedTuple

import numpy as np
import zstandard

from gitfault.history.columns import Ints, spans
from gitfault.history.tables import History, Versions

_PAGE_WORDS = 16_384


class ClauseData(NamedTuple):
    """A value for each clause of some versions, one version after the other."""

    fingerprints: Ints
    origins: Ints


def pack_pages(versions: Versions, clauses: ClauseData, *, first_page: int) -> list[bytes | memoryview]:
    """Return the pages, and write into `versions` where each one's clauses are.

    A file's versions lie side by side, where they compress well and are found together.
    """
    if not len(versions):
        return []
    order = np.lexsort((versions.method, versions.path))
    counts = versions.clauses.astype(np.intp)
    starts = np.empty(len(versions), np.intp)
    starts[order] = 2 * (np.cumsum(counts[order]) - counts[order])
    words = np.empty(2 * counts.sum(), np.uint32)
    words[spans(starts, counts)[1]] = clauses.fingerprints
    words[spans(starts + counts, counts)[1]] = clauses.origins

    _, first_of_page, page = np.unique(starts[order] // _PAGE_WORDS, return_index=True, return_inverse=True)
    page_starts = starts[order][first_of_page]
    versions.page[order] = first_page + page
    versions.page_offset[order] = 4 * (starts[order] - page_starts[page])
    compress = zstandard.ZstdCompressor(level=1).compress
    return [compress(part.tobytes()) for part in np.split(words, page_starts[1:])]


def read_clauses(history: History, versions: Versions) -> ClauseData:
    used, page = np.unique(versions.page, return_inverse=True)
    pages = [np.frombuffer(zstandard.decompress(history.pages[number]), np.uint32) for number in used.tolist()]
    words = np.concatenate([np.empty(0, np.uint32), *pages])
    starts = np.cumsum([0, *map(len, pages)])[page] + versions.page_offset // 4
    fingerprints, origins = (words[spans(at, versions.clauses)[1]] for at in (starts, starts + versions.clauses))
    return ClauseData(fingerprints, origins.view(np.int32))
