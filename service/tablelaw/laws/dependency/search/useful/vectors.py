"""Steps of the screen's kernel that work on 32 columns at once, with a bit for each of 16 rows.

Numba 0.68 vectorises such loops for 128 columns at a time, and is slow on the remainder. It does
not notice a change to this file, so delete the cached kernel of `mates.py` after one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

COLUMNS, ROWS = 32, 16
AGREE, DIFFER, FILLED = range(3)
"""These are the rows of the array `bits`. A pair with a NULL does not differ."""

_INDEX, _VECTOR = ir.IntType(64), ir.VectorType(ir.IntType(16), COLUMNS)
_ZEROS = ir.Constant(_VECTOR, None)


def _address(context: Any, builder: Any, kind: Any, array: Any, *indices: Any) -> Any:
    made = context.make_array(kind)(context, builder, array)
    address = cgutils.get_item_pointer(context, builder, kind, made, indices)
    return builder.bitcast(address, _VECTOR.as_pointer()) if kind.ndim == 2 else address


def _compare(_context: Any, cells: Any, row: Any, partners: Any, column: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        at, load = partial(_address, context, builder), partial(builder.load, align=2)
        agree = known = _ZEROS
        for bit in range(ROWS):
            own = load(at(cells, args[0], builder.add(args[1], _INDEX(bit)), args[3]))
            other = load(at(cells, args[0], load(at(partners, args[2], _INDEX(bit))), args[3]))
            mask = ir.Constant(_VECTOR, [1 << bit] * COLUMNS)
            same = builder.icmp_unsigned("==", own, other)
            agree = builder.select(same, builder.or_(agree, mask), agree)
            filled = builder.icmp_unsigned("!=", other, _ZEROS)
            known = builder.select(filled, builder.or_(known, mask), known)
        known = builder.and_(known, load(at(bits, args[4], _INDEX(FILLED), args[3])))
        for place, vector in ((AGREE, agree), (DIFFER, builder.and_(known, builder.not_(agree)))):
            builder.store(vector, at(bits, args[4], _INDEX(place), args[3]), align=2)

    return numba.void(cells, numba.int64, partners, numba.int64, bits), generate


def _count(_context: Any, counts: Any, item: Any, column: Any, bits: Any, rows: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        at, load = partial(_address, context, builder), partial(builder.load, align=2)
        first = builder.insert_element(_ZEROS, args[4], _INDEX(0))
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), COLUMNS), None)
        chosen = builder.shuffle_vector(first, first, everywhere)
        differ = builder.and_(load(at(bits, args[3], _INDEX(DIFFER), args[2])), chosen)
        kind, target = ir.FunctionType(_VECTOR, [_VECTOR]), at(counts, *args[:3])
        ones = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{COLUMNS}i16")
        builder.store(builder.add(load(target), builder.call(ones, [differ])), target, align=2)

    return numba.void(counts, numba.int64, numba.int64, bits, numba.uint16), generate


# This compares the rows from `row` on with their `partners`, and fills in `bits`.
compare: Callable[[Any, int, Any, int, Any], None] = intrinsic(_compare)
# This adds to `counts[item]` how many of the `rows` differ from their partners.
count: Callable[[Any, int, int, Any, int], None] = intrinsic(_count)
