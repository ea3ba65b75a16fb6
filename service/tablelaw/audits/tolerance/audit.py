"""Makes a table's audits."""

from tablelaw.audits.tolerance.exhibits import anomaly_pairs, anomaly_rows
from tablelaw.audits.tolerance.plan import plan_audit
from tablelaw.audits.tolerance.room import room_for_shards
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.audits.tolerance.shard_rows import typical_row_bytes
from tablelaw.audits.tolerance.shards import Room
from tablelaw.audits.tolerance.tallying import tally_audit
from tablelaw.compute.table import OpenTable
from tablelaw.findings.audits import AuditResult
from tablelaw.sources.protocols import Snapshot


def check_audit(snapshot: Snapshot, settings: AuditSettings) -> tuple[str, ...]:
    """Return an audit's dependents, or raise a UsageError if it does not suit the table."""
    return tuple(reading.name for reading in plan_audit(snapshot, settings).dependents)


def run_audit(
    table: OpenTable, settings: AuditSettings, room: Room | None = None
) -> list[AuditResult]:
    """Return a result for each dependent. `room` changes only the memory used."""
    plan = plan_audit(table.snapshot, settings)
    room = room or room_for_shards(table, typical_row_bytes(table.snapshot, plan, table.row_count))
    tallies = tally_audit(table.snapshot, plan, table.row_count, room, table.budget)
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
            pairs=anomaly_pairs(plan, dependent, tally.pairs)[: settings.max_pairs],
            rows=tuple(anomaly_rows(plan, dependent, tally.rows)),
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
