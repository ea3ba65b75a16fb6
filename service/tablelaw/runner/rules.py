"""Check a table's declared rules."""

from collections.abc import Iterable
from dataclasses import replace

from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, UsageError
from tablelaw.findings.evidence import Rule, RuleResult, Violation
from tablelaw.laws.dependency.rows import count_violations, offences
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.sources.protocols import Snapshot

MAX_VIOLATIONS = 10_000
"""Rows kept for each rule. They are counted past it, and `explain` lists them all."""


def check_rules(table: OpenTable, rules: Iterable[Rule]) -> list[RuleResult]:
    """One result for each rule. A rule that cannot be checked does not stop the others."""
    results = []
    for rule in rules:
        table.budget.progress(f"checking {rule.subject.label}")
        try:
            results.append(_check(table.snapshot, rule))
        except (UsageError, SourceError, LimitError) as error:
            if error.transient:
                raise
            results.append(RuleResult(rule, passed=None, reason=str(error)))
    return results


def _check(snapshot: Snapshot, rule: Rule) -> RuleResult:
    for name in rule.subject.all_columns:
        snapshot.column(name)
    in_order = tuple(c.name for c in snapshot.info.columns if c.name in rule.subject.columns)
    subject = replace(rule.subject, columns=in_order)
    violating_rows, compared_rows = count_violations(snapshot, subject, rule.nulls)
    nameable = violating_rows and snapshot.row_key
    found = offences(snapshot, subject, rule.nulls, MAX_VIOLATIONS) if nameable else []
    return RuleResult(
        replace(rule, subject=subject),
        passed=violating_rows <= allowance(rule.max_error, compared_rows),
        violating_rows=violating_rows,
        compared_rows=compared_rows,
        violations=tuple(
            Violation(
                offence.row_key,
                offence.fingerprint,
                offence.witness_key,
                observed=offence.values[subject.dependent] if subject.dependent else None,
                expected=offence.expected,
            )
            for offence in found
        ),
    )
