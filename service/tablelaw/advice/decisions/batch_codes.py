"""Turns a column's batches into codes, and keeps the text of each value."""

from decimal import Decimal
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.advice.decisions.scales import Scale
from tablelaw.advice.decisions.search.classes import NULL, Values
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.compute.hybrid.encoding import Codes, Encoder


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
    """Reads any other column, and numbers its values itself, as `SqlCodes` does."""

    def __init__(self, scale: Scale, has_synonyms: bool) -> None:
        self._scale = scale
        self._values = _Firsts()
        self._spellings = _Firsts() if has_synonyms else None
        self._codes: list[Codes] = [np.empty(0, np.uint8)]
        self._texts: list[pa.Array] = []
        self._codes_of_texts: list[Codes] = []

    def add(self, canonical: pa.Array, texts: pa.Array) -> None:
        codes, firsts = self._values.encode(canonical)
        self._codes.append(codes)
        if self._spellings:
            firsts = np.union1d(firsts, self._spellings.encode(texts)[1])
        if len(firsts):
            self._texts.append(texts.take(to_arrow(firsts)))
            self._codes_of_texts.append(codes[firsts])

    def values(self) -> Values:
        """Number the values in rising order, so that no result depends on the order of rows."""
        size = self._values.count + 1
        renumbered = np.zeros(size, np.min_scalar_type(size))
        if self._texts:
            texts, codes = pa.chunked_array(self._texts), np.concatenate(self._codes_of_texts)
            order = _rising(texts, self._scale.column.numeric)
            if len(order) >= size:
                # The least of its synonyms stands for a value.
                order = order[np.sort(np.unique(codes[order], return_index=True)[1])]
            renumbered[codes[order]] = np.arange(1, size)
            texts = texts.take(to_arrow(order))

        @cache
        def label(code: int) -> str | None:
            return None if code == NULL else str(texts[code - 1].as_py())

        return Values(np.concatenate([renumbered.take(part) for part in self._codes]), size, label)


class _Firsts:
    def __init__(self) -> None:
        self._encoder = Encoder()
        self.count = 0

    def encode(self, values: pa.Array) -> tuple[Codes, Integers]:
        """Return the codes, and the rows in which a code occurs for the first time."""
        codes = self._encoder.encode(values)
        new = np.flatnonzero(codes > self.count)
        firsts = new[np.unique(codes[new], return_index=True)[1]]
        self.count += len(firsts)
        return codes, firsts


def _rising(texts: pa.ChunkedArray, numeric: bool) -> Integers:
    if not numeric or pa.types.is_integer(texts.type):
        return from_arrow(pc.sort_indices(texts))
    numbers = from_arrow(texts.cast(pa.float64()).combine_chunks())
    order = np.argsort(numbers)
    if (numbers[order[1:]] != numbers[order[:-1]]).all():
        return order
    # Doubles cannot tell long decimals apart.
    exact = [(Decimal(text).is_nan(), Decimal(text), text) for text in texts.to_pylist()]
    return np.array(sorted(range(len(exact)), key=exact.__getitem__))
