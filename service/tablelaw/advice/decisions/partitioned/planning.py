"""Plans shards in which each class is counted once, together with its whole granule.

A shard's *own* classes are those that it counts. Any others are copies that fill its granules.

Granules under some columns lie inside those under fewer, so one cut by the columns that several
questions share serves them all. A row with a missing value is copied to every piece. It is counted
in one further piece, which gets a copy of all rows and can then do without that column.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tablelaw.advice.decisions.partitioned.chunks import condensed, hashed, to_table
from tablelaw.advice.decisions.search.classes import NULL, Classes, Values
from tablelaw.advice.decisions.search.granules import Columns, branches, common_start
from tablelaw.compute.arrow import scattered
from tablelaw.compute.counts import Flags, Integers

OWN = "\0own"
"""This column marks the classes that a shard counts. If it is absent, the shard counts all."""

# With more pieces, each chunk would be written in very small batches.
_MOST_PIECES = 250


def own_flags(classes: Classes) -> Flags:
    if OWN not in classes.columns:
        return np.ones(len(classes), np.bool_)
    return classes.columns[OWN].codes.astype(np.bool_)


@dataclass(frozen=True, slots=True)
class Task:
    """Asks about the granules under `shared` plus each extension.

    The questions count from `first`.
    """

    shared: Columns
    extensions: Sequence[Columns]
    decision: str | None
    wildcard: bool
    capacity: int
    """A shard holds at most this many classes."""
    carried: Columns = ()
    first: int = 0
    depth: int = 0

    @property
    def compared(self) -> Columns:
        return tuple(dict.fromkeys(chain(self.shared, *self.extensions)))

    @property
    def needed(self) -> Columns:
        return self.compared if self.decision is None else (*self.compared, self.decision)

    @property
    def merged(self) -> Columns:
        """Return the columns that tell apart the classes of a shard."""
        return (*self.needed, OWN) if self.wildcard else self.needed

    def branches(self) -> Iterator["Task"]:
        first = self.first
        for extensions in branches(self.extensions):
            yield replace(self, extensions=extensions, first=first)
            first += len(extensions)


class CodeRange(NamedTuple):
    """Summarises a column. The own classes' codes, wildcards aside, lie from `low` to `high`."""

    low: int
    high: int
    size: int
    wildcards: int
    own_wildcards: int

    @classmethod
    def of(cls, values: Values, own: Integers, wildcard: bool) -> "CodeRange":
        codes = values.codes if len(own) == len(values.codes) else values.codes.take(own)
        nulls = [wildcard * int(np.count_nonzero(each == NULL)) for each in (values.codes, codes)]
        if nulls[1] == len(codes):
            return cls(1, 0, values.size, *nulls)
        # Codes have no sign, so a wildcard less one is the highest.
        return cls(int((codes - wildcard).min()) + wildcard, int(codes.max()), values.size, *nulls)

    @property
    def span(self) -> int:
        return max(0, self.high - self.low + 1)

    @property
    def settled(self) -> bool:
        """Whether all own classes have the same code."""
        return self.span + bool(self.own_wildcards) <= 1

    def plus(self, other: "CodeRange") -> "CodeRange":
        known = [each for each in (self, other) if each.span] or [self]
        return CodeRange(
            min(each.low for each in known),
            max(each.high for each in known),
            max(self.size, other.size),
            self.wildcards + other.wildcards,
            self.own_wildcards + other.own_wildcards,
        )


class ClassStatistics(NamedTuple):
    classes: int
    own_classes: int
    columns: Mapping[str, CodeRange]

    @classmethod
    def of(cls, chunk: Classes) -> "ClassStatistics":
        own = np.flatnonzero(own_flags(chunk))
        columns = {name: CodeRange.of(v, own, chunk.wildcard) for name, v in chunk.columns.items()}
        return cls(len(chunk), len(own), columns)

    def plus(self, other: "ClassStatistics") -> "ClassStatistics":
        columns = {name: each.plus(other.columns[name]) for name, each in self.columns.items()}
        return ClassStatistics(
            self.classes + other.classes, self.own_classes + other.own_classes, columns
        )

    def most_classes(self, names: Sequence[str]) -> int:
        return math.prod(self.columns[name].size for name in names)

    def most_pieces(self, names: Sequence[str]) -> int:
        return math.prod(self.columns[name].span for name in names)


@dataclass(frozen=True, slots=True)
class Cut:
    """Makes `fan` pieces by the codes of `keys`, and one more if these have own wildcards."""

    task: Task
    bounds: Mapping[str, CodeRange]
    """A class outside these ranges is in no own class's granule, so it can be dropped."""
    keys: Mapping[str, CodeRange]
    fan: int

    def pieces(self, chunk: Classes) -> Iterator[tuple[int, pa.Table]]:
        chunk = self._narrowed(chunk)
        if not self.keys:
            yield 0, to_table(chunk)
        elif not any(code_range.wildcards for code_range in self.keys.values()):
            numbers = hashed(chunk, list(self.keys), self.fan, self.task.depth + 1)
            yield from scattered(to_table(chunk), numbers, self.fan)
        else:
            yield from self._pieces_with_wildcards(chunk)

    def _pieces_with_wildcards(self, chunk: Classes) -> Iterator[tuple[int, pa.Table]]:
        [(name, code_range)] = self.keys.items()
        codes, own = chunk.columns[name].codes, own_flags(chunk)
        unknown = codes == NULL
        if code_range.own_wildcards:
            yield self.fan, to_table(chunk.with_column(OWN, own & unknown))
        chunk = chunk.with_column(OWN, own & ~unknown)
        inside = (codes >= np.int64(code_range.low)) & (codes <= np.int64(code_range.high))
        numbers = (codes.astype(np.int64) - code_range.low) * self.fan // code_range.span
        yield from scattered(to_table(chunk), np.where(inside, numbers, self.fan), self.fan)
        copied = to_table(chunk.take(np.flatnonzero(unknown)))
        yield from ((number, copied) for number in range(self.fan))

    def _narrowed(self, chunk: Classes) -> Classes:
        """Leave out the columns and classes that are not needed, and merge where that is cheap."""
        names = (*self.task.merged, *self.task.carried)
        narrow = chunk.with_column(OWN, own_flags(chunk)).select(names)
        if OWN in chunk.columns:
            near = np.ones(len(chunk), np.bool_)
            for name, (low, high, *_) in self.bounds.items():
                codes = chunk.columns[name].codes
                near &= (codes == NULL) | (codes >= np.int64(low)) & (codes <= np.int64(high))
            narrow = narrow if near.all() else narrow.take(np.flatnonzero(near))
        return condensed(narrow)


def plan(task: Task, statistics: ClassStatistics) -> list[Cut]:
    """Return cuts that together answer the task.

    Each piece has fewer codes, columns or questions.
    """
    start, rests = common_start(task.extensions)
    code_ranges = {name: statistics.columns[name] for name in (*task.shared, *start)}
    bounds = {
        name: code_range for name, code_range in code_ranges.items() if not code_range.own_wildcards
    }
    live = {name: code_range for name, code_range in code_ranges.items() if not code_range.settled}
    sure = {name: code_range for name, code_range in live.items() if not code_range.wildcards}
    whole, task = task, replace(task, shared=tuple(live), extensions=rests, depth=task.depth + 1)
    fan = min(_MOST_PIECES, max(2, math.ceil(2 * statistics.classes / task.capacity)))
    if not any(rests):
        if not live or _merges(task, statistics):
            return [Cut(task, bounds, {}, 1)]
    elif statistics.most_pieces(list(sure)) < fan and (
        statistics.most_pieces(list(live)) < fan
        or all(_merges(replace(task, extensions=[rest]), statistics) for rest in rests)
    ):
        parted = replace(whole, shared=tuple(code_ranges), extensions=rests).branches()
        return [cut for branch in parted for cut in plan(branch, statistics)]
    if sure:
        return [Cut(task, bounds, sure, fan)]
    name = min(
        live, key=lambda name: live[name].wildcards / statistics.classes + 1 / live[name].span
    )
    # Past this many pieces, each would consist mostly of copied rows.
    fan = min(fan, live[name].span, max(2, statistics.classes // live[name].wildcards))
    return [Cut(task, bounds, {name: live[name]}, fan)]


def _merges(task: Task, statistics: ClassStatistics) -> bool:
    """Say whether the merged classes, copies included, surely fit in half the capacity."""
    return 4 * statistics.most_classes(task.needed) <= task.capacity
