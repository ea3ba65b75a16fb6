"""Classes as Arrow rows of codes, for piles on disk or on a cluster."""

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
    """Added columns start with a NUL, to differ from the source's, and Arrow ends a name there."""
    return [*(name.encode().hex() for name in names), "weight"]


def to_table(classes: Classes) -> pa.Table:
    arrays = (*(values.codes for values in classes.columns.values()), classes.weights)
    return pa.table([*map(to_arrow, arrays)], field_names(classes.columns))


def in_chunks(batches: Batches, rows: int, wildcard: bool) -> Iterator[Classes]:
    """Join batches until they have so many rows. A column's size is what its codes need."""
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
    """Merge pieces of classes where that takes no sort."""
    few = math.prod(values.size for values in chunk.columns.values()) <= len(chunk)
    return chunk.project(list(chunk.columns)) if few else chunk


def merged(
    chunks: Iterable[Classes], names: Sequence[str], capacity: int, *, insist: bool
) -> Classes | None:
    """The classes of some columns, maybe in pieces; None if they need more than half the room."""
    held: list[Classes] = []
    for chunk in chunks:
        held.append(chunk.select(names))
        if sum(map(len, held)) > capacity:
            held = [Classes.joined(held).project(names)]
            if 2 * len(held[0]) > capacity and not insist:
                return None
    return Classes.joined(held)


def hashed(chunk: Classes, names: Sequence[str], fan: int, salt: int = 0) -> Integers:
    """A number below `fan` for each class, by its codes. Each salt gives other numbers."""
    factor = _SCRAMBLE ** (salt + 1) % 2**64
    mixed = chunk.hashes(names, factor)
    mixed ^= mixed >> 32
    mixed *= factor
    return ((mixed >> 32) * np.uint64(fan) >> 32).view(np.int64)
