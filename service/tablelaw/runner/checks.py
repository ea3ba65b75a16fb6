"""Sees that each check of a table ends as passed, failed or unchecked, and none as a false pass."""

from collections.abc import Iterator
from dataclasses import replace

from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.config.tables import TableSettings
from tablelaw.findings.audits import AuditResult
from tablelaw.findings.evidence import Rule, RuleResult
from tablelaw.findings.history import PreviousRun
from tablelaw.findings.tables import TableResult
from tablelaw.identifiers import names_identifier

_HIDDEN_ROWS = (
    "Row security hides rows from this role, and it holds only for the others. Use a role that "
    "sees them all, or set accept_row_security."
)


def declared_rules(table: TableSettings, previous: PreviousRun) -> list[Rule]:
    """The configuration's rules and then the accepted ones. Of two alike, the stricter counts."""
    rules: dict[str, Rule] = {}
    for rule in (*(settings.rule for settings in table.rules), *previous.rules):
        if rules.setdefault(rule.signature, rule).severity == "warn":
            rules[rule.signature] = rule
    return list(rules.values())


def with_every_check(
    table: TableSettings, previous: PreviousRun, result: TableResult
) -> TableResult:
    """List the checks that the result lacks as not made, and withdraw a pass on hidden rows."""
    reason = result.reason or ""
    rules = result.rules or [RuleResult(r, None, reason) for r in declared_rules(table, previous)]
    audits = [
        audit for settings in table.audits for audit in _audits(settings, table, previous, result)
    ]
    if result.filtered and not table.accept_row_security:
        rules = [replace(r, passed=None, reason=_HIDDEN_ROWS) if r.passed else r for r in rules]
        audits = [replace(a, reason=_HIDDEN_ROWS) if a.passed else a for a in audits]
    return replace(result, rules=rules, audits=audits)


def _audits(
    settings: AuditSettings, table: TableSettings, previous: PreviousRun, result: TableResult
) -> Iterator[AuditResult]:
    """`*` stands for the default dependents, until a run has learned their names."""
    own = {made.dependent: made for made in result.audits if made.audit == settings.name}
    unnamed = own.pop("*", None) if settings.dependent is None else None
    reason = unnamed.reason if unnamed else result.reason or ""
    known = [name for name in previous.audited.get(settings.name, ()) if name != "*"]
    expected = settings.dependent or known or ["*"]
    if own and settings.dependent is None:
        others = {*table.exclude, *table.key, *settings.determinant, *settings.same}
        # An earlier release audited identifiers too.
        others |= {
            c.name
            for c in result.columns
            if names_identifier(c.name, whole="int" in c.data_type.lower())
        }
        expected = [c.name for c in result.columns if c.name in known and c.name not in others]
        reason = "It no longer holds numbers. Mend its type, or list the audit's dependents."
    yield from own.values()
    for name in expected:
        if name not in own:
            about = settings.name, settings.determinant, settings.same, name
            yield AuditResult(*about, settings.strict, reason)
