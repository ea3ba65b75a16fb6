"""Reads the rows behind a stored finding from its source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy import and_, select

from tablelaw.budget import Budget
from tablelaw.config.audits import AuditSettings
from tablelaw.config.jobs import JobSettings
from tablelaw.config.tables import TableSettings
from tablelaw.engines.audits.explaining import agree_set, audit_pairs_query, dependency_pairs_query
from tablelaw.engines.evidence.rows import count_violations, offences, violating_rows_query
from tablelaw.errors import UsageError
from tablelaw.findings.audits import AuditResult
from tablelaw.findings.evidence import Offence
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.jobs.audits import run_audit
from tablelaw.jobs.context import OpenTable
from tablelaw.jobs.control import RunControl
from tablelaw.jobs.recipe import Recipe
from tablelaw.jobs.task import Task
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import Snapshot

Pair = tuple[RowKey, RowKey]
Values = Mapping[str, str | None]


@dataclass(frozen=True, slots=True)
class Example:
    """An offending row beside a row that it is at odds with."""

    row_key: RowKey
    values: Values
    witness_key: RowKey
    witness_values: Values
    agree_set: tuple[str, ...] | None = None
    """Under a tolerance, all the columns on which the two are close."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """The counts are those of the source as it is now."""

    examples: Sequence[Example] = ()
    sql: str | None = None
    violating_rows: int | None = None
    compared_rows: int | None = None
    audit: AuditResult | None = None


def explain(
    finding: StoredFinding, recipe: Recipe, examples: int, pair: Pair | None, control: RunControl
) -> Explanation:
    """Read up to `examples` offending rows, or under a tolerance the given `pair` instead."""
    job = JobSettings(source=finding.source)
    name = parse_table_name(finding.table_name)
    task = Task(open_source(recipe.source), name, recipe.table, job, recipe.run_date)
    return control.perform(task, partial(_explain, task, finding, examples, pair))


def audit_behind(finding: StoredFinding, table: TableSettings) -> AuditSettings | None:
    """The audit that made a finding, or that checks the same as a tolerance dependency."""
    subject, discovery = finding.subject, table.discovery
    if subject.kind == "audit":
        return next(audit for audit in table.audits if audit.name == finding.audit)
    if subject.kind.startswith("tolerance") and discovery and discovery.tolerance is not None:
        return AuditSettings.model_construct(
            name=subject.label, determinant=subject.columns, tolerance=discovery.tolerance
        )
    return None


def _explain(
    task: Task, finding: StoredFinding, examples: int, pair: Pair | None, budget: Budget
) -> Explanation:
    audit = audit_behind(finding, task.settings)
    if audit is None and pair is not None:
        raise UsageError("--pair is for audits and tolerance dependencies. Leave it out.")
    budget.progress("reading")
    with task.snapshot(budget) as snapshot:
        for name in _columns(finding.subject):
            snapshot.column(name)
        if audit is None:
            return _under_equality(snapshot, finding, examples)
        table = OpenTable.of(snapshot, budget, "auto")
        return _under_tolerance(table, finding.subject, audit, examples, pair)


def _columns(subject: Subject) -> tuple[str, ...]:
    return subject.columns if subject.dependent is None else (*subject.columns, subject.dependent)


def _under_equality(snapshot: Snapshot, finding: StoredFinding, examples: int) -> Explanation:
    subject, nulls = finding.subject, finding.nulls
    sql = snapshot.sql(violating_rows_query(snapshot, subject, nulls))
    if not examples:
        return Explanation(sql=sql)

    def example(offence: Offence) -> Example:
        differing = {} if subject.dependent is None else {subject.dependent: offence.expected}
        witness = {**offence.values, **differing}
        return Example(offence.row_key, offence.values, offence.witness_key, witness)

    violating, compared = count_violations(snapshot, subject, nulls)
    found = offences(snapshot, subject, nulls, examples) if violating else []
    return Explanation([example(offence) for offence in found], sql, violating, compared)


def _under_tolerance(
    table: OpenTable, subject: Subject, audit: AuditSettings, examples: int, pair: Pair | None
) -> Explanation:
    snapshot, result, sql = table.snapshot, None, None
    pairs = [pair] if pair else []
    if subject.dependent is not None:
        sql = snapshot.sql(
            audit_pairs_query(snapshot, audit, subject.dependent)
            if subject.kind == "audit"
            else dependency_pairs_query(snapshot, subject, audit.tolerance)
        )
        if examples and not pair and subject.columns and table.row_count:
            few = {"dependent": (subject.dependent,), "max_rows": examples, "max_pairs": examples}
            [result] = run_audit(table, audit.model_copy(update=few))
            pairs = [(row.row_key, row.witness_key) for row in result.rows if row.witness_key]
            pairs = pairs or [(found.left_key, found.right_key) for found in result.pairs]
    shown = [_compared(table, subject, audit, rows) for rows in pairs]
    return Explanation(shown, sql, audit=result if subject.kind == "audit" else None)


def _compared(table: OpenTable, subject: Subject, audit: AuditSettings, pair: Pair) -> Example:
    snapshot = table.snapshot
    row, witness = (_values(snapshot, key, _columns(subject)) for key in pair)
    agreed = agree_set(snapshot, pair, audit.tolerance, audit.tolerances, table.budget)
    return Example(pair[0], row, pair[1], witness, agreed)


def _values(snapshot: Snapshot, key: RowKey, columns: Sequence[str]) -> Values:
    if not key or set(key) != set(snapshot.row_key):
        parts = ", ".join(snapshot.row_key) or "nothing; set `key`"
        raise UsageError(f"This table's rows are named by {parts}.")
    named = and_(*(snapshot.row_key_part(part) == value for part, value in key.items()))
    found = snapshot.rows(select(*map(snapshot.as_text, columns)).where(named))
    if not found:
        raise UsageError("The table has no row with that key, or its filter leaves the row out.")
    return dict(zip(columns, found[0], strict=True))
