"""Correlation-based feature selection (Hall 2000): measures that tell much of the class and little of each other."""

import heapq
import itertools
import math

import numpy as np
from scipy.special import entr

from gitfault.history.columns import Floats, Mask, Rows
from gitfault.research.learners import information

PATIENCE = 5  # The search ends after this many expansions without a better subset.


def select_measures(x: Floats, faulty: Mask) -> list[int]:
    """Return the columns to keep: at least one, even if none tells anything."""
    cuts = {column: found for column in range(x.shape[1]) if (found := cut_points(x[:, column], faulty))}
    if not cuts:
        return [0]
    binned = [np.searchsorted(found, x[:, column]) for column, found in cuts.items()]
    relevance = np.array([_symmetric_uncertainty(bins, faulty.astype(np.intp)) for bins in binned])
    redundancy = np.eye(len(binned))
    for one, other in itertools.combinations(range(len(binned)), 2):
        redundancy[one, other] = redundancy[other, one] = _symmetric_uncertainty(binned[one], binned[other])

    chosen = _best_first(relevance, redundancy)
    # Hall's last step: take back what predicts the class better than any chosen measure predicts it.
    for candidate in np.argsort(-relevance, kind="stable").tolist():
        if candidate not in chosen and redundancy[candidate, chosen].max() <= relevance[candidate]:
            chosen.append(candidate)
    return sorted(list(cuts)[index] for index in chosen)


def cut_points(values: Floats, faulty: Mask) -> list[float]:
    """Discretise by Fayyad and Irani (1993): cut at the least entropy for as long as a cut pays for its description."""
    levels, level = np.unique(values, return_inverse=True)
    rows, hits = (np.append(0.0, np.bincount(level, weights).cumsum()) for weights in (None, faulty))
    cuts, waiting = [], [(0, len(levels))]
    while waiting:
        start, end = waiting.pop()
        if offset := _worthwhile_cut(rows[start : end + 1] - rows[start], hits[start : end + 1] - hits[start]):
            cut = start + offset
            cuts.append(float(levels[cut - 1 : cut + 1].mean()))
            waiting += [(start, cut), (cut, end)]
    return sorted(cuts)


def _worthwhile_cut(rows: Floats, hits: Floats) -> int | None:
    """Take running counts from zero over distinct values, and return how many values lie below the cut."""
    if len(rows) < 3:
        return None
    after = information(rows, hits) + information(rows[-1] - rows, hits[-1] - hits)
    cut = 1 + int(np.argmin(after[1:-1]))
    sizes, faults = (np.array([counts[-1], counts[cut], counts[-1] - counts[cut]]) for counts in (rows, hits))
    whole, low, high = information(sizes, faults) / sizes
    # The paper multiplies each entropy by its number of classes: 2, or 1 where the entropy is 0 anyway.
    description = math.log2(len(rows) - 2) + math.log2(3**2 - 2) - 2 * (whole - low - high)
    return cut if after[0] - after[cut] > max(description, 1e-9) else None


def _symmetric_uncertainty(one: Rows, other: Rows) -> float:
    apart = _entropy(one) + _entropy(other)
    return float(2 * (1 - _entropy(one * (other.max() + 1) + other) / apart))


def _entropy(bins: Rows) -> float:
    return float(entr(np.bincount(bins) / len(bins)).sum())


def _best_first(relevance: Floats, redundancy: Floats) -> list[int]:
    """Search forward for the subset of highest merit, always extending the best one not yet extended."""
    best: tuple[int, ...] = ()
    best_merit, stale = 0.0, 0
    frontier, seen = [(0.0, best)], {best}
    while frontier and stale < PATIENCE:
        subset = list(heapq.heappop(frontier)[1])
        overlap = redundancy[np.ix_(subset, subset)].sum() + 2 * redundancy[subset].sum(axis=0) + 1
        merits = (relevance[subset].sum() + relevance) / np.sqrt(overlap)
        stale += 1
        for candidate, merit in enumerate(merits.tolist()):
            if (extended := tuple(sorted({*subset, candidate}))) not in seen:
                seen.add(extended)
                heapq.heappush(frontier, (-merit, extended))
                if merit > best_merit + 1e-5:
                    best, best_merit, stale = extended, merit, 0
    return list(best)
