"""A table's settings laid over a session: the snapshot that every kind of database shares."""

import re
from collections.abc import Collection, Generator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC, date, tzinfo
from typing import Any, Self

import pyarrow as pa
from sqlalchemy import (
    FromClause,
    Select,
    SelectBase,
    column,
    func,
    literal,
    literal_column,
    null,
    select,
    table,
    type_coerce,
)
from sqlalchemy.sql import operators
from sqlalchemy.types import NullType, Text

from tablelaw.errors import SourceError, UsageError, suggestion
from tablelaw.settings import variable_values, with_variables
from tablelaw.sources.limits import check_column_count
from tablelaw.sources.names import mentioned_columns, unused_name, with_run_date, without_literals
from tablelaw.sources.protocols import Column, DialectName, Expression, TableInfo, TableName
from tablelaw.sources.session import Session, StoredColumn, unchanged
from tablelaw.sources.settings import ReadSettings
from tablelaw.sources.spelling import ROWS

_TEXT = Text()


class _Composite(NullType):
    """Makes IS NULL ask about the value itself, as GROUP BY and count() do, not its fields."""

    class Comparator(NullType.Comparator[Any]):
        def operate(self, op: Any, *other: Any, **options: Any) -> Expression:
            if op is operators.is_:
                return self.expr.is_not_distinct_from(null())
            if op is operators.is_not:
                return self.expr.is_distinct_from(null())
            return super().operate(op, *other, **options)

    comparator_factory = Comparator


def _sql_type(stored: StoredColumn) -> NullType:
    return _Composite() if stored.composite else NullType()


def _is_plain_text(stored: StoredColumn) -> bool:
    return stored.column.data_type in ("text", "VARCHAR") and stored.canonical is unchanged


def _new_name(name: str, columns: Collection[str]) -> str | None:
    """DuckDB ignores letter case, so of a file's `code` and `CODE` the second gets a number."""
    numbered = [each for each in columns if re.fullmatch(rf"{re.escape(name)}_\d+", each)]
    if not numbered or name.casefold() not in map(str.casefold, columns):
        return None
    return f" It is named {numbered[0]!r} here, since another differs from it only in case."


class SqlSnapshot:
    """Implements `Snapshot`. Without an `alias`, its relation gets a free name in each query."""

    def __init__(
        self,
        session: Session,
        settings: ReadSettings,
        run_date: date,
        alias: str | None = ROWS,
    ) -> None:
        self._session = session
        self._alias = alias
        self.run_date = run_date
        self.timezone: tzinfo = UTC
        self._stored = session.table
        self._table = table(self._stored.name.name, schema=self._stored.name.schema)
        self._columns = {stored.column.name: stored for stored in self._stored.columns}
        self._values: dict[str, Expression] = {
            name: column(name, _sql_type(stored))
            for name, stored in self._columns.items()
            if stored.column.skipped_reason is None
        }
        for name, fragment in settings.computed.items():
            self._add_computed(name, fragment)
        check_column_count(len(self._columns.keys() - set(settings.exclude)))
        self._skip_ungroupable()
        key = tuple(self.column(name).name for name in settings.key) or self._primary_key()
        for name in settings.exclude:
            self._skip(self._find(name).column.name, "excluded")
        self._integer_parts = {n for n in key if self._has_plain_values(n)}
        self.relation, self.row_key = self._relation_and_row_key(key, settings.where)
        self.info = self._info()
        if key and set(key) != set(self._stored.primary_key):
            self._check_unique(key)

    @property
    def dialect(self) -> DialectName:
        return self._session.dialect

    def row_key_part(self, name: str, value: Expression | None = None) -> Expression:
        part = self.row_key[name] if value is None else value
        return part if name in self._integer_parts else self._session.as_text(part)

    def column(self, name: str) -> Column:
        found = self._find(name).column
        if found.skipped_reason is not None:
            raise UsageError(
                f"The column {name!r} of {self._stored.name} cannot be used: "
                f"{found.skipped_reason}."
            )
        return found

    def canonical(self, name: str) -> Expression:
        return self._columns[name].canonical(self.relation.c[name])

    def as_text(self, name: str, value: Expression | None = None) -> Expression:
        if value is None:
            value = self.relation.c[self._columns[name].written or name]
        # A row's number or address is no stored column.
        stored = self._columns.get(name)
        if stored and _is_plain_text(stored) and value is self.relation.c.get(name):
            # On a small table, the casts would take a fifth of a query's time.
            return type_coerce(value, _TEXT)
        return self._session.as_text(value)

    def as_written(self) -> Self:
        hidden = {
            n: c.written for n, c in self._columns.items() if c.written and self._is_usable(n)
        }
        if not hidden:
            return self
        exact, own = copy(self), self.relation.c
        cells = (own[hidden.get(name, name)].label(name) for name in own.keys())  # noqa: SIM118
        exact._replace_relation(select(*cells))
        exact._columns = self._columns | {
            name: StoredColumn(Column(name, "VARCHAR", "text"), unchanged) for name in hidden
        }
        exact.info = exact._info()
        return exact

    def condition(self, setting: str, fragment: str) -> Expression:
        return self._expression(setting, fragment, self.relation, condition=True)

    def narrowed(self, condition: Expression) -> Self:
        narrow = copy(self)
        narrow._replace_relation(select(self.relation).where(condition))
        return narrow

    def tables(self) -> Sequence[TableName]:
        return self._session.tables()

    def other(self, name: TableName) -> "SqlSnapshot":
        whole = ReadSettings(name=str(name))
        return SqlSnapshot(self._session.other(name), whole, self.run_date, alias=None)

    def rows(self, query: SelectBase) -> list[tuple[Any, ...]]:
        return self._session.rows(self._session.spell(query))

    def batches(self, query: SelectBase) -> Generator[pa.RecordBatch]:
        return self._session.batches(self._session.spell(query))

    def sql(self, query: SelectBase) -> str:
        return self._session.spell(query, for_user=True)

    def _replace_relation(self, query: Select[Any]) -> None:
        self.relation = query.subquery()
        self.row_key = {name: self.relation.c[part.name] for name, part in self.row_key.items()}

    def _find(self, name: str) -> StoredColumn:
        if name not in self._columns:
            hint = _new_name(name, self._columns) or suggestion(name, self._columns)
            raise UsageError(f"{self._stored.name} has no column {name!r}.{hint}")
        return self._columns[name]

    def _skip(self, name: str, reason: str) -> None:
        stored = self._columns[name]
        self._columns[name] = replace(stored, column=replace(stored.column, skipped_reason=reason))

    def _select(self, *values: Expression) -> Select[Any]:
        return select(*values).select_from(self._table)

    def _objection(self, query: SelectBase) -> str | None:
        return self._session.objection(self._session.spell(query))

    def _expression(
        self, setting: str, fragment: str, rows: FromClause, *, condition: bool = False
    ) -> Expression:
        """Admit the user's SQL once the database has read it as a single expression.

        Variables are filled in only here, so that whatever is stored holds just their names.
        """
        sql = with_run_date(with_variables(fragment), f"DATE '{self.run_date.isoformat()}'")
        if not sql.strip():
            raise UsageError(f"{setting} of {self._stored.name} must be one SQL expression.")
        if re.search(r'\bu&"', sql, re.IGNORECASE):
            # The escapes in such a name would hide which function it calls.
            raise UsageError(f'{setting} of {self._stored.name} must spell names without U&"".')
        # The line break ends a trailing comment.
        sql += "\n" if "--" in sql else ""
        enclosed: Expression = literal_column(f"({sql})")
        # What parses both with and without brackets can neither close them nor end the statement.
        # In WHERE, aggregates and functions that return many rows are refused as well.
        for form in (f"({sql})", sql):
            test = form if condition else f"CASE WHEN true THEN {form} END IS NULL"
            probe = select(literal(1)).select_from(rows).where(literal_column(test))
            if objection := self._objection(probe):
                objection = without_literals(objection, sql, variable_values(fragment))
                raise UsageError(
                    f"{setting} of {self._stored.name} must be one SQL expression "
                    f"over its columns: {objection}"
                )
        return enclosed

    def _add_computed(self, name: str, fragment: str) -> None:
        if name.casefold() in map(str.casefold, self._columns) or not 0 < len(name.encode()) < 64:
            raise UsageError(
                f"The computed column {name!r} of {self._stored.name} needs a name of its own, "
                "of 1 to 63 bytes."
            )
        value = self._expression(f"The computed column {name!r}", fragment, self._table)
        stored = self._session.describe(name, self._session.spell(self._select(value)))
        own = [c.column.name for c in self._stored.columns]
        made_from = mentioned_columns(with_variables(fragment), own)
        self._columns[name] = replace(stored, column=replace(stored.column, derived_from=made_from))
        self._values[name] = type_coerce(value, _sql_type(stored)).label(name)

    def _skip_ungroupable(self) -> None:
        """Ask the database which other types it can group and order: all at once, then singly."""
        by_type: dict[str, list[str]] = {}
        for name in self._values:
            if (found := self._columns[name].column).kind == "other":
                by_type.setdefault(found.data_type, []).append(name)

        def groupable(data_types: list[str]) -> bool:
            samples = self._select(*(self._values[by_type[t][0]] for t in data_types)).subquery()
            return not self._objection(select(samples).group_by(*samples.c).order_by(*samples.c))

        if by_type and not groupable(list(by_type)):
            for data_type in [t for t in by_type if not groupable([t])]:
                for name in by_type[data_type]:
                    self._skip(name, f"values of type {data_type} cannot be grouped and ordered")

    def _is_usable(self, name: str) -> bool:
        return self._columns[name].column.skipped_reason is None

    def _has_plain_values(self, name: str) -> bool:
        found = self._columns[name].column
        plain = found.kind == "integer" or found.data_type.lower() == "boolean"
        return plain and self._columns[name].written is None

    def _primary_key(self) -> tuple[str, ...]:
        key = self._stored.primary_key
        return key if all(map(self._is_usable, key)) else ()

    def _relation_and_row_key(
        self, key: tuple[str, ...], where: str | None
    ) -> tuple[FromClause, Mapping[str, Expression]]:
        values = {n: value for n, value in self._values.items() if self._is_usable(n) or n in key}
        if not values:
            raise SourceError(
                f"No column of {self._stored.name} can be profiled: each is excluded, "
                "unreadable or of a type that cannot be grouped."
            )
        values |= {own: column(own) for n in values if (own := self._columns[n].written)}
        labels = {name: self._columns[name].written or name for name in key}
        for place in () if key else self._stored.place:
            labels[place.name] = label = unused_name(place.column, values)
            values[label] = column(place.column).label(label)
            if place.integer:
                self._integer_parts.add(place.name)
        query = self._select(*values.values())
        if where is not None:
            test = self._expression("The filter `where`", where, self._table, condition=True)
            query = query.where(test)
        relation = query.subquery(self._alias)
        return relation, {name: relation.c[label] for name, label in labels.items()}

    def _info(self) -> TableInfo:
        stored = self._stored
        keys = dict.fromkeys(key for key in (stored.primary_key, *stored.unique_keys) if key)
        return TableInfo(
            stored.name,
            tuple(each.column for each in self._columns.values()),
            tuple(key for key in keys if all(map(self._is_usable, key))),
            stored.estimated_rows,
            stored.filtered,
            stored.notices,
            stored.form,
            tuple(key for key in stored.foreign_keys if all(map(self._is_usable, key.columns))),
        )

    def _check_unique(self, key: tuple[str, ...]) -> None:
        repeated = select(func.count()).select_from(self.relation)
        if self.rows(repeated.group_by(*self.row_key.values()).having(func.count() > 1).limit(1)):
            raise SourceError(
                f"The key ({', '.join(key)}) of {self._stored.name} is not unique, so it cannot "
                "name rows. Add a column to `key` or remove the setting."
            )
