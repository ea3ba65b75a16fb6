"""The foreign keys that a source's catalog declares."""

from dataclasses import dataclass

from sqlalchemy import text

from tablelaw.sources.protocols import Snapshot, TableName

# A key to a partitioned table is repeated for each partition, under the same child.
_POSTGRES = """
    SELECT array_agg(own.attname::text ORDER BY part.place), n.nspname, p.relname,
           array_agg(its.attname::text ORDER BY part.place)
    FROM pg_constraint k
    JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace s ON s.oid = c.relnamespace
    JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace n ON n.oid = p.relnamespace
    CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part(own, its, place)
    JOIN pg_attribute own ON (own.attrelid, own.attnum) = (c.oid, part.own)
    JOIN pg_attribute its ON (its.attrelid, its.attnum) = (p.oid, part.its)
    WHERE k.contype = 'f' AND s.nspname = :schema AND c.relname = :name
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = k.conparentid AND conrelid = c.oid)
    GROUP BY k.oid, n.nspname, p.relname ORDER BY k.oid
"""
# DuckDB allows no foreign key to another schema.
_DUCKDB = """
    SELECT constraint_column_names, schema_name, referenced_table, referenced_column_names
    FROM duckdb_constraints()
    WHERE constraint_type = 'FOREIGN KEY' AND database_name = current_database()
      AND schema_name = :schema AND table_name = :name
    ORDER BY constraint_index
"""


@dataclass(frozen=True, slots=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: TableName
    referenced: tuple[str, ...]


def foreign_keys(snapshot: Snapshot) -> list[ForeignKey]:
    """Return the keys on the table's usable columns, whether or not they were ever validated."""
    name = snapshot.info.name
    if name.schema is None or snapshot.dialect == "spark":
        return []
    query = text(_POSTGRES if snapshot.dialect == "postgres" else _DUCKDB)
    rows = snapshot.rows(query.bindparams(schema=name.schema, name=name.name).columns())
    usable = {column.name for column in snapshot.info.usable_columns}
    return [
        ForeignKey(tuple(columns), TableName(schema, table), tuple(referenced))
        for columns, schema, table, referenced in rows
        if usable.issuperset(columns)
    ]
