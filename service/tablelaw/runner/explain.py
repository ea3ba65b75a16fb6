"""Reads the rows behind a stored finding from its source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import select

from tablelaw.audits.discovery.comparisons import Pair, agree_set
from tablelaw.audits.discovery.finder import explain_dependency
from tablelaw.audits.discovery.search.close_pairs import PairCounts
from tablelaw.audits.tolerance.audit import run_audit
from tablelaw.audits.tolerance.explaining import audit_pairs_query, dependency_pairs_query
from tablelaw.audits.tolerance.plan import reading_of
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.config.jobs import JobSettings
from tablelaw.config.tables import TableSettings
from tablelaw.errors import UsageError
from tablelaw.findings.audits import AuditResult
from tablelaw.findings.evidence import Offence
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.laws.dependency.rows import count_violations, offences, violating_rows_query
from tablelaw.runner.control import RunControl
from tablelaw.runner.recipe import Recipe
from tablelaw.runner.task import Task
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import Snapshot
from tablelaw.sources.row_keys import has_row_key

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
    pairs: PairCounts | None = None
    """Of a tolerance dependency."""
    equal: Sequence[str] = ()
    """Under a tolerance, the columns that must be equal all the same."""


def explain(
    finding: StoredFinding, recipe: Recipe, examples: int, pair: Pair | None, control: RunControl
) -> Explanation:
    """Read up to `examples` offending rows, or under a tolerance the given `pair` instead."""
    job = JobSettings(source=finding.source, limits=recipe.limits)
    name = parse_table_name(finding.table_name)
    task = Task(open_source(recipe.source), name, recipe.table, job, recipe.run_date)
    return control.perform(task, partial(_explain, task, finding, examples, pair))


def audit_behind(finding: StoredFinding, table: TableSettings) -> AuditSettings | None:
    """The audit that made a finding, or that checks the same as a tolerance dependency."""
    subject, discovery = finding.subject, table.discovery
    if subject.kind == "audit":
        audits = {audit.name: audit for audit in table.audits if _checks(audit, subject)}
        if finding.audit not in audits:
            raise UsageError(f"--audit must name an audit of this finding: {', '.join(audits)}.")
        return audits[finding.audit]
    if subject.kind.startswith("tolerance") and discovery and discovery.tolerance is not None:
        return AuditSettings.model_construct(
            name=subject.label, determinant=subject.columns, tolerance=discovery.tolerance
        )
    return None


def _checks(audit: AuditSettings, subject: Subject) -> bool:
    alike = {*audit.determinant, *audit.same} == set(subject.columns)
    return alike and (audit.dependent is None or subject.dependent in audit.dependent)


def _explain(
    task: Task, finding: StoredFinding, examples: int, pair: Pair | None, budget: Budget
) -> Explanation:
    audit = audit_behind(finding, task.settings)
    if audit is None and pair is not None:
        raise UsageError("--pair is for audits and tolerance dependencies. Leave it out.")
    budget.progress("reading")
    with task.snapshot(budget) as snapshot:
        for name in finding.subject.all_columns:
            snapshot.column(name)
        if audit is None:
            return _under_equality(snapshot, finding, examples)
        return _under_tolerance(snapshot, finding.subject, audit, examples, pair, budget)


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
    snapshot: Snapshot,
    subject: Subject,
    audit: AuditSettings,
    examples: int,
    pair: Pair | None,
    budget: Budget,
) -> Explanation:
    readings = (
        reading_of(snapshot, n, audit.tolerance, audit.tolerances) for n in subject.all_columns
    )
    told = Explanation(equal=[reading.name for reading in readings if not reading.is_ranged])
    pairs = [pair] if pair else []
    if subject.dependent is not None and subject.kind == "audit":
        told = replace(
            told, sql=snapshot.sql(audit_pairs_query(snapshot, audit, subject.dependent))
        )
        if examples and not pair:
            result, pairs = _audited(snapshot, audit, subject.dependent, examples, budget)
            told = replace(told, audit=result)
    elif subject.dependent is not None:
        query = dependency_pairs_query(snapshot, subject, audit.tolerance)
        told = replace(told, sql=snapshot.sql(query))
        if examples and not pair:
            table = OpenTable.of(snapshot, budget, "auto")
            counts, pairs = explain_dependency(table, subject, audit.tolerance, examples)
            told = replace(told, pairs=counts)
    return replace(told, examples=[_compared(snapshot, subject, audit, p, budget) for p in pairs])


def _audited(
    snapshot: Snapshot, audit: AuditSettings, dependent: str, examples: int, budget: Budget
) -> tuple[AuditResult, list[Pair]]:
    """The flagged rows with their witnesses, or else some violating pairs."""
    few = {"dependent": (dependent,), "max_rows": examples, "max_pairs": examples}
    used = (*audit.determinant, dependent)
    tolerances = {name: own for name, own in audit.tolerances.items() if name in used}
    narrowed = audit.model_copy(update={**few, "tolerances": tolerances})
    [result] = run_audit(OpenTable.of(snapshot, budget, "auto"), narrowed)
    pairs = [(row.row_key, row.witness_key) for row in result.rows if row.witness_key]
    return result, pairs or [(found.left_key, found.right_key) for found in result.pairs]


def _compared(
    snapshot: Snapshot, subject: Subject, audit: AuditSettings, pair: Pair, budget: Budget
) -> Example:
    row, witness = (_values(snapshot, key, subject.all_columns) for key in pair)
    agreed = agree_set(snapshot, pair, audit.tolerance, audit.tolerances, budget)
    return Example(pair[0], row, pair[1], witness, agreed)


def _values(snapshot: Snapshot, key: RowKey, columns: Sequence[str]) -> Values:
    if not key or set(key) != set(snapshot.row_key):
        parts = ", ".join(snapshot.row_key) or "nothing; set `key`"
        raise UsageError(f"This table's rows are named by {parts}.")
    found = snapshot.rows(select(*map(snapshot.as_text, columns)).where(has_row_key(snapshot, key)))
    if not found:
        raise UsageError("The table has no row with that key, or its filter leaves the row out.")
    return dict(zip(columns, found[0], strict=True))
