"""Cells that are out of place in a column whose values follow the order of the rows.

A hidden Markov model covers sorted columns, runs of equal values and smooth series alike. A right
value is a step in rank away from the last right one, or starts afresh. A wrong value is drawn from
the whole column. The column itself shows how common each step and the errors are (Baum-Welch).
"""

import numpy as np

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.kernels import kernel
from tablelaw.suspects.search.faults import LIKELY, NUMBERS, Cell, Faults, Values, is_missing
from tablelaw.suspects.search.numbers import position
from tablelaw.suspects.search.rows import Encoded

_MIN_VALUES = 10
_LONGEST_RUN = 16
"""At most this many wrong cells in a row are expected."""
_ROUNDS = 12
_MIN_GAIN = 0.3
"""The order of the rows must explain this share of the column's entropy."""


def out_of_sequence(
    column: Encoded, values: Values, faults: Faults, error_rate: float
) -> dict[int, float]:
    """Return the rows that are likely to be wrong, each with its chance."""
    known = [value for value in values.counts if not (value in faults or is_missing(value))]
    if len(known) < _MIN_VALUES:
        return {}
    numeric = values.kind in NUMBERS
    known.sort(key=(lambda value: position(value, dated=False) or 0.0) if numeric else None)
    rank: dict[Cell, int] = {value: at for at, value in enumerate(known)}
    ranks = column.mapped(rank.get(value, -1) for value in column.values)
    rows = np.flatnonzero(ranks >= 0)
    wrong, gain = _fit(ranks[rows])
    if gain < _MIN_GAIN:
        return {}
    # If they far outnumber the evident errors, they are a second series mixed into the first.
    wrong /= max(1, wrong.mean() / (5 * error_rate))
    return {int(rows[at]): float(wrong[at]) for at in np.flatnonzero(wrong >= LIKELY)}


def _fit(ranks: Integers) -> tuple[Floats, float]:
    """Return each row's chance to be wrong, and the share of the entropy that order explains."""
    counts = np.bincount(ranks)
    shares = counts[ranks] / len(ranks)
    steps = np.arange(1 - len(counts), len(counts))
    # Steps are binned by their sign and their power of two.
    sizes = np.sign(steps) * np.frexp(steps)[1]
    bins = sizes - sizes[0]
    widths = np.bincount(bins)
    wrong, taken = np.full(len(ranks), 0.2), 0.7 * len(ranks) / (steps**2 + 1) / np.pi
    for done in range(_ROUNDS):
        right = 1 - wrong
        # Each row is judged by the others with its value, so that it is no evidence for itself.
        as_wrong = (np.bincount(ranks, wrong)[ranks] - wrong + wrong.sum() * shares) / 2
        as_right = (np.bincount(ranks, right)[ranks] - right + 1) / (right.sum() + len(counts))
        restarts = max(right.sum() - taken.sum(), 1) * as_right
        as_step = ((np.bincount(bins, taken) + 0.1) / widths)[bins]
        wrong, taken, likelihood = _forward_backward(ranks, as_step, restarts, as_wrong + 1e-9)
        gain = 1 - (likelihood - len(ranks) * np.log(len(ranks))) / np.log(shares).sum()
        # Further rounds would neither find an order nor a cell that is out of it.
        if done and (gain < _MIN_GAIN / 2 or wrong.max() < LIKELY):
            break
    return wrong, gain


@kernel
def _forward_backward(
    ranks: Integers, as_step: Floats, as_restart: Floats, as_wrong: Floats
) -> tuple[Floats, Floats, float]:
    """Return each row's chance to be wrong, how often each step is taken, and the log-likelihood.

    The state is the number of rows since the last right one.
    """
    rows, lags, middle = len(ranks), _LONGEST_RUN, len(as_step) // 2
    forward, scales = np.zeros((rows + 1, lags)), np.zeros(rows)
    forward[0, 0], likelihood = 1.0, 0.0
    for row in range(rows):
        for lag in range(lags):
            stepped = as_step[ranks[row] - ranks[row - 1 - lag] + middle] if lag < row else 0.0
            forward[row + 1, 0] += forward[row, lag] * (stepped + as_restart[row])
            if lag:
                forward[row + 1, lag] = forward[row, lag - 1] * as_wrong[row]
        for lag in range(lags):
            scales[row] += forward[row + 1, lag]
        for lag in range(lags):
            forward[row + 1, lag] /= scales[row]
        likelihood += np.log(scales[row])
    wrong, taken, backward = np.zeros(rows), np.zeros(len(as_step)), np.ones(lags + 1)
    backward[lags] = 0.0
    for row in range(rows - 1, -1, -1):
        wrong[row] = max(0.0, 1 - forward[row + 1, 0] * backward[0])
        right, skipped = backward[0] / scales[row], as_wrong[row] / scales[row]
        for lag in range(lags):
            backward[lag] = as_restart[row] * right + skipped * backward[lag + 1]
            if lag < row:
                step = ranks[row] - ranks[row - 1 - lag] + middle
                backward[lag] += as_step[step] * right
                taken[step] += forward[row, lag] * as_step[step] * right
    return wrong, taken, likelihood
