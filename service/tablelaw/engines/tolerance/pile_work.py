"""The search for tolerance dependencies in one pile of rows. It runs where the rows are."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil

import numpy as np
import pyarrow as pa

from tablelaw.analysis.arrow import from_arrow
from tablelaw.analysis.audits.sweep import Bits
from tablelaw.analysis.tolerance.close_pairs import Columns
from tablelaw.analysis.tolerance.held_pairs import HeldPairs
from tablelaw.analysis.tolerance.probes import both, no_sightings
from tablelaw.analysis.tolerance.search import Counted, Questions, UsualValues
from tablelaw.analysis.tolerance.usual_values import NO_ROWS, Histogram
from tablelaw.budget import Budget
from tablelaw.engines.audits.crowds import Crowd, held_or_crowd
from tablelaw.engines.audits.shards import OWN, Room
from tablelaw.engines.spill import in_tables
from tablelaw.engines.tolerance.columns import Readings, axes_of, value_label
from tablelaw.engines.tolerance.crowded_pairs import CrowdedPairs
from tablelaw.sources.protocols import Batches

# An axis, cells and windows for each column, and one sweep.
_CELL_BYTES = 32
_ROW_BYTES = 150
# A longer cell is a text, which is held about three times over while it is ranked.
_SHORT_CELL_BYTES, _TEXT_COPIES = 16, 3


def row_bytes(columns: int) -> int:
    return _ROW_BYTES + _CELL_BYTES * columns


def columns_of(questions: Mapping[Columns, Iterable[int]]) -> set[int]:
    return set(chain(*questions, *questions.values()))


@dataclass(frozen=True, slots=True)
class Reader:
    """Makes parts that fit in memory of a pile's rows. It pickles, to travel to an executor."""

    readings: Readings
    room: Room
    text_bytes: Mapping[int, int] = field(default_factory=dict)
    """What the length of a column's cells adds to a row."""

    @property
    def work_bytes(self) -> int:
        return row_bytes(len(self.readings)) + sum(self.text_bytes.get(c, 0) for c in self.readings)

    def of(self, columns: Collection[int]) -> "Reader":
        return self._in_the_same_memory(
            replace(self, readings={c: self.readings[c] for c in sorted(columns)})
        )

    def measured_on(self, sample: pa.Table) -> "Reader":
        lengths = {c: sample[value_label(c)].nbytes // len(sample) for c in self.readings}
        more = {c: _TEXT_COPIES * n for c, n in lengths.items() if n > _SHORT_CELL_BYTES}
        return self._in_the_same_memory(replace(self, text_bytes=more))

    def _in_the_same_memory(self, other: "Reader") -> "Reader":
        gain = self.work_bytes / other.work_bytes
        return replace(other, room=Room(*(ceil(gain * rows) for rows in self.room)))

    @property
    def labels(self) -> list[str]:
        return list(map(value_label, self.readings))

    def narrowed(self, batches: Batches, *more: str) -> Batches:
        """To its own columns, some `more`, and `OWN` if the pile is a shard."""
        wanted = {*self.labels, *more, OWN}
        return (batch.select([n for n in batch.schema.names if n in wanted]) for batch in batches)

    def tables(self, batches: Batches, *more: str) -> Iterator[pa.Table]:
        rows = self.room.shard_rows
        return in_tables(self.narrowed(batches, *more), rows, rows * self.work_bytes // 2)

    def held(self, table: pa.Table, budget: Budget) -> HeldPairs:
        own = from_arrow(table[OWN]) == 1 if OWN in table.column_names else None
        return HeldPairs(axes_of(table, self.readings, budget), budget, own)


def histograms(reader: Reader, _: int, batches: Batches, budget: Budget) -> dict[int, Histogram]:
    sums = dict.fromkeys(reader.readings, NO_ROWS)
    for table in reader.tables(batches):
        sums = {
            c: sums[c] + each for c, each in reader.held(table, budget).histograms(sums).items()
        }
    return sums


def least_set_aside(
    reader: Reader, questions: Questions, _: int, batches: Batches, budget: Budget
) -> list[tuple[Columns, int, int]]:
    """A lower bound for each candidate, which stops once it has passed the allowance."""
    spare = questions
    for table in reader.tables(batches):
        if not (spare := reader.of(columns_of(spare)).held(table, budget).spare(spare)):
            break
    return [
        (x, y, allowance - spare.get(x, {}).get(y, -1))
        for x, allowances in questions.items()
        for y, allowance in allowances.items()
    ]


def sightings(
    reader: Reader,
    probes: pa.Table,
    determinants: Sequence[Columns],
    _: int,
    batches: Batches,
    budget: Budget,
) -> Bits:
    seen = no_sightings(len(determinants))
    for table in reader.tables(batches):
        joined = pa.concat_tables([probes, table])
        own = np.arange(len(joined)) >= len(probes)
        held = HeldPairs(axes_of(joined, reader.readings, budget), budget, own)
        seen = both(seen, held.probed_by(np.flatnonzero(~own)).sightings(determinants, budget))
    return seen


def counts(
    usual: UsualValues,
    reader: Reader,
    questions: Questions,
    _: int,
    batches: Batches,
    budget: Budget,
) -> list[Counted]:
    """Of a shard's own rows. Its halo must hold their neighbours' neighbours."""
    most_rows, work_bytes = reader.room.most_rows, reader.work_bytes
    with held_or_crowd(reader.narrowed(batches), {}, most_rows, work_bytes, budget) as rows:
        if isinstance(rows, Crowd):
            return list(CrowdedPairs(rows, reader.readings, budget).count(questions, usual))
        held = reader.held(pa.Table.from_batches(rows), budget)
        rows.clear()
        return list(held.count(questions, usual))
