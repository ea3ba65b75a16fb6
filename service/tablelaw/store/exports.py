"""The rules and discoveries that can be carried over to other tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal, select

from tablelaw.findings.evidence import Rule
from tablelaw.findings.identity import Subject
from tablelaw.sources.names import with_run_date
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import TableName
from tablelaw.store import tables as t
from tablelaw.store.connection import Store
from tablelaw.store.lookup import checked_prefix, starts_with, the_only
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

    @property
    def finding_id(self) -> str:
        return self.rule.subject.finding_id(self.source, str(self.table))


def rules_to_export(store: Store, ids: Sequence[str]) -> list[TableRule]:
    """The findings with these ids; with none given, every declared and accepted rule.

    A discovery that nobody has accepted becomes a rule that allows no error.
    """
    with store.reading() as connection:
        found = [*connection.execute(_checked()), *connection.execute(_accepted())]
        if ids:
            found = [row for text in ids for row in _named(connection, found, text)]
    distinct: dict[tuple[object, ...], TableRule] = {}
    for one in map(_table_rule, found):
        same = (one.source, str(one.table), one.finding_id, one.rule.max_error, one.rule.nulls)
        distinct.setdefault((*same, one.where or ""), one)
    return [distinct[key] for key in sorted(distinct)]


def _named(connection: Connection, rules: Sequence[AnyRow], text: str) -> list[AnyRow]:
    prefix = checked_prefix(text)
    discovered = _discovered(t.discoveries.c.finding_id, literal("0"), t.discoveries.c.nulls)
    query = discovered.where(starts_with(t.discoveries.c.finding_id, prefix))
    accepted = _accepted().where(starts_with(t.acceptances.c.discovery_id, prefix))
    rows = [rule for rule in rules if rule.finding_id.startswith(prefix)]
    rows += connection.execute(accepted).all() or connection.execute(query).all()
    the_only({row.finding_id for row in rows}, prefix, "current rule, dependency or key")
    return rows


def _checked() -> Query:
    names = ("finding_id", "max_error", "nulls", "columns", "dependent")
    query = _on_tables(*t.checks.c[names], t.checks.c.offending_rows.label("violating_rows"))
    query = query.join(t.checks, t.checks.c.attempt_id == t.targets.c.latest_id)
    return query.where(t.checks.c.kind == "rule")


def _accepted() -> Query:
    """Accepted rules are among the checked ones only from the next run on."""
    query = _discovered(*t.acceptances.c["finding_id", "max_error", "nulls"])
    return query.join(t.acceptances, t.acceptances.c.discovery_id == t.discoveries.c.finding_id)


def _discovered(
    finding_id: ColumnElement[str], max_error: ColumnElement[str], nulls: ColumnElement[str]
) -> Query:
    found = t.discoveries.c["columns", "dependent", "violating_rows"]
    query = _on_tables(finding_id, max_error.label("max_error"), nulls, *found)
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
    subject = Subject("rule", tuple(row.columns), row.dependent)
    rule = Rule(subject, Decimal(str(row.max_error)), row.nulls)
    reading = row.recipe.get("table", {})
    where, computed = reading.get("where"), reading.get("computed", {})
    as_of_today = partial(with_run_date, day="current_date")
    used = computed.keys() & {*row.columns, row.dependent}
    return TableRule(
        row.source,
        parse_table_name(row.table_name),
        rule,
        row.violating_rows,
        where and as_of_today(where),
        {name: as_of_today(computed[name]) for name in used},
    )
