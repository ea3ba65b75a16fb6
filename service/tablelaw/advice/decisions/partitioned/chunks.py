"""Converts classes to and from Arrow rows of codes, which is how partitions store them."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from tablelaw.advice.decisions.search.classes import Classes, Values
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Integers
from tablelaw.sources.protocols import Batches

_SCRAMBLE = 0x9E3779B97F4A7C15


def field_names(names: Iterable[str]) -> list[str]:
    """Encode the names in hex, since added columns start with a NUL and Arrow ends a name there."""
    return [*(name.encode().hex() for name in names), "weight"]


def to_table(classes: Classes) -> pa.Table:
    arrays = (*(values.codes for values in classes.columns.values()), classes.weights)
    return pa.table([*map(to_arrow, arrays)], field_names(classes.columns))


def in_chunks(batches: Batches, rows: int, wildcard: bool) -> Iterator[Classes]:
    """Join batches into chunks of at least `rows` classes.

    Each column gets the size its codes need.
    """
    held, count = [], 0
    for batch in batches:
        held.append(batch)
        if (count := count + len(batch)) >= rows:
            chunk, held, count = joined(held, wildcard), [], 0
            yield chunk
    if count:
        yield joined(held, wildcard)


def joined(batches: Sequence[pa.RecordBatch], wildcard: bool) -> Classes:
    columns = zip(*(batch.columns for batch in batches), strict=True)
    *codes, weights = (np.concatenate([*map(from_arrow, arrays)]) for arrays in columns)
    names = (bytes.fromhex(field).decode() for field in batches[0].schema.names[:-1])
    values = dict(zip(names, map(Values.of, codes), strict=True))
    return Classes(values, weights.astype(np.int64, copy=False), wildcard)


def condensed(chunk: Classes) -> Classes:
    """Merge the duplicates of each class, if that can be done without sorting."""
    few = math.prod(values.size for values in chunk.columns.values()) <= len(chunk)
    return chunk.project(list(chunk.columns)) if few else chunk


def merged(
    chunks: Iterable[Classes], names: Sequence[str], capacity: int, *, insist: bool
) -> Classes | None:
    """Project the chunks on some columns. A class may still occur more than once.

    Return None if the classes need more than half the capacity, unless told to `insist`.
    """
    held: list[Classes] = []
    for chunk in chunks:
        held.append(chunk.select(names))
        if sum(map(len, held)) > capacity:
            held = [Classes.joined(held).project(names)]
            if 2 * len(held[0]) > capacity and not insist:
                return None
    return Classes.joined(held)


def hashed(chunk: Classes, names: Sequence[str], fan: int, salt: int = 0) -> Integers:
    """Hash each class's codes to a number below `fan`. Each salt gives other numbers."""
    factor = _SCRAMBLE ** (salt + 1) % 2**64
    mixed = chunk.hashes(names, factor)
    mixed ^= mixed >> 32
    mixed *= factor
    return ((mixed >> 32) * np.uint64(fan) >> 32).view(np.int64)
