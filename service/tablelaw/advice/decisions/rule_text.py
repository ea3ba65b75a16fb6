"""Writes rules in words, and as SQL in the source's dialect."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache

from sqlalchemy import and_, cast, column, literal, null, or_, select, true

from tablelaw.advice.decisions.scales import Scale
from tablelaw.advice.decisions.search.rules import ValueRule
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.findings.decisions import DecisionRule, RuleKind
from tablelaw.sources.functions.types import text_needs_cast
from tablelaw.sources.protocols import Expression
from tablelaw.sources.spelling import NamedType


def in_words(scale: Scale, value: str | None) -> str:
    """Say that a column has a value, or lies in an interval."""
    name = scale.column.name
    if value is None:
        return f"{name} is NULL"
    if scale.cuts is None:
        quoted = isinstance(_typed(scale, value), str)
        return f"{name} = '{value}'" if quoted else f"{name} = {value}"
    low, high = scale.bounds(value)
    if high is None:
        return f"{name} is not NULL" if low is None else f"{name} ≥ {low:f}"
    return f"{name} < {high:f}" if low is None else f"{low:f} ≤ {name} < {high:f}"


class RuleWriter:
    def __init__(self, table: DecisionTable) -> None:
        self._table = table
        self._condition = cache(self._spell_condition)

    def rule(self, rule: ValueRule, kind: RuleKind) -> DecisionRule:
        scales = self._table.scales
        premise = " and ".join(in_words(scales[name], value) for name, value in rule.premise)
        # An association rule speaks of known values; a decision rule of a granule.
        wildcard = self._table.wildcard and kind != "association"
        conditions = (self._condition(name, value, wildcard) for name, value in rule.premise)
        return DecisionRule(
            kind=kind,
            columns=tuple(name for name, _ in rule.premise),
            premise=premise or "always",
            premise_sql=" AND ".join(conditions) or self._sql(true()),
            column_name=rule.column,
            value=rule.value,
            label=f"{premise or 'always'} → {in_words(scales[rule.column], rule.value)}",
            support=rule.support,
            certainty=rule.support / rule.premise_rows,
            coverage=rule.support / rule.value_rows,
        )

    def case(self, rules: Sequence[DecisionRule]) -> str:
        """Return a CASE expression in which the first matching rule decides.

        No match gives NULL.
        """
        likeliest: dict[str, DecisionRule] = {}
        for rule in rules:
            likeliest.setdefault(rule.premise_sql, rule)
        branches = (
            f"  WHEN {premise} THEN {self._result(rule)}" for premise, rule in likeliest.items()
        )
        return "\n".join(("CASE", *branches, "END"))

    def _result(self, rule: DecisionRule) -> str:
        scale = self._table.scales[rule.column_name]
        return self._sql(null() if rule.value is None else self._literal(scale, rule.value))

    def _literal(self, scale: Scale, text: str) -> Expression:
        """Cast where a bare literal would be taken for another type than the column's."""
        typed, kind = _typed(scale, text), scale.column.kind
        strict = text_needs_cast(self._table.snapshot.dialect, scale.column)
        if scale.cuts is None and (kind == "float" or (strict and isinstance(typed, str))):
            return cast(literal(text), NamedType(scale.column.data_type))
        return literal(typed)

    def _spell_condition(self, name: str, value: str | None, wildcard: bool) -> str:
        scale = self._table.scales[name]
        cell: Expression = column(name, self._table.snapshot.relation.c[name].type)
        if value is None:
            return self._sql(cell.is_(None))
        if scale.cuts is None:
            typed = _typed(scale, value)
            bound = (
                scale.number(typed) if isinstance(typed, Decimal) else self._literal(scale, value)
            )
            tests = [cell == bound]
        else:
            low, high = scale.bounds(value)
            tests = [cell >= scale.number(low)] if low is not None else []
            tests += [cell < scale.number(high)] if high is not None else []
        test = and_(*tests) if tests else cell.is_not(None)
        return f"({self._sql(or_(test, cell.is_(None)))})" if wildcard else self._sql(test)

    def _sql(self, expression: Expression) -> str:
        query = select(literal(1)).order_by(expression)
        return self._table.snapshot.sql(query).partition("ORDER BY ")[2]


def _typed(scale: Scale, text: str) -> Decimal | bool | str:
    """Convert a value's text to a number or a boolean, if SQL has a bare literal for it."""
    if scale.cuts is None and scale.column.numeric and Decimal(text).is_finite():
        return Decimal(text)
    return text == "true" if scale.column.data_type.lower() == "boolean" else text
