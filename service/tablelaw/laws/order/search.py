"""Finds the pairs of columns that are in order for a reason, and joins them into chains."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SCREENED_ROWS = 200
# If the columns were unrelated, at least this share and this many of the rows would break it.
_MIN_OVERLAP, _MIN_EXPECTED = 0.1, 15
# Numbers that overlap this much are measures of one thing, such as a day's low and high.
_ALIKE = 0.33
# Numbers are often in order by habit, so more exceptions than this speak against a law.
_MAX_ERROR = 0.01


@dataclass(frozen=True, slots=True)
class Step:
    lower: str
    upper: str
    strict: bool
    overlap: float
    """The share of rows that would break it if the columns were unrelated."""


def find_steps(
    values: Mapping[str, Floats], error: float, moments: bool, check: Callable[[], None]
) -> Iterator[Step]:
    """The columns are of like meaning, and NaN stands for NULL."""
    names, error = list(values), error if moments else min(error, _MAX_ERROR)
    heads = np.array([column[:_SCREENED_ROWS] for column in values.values()])
    ranges = {name: np.sort(column[~np.isnan(column)]) for name, column in values.items()}
    for at, lower in enumerate(names):
        check()
        above = np.count_nonzero(heads[at] > heads, axis=1)
        compared = above + np.count_nonzero(heads[at] <= heads, axis=1)
        for upper in (names[i] for i in np.flatnonzero(above <= 2 * error * compared + 2)):
            if upper == lower or not _overlap(ranges[lower], ranges[upper]) > _MIN_OVERLAP / 2:
                continue
            if judged := _judged(values[lower], values[upper], error, moments):
                yield Step(lower, upper, *judged)


def _overlap(low: Floats, high: Floats) -> float:
    """The share of all pairs in which `low` is the greater. Both are sorted."""
    if not (len(low) and len(high)):
        return 0
    return float(np.searchsorted(high, low[:: len(low) // 500 + 1]).mean() / len(high))


def _judged(low: Floats, high: Floats, error: float, moments: bool) -> tuple[bool, float] | None:
    known = np.isfinite(low) & np.isfinite(high)
    low, high = low[known], high[known]
    gaps = high - low
    inside, outside = np.sort(gaps[gaps > 0]), -gaps[gaps < 0]
    overlap = _overlap(np.sort(low), np.sort(high))
    expected = overlap * len(gaps)
    if overlap < _MIN_OVERLAP or expected < _MIN_EXPECTED or len(outside) > error * len(gaps):
        return None
    # Columns that are nearly always equal are copies, which is a formula.
    if len(outside) > expected / 8 or len(inside) < max(0.05 * len(gaps), 10 * len(outside), 10):
        return None
    # Two flags in order are a condition.
    if len(np.unique(low)) < 3 and len(np.unique(high)) < 3:
        return None
    ties = len(gaps) - len(inside) - len(outside)
    if not moments:
        # A bound is a sharp edge, while a mere tendency thins out on both sides of equality.
        reach = inside[len(inside) // 10]
        near_inside, near_outside = np.sum(inside <= reach), np.sum(outside <= reach)
        touching = np.count_nonzero((gaps == 0) & (low > np.sort(low)[len(low) // 20]))
        if near_outside > near_inside / 15 or near_outside > max(touching / 4, len(outside) / 2):
            return None
        if overlap < _ALIKE and touching < max(3, len(gaps) / 2000):
            return None
    # Equality is ruled out only if the least gap is common, so that ties had every chance.
    strict = ties <= len(outside) / 10 and np.count_nonzero(inside == inside[0]) >= 10 + 10 * ties
    return bool(strict), overlap


def reduced(steps: Sequence[Step]) -> list[Step]:
    """Drop the steps that follow from others."""
    above: dict[str, set[str]] = {}
    for step in steps:
        above.setdefault(step.lower, set()).add(step.upper)
    return [
        step
        for step in steps
        if not any(step.upper in above.get(middle, ()) for middle in above[step.lower])
    ]


def chains(steps: Collection[Step], most_columns: int) -> list[list[Step]]:
    """Cover the steps with chains, each grown from the strongest step that is left."""
    ranked = sorted(steps, key=lambda step: -step.overlap)
    left, found = list(ranked), []
    while left:
        chain = [left.pop(0)]
        while len(chain) + 1 < most_columns:
            seen = {chain[0].lower, *(step.upper for step in chain)}
            # A lone step may share its neighbour with another chain, as its context.
            free = left + ranked if len(chain) == 1 else left
            after = [s for s in free if s.lower == chain[-1].upper and s.upper not in seen]
            before = [s for s in free if s.upper == chain[0].lower and s.lower not in seen]
            if not (after or before):
                break
            chain = [*chain, after[0]] if after else [before[0], *chain]
            left = [step for step in left if step not in chain]
        found.append(chain)
    return found
