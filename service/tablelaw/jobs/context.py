"""A table that is open for analysis, as each step of a job receives it."""

from dataclasses import dataclass

from tablelaw.budget import Budget
from tablelaw.findings.tables import EngineName
from tablelaw.sources.protocols import Snapshot


@dataclass(frozen=True, slots=True)
class OpenTable:
    snapshot: Snapshot
    budget: Budget
    engine: EngineName
    row_count: int
    """Above zero: an empty table reaches no step."""

    @property
    def profiled_columns(self) -> tuple[str, ...]:
        return tuple(c.name for c in self.snapshot.info.columns if c.skipped_reason is None)
