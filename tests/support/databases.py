"""A real, writable database that a test fills and tablelaw then reads."""

from datetime import date, datetime
from decimal import Decimal

import duckdb

from tests.support import postgres

SQL_TYPES = {
    bool: "boolean",
    int: "bigint",
    float: "float8",
    Decimal: "decimal(38, 10)",
    str: "text",
    date: "date",
    datetime: "timestamp",
}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


def sql_type(values):
    kinds = {type(value) for value in values if value is not None}
    return SQL_TYPES[float if float in kinds else next(iter(kinds), int)]


class Database:
    def __init__(self, kind, url):
        self.kind = kind
        self.url = url
        self.schema = "public" if kind == "postgres" else "main"

    def execute(self, statement):
        if self.kind == "postgres":
            return postgres.execute(self.url, statement)
        with duckdb.connect(self.url) as connection:
            result = connection.sql(statement)
            return [] if result is None else result.fetchall()

    def load(self, name, /, **columns):
        """Create or replace a table from lists of values; return its name with the schema."""
        table = quoted(name)
        layout = ", ".join(f"{quoted(c)} {sql_type(values)}" for c, values in columns.items())
        rows = ", ".join(
            f"({', '.join(map(literal, row))})" for row in zip(*columns.values(), strict=True)
        )
        fill = f"INSERT INTO {table} VALUES {rows}" if rows else ""
        self.execute(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({layout}); {fill}")
        return f"{self.schema}.{name}"
