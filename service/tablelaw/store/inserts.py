"""Writing findings as rows, at the driver's own speed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from sqlalchemy import Boolean, Connection, Dialect, Executable, Table, insert

_Convert = Callable[[Any], object] | None
# Python's sqlite3 takes several times as long over None or a boolean as over a number.
_FLAGS = {True: 1, False: 0, None: None}


def insert_all(
    connection: Connection,
    table: Table,
    findings: Sequence[object],
    shared: Mapping[str, object],
    **computed: Iterable[object],
) -> None:
    """Insert a row for each finding, all of one class.

    A column takes its one value from `shared`, else a value per finding from `computed`, else the
    finding's field of the same name. A column that has none is an error, so that a renamed field
    is not stored as NULL.
    """
    if not findings:
        return
    columns: dict[str, Iterable[object]] = {}
    for name, convert in _converters(connection.dialect, table).items():
        if name in shared:
            value = shared[name]
            columns[name] = [convert(value) if convert else value] * len(findings)
            continue
        values = [*(computed[name] if name in computed else map(attrgetter(name), findings))]
        # A column that is left out is NULL, and costs the driver nothing.
        if values[0] is not None or values.count(None) < len(values):
            columns[name] = map(convert, values) if convert else values
    rows = zip(*columns.values(), strict=True)
    target = '{} ("{}")'.format(table.name, '", "'.join(columns))
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "postgresql":
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    else:
        driver.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(columns))})", rows)


def insert_one(connection: Connection, table: Table, finding: object, **given: object) -> int:
    """Insert a row from `given` and the fields of any finding, and return its new key."""
    names = (c.name for c in table.columns if not c.primary_key and c.name not in given)
    values = given if finding is None else {name: getattr(finding, name) for name in names} | given
    return int(connection.execute(_returning_key(table), values).scalar_one())


def insert_if_absent(connection: Connection, table: Table, **values: object) -> None:
    """Insert a row unless one with its key exists, or is being inserted by another process."""
    connection.execute(_unless_present(connection.dialect.name, table), values)


@cache
def _returning_key(table: Table) -> Executable:
    return insert(table).returning(*table.primary_key)


@cache
def _unless_present(dialect: str, table: Table) -> Executable:
    if dialect == "postgresql":
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table).on_conflict_do_nothing()
    return insert(table).prefix_with("OR IGNORE")


# Each opening of a store has a dialect of its own.
@lru_cache(maxsize=64)
def _converters(dialect: Dialect, table: Table) -> dict[str, _Convert]:
    return {
        column.name: _FLAGS.__getitem__
        if isinstance(column.type, Boolean)
        else column.type.dialect_impl(dialect).bind_processor(dialect)
        for column in table.columns
    }
