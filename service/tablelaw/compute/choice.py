"""Picks the engine for `engine: auto`."""

from tablelaw.budget import Budget
from tablelaw.compute.row_size import HYBRID_TABLE
from tablelaw.findings.tables import EngineName
from tablelaw.sources.partitioning import capabilities
from tablelaw.sources.protocols import Snapshot

_LIBRARY_BYTES = 250 * 10**6


def choose_engine(snapshot: Snapshot, row_count: int, budget: Budget) -> EngineName:
    """Choose `hybrid` if the table seems to fit in memory. Rows never leave a cluster unasked."""
    needed = _LIBRARY_BYTES + row_count * HYBRID_TABLE.of(len(snapshot.info.usable_columns))
    fits = needed <= budget.free_bytes
    return "hybrid" if fits and capabilities(snapshot).local_rows else "pushdown"
