"""Values to codes, and codes to packed rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tablelaw.analysis.counts import Integers
from tablelaw.engines.hybrid.partitions import PackedRows

# Equal values have equal codes, none much above the number of rows. Code 0 is NULL.
Codes = NDArray[np.integer[Any]]

_ROWS_PER_STEP = 1 << 15


def encode(column: pa.Array | pa.ChunkedArray) -> Codes:
    chunks = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    codes = np.zeros(len(column), dtype=np.int32)
    if column.null_count == len(column):
        return codes
    if pa.types.is_dictionary(column.type):
        chunks = chunks.cast(column.type.value_type)
    start = 0
    for chunk in chunks.dictionary_encode().chunks:
        part = codes[start : start + len(chunk)]
        np.add(as_numpy(chunk.indices, np.int32), 1, out=part)
        if chunk.null_count:
            valid = np.unpackbits(
                np.frombuffer(chunk.indices.buffers()[0], np.uint8), bitorder="little"
            )
            part *= valid[chunk.offset : chunk.offset + len(chunk)]
        start += len(chunk)
    return codes


def as_numpy(array: pa.Array, dtype: type[np.integer[Any]]) -> Codes:
    """View the values of a fixed width. `to_numpy` would import pandas where it is installed."""
    values: Codes = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))
    return values[array.offset :]


def pack_rows(
    columns: Sequence[Codes], largest_codes: Sequence[int], weights: Integers
) -> PackedRows:
    """The last field, for the row column, is empty."""
    fields = np.zeros((len(columns) + 1, 3), dtype=np.uint32)
    word = used = 0
    for field, largest in zip(fields, largest_codes, strict=False):
        bits = max(1, largest.bit_length())
        if used + bits > 64:
            word, used = word + 1, 0
        field[:] = word, used, (1 << bits) - 1
        used += bits
    words = np.zeros((len(weights), word + 1), dtype=np.int64)
    for start in range(0, len(weights), _ROWS_PER_STEP):
        rows = slice(start, start + _ROWS_PER_STEP)
        for codes, (word, shift, _) in zip(columns, fields.tolist(), strict=False):
            words[rows, word] |= np.left_shift(codes[rows], shift, dtype=np.int64)
    return PackedRows(words, fields, weights)


def unpack(words: Integers, fields: NDArray[np.uint32]) -> Integers:
    """Return the codes of some rows, in one field or in several."""
    word, shift, mask = fields.T
    codes: Integers = words[:, word] >> shift & mask
    return codes
