"""Writing findings as rows, at the driver's own speed."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from sqlalchemy import Boolean, Column, Connection, Table, bindparam, insert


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
    for column in table.columns:
        name = column.name
        if name in shared:
            (value,) = _for_driver(connection, column, [shared[name]])
            columns[name] = repeat(value, len(findings))
        elif name in computed:
            columns[name] = _for_driver(connection, column, computed[name])
        else:
            columns[name] = _for_driver(connection, column, map(attrgetter(name), findings))
    write = _copy if connection.dialect.name == "postgresql" else _execute_many
    write(connection, table, list(columns), zip(*columns.values(), strict=True))


def insert_one(connection: Connection, table: Table, finding: object, **given: object) -> int:
    """Insert a row from `given` and the fields of any finding, and return its new key."""
    names = (c.name for c in table.columns if not c.primary_key and c.name not in given)
    values = given if finding is None else {name: getattr(finding, name) for name in names} | given
    return int(connection.execute(insert(table).returning(*table.primary_key), values).scalar_one())


def insert_if_absent(connection: Connection, table: Table, **values: object) -> None:
    """Insert a row unless one with its key exists, or is being inserted by another process."""
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        connection.execute(postgresql.insert(table).on_conflict_do_nothing(), values)
    else:
        connection.execute(insert(table).prefix_with("OR IGNORE"), values)


def _for_driver(
    connection: Connection, column: Column[Any], values: Iterable[object]
) -> Iterable[object]:
    dialect = connection.dialect
    convert = column.type.dialect_impl(dialect).bind_processor(dialect)
    return values if convert is None or isinstance(column.type, Boolean) else map(convert, values)


def _execute_many(
    connection: Connection, table: Table, names: list[str], rows: Iterable[tuple[object, ...]]
) -> None:
    statement = insert(table).values({name: bindparam(name) for name in names})
    driver: Any = connection.connection.driver_connection
    driver.executemany(str(statement.compile(connection)), rows)


def _copy(
    connection: Connection, table: Table, names: list[str], rows: Iterable[tuple[object, ...]]
) -> None:
    quote = connection.dialect.identifier_preparer.quote
    statement = f"COPY {quote(table.name)} ({', '.join(map(quote, names))}) FROM STDIN"
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
