"""A rule as the columns of a stored check or acceptance, and back."""

from decimal import Decimal
from typing import Any

from tablelaw.findings.evidence import Rule
from tablelaw.laws.registry import law_from
from tablelaw.store.types import AnyRow


def law_columns(rule: Rule) -> dict[str, Any]:
    subject = rule.law.subject
    return {
        "label": rule.label,
        "law_kind": rule.law.kind,
        "law": rule.law.definition(),
        "columns": subject.columns,
        "dependent": subject.dependent,
        "nulls": rule.nulls,
        "discovery_id": rule.discovery_id,
    }


def accepted_rule(row: AnyRow) -> Rule:
    law = law_from(row.law_kind, row.law)
    return Rule(law, Decimal(row.max_error), discovery_id=row.discovery_id)


def checked_rule(row: AnyRow) -> Rule:
    settings = Decimal(str(row.max_error)), row.row_filter, row.name, row.severity
    return Rule(law_from(row.law_kind, row.law), *settings, row.discovery_id)
