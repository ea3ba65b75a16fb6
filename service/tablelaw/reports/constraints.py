"""Rules as Postgres constraints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy.dialects.postgresql.base import RESERVED_WORDS

from tablelaw.errors import UsageError
from tablelaw.findings.identity import Nulls
from tablelaw.settings import with_variables
from tablelaw.store.exports import TableRule
from tablelaw.words import double_quoted

if TYPE_CHECKING:
    from tablelaw.sources.protocols import Column, Expression, Query, TableName

_RESERVED = {*RESERVED_WORDS, "collation", "concurrently", "lateral", "system_user", "tablesample"}
# The extension btree_gist has `<>` for these.
_GIST_TYPES = {
    *("int2", "int4", "int8", "float4", "float8", "numeric", "money", "oid", "bool", "enum"),
    *("date", "time", "timetz", "timestamp", "timestamptz", "interval", "uuid", "bytea"),
    *("text", "varchar", "bpchar", "bit", "varbit", "inet", "cidr", "macaddr", "macaddr8"),
}
_MAX_INDEX_COLUMNS = 32
_EXTENSION = "CREATE EXTENSION IF NOT EXISTS btree_gist;"
_TEXTS_AND_NAMES = re.compile(r"'[^']*'|\"[^\"]*\"|--.*")
_CLOCK = re.compile(r"(?i)\b(current_(date|time\w*)|localtime\w*|(now|age|\w+_timestamp)\s*\()")
_CLOCK_TEXTS = re.compile(r"(?i)'(now|today|tomorrow|yesterday)'")
_SUBQUERY = re.compile(r"(?i)\(\s*(select|with|table|values)\b")


@dataclass(frozen=True, slots=True)
class _Constraint:
    action: str
    """What follows ALTER TABLE and the table's name."""
    note: str | None = None
    key: frozenset[str] | None = None
    """The columns that it makes unique."""


def constraints_sql(rules: Sequence[TableRule]) -> str:
    """A script of ALTER TABLE statements. A rule that cannot be one is named, with the reason."""
    alike: dict[object, list[TableRule]] = {}
    for one in rules:
        law = one.rule.law.subject.identity
        alike.setdefault((one.source, one.table, law, one.rule.where), []).append(one)
    # Of several rules that state one law, one constraint is enough: the strictest.
    strictest = [
        min(same, key=lambda one: (_obstacle(one) is not None, one.rule.nulls != "equal"))
        for same in alike.values()
    ]
    blocks: list[str] = []
    keys: set[tuple[TableName, frozenset[str]]] = set()
    # A foreign key may rest on a key that the script adds.
    for one in sorted(strictest, key=lambda one: one.rule.law.kind == "reference"):
        try:
            if obstacle := _obstacle(one):
                raise UsageError(obstacle)
            found = one.export(_Constraints(one, keys))
        except UsageError as reason:
            blocks.append(f"-- {one.title}\n{_comment(f'Left out: {reason}')}")
            continue
        if " EXCLUDE USING gist " in found.action and _EXTENSION not in blocks:
            blocks.insert(0, _EXTENSION)
        if found.key:
            keys.add((one.table, found.key))
        statement = f"ALTER TABLE {_table_name(one.table)} {found.action};"
        blocks.append("\n".join(filter(None, [f"-- {one.title}", found.note, statement])))
    return "\n\n".join(blocks) + "\n"


def _obstacle(one: TableRule) -> str | None:
    if one.info.form not in ("table", "partitioned table"):
        return f"a {one.info.form} enforces no constraints"
    if one.rule.max_error:
        return "it allows some rows to break it, and a constraint allows none"
    if one.rule.severity == "warn":
        return "it only warns, and a constraint would refuse the row"
    return None


class _Constraints:
    """Implements `ExportTarget`."""

    def __init__(self, one: TableRule, added_keys: set[tuple["TableName", frozenset[str]]]) -> None:
        self._one, self._added_keys = one, added_keys
        self._stand_in = one.stand_in("postgres")
        self.snapshot: Any = self._stand_in
        self._filter = " AND ".join(filter(None, [one.table_filter, one.rule_filter]))

    def no_rows(self, violations: "Query") -> _Constraint:
        raise UsageError("no kind of constraint can state it")

    def aggregate_condition(self, holds: "Expression") -> _Constraint:
        raise UsageError("it is about the table as a whole, and a constraint sees one row")

    def row_condition(self, holds: "Expression") -> _Constraint:
        sql = self._stand_in.expression_sql(holds)
        sql = with_variables(sql) if self._stand_in.is_users_sql(holds) else sql
        if self._filter:
            sql = f"({with_variables(self._filter)}) IS NOT TRUE OR ({sql})"
        words = _TEXTS_AND_NAMES.sub("", sql)
        if _SUBQUERY.search(words):
            raise UsageError("a constraint cannot hold a subquery")
        if _CLOCK.search(words) or _CLOCK_TEXTS.search(sql):
            raise UsageError("it depends on the day, so a row that obeys it now may break it later")
        self._require_obeyed(sql)
        return _Constraint(self._named(f"CHECK ({sql})"))

    def not_null(self, columns: Sequence[str], holds: "Expression") -> _Constraint:
        if self._filter:
            return self.row_condition(holds)
        self._require_plain(columns)
        return _Constraint(", ".join(f"ALTER COLUMN {_name(c)} SET NOT NULL" for c in columns))

    def one_of(self, column: str, values: Sequence[str], holds: "Expression") -> _Constraint:
        return self.row_condition(holds)

    def unique(self, columns: Sequence[str], nulls: Nulls) -> _Constraint:
        self._require_index(columns)
        alike = " NULLS NOT DISTINCT" * (nulls == "equal")
        action = self._named(f"UNIQUE{alike} ({_names(columns)})")
        return _Constraint(action, key=frozenset(columns))

    def dependency(self, determinant: Sequence[str], dependent: str, nulls: Nulls) -> _Constraint:
        self._require_index([*determinant, dependent])
        for column in map(self._stand_in.column, [*determinant, dependent]):
            if not _has_gist(column):
                raise UsageError(f"btree_gist cannot index the type {column.data_type}")
        # No two rows may agree on the determinant and differ on the dependent.
        parts = [*(f"{_name(name)} WITH =" for name in determinant), f"{_name(dependent)} WITH <>"]
        # Checked at the end of a statement, it lets one UPDATE change all the rows of a class.
        action = self._named(f"EXCLUDE USING gist ({', '.join(parts)}) DEFERRABLE")
        note = "-- Unlike the rule, the constraint passes over rows with a NULL in these columns."
        return _Constraint(action, note if nulls == "equal" else None)

    def reference(
        self, columns: Sequence[str], table: "TableName", referenced: Sequence[str]
    ) -> _Constraint:
        self._require_plain(columns)
        parent = self._stand_in.other(table)
        keys = {(table, frozenset(key)) for key in parent.info.declared_keys} | self._added_keys
        if (table, frozenset(referenced)) not in keys:
            raise UsageError(f"no constraint makes ({', '.join(referenced)}) unique in {table}")
        for name, parent_name in zip(columns, referenced, strict=True):
            own, its = self._stand_in.column(name), parent.column(parent_name)
            if own.kind != its.kind or (own.kind == "other" and own.data_type != its.data_type):
                raise UsageError(f"the types {own.data_type} and {its.data_type} differ")
        target = f"{_table_name(table)} ({_names(referenced)})"
        return _Constraint(self._named(f"FOREIGN KEY ({_names(columns)}) REFERENCES {target}"))

    def _require_index(self, columns: Sequence[str]) -> None:
        if self._one.info.form != "table":
            raise UsageError("no index compares the rows of a partitioned table with each other")
        if not 0 < len(columns) <= _MAX_INDEX_COLUMNS:
            raise UsageError(f"an index has 1 to {_MAX_INDEX_COLUMNS} columns")
        self._require_plain(columns)

    def _require_plain(self, columns: Sequence[str]) -> None:
        if self._filter:
            raise UsageError("it was checked only on the rows that pass a filter")
        self._require_obeyed(*map(self._stand_in.quoted, columns))

    def _require_obeyed(self, *sql: str) -> None:
        one = self._one
        if one.computed_in(*sql):
            raise UsageError("it rests on a computed column")
        if one.violating_rows is None:
            raise UsageError("the last run could not check it")
        if one.violating_rows:
            raise UsageError(f"{one.violating_rows:,} of the table's rows must be mended first")

    def _named(self, constraint: str) -> str:
        return f"ADD CONSTRAINT tablelaw_{self._one.finding_id} {constraint}"


def _has_gist(column: "Column") -> bool:
    if column.base_type is not None:
        return column.base_type in _GIST_TYPES
    # The table is not in Postgres, so it is enough that the type is not a nested one.
    return not re.search(r"(?i)[\[<]|struct|map|json|union", column.data_type)


def _comment(text: str) -> str:
    """A line break in a name would end the comment."""
    return f"-- {' '.join(text.split()).rstrip('.')}."


def _name(name: str) -> str:
    plain = re.fullmatch("[a-z_][a-z0-9_]*", name) and name not in _RESERVED
    return name if plain else double_quoted(name)


def _names(names: Sequence[str]) -> str:
    return ", ".join(map(_name, names))


def _table_name(table: "TableName") -> str:
    return ".".join(_name(part) for part in (table.schema, table.name) if part is not None)
