"""Tells from a sample of headers which total of their lines a column holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

# In log odds against chance. Thousands of totals may be tried.
_LEAST_EVIDENCE = 20
_LEAST_SUMMED_HEADERS = 3


@dataclass(frozen=True, slots=True)
class Match:
    total: int
    """The position of the total among those that were tried."""
    allowance: int
    """The position of the least allowance that does."""


def best_match(
    values: Numbers,
    totals: Numbers,
    line_counts: Numbers,
    allowances: Sequence[Numbers],
    max_error: float,
) -> Match | None:
    """Return the first total that fits the values as well as any, if it does so beyond chance.

    `totals` has a row for each total, the simplest first, and a column for each header. Each of
    the ascending `allowances` has the same shape.
    """
    # Zeros agree with too much, so they count neither for a total nor against it.
    telling = ~np.isnan(values) & ((values != 0) | (totals != 0))
    fits = np.array([telling & (np.abs(values - totals) <= each) for each in allowances])
    shares = fits.sum(axis=2) / np.maximum(telling.sum(axis=1), 1)
    total = int(np.argmax(shares[-1] >= shares[-1].max() - 0.005))
    allowance = int(np.argmax(shares[:, total] >= shares[-1, total] - 0.005))
    fitting, headers = fits[allowance, total], np.count_nonzero(telling[total])
    # The sample may hold more than its share of the wrong headers.
    if np.count_nonzero(fitting) < (1 - max_error) * headers - 3 * np.sqrt(max_error * headers):
        return None
    # With one line for each header, the column is a copy rather than a total.
    if np.count_nonzero(fitting & (line_counts > 1)) < _LEAST_SUMMED_HEADERS:
        return None
    distances = np.abs(values[fitting, None] - totals[total, fitting])
    chance = np.mean(distances <= allowances[allowance][total, fitting])
    evidence = np.count_nonzero(fitting) * -log(chance)
    return Match(total, allowance) if evidence >= _LEAST_EVIDENCE else None
