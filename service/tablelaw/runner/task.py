"""One table of a job: where it is, and the settings by which it is read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from tablelaw.budget import Budget
from tablelaw.config.jobs import JobSettings
from tablelaw.config.tables import TableSettings
from tablelaw.sources.protocols import Snapshot, Source, TableName


@dataclass(frozen=True, slots=True)
class Task:
    source: Source
    name: TableName
    settings: TableSettings
    job: JobSettings
    run_date: date
    job_tables: int = 1
    """The number of tables that the run reads."""

    def new_budget(self, progress: Callable[[str], None] = lambda _step: None) -> Budget:
        limits = self.job.limits
        return Budget(limits.time_per_table.total_seconds(), limits.memory, progress)

    @contextmanager
    def snapshot(self, budget: Budget) -> Iterator[Snapshot]:
        """Open the table, with the budget's clock running."""
        with (
            budget.running(),
            self.source.snapshot(self.name, self.settings, self.run_date, budget) as snapshot,
        ):
            snapshot.timezone = self.job.timezone
            yield snapshot
