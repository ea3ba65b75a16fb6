"""Numbers the values of a column as its batches arrive.

Arrow's `dictionary_encode` needs the whole column in memory, and is several times slower where
most values differ.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import in_place_kernel, inlined
from tablelaw.errors import MemoryLimitError

# Equal values have equal codes, none much above the number of rows. Code 0 is NULL.
Codes = NDArray[np.integer[Any]]

_OFFSET_TYPES = {
    **dict.fromkeys((pa.string(), pa.binary()), np.int32),
    **dict.fromkeys((pa.large_string(), pa.large_binary()), np.int64),
}
_LOW_HALF = (1 << 32) - 1
_SCRAMBLE = -0x61C8864680B583EB
# Values are hashed this many at a time, so that their slots are fetched from memory together.
_BLOCK = 32


class Encoder:
    """Keeps the values seen in a hash table, and numbers them in the order of first appearance.

    Values are compared byte for byte. A record is a word with the value's length and its code,
    then the value, padded to whole words. A slot holds half of the hash and the record's place.
    """

    def __init__(self) -> None:
        self._slots = np.zeros(1 << 10, dtype=np.int64)
        self._records = np.empty(1, dtype=np.int64)
        self._codes_used, self._words_used = 0, 1

    def encode(self, array: pa.Array) -> Codes:
        """Return the codes in the narrowest type that holds them."""
        if array.null_count == len(array):
            return np.zeros(len(array), dtype=np.uint8)
        offsets, words = _as_bytes(array)
        valid = _bits(array, 0) if array.null_count else np.ones(len(array), dtype=np.bool_)
        self._reserve(2 * len(array) + len(words) // 8)
        codes = np.empty(len(array), dtype=np.uint32)
        hashes = np.empty((2, _BLOCK), dtype=np.int64)
        done = 0
        while done < len(array):
            if 2 * (self._codes_used + _BLOCK) > len(self._slots):
                larger = np.zeros(4 * len(self._slots), dtype=np.int64)
                _move_slots(self._slots, larger)
                self._slots = larger
            done, self._codes_used, self._words_used = _look_up(
                offsets, words, valid, done, codes, hashes,
                self._slots, self._records, self._codes_used, self._words_used,
            )  # fmt: skip
        return codes.astype(np.min_scalar_type(self._codes_used), copy=False)

    def _reserve(self, words: int) -> None:
        needed = self._words_used + words
        if needed > _LOW_HALF:
            raise MemoryLimitError("A column has over 32 GB of different values. Exclude it.")
        if needed > len(self._records):
            records = np.empty(2 * needed, dtype=np.int64)
            records[: self._words_used] = self._records[: self._words_used]
            self._records = records


def _bits(array: pa.Array, buffer: int) -> Flags:
    octets = np.frombuffer(array.buffers()[buffer], np.uint8)[array.offset // 8 :]
    bits = np.unpackbits(octets, count=array.offset % 8 + len(array), bitorder="little")
    return bits[array.offset % 8 :].view(np.bool_)


def _as_bytes(array: pa.Array) -> tuple[Integers, Integers]:
    """Return where each value's bytes start, and the word that starts at every byte."""
    end = array.offset + len(array) + 1
    if pa.types.is_boolean(array.type):
        offsets, octets = np.arange(len(array) + 1), _bits(array, 1).view(np.uint8)
    elif len(buffers := array.buffers()) == 2:
        size = array.type.byte_width
        offsets = np.arange(array.offset * size, end * size, size)
        octets = np.frombuffer(buffers[1], np.uint8)
    else:
        stored = np.frombuffer(buffers[1], _OFFSET_TYPES[array.type], end)
        offsets = stored[array.offset :].astype(np.int64)
        octets = np.frombuffer(buffers[2] or b"", np.uint8)
    padded = np.concatenate([octets[offsets[0] : offsets[-1]], np.zeros(16, dtype=np.uint8)])
    offsets -= offsets[0]
    return offsets, np.ndarray(len(padded) - 8, np.int64, padded, strides=1)


@in_place_kernel
def _look_up(
    offsets: Integers,
    words: Integers,
    valid: Flags,
    done: int,
    codes: NDArray[np.uint32],
    hashes: Integers,
    slots: Integers,
    records: Integers,
    codes_used: int,
    words_used: int,
) -> tuple[int, int, int]:
    """Encode the values from `done` on, until the slots are half full."""
    while done < len(codes) and 2 * (codes_used + _BLOCK) <= len(slots):
        block = min(_BLOCK, len(codes) - done)
        for index in range(block):
            row = np.uint64(done + index)
            hashes[0, index] = _hash(words, offsets[row], offsets[row + np.uint64(1)])
        for index in range(block):
            hashes[1, index] = slots[np.uint64(_home(hashes[0, index], slots))]
        for index in range(block):
            row = np.uint64(done + index)
            start, end, hashed = offsets[row], offsets[row + np.uint64(1)], hashes[0, index]
            place, code = _home(hashed, slots), 0
            while valid[row]:
                slot = slots[np.uint64(place)]
                if not slot:
                    slots[place] = hashed | words_used
                    code = codes_used = codes_used + 1
                    words_used = _add_record(records, words_used, code, words, start, end)
                elif slot & ~_LOW_HALF == hashed:
                    code = _code_if_equal(records, slot & _LOW_HALF, words, start, end)
                if code:
                    break
                place = place + 1 & len(slots) - 1
            codes[row] = code
        done += block
    return done, codes_used, words_used


@in_place_kernel
def _move_slots(slots: Integers, larger: Integers) -> None:
    for slot in slots:
        if slot:
            place = _home(slot, larger)
            while larger[place]:
                place = place + 1 & len(larger) - 1
            larger[place] = slot


@inlined
def _home(hashed: int, slots: Integers) -> int:
    return (hashed >> 32 & _LOW_HALF) * len(slots) >> 32 & len(slots) - 1


@inlined
def _word(words: Integers, at: int, end: int) -> int:
    """Return the bytes from `at` to `end`, at most eight."""
    word: int = words[np.uint64(at)] << 8 * max(0, at + 8 - end) if at < end else 0
    return word


@inlined
def _hash(words: Integers, start: int, end: int) -> int:
    mixed = (end - start ^ _word(words, start, end)) * _SCRAMBLE
    while start + 8 < end:
        start += 8
        mixed = (mixed ^ mixed >> 32 ^ _word(words, start, end)) * _SCRAMBLE
    return (mixed ^ mixed >> 32) * _SCRAMBLE & ~_LOW_HALF


@inlined
def _add_record(
    records: Integers, record: int, code: int, words: Integers, start: int, end: int
) -> int:
    """Return the place of the next record."""
    records[record] = end - start << 32 | code
    while start < end:
        record += 1
        records[np.uint64(record)] = _word(words, start, end)
        start += 8
    return record + 1


@inlined
def _code_if_equal(records: Integers, record: int, words: Integers, start: int, end: int) -> int:
    header: int = records[record]
    if header >> 32 != end - start:
        return 0
    while start < end:
        record += 1
        if records[np.uint64(record)] != _word(words, start, end):
            return 0
        start += 8
    return header & _LOW_HALF
