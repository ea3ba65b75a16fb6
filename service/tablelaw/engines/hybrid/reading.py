"""Reads a table into memory."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from sqlalchemy import select

from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.hybrid.counts import HybridCounts
from tablelaw.engines.hybrid.encoding import encode
from tablelaw.sources.protocols import Snapshot


def hybrid_counts(snapshot: Snapshot, columns: Sequence[str], budget: Budget) -> HybridCounts:
    values = [snapshot.canonical(name).label(f"c{index}") for index, name in enumerate(columns)]
    query = select(*values).select_from(snapshot.relation)
    return counts_of_batches(columns, snapshot.batches(query), budget)


def counts_of_batches(
    names: Sequence[str], batches: Iterable[pa.RecordBatch], budget: Budget
) -> HybridCounts:
    kept = []
    for batch in batches:
        budget.require_memory(batch.nbytes)
        kept.append(batch)
    columns = pa.Table.from_batches(kept).columns if kept else [pa.nulls(0)] * len(names)
    codes = in_threads(encode, columns, budget)
    return HybridCounts.from_codes(dict(zip(names, codes, strict=True)), budget)
