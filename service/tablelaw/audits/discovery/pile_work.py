"""What one pile of rows adds to the answers of `PartedPairs`. It runs where the rows are."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tablelaw.audits.discovery.columns import axes_of
from tablelaw.audits.discovery.crowded_pairs import CrowdedPairs
from tablelaw.audits.discovery.reader import Reader, columns_of, row_bytes
from tablelaw.audits.discovery.search.close_pairs import Columns
from tablelaw.audits.discovery.search.held_pairs import HeldPairs
from tablelaw.audits.discovery.search.probes import both, no_sightings
from tablelaw.audits.discovery.search.search import Counted, Questions, UsualValues
from tablelaw.audits.discovery.search.usual_values import NO_ROWS, Histogram
from tablelaw.audits.tolerance.crowds import Crowd, held_or_crowd
from tablelaw.audits.tolerance.search.sweep import Bits
from tablelaw.budget import Budget
from tablelaw.sources.protocols import Batches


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
    most_rows, work_bytes = reader.room.most_rows, row_bytes(len(reader.readings))
    with held_or_crowd(reader.narrowed(batches), {}, most_rows, work_bytes, budget) as rows:
        if isinstance(rows, Crowd):
            return list(CrowdedPairs(rows, reader.readings, budget).count(questions, usual))
        held = reader.held(pa.Table.from_batches(rows), budget)
        rows.clear()
        return list(held.count(questions, usual))
