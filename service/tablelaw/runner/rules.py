"""Checks a table's rules, of whatever kind. Those that aggregates can measure share one scan."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from sqlalchemy import true

from tablelaw.compute.table import OpenTable
from tablelaw.errors import (
    EXPRESSION_REMEDY,
    LimitError,
    MemoryLimitError,
    SourceError,
    TablelawError,
    UsageError,
)
from tablelaw.findings.evidence import Rule, RuleResult, Violation
from tablelaw.findings.laws import Measured
from tablelaw.laws.check.law import Check
from tablelaw.laws.scanning import AggregateLaw, scan, scan_those_that_run
from tablelaw.sources.protocols import Expression, Snapshot

MAX_VIOLATIONS = 10_000
"""Rows kept for each rule. They are counted past it, and `explain` lists them all."""


def selection_of(rule: Rule, snapshot: Snapshot) -> Expression:
    """Return the rule's filter, or raise a UsageError if the rule does not suit the table."""
    rule.law.validate(snapshot)
    return true() if rule.where is None else snapshot.condition("The filter `where`", rule.where)


@dataclass(frozen=True, slots=True)
class FirstScan:
    measured: dict[int, Measured] = field(default_factory=dict)
    """By the rule's place."""
    row_count: int | None = None


def first_scan(snapshot: Snapshot, rules: Sequence[Rule]) -> FirstScan:
    """Count the rows in the scan that the rules share. If it fails, `check_rules` finds out why."""
    try:
        shared = {
            place: (rule.law, selection_of(rule, snapshot))
            for place, rule in enumerate(rules)
            if isinstance(rule.law, AggregateLaw)
        }
        if shared:
            *measured, every_row = scan(snapshot, [*shared.values(), (Check("true"), true())])
            return FirstScan(dict(zip(shared, measured, strict=True)), every_row.compared_rows)
    except (UsageError, SourceError, MemoryLimitError) as error:
        if error.transient:
            raise
    return FirstScan()


def check_rules(
    table: OpenTable, rules: Sequence[Rule], first: FirstScan | None = None
) -> list[RuleResult]:
    """Return one result for each rule. A rule that cannot be checked does not stop the others."""
    results: dict[int, RuleResult] = {}

    @contextmanager
    def checking(place: int) -> Iterator[Rule]:
        try:
            yield rules[place]
        except (UsageError, SourceError, LimitError) as error:
            if error.transient:
                raise
            results[place] = RuleResult(rules[place], None, _reason(rules[place], error))

    shared: dict[int, tuple[AggregateLaw, Expression]] = {}
    scanned: dict[int, Measured | TablelawError] = dict(first.measured if first else {})
    for place in (place for place in range(len(rules)) if place not in scanned):
        with checking(place) as rule:
            selected = selection_of(rule, table.snapshot)
            if isinstance(rule.law, AggregateLaw):
                shared[place] = rule.law, selected
    scanned.update(
        zip(shared, scan_those_that_run(table.snapshot, [*shared.values()]), strict=True)
    )
    for place in (place for place in range(len(rules)) if place not in results):
        with checking(place) as rule:
            table.budget.progress(f"checking {rule.label}")
            rule = replace(rule, law=rule.law.in_table_order(table.snapshot))
            outcome = scanned[place] if place in scanned else _measured_alone(table, rule)
            if isinstance(outcome, TablelawError):
                raise outcome
            results[place] = _result(table, rule, outcome)
    return [results[place] for place in range(len(rules))]


def _reason(rule: Rule, error: TablelawError) -> str:
    """A source cannot tell whose expression failed, but here it is known to be a rule's."""
    if rule.law.kind != "check" and rule.where is None:
        return str(error)
    remedy = f"Mend the rule `{rule.label}`, so that its SQL suits every row"
    return str(error).replace(EXPRESSION_REMEDY, remedy)


def _measured_alone(table: OpenTable, rule: Rule) -> Measured:
    selected = table.where(rule.where)
    if not selected.row_count:
        return Measured(rule.law, 0, 0)
    return rule.law.measure([rule.law], selected)[0]


def _result(table: OpenTable, rule: Rule, measured: Measured) -> RuleResult:
    violating_rows, compared_rows = measured.violating_rows, measured.compared_rows
    if not compared_rows:
        return RuleResult(rule, None, _why_nothing_was_compared(table, rule))
    nameable = violating_rows and table.snapshot.row_key
    limit = min(violating_rows, MAX_VIOLATIONS)
    rows = rule.law.evidence(table.where(rule.where), limit) if nameable else ()
    return RuleResult(
        rule,
        passed=violating_rows <= rule.max_error * compared_rows,
        violating_rows=violating_rows,
        compared_rows=compared_rows,
        violations=tuple(
            Violation(row.row_key, row.fingerprint, row.witness_key, row.observed, row.expected)
            for row in rows
        ),
        measured=measured.detail,
    )


def _why_nothing_was_compared(table: OpenTable, rule: Rule) -> str:
    if not table.row_count:
        return "There are no rows to check."
    if rule.where is not None and not table.where(rule.where).row_count:
        return "No row passes the rule's filter, so nothing was compared."
    return "No row could be compared, as each is NULL in a column of the rule or has no partner."
