"""The rules and discoveries that can be carried over to other tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, literal, null, select

from tablelaw.errors import UsageError, escaped
from tablelaw.findings.evidence import Rule
from tablelaw.laws.concealment import is_concealed
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.sources.names import mentioned_columns
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import DialectName, TableInfo, TableName
from tablelaw.sources.stand_in import StandIn, enclosed, info_from
from tablelaw.store import tables as t
from tablelaw.store.connection import Store
from tablelaw.store.lookup import checked_prefix, starts_with, the_only
from tablelaw.store.rules import accepted_rule, checked_rule
from tablelaw.store.types import AnyRow
from tablelaw.store.views.building import Query
from tablelaw.urls import is_postgres, is_spark


@dataclass(frozen=True, slots=True)
class TableRule:
    """A rule, with what the store knows of its table and of the others in its source."""

    source: str
    finding_id: str
    rule: Rule
    violating_rows: int | None
    info: TableInfo
    known: Mapping[TableName, TableInfo]
    recipe: Mapping[str, Any]

    @property
    def table(self) -> TableName:
        return self.info.name

    @property
    def title(self) -> str:
        """It names the rule in one line, which can stand in a comment."""
        return escaped(" ".join(f"{self.source}, {self.table}: {self.rule.label}".split()))

    @property
    def table_filter(self) -> str | None:
        where = self.recipe.get("table", {}).get("where")
        return enclosed(where) if where else None

    @property
    def rule_filter(self) -> str | None:
        return self.rule.where and enclosed(self.rule.where)

    def computed_in(self, *sql: str) -> dict[str, str]:
        """The computed columns that these pieces of SQL mention, each with its own SQL."""
        computed = self.recipe.get("table", {}).get("computed", {})
        used = mentioned_columns("\n,".join(sql), computed)
        return {name: enclosed(computed[name]) for name in used}

    def stand_in(self, dialect: DialectName | None = None) -> StandIn:
        """By default it speaks the dialect of its source."""
        url = self.recipe.get("source", {}).get("url", "")
        own: DialectName = "spark" if is_spark(url) else "duckdb"
        own = "postgres" if is_postgres(url) else own
        return StandIn(self.info, dialect or own, self.known)

    def export(self, target: ExportTarget[Exported]) -> Exported:
        """Raise a UsageError with the reason if the rule cannot be carried over."""
        for name in self.rule.law.column_names:
            target.snapshot.column(name)
        return self.rule.law.export(target)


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
        known = {source: _known_tables(connection, source) for source in {r.source for r in found}}
        rules = [_table_rule(connection, row, known[row.source]) for row in found]
    distinct: dict[tuple[str, ...], TableRule] = {}
    for one in rules:
        same = one.source, str(one.table), one.finding_id, one.rule.signature, one.rule.severity
        distinct.setdefault((*same, repr(one.rule.law), one.table_filter or ""), one)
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
    names = ("finding_id", "law_kind", "law", "max_error", "discovery_id")
    # A pass that was withdrawn has counted only the rows that row security shows.
    counted = case((t.checks.c.passed.is_not(None), t.checks.c.violating_rows))
    query = _on_tables(*t.checks.c[names], *t.checks.c["name", "row_filter", "severity"])
    query = query.add_columns(counted.label("violating_rows"))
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
        select(
            *t.targets.c["source", "table_name"], *t.attempts.c["attempt_id", "recipe"], *columns
        )
        .join_from(t.targets, t.attempts, t.attempts.c.attempt_id == read)
        .where(~t.attempts.c.missing)
    )


def _known_tables(connection: Connection, source: str) -> dict[TableName, TableInfo]:
    """Each table that a job reads from the source, as it was last seen."""
    query = _on_tables().where(t.targets.c.source == source).order_by(t.attempts.c.attempt_id)
    infos = [_info(connection, row) for row in connection.execute(query).all()]
    return {info.name: info for info in infos if info.columns}


def _info(connection: Connection, row: AnyRow) -> TableInfo:
    profiles = t.column_profiles.c
    query = select(profiles.name, profiles.data_type, profiles.skipped_reason)
    query = query.where(profiles.attempt_id == row.attempt_id).order_by(profiles.position)
    columns = connection.execute(query)
    return info_from(parse_table_name(row.table_name), columns, row.recipe.get("catalog", {}))


def _table_rule(
    connection: Connection, row: AnyRow, known: Mapping[TableName, TableInfo]
) -> TableRule:
    is_checked = "severity" in row._fields
    is_rule = is_checked or row.discovery_id is not None
    rule = checked_rule(row) if is_checked else accepted_rule(row)
    if is_concealed(rule.law):
        raise UsageError(f"The store lacks the values of {row.finding_id[:8]}. Accept it first.")
    info = _info(connection, row)
    finding_id = row.finding_id if is_rule else rule.subject.finding_id(row.source, row.table_name)
    return TableRule(row.source, finding_id, rule, row.violating_rows, info, known, row.recipe)
