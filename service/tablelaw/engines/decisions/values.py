"""Turns a column's batches into codes, and keeps the text of each value."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.analysis.rough.classes import NULL, Values
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.hybrid.encoding import Codes, Encoder, as_numpy

_SMALL = 256


class ValueReader:
    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._encoder = Encoder()
        self._codes: list[Codes] = [np.empty(0, np.uint8)]
        self._texts: list[pa.Array] = []
        self._known = 0
        self._code_of_small = np.zeros(_SMALL, np.uint8)

    def add(self, canonical: pa.Array, texts: pa.Array) -> None:
        small = _small_numbers(canonical)
        if small is not None and (looked_up := self._code_of_small.take(small)).all():
            self._codes.append(looked_up)
            return
        codes = self._encoder.encode(canonical)
        self._codes.append(codes)
        if small is not None and codes.max() < _SMALL:
            self._code_of_small[small] = codes
        if len(new := np.flatnonzero(codes > self._known)):
            # Codes follow first appearance, so these rows come in the order of their codes.
            firsts = new[np.unique(codes[new], return_index=True)[1]]
            places = pa.Array.from_buffers(pa.int64(), len(firsts), [None, pa.py_buffer(firsts)])
            self._texts.append(texts.take(places))
            self._known += len(firsts)

    def values(self) -> Values:
        """Number the values in rising order, so that no result depends on the order of rows."""
        scale, size = self._scale, self._known + 1
        renumbered = np.zeros(size, np.min_scalar_type(size))
        if self._texts:
            texts = pa.chunked_array(self._texts)
            spelled_numbers = scale.numeric and not pa.types.is_integer(texts.type)
            order = pc.sort_indices(texts.cast(pa.float64()) if spelled_numbers else texts)
            renumbered[as_numpy(order, np.int64) + 1] = np.arange(1, size)
            texts = texts.take(order)

        @cache
        def label(code: int) -> str | None:
            if code == NULL:
                return None
            text = texts[code - 1].as_py()
            return str(text) if scale.cuts is None else scale.intervals[text]

        return Values(np.concatenate([renumbered.take(part) for part in self._codes]), size, label)


def _small_numbers(array: pa.Array) -> Codes | None:
    """Categories are often numbered from 0, and then a look-up is much faster than a hash."""
    if array.null_count or not len(array) or not pa.types.is_integer(array.type):
        return None
    numbers = as_numpy(array, np.dtype(f"u{array.type.byte_width}").type)
    return numbers.astype(np.intp) if numbers.max() < _SMALL else None
