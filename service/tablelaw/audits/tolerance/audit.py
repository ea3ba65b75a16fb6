"""Makes a table's audits."""

from tablelaw.audits.tolerance.evidence import anomaly_pairs, anomaly_rows
from tablelaw.audits.tolerance.execution import execute_audit
from tablelaw.audits.tolerance.plan import plan_audit
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.audits.tolerance.shard_rows import typical_row_bytes
from tablelaw.compute.shard_size import ShardSize, tolerance_shard_size
from tablelaw.compute.table import OpenTable
from tablelaw.findings.audits import AuditResult
from tablelaw.sources.protocols import Snapshot


def check_audit(snapshot: Snapshot, settings: AuditSettings) -> tuple[str, ...]:
    """Return an audit's dependents, or raise a UsageError if it does not suit the table."""
    return tuple(encoding.name for encoding in plan_audit(snapshot, settings).dependents)


def run_audit(
    table: OpenTable, settings: AuditSettings, shard_size: ShardSize | None = None
) -> list[AuditResult]:
    """Return a result for each dependent. `shard_size` changes only the memory used."""
    plan = plan_audit(table.snapshot, settings)
    shard_size = shard_size or tolerance_shard_size(
        table, typical_row_bytes(table.snapshot, plan, table.row_count)
    )
    all_totals = execute_audit(table.snapshot, plan, table.row_count, shard_size, table.budget)
    return [
        AuditResult(
            settings.name,
            settings.determinant,
            settings.same,
            dependent.name,
            settings.strict,
            close_pairs=totals.neighbours // 2,
            violating_pairs=totals.violations // 2,
            flagged_rows=totals.flagged_rows,
            rows_not_compared=table.row_count - totals.compared_rows,
            rows_without_neighbours=totals.rows_without_neighbours,
            pairs=anomaly_pairs(plan, dependent, totals.pairs)[: settings.max_pairs],
            rows=tuple(anomaly_rows(plan, dependent, totals.rows)),
            sample=tuple((x, y) for x, y in totals.sample.tolist()),
        )
        for dependent, totals in zip(plan.dependents, all_totals, strict=True)
    ]


def unchecked_audit(settings: AuditSettings, reason: str) -> list[AuditResult]:
    """The results of an audit that could not be made. `*` stands for the default dependents."""
    return [
        AuditResult(
            settings.name, settings.determinant, settings.same, name, settings.strict, reason
        )
        for name in settings.dependent or ("*",)
    ]
