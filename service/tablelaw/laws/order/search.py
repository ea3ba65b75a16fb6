"""Finds the pairs of columns that are in order for a reason, and joins them into chains."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_SCREENED_ROWS = 200
DAY = 86_400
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
    error: float


def find_steps(
    values: Mapping[str, Floats], error: float, moments: bool, check: Callable[[], None]
) -> Iterator[Step]:
    """The columns are of like meaning, and NaN stands for NULL."""
    # A copy of a column would repeat each of its orders.
    firsts = {column.tobytes(): name for name, column in reversed([*values.items()])}.values()
    values = {name: column for name, column in values.items() if name in firsts}
    names, error = list(values), error if moments else min(error, _MAX_ERROR)
    heads = np.array([column[:_SCREENED_ROWS] for column in values.values()])
    ranges = {name: np.sort(column[~np.isnan(column)]) for name, column in values.items()}
    # A column that never passes another's lowest twentieth overlaps it too little.
    floors = np.array([each[len(each) // 20] if len(each) else np.inf for each in ranges.values()])
    for at, lower in enumerate(names):
        check()
        above = np.count_nonzero(heads[at] > heads, axis=1)
        compared = above + np.count_nonzero(heads[at] <= heads, axis=1)
        reached = floors < ranges[lower].max(initial=-np.inf)
        for upper in compress(names, reached & (above <= 2 * error * compared + 2)):
            if upper == lower or not _overlap(ranges[lower], ranges[upper]) > _MIN_OVERLAP / 2:
                continue
            if step := _step(lower, upper, values, error, moments):
                yield step


def _overlap(low: Floats, high: Floats) -> float:
    """The share of all pairs in which `low` is the greater. Both are sorted."""
    if not (len(low) and len(high)):
        return 0
    return float(np.searchsorted(high, low[:: len(low) // 500 + 1]).mean() / len(high))


def _step(
    lower: str, upper: str, values: Mapping[str, Floats], error: float, moments: bool
) -> Step | None:
    known = np.isfinite(values[lower]) & np.isfinite(values[upper])
    low, high = values[lower][known], values[upper][known]
    gaps, ranges = high - low, (np.sort(low), np.sort(high))
    inside = np.sort(gaps[gaps > 0])
    overlap, rows, broken = _overlap(*ranges), len(gaps), int(np.count_nonzero(gaps < 0))
    if overlap < _MIN_OVERLAP or overlap * rows < max(_MIN_EXPECTED, 8 * broken):
        return None
    # Columns that are nearly always equal are copies, which is a formula.
    unequal = max(0.05 * rows, (10 if moments else 25) * broken, 10)
    if broken > error * rows or len(inside) < unequal:
        return None
    # An order with a flag is a condition.
    if any(np.count_nonzero(np.diff(each)) < 2 for each in ranges):
        return None
    if not (moments or _is_bound(low, high, overlap)):
        return None
    # Equality is ruled out only if the least gap is common, so that ties had every chance.
    # Two things may well happen on one day, but hardly in one second.
    are_instants = moments and inside[0] < DAY
    ties, allowed = rows - len(inside) - broken, rows / 150 if are_instants else broken / 10
    strict = ties <= allowed and np.count_nonzero(inside == inside[0]) >= 10 + 4 * ties
    return Step(lower, upper, bool(strict), overlap, broken / rows)


def _is_bound(low: Floats, high: Floats, overlap: float) -> bool:
    """A bound is a sharp edge, while a mere tendency thins out on both sides of equality."""
    gaps = high - low
    inside, broken = np.sort(gaps[gaps > 0]), gaps < 0
    reach = inside[len(inside) // 10]
    near = np.count_nonzero(broken & (gaps >= -reach))
    touching = np.count_nonzero((gaps == 0) & (low > np.sort(low)[len(low) // 20]))
    touches = touching >= max(3, len(gaps) / 2000)
    if near > np.count_nonzero(inside <= reach) / 15 or not (touches or overlap >= _ALIKE):
        return False
    # A tendency among counts fails where they are small, and by little. A mistake need not.
    large = np.count_nonzero(broken & (high > np.sort(high)[len(high) // 2]))
    far = np.count_nonzero(gaps < -3 * reach)
    anywhere = touches and (large >= max(3, broken.sum() / 4) or far >= max(3, broken.sum() / 6))
    return bool(anywhere or near <= max(touching / 20, broken.sum() / 2))


def reduced(steps: Sequence[Step]) -> list[Step]:
    """Drop each step that follows from two others, unless they have many more exceptions."""
    above: dict[str, dict[str, float]] = {}
    for step in steps:
        above.setdefault(step.lower, {})[step.upper] = step.error

    def follows(step: Step) -> bool:
        return any(
            error + above.get(middle, {}).get(step.upper, 1) <= step.error + _MAX_ERROR / 2
            for middle, error in above[step.lower].items()
        )

    return [step for step in steps if not follows(step)]


def chains(steps: Collection[Step], most_columns: int) -> list[list[Step]]:
    """Cover the steps with chains, each grown from the strongest step that is left."""
    ranked = sorted(steps, key=lambda step: (step.error > 0, -step.overlap))
    left, found = list(ranked), []
    while left:
        chain = [left.pop(0)]
        while len(chain) + 1 < most_columns:
            seen = {chain[0].lower, *(step.upper for step in chain)}
            # A lone step may share its neighbour with another chain, as its context.
            free = left + ranked if len(chain) == 1 else left
            # An exact step would be lost in a chain with one that has many exceptions.
            free = [s for s in free if abs(s.error - chain[0].error) <= _MAX_ERROR]
            after = [s for s in free if s.lower == chain[-1].upper and s.upper not in seen]
            before = [s for s in free if s.upper == chain[0].lower and s.lower not in seen]
            if not (after or before):
                break
            chain = [*chain, after[0]] if after else [before[0], *chain]
            left = [step for step in left if step not in chain]
        found.append(chain)
    return found
