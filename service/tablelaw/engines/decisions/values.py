"""Turns a column's batches into codes, and keeps the text of each value."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.analysis.arrow import from_arrow, to_arrow
from tablelaw.analysis.rough.classes import NULL, Values
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.hybrid.encoding import Codes, Encoder


class CodeReader:
    """Reads a column that the source has numbered, by `Scale.code`."""

    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._codes: list[Codes] = [np.empty(0, np.uint8)]
        self._size = 1

    def add(self, numbered: pa.Array, _texts: pa.Array) -> None:
        codes = from_arrow(numbered.cast(pa.int16()))
        self._size = max(self._size, int(codes.max(initial=0)) + 1)
        self._codes.append(codes.astype(np.min_scalar_type(self._size)))

    def values(self) -> Values:
        return Values(np.concatenate(self._codes), self._size, cache(self._scale.label))


class ValueReader:
    """Reads any other column, and numbers its values itself."""

    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._encoder = Encoder()
        self._codes: list[Codes] = [np.empty(0, np.uint8)]
        self._texts: list[pa.Array] = []
        self._known = 0

    def add(self, canonical: pa.Array, texts: pa.Array) -> None:
        codes = self._encoder.encode(canonical)
        self._codes.append(codes)
        if len(new := np.flatnonzero(codes > self._known)):
            # Codes follow first appearance, so these rows come in the order of their codes.
            firsts = new[np.unique(codes[new], return_index=True)[1]]
            self._texts.append(texts.take(to_arrow(firsts)))
            self._known += len(firsts)

    def values(self) -> Values:
        """Number the values in rising order, so that no result depends on the order of rows."""
        scale, size = self._scale, self._known + 1
        renumbered = np.zeros(size, np.min_scalar_type(size))
        if self._texts:
            texts = pa.chunked_array(self._texts)
            spelled_numbers = scale.column.numeric and not pa.types.is_integer(texts.type)
            order = pc.sort_indices(texts.cast(pa.float64()) if spelled_numbers else texts)
            renumbered[from_arrow(order) + 1] = np.arange(1, size)
            texts = texts.take(order)

        @cache
        def label(code: int) -> str | None:
            return None if code == NULL else str(texts[code - 1].as_py())

        return Values(np.concatenate([renumbered.take(part) for part in self._codes]), size, label)
