"""Numbers and dates that lie too far out, or that stand for "unknown"."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np

from tablelaw.compute.counts import Floats, Integers
from tablelaw.suspects.search.faults import PLACEHOLDER, Fault, Faults

DAY = re.compile(r"\d{4}-\d\d-\d\d($| \d\d:\d\d:\d\d)")
_SENTINEL = re.compile(r"(-1|-?99+|-?9999*\.9+)(\.0+)?")
_SENTINEL_DAY = re.compile(
    "0001-01-01|1753-01-01|1899-12-3[01]|1900-01-01|1970-01-01|2[09]99-12-31|9999-(01-01|12-31)"
)
_MIN_VALUES, _SHORTEST_SENTINEL = 10, 99
_MAX_OUTLIERS, _BEFORE_GAP = 100, 40
TAIL_VALUES = _MAX_OUTLIERS + _BEFORE_GAP + 2
"""This many values at each end of a column are judged one by one."""
_MAX_OUTLYING_SHARE = 0.01
# At this chance, a gap is as likely to come from an error as from a tail of correct values.
_ERROR_CHANCE = 1e-3


def position(text: str, dated: bool) -> float | None:
    """Return a finite number, or a date's day."""
    try:
        number = date.fromisoformat(text[:10]).toordinal() if dated else float(text)
    except ValueError:
        return None
    return number if abs(number) < 1e300 else None


def far_out(counts: Mapping[str, int], dated: bool) -> Faults:
    """Judge both ends of a column of numbers or dates."""
    # NumPy takes None for NaN, and sorts that last.
    points = np.array([position(text, dated) for text in counts], float)
    order = np.argsort(points, kind="stable")[: np.count_nonzero(~np.isnan(points))]
    if len(order) < _MIN_VALUES:
        return {}
    texts = np.array([*counts], object)[order].tolist()
    points, sizes = points[order], np.fromiter(counts.values(), np.int64)[order]
    return _upper_end(texts, points, sizes, dated) | _upper_end(
        texts[::-1], -points[::-1], sizes[::-1], dated
    )


def _upper_end(texts: list[str], points: Floats, sizes: Integers, dated: bool) -> Faults:
    faults: Faults = {}
    last = texts[-1]
    sentinel = _SENTINEL_DAY.match(last) if dated else _SENTINEL.fullmatch(last)
    if sentinel and _stands_apart(last, points, sizes):
        faults[last] = Fault(PLACEHOLDER, 0.9)
        texts, points, sizes = texts[:-1], points[:-1], sizes[:-1]
    outliers, chance = _widest_gap(points, sizes)
    confidence = 0.9 * _ERROR_CHANCE / (_ERROR_CHANCE + chance)
    return faults | {text: Fault("outlier", confidence) for text in texts[::-1][:outliers]}


def _stands_apart(text: str, points: Floats, sizes: Integers) -> bool:
    """It lies far beyond the last few values, or it is the only negative one and recurs."""
    steps = np.diff(points[-_MIN_VALUES:])
    if text.startswith("-") and points[-2] <= 0 < points[-1]:
        # A change or a difference that ends at -1 has more zeros than that.
        return bool(points[-2] < 0 or sizes[-1] > 2 * sizes[-2])
    if text.startswith("-1") and points[-1] == 1:
        # Other values are negative too, so this is the end of a scale, as of a correlation.
        return False
    # A tail may end in one 99 by chance, so that must lie further out than the column is wide.
    lone = sizes[-1] == 1 and abs(points[-1]) == _SHORTEST_SENTINEL
    far = steps[-1] > (points[-2] - points[0] if lone else steps[:-1].sum())
    return bool(far or (steps[-1] > 2 * steps[:-1].mean() and sizes[-1] > 5 * sizes[-6:-1].max()))


def _widest_gap(points: Floats, sizes: Integers) -> tuple[int, float]:
    """Return how many values lie past the least likely gap, and the chance of that gap.

    In a Pareto tail, which is the heaviest that real amounts have, the gap between the logarithms
    of the i-th and the next largest value, times i, is exponential (Rényi, 1953). The gaps that
    follow give its scale (Hill, 1975).
    """
    # The median of the distinct values is not swayed by a heap of zeros.
    middle = points[len(points) // 2]
    spread = middle - points[len(points) // 4]
    beyond = points > middle
    logs = np.log(points[beyond] - middle + spread)[::-1]
    ranks = np.cumsum(sizes[beyond][::-1])[:-1]
    gaps = -np.diff(logs)
    best = 0, 1.0
    few = ranks <= max(1, _MAX_OUTLYING_SHARE * sizes.sum())
    for at in np.flatnonzero((few & (gaps > 1))[:_MAX_OUTLIERS]):
        following, above = gaps[at + 1 :][:_BEFORE_GAP], ranks[at + 1 :][:_BEFORE_GAP] - ranks[at]
        # One more gap, of a heavy tail, keeps a short or even column from seeming certain.
        total = 1 + len(following) * (following @ above) / above.max(initial=1)
        chance = (1 + gaps[at] * (at + 1) / total) ** -(len(following) + 1)
        if chance < max(best[1], _ERROR_CHANCE / 10):
            best = int(at) + 1, float(chance)
    return best
