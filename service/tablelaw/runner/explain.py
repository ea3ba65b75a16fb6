"""Reads the rows behind a stored finding from its source."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from tablelaw.audits.discovery.law import ToleranceLaw
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.budget import Budget
from tablelaw.compute.table import OpenTable
from tablelaw.config.jobs import JobSettings
from tablelaw.errors import UsageError
from tablelaw.findings.explanations import Example, Explanation
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import ViolatingRow
from tablelaw.findings.row_names import renamed, rows_in
from tablelaw.laws.concealment import is_concealed, revealed
from tablelaw.laws.evidence import named_rows
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import TableLaw
from tablelaw.runner.control import RunControl
from tablelaw.runner.recipe import Recipe
from tablelaw.runner.row_names import by_found_key, in_source
from tablelaw.runner.task import Task
from tablelaw.sources.opening import open_source
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import Snapshot

T = TypeVar("T")
_SHOWN_COLUMNS = 4


def read_again(
    finding: StoredFinding,
    recipe: Recipe,
    control: RunControl,
    read: Callable[[OpenTable, Law | None], T],
) -> T:
    """Call `read` with the rows that a finding is about, and with its law, values and all."""
    job = JobSettings(source=finding.source, limits=recipe.limits)
    name = parse_table_name(finding.table_name)
    task = Task(open_source(recipe.source), name, recipe.table, job, recipe.run_date)

    def work(budget: Budget) -> T:
        budget.progress("reading")
        with task.snapshot(budget) as snapshot:
            table, law = OpenTable.of(snapshot, budget, "auto"), finding.law
            if law is not None:
                [law] = revealed([law], snapshot, finding.digest)
                law.validate(snapshot)
            return read(table.where(finding.rule.where) if finding.rule else table, law)

    return control.perform(task, work)


def with_values(finding: StoredFinding, recipe: Recipe, control: RunControl) -> StoredFinding:
    """Return a discovery with the cell values that the store holds only as digests."""
    law = read_again(finding, recipe, control, lambda _table, law: law)
    if law is None or is_concealed(law):
        raise UsageError("The table no longer has a value of this law. Run its job again first.")
    return replace(finding, law=law, subject=replace(finding.subject, text=law.label()))


def explain(
    finding: StoredFinding,
    recipe: Recipe,
    examples: int,
    pair: tuple[RowKey, RowKey] | None,
    control: RunControl,
) -> Explanation:
    """Read up to `examples` violating rows, or under a tolerance the given `pair` instead."""

    def read(table: OpenTable, law: Law | None) -> Explanation:
        told = explained(table, law)
        names = by_found_key(table.snapshot, recipe.found_key, rows_in(told))
        return renamed(told, names.shown)

    def explained(table: OpenTable, law: Law | None) -> Explanation:
        if law is not None and not isinstance(law, ToleranceLaw):
            if pair is not None:
                raise UsageError("--pair is for audits and tolerance dependencies. Leave it out.")
            return with_context(table.snapshot, _explain_law(table, law, examples))
        from tablelaw.audits.explanation import explain_under_tolerance

        subject = finding.subject if law is None else law.subject
        audit = audit_behind(finding, recipe, law)
        own = partial(in_source, table.snapshot, recipe.found_key, finding.digest)
        rows = pair and (own(pair[0]), own(pair[1]))
        return explain_under_tolerance(table.snapshot, subject, audit, examples, rows, table.budget)

    return read_again(finding, recipe, control, read)


def audit_behind(finding: StoredFinding, recipe: Recipe, law: ToleranceLaw | None) -> AuditSettings:
    """The audit that made a finding, or that checks the same as a tolerance dependency."""
    if law is not None:
        return AuditSettings.model_construct(
            name=law.label(), determinant=law.subject.columns, tolerance=law.tolerance
        )
    subject = finding.subject
    audits = {
        audit.name: audit
        for audit in recipe.table.audits
        if {*audit.determinant, *audit.same} == set(subject.columns)
        and (audit.dependent is None or subject.dependent in audit.dependent)
    }
    if finding.audit not in audits:
        raise UsageError(f"--audit must name an audit of this finding: {', '.join(audits)}.")
    return audits[finding.audit]


def _explain_law(table: OpenTable, law: Law, examples: int) -> Explanation:
    has_rows = not isinstance(law, TableLaw)
    sql = table.snapshot.sql(law.violations(table.snapshot)) if has_rows else None
    told = Explanation(law.label(), law.meaning(), sql=sql)
    if not examples:
        return told
    [measured] = law.measure([law], table)
    rows = law.evidence(table, examples) if measured.violating_rows else ()
    return replace(
        told,
        examples=[_example(row) for row in rows],
        violating_rows=measured.violating_rows,
        compared_rows=measured.compared_rows,
        detail=measured.detail,
        missing_keys=law.missing_keys(table.snapshot, examples) if rows else (),
    )


def with_context(snapshot: Snapshot, told: Explanation) -> Explanation:
    """Add columns to a law that has few: those that tell a pair apart, or what rows share."""
    examples = told.examples
    if not examples or not snapshot.row_key or len(examples[0].values) >= _SHOWN_COLUMNS:
        return told
    shown = {*examples[0].values, *snapshot.row_key}
    names = [column.name for column in snapshot.info.usable_columns if column.name not in shown]
    keys = [key for each in examples for key in (each.row_key, each.witness_key or each.row_key)]
    cells = [row or dict.fromkeys(names) for row in named_rows(snapshot, keys, names)]
    pairs = list(zip(cells[::2], cells[1::2], strict=True))
    alike = all(each.values == each.witness_values for each in examples)

    def dullness(name: str) -> tuple[bool, bool, bool]:
        seen = {row[name] for row, _ in pairs}
        differs = alike and any(row[name] != other[name] for row, other in pairs)
        return not differs, seen == {None}, len(seen) > 1

    chosen = sorted(names, key=dullness)[: _SHOWN_COLUMNS - len(examples[0].values)]
    chosen.sort(key=names.index)
    widened = [
        replace(
            each,
            context={name: row[name] for name in chosen},
            witness_context={name: other[name] for name in chosen} if each.witness_key else {},
        )
        for each, (row, other) in zip(examples, pairs, strict=True)
    ]
    return replace(told, examples=widened)


def _example(row: ViolatingRow) -> Example:
    expected = dict(row.values)
    if row.column_name is not None and (row.expected is not None or row.witness_key is not None):
        expected[row.column_name] = row.expected
    return Example(row.row_key, row.values, row.witness_key, expected)
