"""Converts between Arrow and NumPy. Arrow's own conversions import pandas if it is installed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_arrow(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Convert numbers or booleans, none of which may be NULL."""
    flat = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_boolean(flat.type):
        return from_arrow(flat.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(flat)


def to_arrow(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def scattered(rows: pa.Table, numbers: NDArray[Any], count: int) -> Iterator[tuple[int, pa.Table]]:
    """Yield each number below `count` that occurs, with the rows that have it, in their order."""
    # A stable sort of the narrowest type is a radix sort.
    order = np.argsort(numbers.astype(np.min_scalar_type(count)), kind="stable")
    stops = np.cumsum(np.bincount(numbers)[:count]).tolist()
    for number, (start, stop) in enumerate(pairwise([0, *stops])):
        if start < stop:
            yield number, rows.take(to_arrow(order[start:stop]))
