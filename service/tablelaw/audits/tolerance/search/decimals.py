"""Reads decimal texts as exact integers of one scale."""

from decimal import MAX_PREC, Decimal, localcontext
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tablelaw.compute.arrow import from_arrow

# float64, int64 below INT64_LIMIT, or Python's own integers. NumPy computes alike on all three.
Numbers = NDArray[Any]
INT64_LIMIT = 2**61
"""A sum of four such numbers still fits in 64 bits."""
_INT64_DIGITS = 18
_DECIMAL128_DIGITS = 38


def parse_decimals(texts: pa.Array) -> tuple[Numbers, int]:
    """Return integers and a scale, such that each text is `integer / 10**scale`."""
    lengths = from_arrow(pc.binary_length(texts))
    points = from_arrow(pc.find_substring(texts, "."))
    ends = from_arrow(pc.binary_length(pc.ascii_rtrim(texts, "0")))
    scale = int(np.max(ends - points - 1, where=points >= 0, initial=0))
    digits = scale + np.max(np.where(points < 0, lengths, points), initial=0)
    plain = not pc.any(pc.match_substring(texts, "e")).as_py()
    if plain and digits <= _INT64_DIGITS and lengths.max(initial=0) <= _DECIMAL128_DIGITS:
        words = texts.cast(pa.decimal128(_DECIMAL128_DIGITS, scale)).buffers()[1]
        return np.frombuffer(words, np.int64)[: 2 * len(texts) : 2].copy(), scale
    return _parse_long_decimals(texts)


def _parse_long_decimals(texts: pa.Array) -> tuple[Numbers, int]:
    encoded = texts.dictionary_encode()
    decimals = [Decimal(text) for text in encoded.dictionary.to_pylist()]
    scale = max(0, -min(int(decimal.as_tuple().exponent) for decimal in decimals))
    unit = 10**scale
    integers = [top * unit // bottom for top, bottom in map(Decimal.as_integer_ratio, decimals)]
    return np.array(integers, dtype=object)[from_arrow(encoded.indices)], scale


def spell_midpoint(one: float, other: float, scale: int) -> str:
    """Write the mean of two of a column's numbers in full."""
    with localcontext(prec=MAX_PREC):
        total = sum(Decimal(repr(n) if isinstance(n, float) else n) for n in (one, other))
        return f"{(total * Decimal('0.5')).scaleb(-scale).normalize():f}"
