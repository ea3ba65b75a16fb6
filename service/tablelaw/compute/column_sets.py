"""Works on arrays of column sets, a bit for each column. `width` does not count the row column."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from tablelaw.compute.counts import ColumnSets, Flags, Integers


def empty(count: int, width: int) -> ColumnSets:
    """Return `count` sets with no member."""
    return np.zeros((count, width // 64 + 1), dtype=np.uint64)


def pack(sets: Iterable[Iterable[int]], width: int) -> ColumnSets:
    size = 8 * (width // 64 + 1)
    masks = (sum(1 << int(column) for column in set(columns)) for columns in sets)
    packed = b"".join(mask.to_bytes(size, "little") for mask in masks)
    return np.frombuffer(packed, dtype="<u8").reshape(-1, size // 8).astype(np.uint64)


def singletons(columns: Integers, width: int) -> ColumnSets:
    sets = empty(len(columns), width)
    sets[np.arange(len(columns)), columns >> 6] = np.uint64(1) << (columns & 63).astype(np.uint64)
    return sets


def to_flags(sets: ColumnSets, width: int) -> Flags:
    """Spell each set as `width + 1` booleans."""
    octets = np.ascontiguousarray(sets, dtype="<u8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width + 1, bitorder="little").view(np.bool_)


def from_flags(flags: Flags) -> ColumnSets:
    """Convert booleans back to sets, as the inverse of `to_flags`."""
    sets = empty(len(flags), flags.shape[1] - 1)
    octets = np.packbits(flags, axis=1, bitorder="little")
    sets.view(np.uint8)[:, : octets.shape[1]] = octets
    return sets


def contains(sets: ColumnSets, column: int) -> Flags:
    flags: Flags = sets[:, column >> 6] & np.uint64(1 << (column & 63)) != 0
    return flags


def sizes(sets: ColumnSets) -> Integers:
    counts: Integers = np.bitwise_count(sets).sum(axis=1, dtype=np.int64)
    return counts


def entries(sets: ColumnSets) -> tuple[Integers, Integers]:
    """List every member of every set, in order: the sets' positions, and the columns."""
    bits = 64 * sets.shape[1]
    positions, columns = np.divmod(np.flatnonzero(to_flags(sets, bits - 1)), bits)
    return positions, columns


def members(sets: ColumnSets) -> list[tuple[int, ...]]:
    columns = entries(sets)[1].tolist()
    ends = np.cumsum(sizes(sets)).tolist()
    return [tuple(columns[start:end]) for start, end in pairwise([0, *ends])]


def distinct(sets: ColumnSets) -> tuple[ColumnSets, Integers]:
    """Return the different sets, sorted as numbers, and the place of each given set among them."""
    order = np.lexsort(sets.T)
    ordered = sets[order]
    is_new = np.ones(len(sets), dtype=np.bool_)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    places = np.empty(len(sets), dtype=np.int64)
    places[order] = np.cumsum(is_new) - 1
    return ordered[is_new], places


def pairs(determinants: ColumnSets, dependents: ColumnSets) -> tuple[ColumnSets, Integers]:
    """Repeat each determinant for each of its dependents."""
    positions, columns = entries(dependents)
    return determinants[positions], columns


def grouped(determinants: ColumnSets, dependents: ColumnSets) -> tuple[ColumnSets, ColumnSets]:
    """Merge equal determinants, uniting their dependents."""
    merged, places = distinct(determinants)
    united = np.zeros_like(merged)
    for word in range(united.shape[1]):
        np.bitwise_or.at(united[:, word], places, dependents[:, word])
    return merged, united
