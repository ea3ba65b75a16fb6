"""Numbers the values of a column as its batches arrive.

Arrow's `dictionary_encode` needs the whole column in memory, and is several times slower where
most values differ.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import SCRAMBLE, as_index, as_int, choose, in_place_kernel, inlined
from tablelaw.errors import MemoryLimitError

# Equal values have equal codes, none much above the number of rows. Code 0 is NULL.
Codes = NDArray[np.integer[Any]]

_OFFSET_TYPES = {
    **dict.fromkeys((pa.string(), pa.binary()), np.int32),
    **dict.fromkeys((pa.large_string(), pa.large_binary()), np.int64),
}
_MOST_WORDS = (1 << 32) - 1
_SIGN = -1 << 63
_WORD_DIGITS = 18
# Slots are fetched for this many values at a time, so that the waits for memory overlap.
_BLOCK = 64


class _Batch(NamedTuple):
    keys: Integers
    offsets: Integers
    """They say where each value's bytes start, and are empty if its type fits into a word."""
    words: Integers
    """A word starts at every byte."""
    valid: Flags


class _Seen(NamedTuple):
    """A hash table of the values so far."""

    slots: NDArray[np.uint32]
    """Each holds a code, or 0 if it is free."""
    keys: Integers
    places: NDArray[np.uint32]
    """Each code has a key. If that is a hash, the value's place in `words` is noted too."""
    words: Integers
    used: Integers
    """It holds the numbers of codes and of words."""


class Encoder:
    """Numbers the values in the order of first appearance. They are compared byte for byte.

    A value that fits into a word is its own key. The key of a longer one is its length and a hash,
    and its bytes are kept.
    """

    def __init__(self) -> None:
        self._seen = _Seen(
            slots=np.zeros(1 << 10, dtype=np.uint32),
            keys=np.zeros(1, dtype=np.int64),
            places=np.zeros(1, dtype=np.uint32),
            words=np.zeros(1, dtype=np.int64),
            used=np.zeros(2, dtype=np.int64),
        )

    def encode(self, array: pa.Array) -> Codes:
        """Return the codes in the narrowest type that holds them."""
        if array.null_count == len(array):
            return np.zeros(len(array), dtype=np.uint8)
        batch = _batch(array)
        self._reserve(len(array), len(batch.offsets) + len(batch.words) // 8 - 1)
        codes = np.empty(len(array), dtype=np.uint32)
        done = 0
        while (done := _look_up(batch, done, codes, self._seen)) < len(array):
            slots = np.zeros(4 * len(self._seen.slots), dtype=np.uint32)
            self._seen = self._seen._replace(slots=slots)
            _fill_slots(self._seen)
        return codes.astype(np.min_scalar_type(self._seen.used[0]), copy=False)

    def _reserve(self, more_codes: int, more_words: int) -> None:
        slots, keys, places, words, used = self._seen
        codes, filled = 1 + int(used[0]), int(used[1])
        if filled + more_words > _MOST_WORDS:
            raise MemoryLimitError("A column has over 32 GB of different values. Exclude it.")
        keys = _enlarged(keys, codes, more_codes)
        places = _enlarged(places, codes, more_codes) if more_words else places
        self._seen = _Seen(slots, keys, places, _enlarged(words, filled, more_words), used)


def _enlarged(array: NDArray[Any], used: int, more: int) -> NDArray[Any]:
    """Make space for more entries. Only the pages that are touched take memory."""
    if used + more <= len(array):
        return array
    larger = np.empty(3 * (used + more), dtype=array.dtype)
    larger[:used] = array[:used]
    return larger


def _bits(array: pa.Array, buffer: int) -> Flags:
    octets = np.frombuffer(array.buffers()[buffer], np.uint8)[array.offset // 8 :]
    bits = np.unpackbits(octets, count=array.offset % 8 + len(array), bitorder="little")
    return bits[array.offset % 8 :].view(np.bool_)


def _batch(array: pa.Array) -> _Batch:
    buffers, end = array.buffers(), array.offset + len(array)
    keys = np.empty(len(array), dtype=np.int64)
    offsets, octets = keys[:0], np.empty(0, dtype=np.uint8)
    if pa.types.is_boolean(array.type):
        keys[:] = _bits(array, 1)
    elif len(buffers) == 3:
        stored = np.frombuffer(buffers[1], _OFFSET_TYPES[array.type], end + 1)
        offsets = stored[array.offset :].astype(np.int64)
    elif (size := array.type.byte_width) in (1, 2, 4, 8) or _is_short_decimal(array.type):
        keys[:] = np.ndarray(end, f"<i{min(size, 8)}", buffers[1], strides=size)[array.offset :]
    else:
        offsets = np.arange(array.offset, end + 1) * size
    if len(offsets):
        octets = np.frombuffer(buffers[-1] or b"", np.uint8)[offsets[0] : offsets[-1]]
        offsets -= offsets[0]
    padded = np.concatenate([octets, np.zeros(16, dtype=np.uint8)])
    words = np.ndarray(len(padded) - 8, np.int64, padded, strides=1)
    valid = _bits(array, 0) if array.null_count else np.ones(len(array), dtype=np.bool_)
    return _Batch(keys, offsets, words, valid)


def _is_short_decimal(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_decimal(data_type) and data_type.precision <= _WORD_DIGITS)


@in_place_kernel
def _look_up(batch: _Batch, done: int, codes: NDArray[np.uint32], seen: _Seen) -> int:
    """Encode the values from `done` on, until the slots are half full, and return where it ends."""
    keys, slots, has_bytes = batch.keys, seen.slots, len(batch.offsets) > 0
    while done < len(codes) and 2 * (seen.used[0] + _BLOCK) <= len(slots):
        block = min(_BLOCK, len(codes) - done)
        for index in range(block if has_bytes else 0):
            row = as_index(done + index)
            keys[row] = _key(batch.words, batch.offsets[row], batch.offsets[row + as_index(1)])
        for index in range(block):
            row = as_index(done + index)
            codes[row] = slots[as_index(_home(keys[row], slots))]
        for index in range(block):
            row = as_index(done + index)
            codes[row] = choose(seen.keys[codes[row]] == keys[row], codes[row], 0)
        for index in range(block):
            row = as_index(done + index)
            is_hash = has_bytes and keys[row] < 0
            if not batch.valid[row]:
                codes[row] = 0
            elif not codes[row] or (
                is_hash and not _is_kept(batch, done + index, seen, codes[row])
            ):
                codes[row] = _find_or_add(batch, done + index, is_hash, seen)
        done += block
    return done


@in_place_kernel
def _fill_slots(seen: _Seen) -> None:
    for code in range(1, seen.used[0] + 1):
        place = _home(seen.keys[code], seen.slots)
        while seen.slots[as_index(place)]:
            place = place + 1 & len(seen.slots) - 1
        seen.slots[as_index(place)] = code


@inlined
def _home(key: int, slots: NDArray[np.uint32]) -> int:
    return ((key ^ key >> 32) * SCRAMBLE >> 33 & (1 << 31) - 1) * len(slots) >> 31 & len(slots) - 1


@inlined
def _word(words: Integers, at: int, end: int) -> int:
    """Return the bytes from `at` to `end`, at most eight, as the highest of a word."""
    word: int = words[as_index(at)] << 8 * max(0, at + 8 - end) if at < end else 0
    return word


@inlined
def _key(words: Integers, start: int, end: int) -> int:
    """It is negative if it is a hash."""
    length, mixed = end - start, _word(words, start, end)
    if length < 8:
        return (mixed >> 1 | length) & ~_SIGN
    while start + 8 < end:
        start += 8
        mixed = (mixed ^ mixed >> 32) * SCRAMBLE ^ _word(words, start, end)
    return _SIGN | length << 31 | (mixed ^ mixed >> 32) * SCRAMBLE >> 33 & (1 << 31) - 1


@inlined
def _find_or_add(batch: _Batch, row: int, is_hash: bool, seen: _Seen) -> int:
    key = batch.keys[as_index(row)]
    place = _home(key, seen.slots)
    while seen.slots[as_index(place)]:
        known = seen.slots[as_index(place)]
        if seen.keys[known] == key and (not is_hash or _is_kept(batch, row, seen, known)):
            return as_int(known)
        place = place + 1 & len(seen.slots) - 1
    seen.used[0] += 1
    code = as_int(seen.used[0])
    seen.slots[as_index(place)], seen.keys[as_index(code)] = code, key
    if is_hash:
        start, end, free = batch.offsets[row], batch.offsets[row + 1], seen.used[1]
        seen.places[as_index(code)] = free
        while start < end:
            seen.words[as_index(free)] = _word(batch.words, start, end)
            start, free = start + 8, free + 1
        seen.used[1] = free
    return code


@inlined
def _is_kept(batch: _Batch, row: int, seen: _Seen, code: int) -> bool:
    """Compare a value with the bytes of a code, which are equally many."""
    start, end = batch.offsets[as_index(row)], batch.offsets[as_index(row + 1)]
    place = as_int(seen.places[code])
    while start < end:
        if seen.words[as_index(place)] != _word(batch.words, start, end):
            return False
        start, place = start + 8, place + 1
    return True
