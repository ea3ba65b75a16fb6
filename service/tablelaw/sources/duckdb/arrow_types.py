"""Arrow's types that DuckDB refuses or narrows, each cast to one that keeps values distinct."""

from contextlib import suppress

import pyarrow as pa

MAX_DECIMAL_DIGITS = 38


def lossless(values: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = values.type
    if pa.types.is_decimal256(kind):
        scales = range(min(kind.scale, MAX_DECIMAL_DIGITS) + 1)
        wanted = [pa.decimal128(MAX_DECIMAL_DIGITS, scale) for scale in scales]
    elif kind == pa.duration("ns"):
        wanted = [pa.duration("us")]
    else:
        wanted = []
    for each in wanted:
        # Arrow refuses a cast that would change a value.
        with suppress(pa.ArrowInvalid):
            return values.cast(each)
    return values.cast(_with_long_offsets(kind)) if _with_long_offsets(kind) != kind else values


def _with_long_offsets(kind: pa.DataType) -> pa.DataType:
    """The type that holds any value of this one."""
    if pa.types.is_decimal256(kind):
        return pa.string()
    if pa.types.is_float16(kind):
        return pa.float32()
    if kind == pa.duration("ns"):
        return pa.int64()
    fields = [kind.field(place) for place in range(kind.num_fields)]
    widened = [field.with_type(_with_long_offsets(field.type)) for field in fields]
    if widened == fields:
        return kind
    if pa.types.is_map(kind):
        return pa.map_(*widened[0].type)
    return pa.struct(widened) if pa.types.is_struct(kind) else pa.large_list(widened[0])
