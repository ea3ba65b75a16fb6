"""A DuckDB database file as a source."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from tablelaw.budget import Budget
from tablelaw.errors import SourceError
from tablelaw.sources.duckdb.connection import Connection, connect
from tablelaw.sources.duckdb.reuse import CatalogPool
from tablelaw.sources.duckdb.session import DuckdbSession, stored_columns
from tablelaw.sources.names import mentioned_columns
from tablelaw.sources.protocols import ForeignKey, Snapshot, TableName
from tablelaw.sources.session import Place, StoredColumn, StoredTable, ranked
from tablelaw.sources.settings import ReadSettings
from tablelaw.sources.snapshot import SqlSnapshot
from tablelaw.sources.spelling import quoted, text_literal

_RETRY_SECONDS = 0.1
# Attaching a file takes longer than reading a small table, but it keeps writers out.
_REUSE_SECONDS = 5
_TABLES = """
    SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_catalog = current_database() ORDER BY ALL
"""
_HERE = "database_name = current_database()"
_BYTES = f"""
    SELECT schema_name, table_name, 8 * estimated_size * column_count
    FROM duckdb_tables() WHERE {_HERE}
"""
# DuckDB lists its whole catalog whatever the filter, so these are asked once, for all tables.
_SIZES = f"""
    SELECT schema_name, table_name, estimated_size, contains(sql, 'COLLATE')
    FROM duckdb_tables() WHERE {_HERE}
"""
_KEYS = f"""
    SELECT schema_name, table_name, constraint_type = 'PRIMARY KEY', constraint_column_names
    FROM duckdb_constraints() WHERE {_HERE} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE')
    UNION ALL SELECT schema_name, table_name, false, TRY_CAST(expressions AS VARCHAR[]) AS parts
    FROM duckdb_indexes() WHERE {_HERE} AND is_unique AND parts IS NOT NULL
"""
_FORMULAS = f"""
    SELECT schema_name, table_name, column_name, generation_expression
    FROM duckdb_columns() WHERE {_HERE} AND is_generated
"""
_FOREIGN_KEYS = f"""
    SELECT schema_name, table_name,
           constraint_column_names, referenced_table, referenced_column_names
    FROM duckdb_constraints() WHERE {_HERE} AND constraint_type = 'FOREIGN KEY'
    ORDER BY constraint_index
"""
_NAME_IN_USE = """
    FROM duckdb_schemas() WHERE lower({name}) IN (lower(database_name), lower(schema_name))
"""


class DatabaseSource:
    """While the file is attached no other process can write it, which makes the snapshot."""

    def __init__(self, path: Path, lock_timeout_seconds: float) -> None:
        self._path = path
        self._lock_timeout_seconds = lock_timeout_seconds
        self._pool = CatalogPool(self._attach)
        self._may_keep = False

    def tables(self) -> Sequence[TableName]:
        with connect(Budget()) as connection:
            return self._attach(connection).tables()

    def table_sizes(self) -> dict[TableName, int]:
        with connect(Budget()) as connection:
            sizes = self._attach(connection).connection.rows(_BYTES)
        return {TableName(schema, table): size for schema, table, size in sizes}

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Let the snapshots in the block share an attachment for a few seconds at a time."""
        self._may_keep = True
        try:
            yield
        finally:
            self._may_keep = False
            self._pool.close()

    @contextmanager
    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> Iterator[Snapshot]:
        with self._pool.borrowed(budget, self._keeps) as catalog:
            yield SqlSnapshot(DuckdbSession(catalog.connection, catalog, name), settings, run_date)

    def _keeps(self, catalog: "_Attached") -> bool:
        return self._may_keep and time.monotonic() < catalog.attached_at + _REUSE_SECONDS

    def _attach(self, connection: Connection) -> "_Attached":
        deadline = time.monotonic() + self._lock_timeout_seconds
        while not self._try_to_attach(connection):
            if time.monotonic() > deadline:
                raise SourceError(
                    f"{self._path} is locked: a program has it open for writing. "
                    "Close that, or raise lock_timeout.",
                    transient=True,
                )
            time.sleep(_RETRY_SECONDS)
        self._take_own_name(connection)
        return _Attached(connection)

    def _take_own_name(self, connection: Connection) -> None:
        """Filters may use the name that DuckDB gives the file, and so do views from before 2.0.

        If a schema has that name too, DuckDB would call every mention of it ambiguous.
        """
        name = self._path.name.lstrip(".").partition(".")[0]
        if name and not connection.rows(_NAME_IN_USE.format(name=text_literal(name))):
            connection.rows(
                f"ALTER DATABASE tablelaw_source SET ALIAS TO {quoted(name)}; USE {quoted(name)}"
            )

    def _try_to_attach(self, connection: Connection) -> bool:
        with connection.guarded():
            try:
                connection.raw.execute(
                    f"ATTACH {text_literal(str(self._path))} AS tablelaw_source "
                    "(TYPE duckdb, READ_ONLY); USE tablelaw_source"
                )
            except duckdb.Error as error:
                if isinstance(error, duckdb.ResourceInUseException) or "set lock" in str(error):
                    return False
                raise SourceError(
                    f"DuckDB {duckdb.__version__} cannot open {self._path}: "
                    "it is damaged, encrypted or from a newer version."
                ) from None
        return True


class _Attached:
    """Implements `Catalog`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.attached_at = time.monotonic()
        self.stand_ins: dict[TableName, str] = {}

    def tables(self) -> Sequence[TableName]:
        return [TableName(*row) for row in self.connection.rows(_TABLES)]

    def read(self, name: TableName) -> StoredTable:
        return _read_table(self.connection, name, *(rows[name] for rows in self._listings))

    @cached_property
    def _listings(self) -> list[dict[TableName, list[Any]]]:
        return [self._by_table(query) for query in (_SIZES, _KEYS, _FORMULAS, _FOREIGN_KEYS)]

    def _by_table(self, query: str) -> dict[TableName, list[Any]]:
        rows = defaultdict(list)
        for schema, table, *rest in self.connection.rows(query):
            rows[TableName(schema, table)].append(rest)
        return rows


def _read_table(connection: Connection, name: TableName, *listings: list[Any]) -> StoredTable:
    sizes, keys, formulas, foreign_keys = listings
    if not sizes:
        return StoredTable(name, stored_columns(connection, f"FROM {quoted(name)}"))
    [(estimated_rows, may_collate)] = sizes
    columns = stored_columns(connection, f"FROM {quoted(name)}", may_collate=may_collate)
    names = [stored.column.name for stored in columns]
    # An index compares bytes, so it proves nothing of a column with a collation.
    indexable = [stored.column.name for stored in columns if stored.canonical is not ranked]
    ordered = [
        (primary, parts)
        for primary, key in keys
        if len(parts := tuple(n for n in indexable if n in key or quoted(n) in key)) == len(key)
    ]
    return StoredTable(
        name,
        tuple(_with_origin(stored, dict(formulas), names) for stored in columns),
        # A column of that name hides the row's own id.
        () if "rowid" in map(str.lower, names) else (Place("rowid", "rowid"),),
        next((key for primary, key in ordered if primary), ()),
        tuple(key for primary, key in ordered if not primary),
        estimated_rows,
        # DuckDB allows no foreign key to another schema.
        foreign_keys=tuple(
            ForeignKey(tuple(own), TableName(name.schema, parent), tuple(its))
            for own, parent, its in foreign_keys
        ),
    )


def _with_origin(stored: StoredColumn, formulas: dict[str, str], names: list[str]) -> StoredColumn:
    if stored.column.name not in formulas:
        return stored
    made_from = mentioned_columns(formulas[stored.column.name], names)
    return replace(stored, column=replace(stored.column, derived_from=made_from))
