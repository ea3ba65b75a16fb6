"""Chooses the rows and pairs to keep as evidence, whatever shards the table was cut into."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.neighbours import Counters
from tablelaw.compute.counts import Floats, Integers

_MIX = np.uint64(0x9E3779B97F4A7C15)


def priorities(scores: Floats, impacts: Floats, min_score: float) -> Floats:
    """Rank the flagged rows by score and impact together, and then the others, from -1 to 0.

    The score counts by its logarithm, as a trifle scores very high among neighbours that agree.
    """
    ranked = -1 / (1 + scores)
    flagged = np.flatnonzero(scores > min_score)
    ranked[flagged] = impacts[flagged] * np.log1p(scores[flagged] - min_score)
    return ranked


def worst_first(scores: Floats, impacts: Floats, rows: Integers, count: int) -> Integers:
    """Return the indices of the `count` highest scores. Ties go by impact, then by row."""
    if not count:
        return np.empty(0, dtype=np.int64)
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    high = np.flatnonzero(scores >= least)
    return high[np.lexsort((rows[high], -impacts[high], -scores[high]))[:count]]


def take_turns(violations: Counters, flagged: int, most_pairs: int) -> tuple[Integers, Integers]:
    """Choose up to `most_pairs`: the first `flagged` rows take turns, and then the rest do.

    Return for each pair the index of its row, and how many of that row's pairs came before it.
    """
    rows, nths = [np.empty(0, dtype=np.int64)], [np.empty(0, dtype=np.int64)]
    for waiting in np.split(np.arange(len(violations)), [flagged]):
        nth = 0
        while len(waiting := waiting[violations[waiting] > nth][:most_pairs]):
            rows.append(waiting)
            nths.append(np.full(len(waiting), nth))
            most_pairs -= len(waiting)
            nth += 1
    return np.concatenate(rows), np.concatenate(nths)


def sample_points(parts: Iterable[Floats], count: int) -> Floats:
    """Keep the distinct points with the smallest hashes. A sample of samples is a sample of all."""
    sample, limit = np.empty((0, 2)), ~np.uint64(0)
    for part in parts:
        points = np.concatenate([sample, part[_hashes(part) <= limit]])
        hashes, firsts = np.unique(_hashes(points), return_index=True)
        sample = points[firsts[:count]]
        limit = hashes[count - 1] if len(hashes) >= count else limit
    return sample


def _hashes(points: Floats) -> NDArray[np.uint64]:
    hashes = np.zeros(len(points), dtype=np.uint64)
    # Adding zero turns -0 into 0.
    for bits in (points + 0.0).view(np.uint64).T:
        hashes = (hashes ^ bits ^ bits >> np.uint64(32)) * _MIX
        hashes ^= hashes >> np.uint64(29)
    return hashes
