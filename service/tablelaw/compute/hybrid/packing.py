"""Rows of codes, packed into words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers
from tablelaw.compute.hybrid.arrays import PackedRows
from tablelaw.compute.hybrid.encoding import Codes
from tablelaw.compute.kernels import in_threads

_ROWS_PER_STEP = 1 << 15


def pack_rows(
    columns: Sequence[Codes],
    largest_codes: Sequence[int],
    weights: NDArray[np.int32],
    budget: Budget,
) -> PackedRows:
    """Pack the columns in their order. The last field, for the row column, is empty."""
    fields = np.zeros((len(columns) + 1, 3), dtype=np.uint32)
    word = used = 0
    for field, largest in zip(fields, largest_codes, strict=False):
        bits = max(1, largest.bit_length())
        if used + bits > 64:
            word, used = word + 1, 0
        field[:] = word, used, (1 << bits) - 1
        used += bits
    words = np.empty((len(weights), word + 1), dtype=np.int64)

    def pack(start: int) -> None:
        rows = slice(start, start + _ROWS_PER_STEP)
        words[rows] = 0
        for codes, (word, shift, _) in zip(columns, fields.tolist(), strict=False):
            words[rows, word] |= np.left_shift(codes[rows], shift, dtype=np.int64)

    in_threads(pack, range(0, len(weights), _ROWS_PER_STEP), budget, len(weights) * len(columns))
    return PackedRows(words, fields, weights)


def unpack(words: Integers, fields: NDArray[np.uint32]) -> Integers:
    """Return the codes of some rows, in one field or in several."""
    word, shift, mask = fields.T
    codes: Integers = words[:, word] >> shift & mask
    return codes
