"""Measures how differently two sets of columns group the rows, with or without wildcards.

The Jaccard distance follows Nguyen Long Giang (2012), and the entropy of Liang, Chin, Dang and
Yam (2002) is extended to covers after Nguyen Long Giang and Nguyen Hung Son (2013).
"""

import math
from contextlib import ExitStack

import numpy as np

from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.granules import Columns
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.budget import Budget
from tablelaw.findings.decisions import Distance

_SIZES = ("\0left", "\0right", "\0both")
_DIGITS = 12


def distance(parts: Parts, left: Columns, right: Columns) -> Distance:
    with ExitStack() as stack:
        for name, columns in zip(
            _SIZES, (left, right, (*dict.fromkeys(left + right),)), strict=True
        ):
            parts = stack.enter_context(parts.annotated(name, Blocks.granule_sizes, columns, None))
        shares, *counts = zip(*parts.map(_sums), strict=True)
    rows, on_left, on_right, on_both = map(sum, counts)
    return Distance(
        left_columns=left,
        right_columns=right,
        jaccard=round(math.fsum(shares) / rows, _DIGITS),
        liang=round((on_left + on_right - 2 * on_both) / rows**2, _DIGITS),
        left_entropy=round(1 - on_left / rows**2, _DIGITS),
        right_entropy=round(1 - on_right / rows**2, _DIGITS),
    )


def _sums(part: Classes, _budget: Budget) -> tuple[float, int, int, int, int]:
    """Sum over the rows: the Jaccard distance of their two granules, 1, and the three sizes."""
    left, right, both = (part.columns[name].codes.astype(np.int64) for name in _SIZES)
    weights = part.weights
    shares = float((weights * (1 - both / (left + right - both))).sum())
    return (
        shares,
        int(weights.sum()),
        int(weights @ left),
        int(weights @ right),
        int(weights @ both),
    )
