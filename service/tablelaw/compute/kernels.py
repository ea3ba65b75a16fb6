"""Declares compiled kernels, and runs them on all cores."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import inf
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from tablelaw.budget import CORES, Budget

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

LANES = 16
# The highest bits of a word's product with this, 2⁶⁴ over the golden ratio, are a good hash.
SCRAMBLE = -0x61C8864680B583EB
# Below this, handing work to other threads takes longer than doing it.
_FEW_CELLS = 1 << 17

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _DiskCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without preparing the compiler.

    Numba 0.68 does that first, which takes an eighth of a small table's time.
    """

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._allocates:
            rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function, allocates: bool = True) -> Function:
    """Compile on first use and cache on disk. A long kernel polls `Budget.halted`."""
    dispatcher: Any = numba.njit(_nrt=allocates, **_OPTIONS)(function)
    dispatcher._cache = _DiskCache(function, allocates)
    return cast(Function, dispatcher)


def in_place_kernel(function: Function) -> Function:
    """Declare a kernel that makes no array, so that it and its steps count no references."""
    return kernel(function, allocates=False)


def inlined(function: Function) -> Function:
    """Declare a step that only kernels call. It is cached with them, so keep it in their file."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def _count_ones(_context: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _choose(_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return numba.int64(numba.boolean, numba.int64, numba.int64), generate


def _add_votes(_context: Any, balances: Any, place: Any, votes: Any, weight: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.IntType(32), LANES)
        start = context.make_array(balances)(context, builder, args[0]).data
        target = builder.gep(builder.bitcast(start, vector.as_pointer()), [args[1]])
        zeros = ir.Constant(vector, None)
        first = builder.insert_element(zeros, args[3], ir.IntType(32)(0))
        weights = builder.shuffle_vector(first, first, zeros)
        in_favour = builder.bitcast(args[2], ir.VectorType(ir.IntType(1), LANES))
        change = builder.select(in_favour, weights, builder.sub(zeros, weights))
        builder.store(builder.add(builder.load(target, align=4), change), target, align=4)

    return numba.void(balances, numba.int64, numba.uint16, numba.int32), generate


# For each bit of `votes`, this adds the weight to that lane of `balances[place]` if the bit is set,
# and subtracts it if not. Numba 0.68 does not vectorise so short a loop.
add_votes: Callable[[Any, int, int, int], None] = intrinsic(_add_votes)
# The bits set in a 64-bit word, inside a kernel. Numba 0.68 lacks `np.bitwise_count`.
count_ones: Callable[[Any], int] = intrinsic(_count_ones)
# Either integer, without the branch that LLVM would make of a plain condition.
choose: Callable[[Any, Any, Any], int] = intrinsic(_choose)
# An unsigned index spares Numba's test for a negative one.
as_index = cast(Callable[[Any], int], np.uint64)
# Numba keeps unsigned types apart, and compiles a step anew for each literal that it is given.
as_int = cast(Callable[[Any], int], np.int64)


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], budget: Budget, cells: float = inf
) -> list[Result]:
    """Map over all cores, in order, and raise if the budget ran out meanwhile. Do not nest it.

    If all the work reads only a few `cells`, this thread does it.
    """
    return in_background(function, items, budget, cells)()


def in_background(
    function: Callable[[Item], Result], items: Iterable[Item], budget: Budget, cells: float = inf
) -> Callable[[], list[Result]]:
    """Start what `in_threads` does, and return the function that waits for it."""

    def checked(item: Item) -> Result:
        budget.check()
        return function(item)

    running = map(checked, items) if cells < _FEW_CELLS else _pool(os.getpid()).map(checked, items)

    def wait() -> list[Result]:
        results = list(running)
        budget.check()
        return results

    return wait


@cache
def _pool(_process_id: int) -> ThreadPoolExecutor:
    """Return this process's own pool, since a fork does not copy threads."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="tablelaw-kernel")


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    """Numba raises the event only where its cache on disk lacks the function."""

    given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].__module__.startswith("tablelaw."):
            self.given = True
            logging.getLogger(__name__).warning(
                "Compiling for this machine, which takes some seconds. Later runs reuse the code."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
