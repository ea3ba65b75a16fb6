"""The rules and discoveries that can be carried over to other tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal, null, select

from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule
from tablelaw.laws.concealment import is_concealed
from tablelaw.sources.names import with_run_date
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import TableName
from tablelaw.store import tables as t
from tablelaw.store.connection import Store
from tablelaw.store.lookup import checked_prefix, starts_with, the_only
from tablelaw.store.rules import accepted_rule, checked_rule
from tablelaw.store.types import AnyRow
from tablelaw.store.views.building import Query


@dataclass(frozen=True, slots=True)
class TableRule:
    """A rule with its table, and with the filter and the computed columns that it rests on."""

    source: str
    table: TableName
    rule: Rule
    violating_rows: int | None
    where: str | None
    computed: Mapping[str, str]
    finding_id: str


def rules_to_export(store: Store, ids: Sequence[str]) -> list[TableRule]:
    """The findings with these ids; with none given, every declared and accepted rule.

    A discovery that nobody has accepted becomes a rule that allows no error.
    """
    with store.reading() as connection:
        found = [*connection.execute(_checked())]
        checked = {(row.discovery_id, float(row.max_error)) for row in found}
        accepted = connection.execute(_accepted())
        found += [r for r in accepted if (r.discovery_id, float(r.max_error)) not in checked]
        if ids:
            found = [row for text in ids for row in _named(connection, found, text)]
    distinct: dict[tuple[object, ...], TableRule] = {}
    for one in map(_table_rule, found):
        distinct.setdefault((one.source, str(one.table), one.rule.signature, one.where or ""), one)
    return [distinct[key] for key in sorted(distinct)]


def _named(connection: Connection, rules: Sequence[AnyRow], text: str) -> list[AnyRow]:
    prefix, found = checked_prefix(text), t.discoveries.c
    rows = [
        rule
        for rule in rules
        if any(id_ and id_.startswith(prefix) for id_ in (rule.finding_id, rule.discovery_id))
    ]
    query = _discovered(found.finding_id, found.kind.label("law_kind"), found.law)
    query = query.add_columns(literal("0").label("max_error"), null().label("discovery_id"))
    accepted = {rule.discovery_id for rule in rows}
    discovered = connection.execute(query.where(starts_with(found.finding_id, prefix)))
    rows += [row for row in discovered if row.finding_id not in accepted]
    the_only({row.finding_id for row in rows}, prefix, "current rule or discovered law")
    return rows


def _checked() -> Query:
    names = ("finding_id", "law_kind", "law", "max_error", "discovery_id", "violating_rows")
    query = _on_tables(*t.checks.c[names], *t.checks.c["name", "row_filter", "severity"])
    query = query.join(t.checks, t.checks.c.attempt_id == t.targets.c.latest_id)
    return query.where(t.checks.c.kind == "rule")


def _accepted() -> Query:
    """Accepted rules are among the checked ones only from the next run on."""
    query = _discovered(
        *t.acceptances.c["finding_id", "law_kind", "law", "max_error", "discovery_id"]
    )
    return query.join(t.acceptances, t.acceptances.c.discovery_id == t.discoveries.c.finding_id)


def _discovered(*columns: ColumnElement[Any]) -> Query:
    query = _on_tables(*columns, t.discoveries.c.violating_rows)
    return query.join(t.discoveries, t.discoveries.c.attempt_id == t.targets.c.published_id)


def _on_tables(*columns: ColumnElement[Any]) -> Query:
    # An attempt that failed may not know how its table is read.
    read = func.coalesce(t.targets.c.published_id, t.targets.c.latest_id)
    return (
        select(*t.targets.c["source", "table_name"], t.attempts.c.recipe, *columns)
        .join_from(t.targets, t.attempts, t.attempts.c.attempt_id == read)
        .where(~t.attempts.c.missing)
    )


def _table_rule(row: AnyRow) -> TableRule:
    is_checked = "severity" in row._fields
    is_rule = is_checked or row.discovery_id is not None
    rule = checked_rule(row) if is_checked else accepted_rule(row)
    if is_concealed(rule.law):
        raise UsageError(f"The store lacks the values of {row.finding_id[:8]}. Accept it first.")
    reading = row.recipe.get("table", {})
    where, computed = reading.get("where"), reading.get("computed", {})
    as_of_today = partial(with_run_date, day="current_date")
    used = computed.keys() & set(rule.law.column_names)
    return TableRule(
        row.source,
        parse_table_name(row.table_name),
        rule,
        row.violating_rows,
        where and as_of_today(where),
        {name: as_of_today(computed[name]) for name in used},
        row.finding_id if is_rule else rule.subject.finding_id(row.source, row.table_name),
    )
