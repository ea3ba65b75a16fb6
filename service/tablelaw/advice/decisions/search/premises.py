"""Counts one part of a table for many premises at once. The counts of the parts add up.

A premise is a row of codes, one for each condition, with ANY where it names no value. With
wildcards a NULL meets every code. A set of classes is kept as bits, in 64-bit words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tablelaw.advice.decisions.search.classes import NULL, Classes, Codes
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Integers
from tablelaw.compute.kernels import count_ones, inlined, kernel

Bits = NDArray[np.uint64]
ANY = -1

_ONE = np.uint64(1)
_BLOCK_WORDS = 1 << 11
_INDEX_WORDS = 1 << 21
# Up to this many codes, a comparison with each is quicker than a look-up.
_FEW_CODES = 48
_SIEVE = (1 << 16) - 1


@dataclass(frozen=True, slots=True)
class Premises:
    """A class *contradicts* a premise that it meets if its decision is not one of the `allowed`."""

    conditions: Sequence[str]
    decision: str
    codes: Integers

    def members(self, part: Classes, budget: Budget) -> Iterator[tuple[Integers, Integers]]:
        """Yield the pairs of a premise's number and a class that meets it, many at a time.

        They come by blocks of classes, and within a block in order of the premises.
        """
        for block, bits, places in self._index(part, budget):
            done, met = 0, np.empty(bits.shape[1], np.uint64)
            while done < len(places):
                numbers, items = np.empty((2, 4 * 64 * len(met)), np.int64)
                done, count = _list(bits, places, done, met, numbers, items)
                yield numbers[:count], items[:count] + block.start

    def outcomes(self, part: Classes, budget: Budget) -> Integers:
        """Count for each premise the rows that meet it with each decision."""
        decision = part.columns[self.decision]
        found = np.zeros(len(self.codes) * decision.size, np.int64)
        for numbers, items in self.members(part, budget):
            np.add.at(found, numbers * decision.size + decision.codes[items], part.weights[items])
        return found.reshape(-1, decision.size)

    def counts(
        self, allowed: Flags, chosen: Flags | None, part: Classes, budget: Budget
    ) -> Integers:
        """Count for each premise the classes that meet it and those that contradict it.

        With `chosen`, it counts first for only these conditions, and then with each other one
        added.
        """
        sets, owners = column_sets.distinct(column_sets.from_flags(allowed))
        named = np.flatnonzero(allowed.any(axis=0))
        sets_of_named = column_sets.to_flags(sets, allowed.shape[1])[:, named]
        width = 0 if chosen is None else len(self.conditions)
        found = np.zeros((len(self.codes), 1 + width, 2), np.int64)
        for block, bits, places in self._index(part, budget, len(named) + len(sets)):
            decided = _holding(part.columns[self.decision].codes[block], named)
            right = np.array([np.bitwise_or.reduce(decided[each]) for each in sets_of_named])
            added = np.column_stack([np.zeros(len(places), np.int64), places[:, :width]])
            premises = places if chosen is None else places * chosen
            met, wrong, alive = np.empty((3, bits.shape[1]), np.uint64)
            _count(bits, premises, added, right, owners, met, wrong, alive, found)
        return found

    def agree_sets(
        self, allowed: Flags, most: int, part: Classes, budget: Budget
    ) -> list[ColumnSets]:
        """Return for each premise the `most` largest subsets of it that a class contradicts."""
        found, width = [], len(self.conditions)
        for codes, right in zip(self.codes.tolist(), allowed, strict=True):
            budget.check()
            agrees = np.zeros((width + 1, len(part)), np.bool_)
            for row, name, code in zip(agrees, self.conditions, codes, strict=False):
                if code != ANY:
                    values = part.columns[name].codes
                    row[:] = (values == code) | (part.wildcard & (values == NULL))
            wrong = ~right[part.columns[self.decision].codes]
            telling = wrong & agrees.any(axis=0)
            # Of the classes that agree on nothing, one stands for all.
            telling[wrong.argmax()] = wrong.any()
            found.append(largest_sets(column_sets.from_flags(agrees[:, telling].T), most))
        return found

    def _index(
        self, part: Classes, budget: Budget, other_rows: int = 0
    ) -> Iterator[tuple[slice, Bits, Integers]]:
        """Yield each block of classes, those that meet each code, and the rows of the premises.

        Row 0 has all the classes, and stands for ANY.
        """
        places, named, rows = np.zeros(self.codes.shape, np.int64), [], 1
        for place, codes in enumerate(self.codes.T):
            named.append(np.unique(codes[codes != ANY]))
            places[:, place] = (rows + np.searchsorted(named[-1], codes)) * (codes != ANY)
            rows += len(named[-1])
        step = 64 * max(1, min(_BLOCK_WORDS, _INDEX_WORDS // (rows + other_rows)))
        for start in range(0, len(part), step):
            budget.check()
            block = slice(start, start + step)
            bits = [column_sets.from_flags(np.ones((1, len(part.weights[block])), np.bool_))]
            for name, codes in zip(self.conditions, named, strict=True):
                values = part.columns[name].codes[block]
                bits.append(_holding(values, codes))
                if part.wildcard:
                    bits[-1] |= _holding(values, np.array([NULL]))
            yield block, np.concatenate(bits), places


def largest_sets(sets: ColumnSets, most: int) -> ColumnSets:
    different = column_sets.distinct(sets)[0]
    return different[np.argsort(-column_sets.sizes(different), kind="stable")[:most]]


def _holding(values: Codes, codes: Integers) -> Bits:
    """Return for each of some ascending codes the set of classes that have it."""
    bits = column_sets.empty(len(codes), len(values) - 1)
    if len(codes) <= _FEW_CODES:
        for row, code in zip(bits.view(np.uint8), codes.tolist(), strict=True):
            row[: -(-len(values) // 8)] = np.packbits(values == code, bitorder="little")
        return bits
    sieve = np.zeros(_SIEVE + 1, np.bool_)
    sieve[codes & _SIEVE] = True
    items = np.flatnonzero(sieve[values.astype(np.uint16)])
    rows = np.searchsorted(codes[:-1], values[items])
    held = (codes[rows] == values[items]).astype(np.uint64)
    np.bitwise_or.at(bits, (rows, items >> 6), held << (items & 63).astype(np.uint64))
    return bits


@inlined
def _meet(bits: Bits, premises: Integers, premise: int, met: Bits) -> None:
    for word in range(len(met)):
        met[word] = bits[0, word]
    for place in range(premises.shape[1]):
        row = premises[premise, place]
        if row:
            for word in range(len(met)):
                met[word] &= bits[row, word]


@kernel
def _list(
    bits: Bits, premises: Integers, done: int, met: Bits, numbers: Integers, items: Integers
) -> tuple[int, int]:
    """List the classes that meet each premise from `done` on, until the output could overflow."""
    count = 0
    while done < len(premises) and count + 64 * len(met) <= len(items):
        _meet(bits, premises, done, met)
        for word in range(len(met)):
            rest = met[word]
            while rest:
                numbers[count], items[count] = done, 64 * word + count_ones(~rest & (rest - _ONE))
                rest &= rest - _ONE
                count += 1
        done += 1
    return done, count


@kernel
def _count(
    bits: Bits,
    premises: Integers,
    added: Integers,
    right: Bits,
    owners: Integers,
    met: Bits,
    wrong: Bits,
    alive: Bits,
    found: Integers,
) -> None:
    """Add to `found`. Only the words that are `alive`, with a class that meets a premise, count."""
    for premise in range(len(premises)):
        _meet(bits, premises, premise, met)
        count = np.uint64(0)
        for word in range(len(met)):
            members = met[word]
            alive[count], met[count] = word, members
            wrong[count] = members & ~right[owners[premise], word]
            count += np.uint64(members != 0)
        for place in range(added.shape[1]):
            further, matching, contradicting = bits[added[premise, place]], 0, 0
            for index in range(count):
                matching += count_ones(met[index] & further[alive[index]])
                contradicting += count_ones(wrong[index] & further[alive[index]])
            found[premise, place, 0] += matching
            found[premise, place, 1] += contradicting
