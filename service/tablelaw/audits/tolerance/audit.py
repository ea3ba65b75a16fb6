"""Runs an audit, or says why it cannot be run as it was asked for."""

from dataclasses import replace

from tablelaw.audits.tolerance.column_kinds import hides_numbers
from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.evidence import anomaly_pairs, anomaly_rows
from tablelaw.audits.tolerance.execution import execute_audit
from tablelaw.audits.tolerance.plan import AuditPlan, other_columns, plan_audit
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.audits.tolerance.shard_rows import typical_row_bytes
from tablelaw.audits.tolerance.totals import AuditTotals
from tablelaw.compute.shard_size import ShardSize, fitting_shard_size
from tablelaw.compute.table import OpenTable
from tablelaw.findings.audits import AuditResult
from tablelaw.sources.protocols import Snapshot


def check_audit(snapshot: Snapshot, settings: AuditSettings) -> tuple[str, ...]:
    """Return an audit's dependents, or raise a UsageError if it does not suit the table."""
    return tuple(encoding.name for encoding in plan_audit(snapshot, settings).dependents)


def run_audit(
    table: OpenTable, settings: AuditSettings, shard_size: ShardSize | None = None
) -> list[AuditResult]:
    """Return a result for each dependent. One that could not be compared as asked has a `reason`.

    `shard_size` changes only the memory used.
    """
    snapshot = table.snapshot
    if not settings.dependent and (names := _default_dependents(snapshot, settings)):
        settings = settings.model_copy(update={"dependent": names})
    plan = plan_audit(snapshot, settings)
    results = {
        name: _result(settings, name, reason)
        for name, reason in _lost_tolerances(snapshot, plan).items()
    }
    checked = replace(plan, dependents=tuple(d for d in plan.dependents if d.name not in results))
    if checked.dependents:
        rows = table.row_count
        size = shard_size or fitting_shard_size(table, typical_row_bytes(snapshot, checked, rows))
        all_totals = execute_audit(snapshot, checked, rows, size, table.budget)
        for dependent, totals in zip(checked.dependents, all_totals, strict=True):
            results[dependent.name] = _measured(checked, dependent, totals, rows)
    return [results[dependent.name] for dependent in plan.dependents]


def unchecked_audit(settings: AuditSettings, reason: str) -> list[AuditResult]:
    """Return the results of an audit that could not run. `*` stands for the default dependents."""
    return [_result(settings, name, reason) for name in settings.dependent or ("*",)]


def _default_dependents(snapshot: Snapshot, settings: AuditSettings) -> tuple[str, ...]:
    """A column of numbers that has turned to text stays a dependent, so that it is reported."""
    return tuple(
        column.name
        for column in other_columns(snapshot, settings)
        if column.numeric or hides_numbers(snapshot, column, or_nothing=False)
    )


def _lost_tolerances(snapshot: Snapshot, plan: AuditPlan) -> dict[str, str]:
    """Return a reason for each dependent whose audit would use equality in place of a tolerance."""
    settings, compared = plan.settings, plan.determinants + plan.dependents
    if not settings.tolerance:
        return {}
    lost = {
        each.name: f"The column {each.name!r} is text, not numbers, so the tolerance cannot apply. "
        "Cast it with `computed`, or give it the tolerance {absolute: 0} to compare it as text."
        for each in compared
        if each.name not in settings.tolerances
        and hides_numbers(snapshot, each.column, or_nothing=True)
    }
    for_all = next((lost[each.name] for each in plan.determinants if each.name in lost), None)
    is_used = any(each.is_ranged or each.name in lost for each in compared)
    if "tolerance" in settings.model_fields_set and not (is_used or settings.tolerances):
        for_all = (
            "The tolerance applies to no column, as texts and identifiers are equal or not. "
            "Remove it, or cast a column with `computed` and name it in `tolerances`."
        )
    return {each.name: for_all for each in plan.dependents} if for_all else lost


def _result(settings: AuditSettings, dependent: str, reason: str | None) -> AuditResult:
    return AuditResult(
        settings.name, settings.determinant, settings.same, dependent, settings.strict, reason
    )


def _measured(
    plan: AuditPlan, dependent: ColumnEncoding, totals: AuditTotals, rows: int
) -> AuditResult:
    reason = None
    if not totals.compared_rows:
        names = " and ".join(repr(each.name) for each in (*plan.determinants, dependent))
        reason = f"Nothing was compared: no row has a value in {names}. Check the table's load."
    elif not totals.neighbours and (dependent.is_ranged and not plan.settings.strict):
        # Other audits look for pairs that should not exist, such as one invoice paid twice.
        reason = (
            "Nothing was compared: no two rows are close. "
            "Widen the tolerance, or name fewer columns in `determinant` and `same`."
        )
    return replace(
        _result(plan.settings, dependent.name, reason),
        close_pairs=totals.neighbours // 2,
        violating_pairs=totals.violations // 2,
        flagged_rows=totals.flagged_rows,
        rows_not_compared=rows - totals.compared_rows,
        rows_without_neighbours=totals.rows_without_neighbours,
        pairs=anomaly_pairs(plan, dependent, totals.pairs)[: plan.settings.max_pairs],
        rows=tuple(anomaly_rows(plan, dependent, totals.rows)),
        sample=tuple((x, y) for x, y in totals.sample.tolist()),
        absolute=dependent.tolerance is not None and not dependent.tolerance.relative,
    )
