"""Makes a table's audits."""

from contextlib import suppress
from math import ceil

from tablelaw.config.audits import AuditSettings
from tablelaw.engines.audits.plan import AuditPlan, plan_audit
from tablelaw.engines.audits.shard_rows import typical_row_bytes
from tablelaw.engines.audits.shards import cut_into_shards
from tablelaw.engines.audits.tallies import Tally
from tablelaw.engines.audits.tallying import tally_audit
from tablelaw.engines.parts import on_cluster
from tablelaw.errors import MemoryLimitError
from tablelaw.findings.audits import AuditResult
from tablelaw.jobs.context import OpenTable
from tablelaw.sources.protocols import Snapshot

# Shares of the memory. The source's own cache fills up only as the shards are read, and ties can
# make a shard larger than planned.
_WHOLE_TABLE_SHARE = 0.7
_SHARD_SHARE = 0.25
# Each shard costs a scan of the table, so a tiny memory limit does not make them tinier than this.
_LEAST_SHARD_ROWS = 20_000
_MOST_SHARD_ROWS = {"hybrid": 100_000_000, "pushdown": 1_500_000, "cluster": 500_000}


def check_audit(snapshot: Snapshot, settings: AuditSettings) -> tuple[str, ...]:
    """Return an audit's dependents, or raise a UsageError if it does not suit the table."""
    return tuple(reading.name for reading in plan_audit(snapshot, settings).dependents)


def run_audit(
    table: OpenTable, settings: AuditSettings, shard_rows: int | None = None
) -> list[AuditResult]:
    """Return a result for each dependent. `shard_rows` changes only the memory used."""
    plan = plan_audit(table.snapshot, settings)
    tallies = _tallies(table, plan, shard_rows or _shard_rows(table, plan))
    return [
        AuditResult(
            settings.name,
            settings.determinant,
            settings.same,
            dependent.name,
            settings.strict,
            close_pairs=tally.neighbours // 2,
            violating_pairs=tally.violations // 2,
            flagged_rows=tally.flagged_rows,
            rows_not_compared=table.row_count - tally.compared_rows,
            rows_without_neighbours=tally.rows_without_neighbours,
            pairs=tally.distinct_pairs()[: settings.max_pairs],
            rows=tuple(row for _, row in tally.rows),
            sample=tuple((x, y) for x, y in tally.sample.tolist()),
        )
        for dependent, tally in zip(plan.dependents, tallies, strict=True)
    ]


def unchecked_audit(settings: AuditSettings, reason: str) -> list[AuditResult]:
    """The results of an audit that could not be made. `*` stands for the default dependents."""
    return [
        AuditResult(
            settings.name, settings.determinant, settings.same, name, settings.strict, reason
        )
        for name in settings.dependent or ("*",)
    ]


def _tallies(table: OpenTable, plan: AuditPlan, shard_rows: int) -> list[Tally]:
    """Long keys or texts make shards larger than planned, so smaller ones are tried once."""

    def tallied(rows: int) -> list[Tally]:
        shards = cut_into_shards(table.snapshot, plan, table.row_count, rows)
        return tally_audit(table.snapshot, plan, shards, table.budget)

    with suppress(MemoryLimitError):
        return tallied(shard_rows)
    return tallied(max(min(shard_rows, table.row_count) // 8, _LEAST_SHARD_ROWS))


def _shard_rows(table: OpenTable, plan: AuditPlan) -> int:
    fitting = table.budget.free_bytes / typical_row_bytes(plan)
    share = _WHOLE_TABLE_SHARE if table.row_count <= _WHOLE_TABLE_SHARE * fitting else _SHARD_SHARE
    most = _MOST_SHARD_ROWS["cluster" if on_cluster(table.snapshot) else table.engine]
    return min(max(ceil(share * fitting), _LEAST_SHARD_ROWS), most)
