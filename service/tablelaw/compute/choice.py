"""Picks the engine for `engine: auto`."""

from tablelaw.budget import Budget
from tablelaw.compute.partitioning import on_cluster
from tablelaw.findings.tables import EngineName
from tablelaw.sources.protocols import Snapshot

# What the hybrid engine takes to read and search a table, and its libraries to load.
_CELL_BYTES = 8
_ROW_BYTES = 100
_LIBRARY_BYTES = 250 * 10**6


def choose_engine(snapshot: Snapshot, row_count: int, budget: Budget) -> EngineName:
    """Choose `hybrid` if the table seems to fit in memory. Rows never leave a cluster unasked."""
    columns = len(snapshot.info.usable_columns)
    fits = _LIBRARY_BYTES + row_count * (columns * _CELL_BYTES + _ROW_BYTES) <= budget.free_bytes
    return "hybrid" if fits and not on_cluster(snapshot) else "pushdown"
