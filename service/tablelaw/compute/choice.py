"""Picks the engine for `engine: auto`."""

from tablelaw.budget import Budget
from tablelaw.compute.row_size import HYBRID_TABLE
from tablelaw.findings.tables import EngineName
from tablelaw.sources.partitioning import capabilities
from tablelaw.sources.protocols import Snapshot

# This is for the kernels and the batches in transit. The searches are imported by now.
_RESERVED_BYTES = 180 * 10**6


def choose_engine(snapshot: Snapshot, row_count: int, budget: Budget) -> EngineName:
    """Choose `hybrid` if the table seems to fit in memory. Rows never leave a cluster unasked."""
    needed = _RESERVED_BYTES + row_count * HYBRID_TABLE.of(len(snapshot.info.usable_columns))
    fits = needed <= budget.free_bytes
    return "hybrid" if fits and capabilities(snapshot).local_rows else "pushdown"
