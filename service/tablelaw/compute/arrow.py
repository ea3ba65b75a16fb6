"""Between Arrow and NumPy. Arrow's own conversions import pandas where it is installed."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def from_arrow(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Numbers or booleans, none of them NULL."""
    flat = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_boolean(flat.type):
        return from_arrow(flat.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(flat)


def to_arrow(values: NDArray[Any]) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
