"""Computes Shannon entropy and information gain, in bits, and the cuts that they justify.

A contingency table has a row for each value of a column, in order, and counts its decisions.
"""

import math

import numpy as np

from tablelaw.compute.counts import Floats, Integers

# Gains that are equal in theory may differ this much in floating point.
TIE = 1e-12


def _information(counts: Integers) -> Floats:
    """Return the number of rows times their entropy, along the last axis."""
    rows = counts.sum(axis=-1, keepdims=True)
    information: Floats = (counts * np.log2(np.maximum(rows, 1) / np.maximum(counts, 1))).sum(-1)
    return information


def entropy(counts: Integers) -> float:
    return float(_information(counts) / counts.sum())


def gain(table: Integers) -> float:
    """Return the gain of a split with one branch for each row of the contingency table."""
    return max(0.0, float((_information(table.sum(0)) - _information(table).sum()) / table.sum()))


def threshold_gains(table: Integers) -> Floats:
    """Return the gain of a split before each value but the smallest."""
    known = table.sum(0)
    return cut_gains(np.cumsum(table[:-1], axis=0), known, np.zeros_like(known))


def cut_gains(below: Integers, known: Integers, apart: Integers) -> Floats:
    """Return the gain of separating each of `below` from the other `known` rows and `apart`."""
    found = _information(np.concatenate([below, known - below, [apart, known + apart]]))
    left = found[: len(below)] + found[len(below) : -2] + found[-2]
    gains: Floats = (found[-1] - left) / (known + apart).sum()
    return np.maximum(gains, 0.0)


def gain_bounds(below: Integers, table: Integers, known: Integers, apart: Integers) -> Floats:
    """Return an upper bound on `cut_gains` if any of the rows in `table` join those `below` it.

    What two sides leave is f(their rows) − Σ f(their rows with a decision), for f(n) = n log n.
    The first term is convex, so it is at least its tangent at the middle. With that in its place
    the whole is concave, and least where each decision's rows all join or all stay.
    """

    def f(rows: Integers | Floats) -> Floats:
        found: Floats = np.log2(np.maximum(rows, 0.5))
        found *= rows
        return found

    half = table.sum(1) / 2
    low, high = below.sum(1) + half, known.sum() - below.sum(1) - half
    slope = np.log2(low / high)
    staying = f(below) + f(known - below)
    joining = f(below + table) + f(known - below - table) - slope[:, None] * table
    left = f(low) + f(high) - slope * half - np.maximum(staying, joining).sum(1)
    rows = known + apart
    gains: Floats = (_information(rows) - _information(apart) - left) / rows.sum()
    return np.maximum(gains, 0.0)


def first_best(gains: Floats) -> int:
    return int(np.argmax(gains >= gains.max() - TIE))


def follows_order(table: Integers) -> bool:
    """Say whether neighbouring values differ under half as much in their decisions as any two.

    This is von Neumann's ratio (1941), with each value weighed by its rows.
    """
    if len(table) < 2:
        return False
    rows = table.sum(1)
    shares = table / rows[:, None]
    variance = np.average(((shares - table.sum(0) / rows.sum()) ** 2).sum(1), weights=rows)
    steps = (np.diff(shares, axis=0) ** 2).sum(1)
    return bool(np.average(steps, weights=1 / (1 / rows[:-1] + 1 / rows[1:])) < variance)


def supervised_cuts(table: Integers) -> list[int]:
    """Return the values before which to cut, in order, while a cut pays for its own description.

    Fayyad and Irani, 1993.
    """
    cuts, pending = [], [(0, len(table))]
    while pending:
        start, end = pending.pop()
        if end - start < 2:
            continue
        gains = threshold_gains(table[start:end])
        cut = start + 1 + first_best(gains)
        if gains.max() > _cost(table[start:cut].sum(0), table[cut:end].sum(0)):
            cuts.append(cut)
            pending += [(start, cut), (cut, end)]
    return sorted(cuts)


def _cost(below: Integers, above: Integers) -> float:
    """Return the bits for each row that it takes to describe a cut."""

    def spread(counts: Integers) -> float:
        return int(np.count_nonzero(counts)) * entropy(counts)

    both = below + above
    rows, decisions = int(both.sum()), int(np.count_nonzero(both))
    tables = math.log2(3**decisions - 2) - spread(both) + spread(below) + spread(above)
    return (math.log2(rows - 1) + tables) / rows
