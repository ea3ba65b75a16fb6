"""Cells that are out of place in a column by which the rows are otherwise sorted."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from tablelaw.suspects.search.doubts import Cell, Doubts, is_missing
from tablelaw.suspects.search.numbers import NUMBERS, position

_MIN_VALUES = 20
_MIN_SORTED_SHARE = 1 / 3
_LONGEST_BREAK = 50
_FAR_SHARE = 0.02


def out_of_sequence(cells: Sequence[Cell], doubts: Doubts, kind: str, dirt: float) -> list[int]:
    """Return the rows whose value belongs far from them, while the rows around them are in order.

    The longest sorted subsequence must run through the whole table. A value that is only a little
    out of order is a late entry or noise, and values in order among themselves are a moved block.
    """
    known = {value for value in set(cells) if value and not (value in doubts or is_missing(value))}
    keys = {value: position(value, dated=False) if kind in NUMBERS else value for value in known}
    ordered = sorted((key, value) for value, key in keys.items() if key is not None)
    rank = {value: at for at, (_, value) in enumerate(ordered)}
    rows = np.array([row for row, value in enumerate(cells) if value in rank])
    if len(rank) < _MIN_VALUES:
        return []
    ranks = np.array([rank[value] for value in cells if value in rank])
    kept = np.array(max((_longest_sorted((way * ranks).tolist()) for way in (1, -1)), key=len))
    if (
        len(kept) < _MIN_SORTED_SHARE * len(rows)
        or np.bincount(ranks[kept]).max() > len(kept) / 4
        or np.diff([0, *kept, len(rows)]).max() > max(_LONGEST_BREAK, len(rows) / 10)
    ):
        return []
    distance = np.abs(ranks - np.interp(np.arange(len(rows)), kept, ranks[kept]))
    far = distance > max(2, _FAR_SHARE * len(rank))
    if 2 * far.sum() < len(rows) - len(kept):
        return []
    steps = np.abs(np.diff(ranks)) <= 1
    follows = np.append(steps, False) & np.append(False, steps)
    in_block = np.convolve(follows, [1, 1, 1], "same") > 0
    far &= ~in_block
    # If they far outnumber the evident errors, they are a second series mixed into the first.
    if far.mean() > 4 * dirt:
        return []
    found: list[int] = rows[far].tolist()
    return found


def _longest_sorted(values: Sequence[int]) -> list[int]:
    """Return the places of a longest subsequence that never falls (patience sorting)."""
    tails: list[int] = []
    lengths = []
    for value in values:
        lengths.append(length := bisect_right(tails, value))
        tails[length : length + 1] = [value]
    places: list[int] = []
    for at in reversed(range(len(values))):
        if lengths[at] == len(tails) - 1 - len(places):
            places.append(at)
    return places[::-1]
