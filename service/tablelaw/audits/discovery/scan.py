"""Reads a table once for the search: into memory, or at random onto piles on disk."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, pairwise
from math import ceil

import pyarrow as pa
from sqlalchemy import Integer, cast, func, select

from tablelaw.audits.discovery.columns import Readings, axes_of, value_columns
from tablelaw.audits.discovery.cuts import Cutter
from tablelaw.audits.discovery.parted_pairs import PROBE_PILE, PartedPairs
from tablelaw.audits.discovery.reader import Reader, row_bytes
from tablelaw.audits.discovery.search.held_pairs import HeldPairs
from tablelaw.audits.discovery.search.probes import PROBES
from tablelaw.audits.discovery.search.search import Pairs
from tablelaw.audits.tolerance.directions import directions_of
from tablelaw.audits.tolerance.long_cells import TEXT_COPIES, text_bytes
from tablelaw.audits.tolerance.readings import double
from tablelaw.audits.tolerance.search.axes import stable_order, starts_of
from tablelaw.audits.tolerance.shards import Room, in_deals
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.parts import dealt, on_cluster
from tablelaw.sources.protocols import Batches, Dealt, Expression, Snapshot

# More would lie on disk in crumbs. A pile is read in as many parts as it needs.
_MOST_PILES = 256
# Fewer than fit, since their number is left to chance.
_EXPECTED_PROBES = 0.875 * PROBES
# For a table that seemed to fit, until its texts were read.
_SHARDS_OF_LONG_ROWS = 8


@contextmanager
def open_pairs(
    snapshot: Snapshot, readings: Readings, rows: int, room: Room, budget: Budget
) -> Iterator[Pairs]:
    """Hold the table in memory if it fits, unless it is on a cluster."""
    if rows <= room.most_rows and not on_cluster(snapshot):
        if held := _held(snapshot, readings, rows, budget):
            yield held
            return
        room = Room(ceil(rows / _SHARDS_OF_LONG_ROWS), room.most_rows)
    count = min(ceil(rows / room.shard_rows), _MOST_PILES)
    directions = directions_of(snapshot, readings.values()) if count > 1 else {}
    values = value_columns(snapshot, readings)
    is_probe = func.random() < double(_EXPECTED_PROBES / rows)
    lots = _pile_number(snapshot, values, count).label("pile"), is_probe.label("probe")
    query = select(*values, *directions.values(), *lots)
    with dealt(snapshot, query, partial(_deal, count), budget, piles=count) as piles:
        [(_, probes)] = piles.map(_probes, [PROBE_PILE])
        reader = Reader(readings, room).measured_on(probes)
        cutter = Cutter(snapshot, directions, reader, rows)
        yield PartedPairs(snapshot, rows, reader, piles, range(count), probes, cutter, budget)


def _held(snapshot: Snapshot, readings: Readings, rows: int, budget: Budget) -> HeldPairs | None:
    """Give up as soon as the rows so far show that all would not fit."""
    held, unread, work_bytes = [], rows, rows * row_bytes(len(readings))
    with closing(snapshot.batches(select(*value_columns(snapshot, readings)))) as batches:
        for batch in filter(len, batches):
            held.append(batch)
            unread -= len(batch)
            work_bytes += (TEXT_COPIES - 1) * text_bytes(batch)
            if not budget.has_room(unread * batch.nbytes // len(batch) + work_bytes):
                return None
    return HeldPairs(axes_of(pa.Table.from_batches(held), readings, budget), budget)


def _pile_number(snapshot: Snapshot, values: Sequence[Expression], count: int) -> Expression:
    """A cluster may deal a part again, and must then send each row the same way."""
    if on_cluster(snapshot):
        return func.pmod(func.hash(*values, *snapshot.row_key.values()), count)
    return cast(func.floor(func.random() * count), Integer) % count


def _deal(count: int, batches: Batches) -> Dealt:
    """Each table is let go before the next is read."""
    return chain.from_iterable(map(partial(_deal_table, count), in_deals(batches)))


def _deal_table(count: int, table: pa.Table) -> Dealt:
    numbers, cells = from_arrow(table["pile"]), table.drop_columns(["pile", "probe"])
    yield PROBE_PILE, cells.filter(table["probe"])
    order = stable_order(numbers)
    for number, (start, stop) in enumerate(pairwise(starts_of(numbers, count).tolist())):
        yield number, cells.take(to_arrow(order[start:stop]))


def _probes(_: int, batches: Batches, _budget: Budget) -> pa.Table:
    return pa.Table.from_batches(batches)[:PROBES].combine_chunks()
