"""What Postgres's catalog says about tables, columns and keys."""

from dataclasses import replace

from psycopg.postgres import types
from sqlalchemy import Text, cast, func, literal_column

from tablelaw.errors import SourceError
from tablelaw.sources.names import called_functions, mentioned_columns, names_after_a_dot
from tablelaw.sources.postgres.connection import Transaction
from tablelaw.sources.protocols import Column, ColumnKind, TableName
from tablelaw.sources.session import (
    Canonical,
    Place,
    StoredColumn,
    StoredTable,
    ranked,
    unchanged,
)
from tablelaw.sources.spelling import quoted

_TABLES = """
    SELECT n.nspname, c.relname,
           c.relispartition OR EXISTS (
               SELECT FROM pg_depend d
               WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
      AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    ORDER BY 1, 2
"""
# A view reads with its owner's rights or the reader's, so the tables beneath it count too.
_RELATION = """
    SELECT c.oid, c.relkind, has_table_privilege(c.oid, 'SELECT'),
           c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
           (SELECT sum(p.reltuples::float8) FROM pg_class p
            WHERE p.reltuples > 0 AND p.relkind <> 'p'
              AND p.oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)))),
           row_security_active(c.oid) OR c.relkind = 'v' AND EXISTS (
               SELECT FROM pg_locks
               WHERE pid = pg_backend_pid() AND row_security_active(relation))
    FROM pg_class c WHERE c.oid = %(name)s::regclass
"""
_COLUMNS = """
    SELECT a.attname, format_type(a.atttypid, a.atttypmod), coalesce(o.collisdeterministic, true),
           has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
           CASE WHEN a.attgenerated <> '' THEN pg_get_expr(d.adbin, d.adrelid) END
    FROM pg_attribute a
    LEFT JOIN pg_collation o ON o.oid = a.attcollation
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
    WHERE a.attrelid = %(oid)s AND a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attnum
"""
# An index proves a key only if it covers every row and compares as the columns themselves do.
_KEYS = """
    SELECT i.indisprimary, array_agg(a.attname::text ORDER BY a.attnum)
    FROM pg_index i
    CROSS JOIN unnest(i.indkey::int2[], i.indcollation::oid[], i.indclass::oid[])
         AS k(attnum, collation_oid, class_oid)
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, k.attnum)
    JOIN pg_opclass p ON p.oid = k.class_oid
    LEFT JOIN pg_collation o ON o.oid = a.attcollation
    WHERE i.indrelid = %(oid)s AND i.indisunique AND i.indisvalid AND NOT i.indisexclusion
      AND i.indpred IS NULL AND i.indexprs IS NULL
    GROUP BY i.indexrelid, i.indisprimary
    HAVING bool_and(p.opcdefault AND (k.collation_oid = a.attcollation OR o.collisdeterministic))
    ORDER BY i.indexrelid
"""
# Functions in SQL or PL/pgSQL are volatile unless their author thought to say otherwise.
_VOLATILE = """
    SELECT proname FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
    WHERE proname = ANY (%(called)s::name[])
       OR proname = ANY (%(dotted)s::name[]) AND pronargs > 0
          AND proargtypes[0] <> 'internal'::regtype
    GROUP BY proname
    HAVING bool_and(provolatile = 'v' AND (lanname IN ('c', 'internal') OR p.oid < 16384))
"""
_TYPE_CLASSES = "SELECT oid, typtype FROM pg_type WHERE oid = ANY (%(oids)s::oid[])"

_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(("int2", "int4", "int8"), "integer"),
    **dict.fromkeys(("float4", "float8"), "float"),
    **dict.fromkeys(("timestamp", "timestamptz"), "timestamp"),
    **dict.fromkeys(("text", "varchar", "bpchar", "name"), "text"),
    "numeric": "decimal",
    "date": "date",
    "time": "time",
    "interval": "interval",
}
# Equal values of these types are spelled alike. Any type not named here is ranked.
_ONE_SPELLING = {
    *("bool", "int2", "int4", "int8", "oid", "text", "varchar", "name", "bytea", "uuid"),
    *("date", "time", "timestamp", "timestamptz", "inet", "cidr", "macaddr"),
}
_RESPELLED: dict[str, Canonical] = {
    "numeric": func.trim_scale,
    # As text, the first loses its padding, and the others gain a hash function.
    **dict.fromkeys(("bpchar", "money", "bit", "varbit"), lambda value: cast(value, Text)),
    # The sum of -0 and 0 is 0.
    **dict.fromkeys(("float4", "float8"), lambda value: value + literal_column("0")),
}


def list_tables(transaction: Transaction) -> list[TableName]:
    return [TableName(*row) for row in transaction.rows(_TABLES)]


def volatile_functions(transaction: Transaction, sql: str, table: StoredTable) -> list[str]:
    """Postgres also reads `x.f` as the call `f(x)`."""
    own = (table.name.name, *(stored.column.name for stored in table.columns))
    dotted = names_after_a_dot(sql) - set(map(str.lower, own))
    names = {"called": called_functions(sql), "dotted": list(dotted)}
    return [name for (name,) in transaction.rows(_VOLATILE, names)] if any(names.values()) else []


def read_table(transaction: Transaction, name: TableName) -> StoredTable:
    [relation] = transaction.rows(_RELATION, {"name": quoted(name)})
    oid, kind, whole_readable, inherited, rows, filtered = relation
    # A parent's constraints do not cover the tables that inherit from it.
    keys = [] if inherited else transaction.rows(_KEYS, {"oid": oid})
    has_place = whole_readable and kind in "rpm"
    return StoredTable(
        name,
        _columns(transaction, name, oid),
        (Place("tableoid", "tableoid"), Place("ctid", "ctid", integer=False)) if has_place else (),
        next((tuple(columns) for primary, columns in keys if primary), ()),
        tuple(tuple(columns) for primary, columns in keys if not primary),
        None if rows is None else int(rows),
        filtered,
    )


def describe_result(transaction: Transaction, name: str, sql: str) -> StoredColumn:
    [(type_oid, modifier, type_class)] = _result_types(transaction, sql)
    # A subquery without rows still has the expression's collation.
    collation = f"pg_collation_for(({sql} LIMIT 0)::text)::regcollation"
    [(data_type, deterministic)] = transaction.rows(
        f"SELECT format_type({type_oid}, {modifier}), "
        f"(SELECT collisdeterministic FROM pg_collation WHERE oid = {collation})"
    )
    return _stored_column(name, data_type, deterministic, type_oid, modifier, type_class)


def _columns(transaction: Transaction, table: TableName, oid: int) -> tuple[StoredColumn, ...]:
    listed = transaction.rows(_COLUMNS, {"oid": oid})
    if not listed:
        raise SourceError(f"{table} has no columns.")
    names = [name for name, *_ in listed]
    result_types = _result_types(transaction, f"SELECT * FROM {quoted(table)}")
    columns = []
    for row, result_type in zip(listed, result_types, strict=True):
        name, data_type, deterministic, readable, formula = row
        stored = _stored_column(name, data_type, deterministic, *result_type)
        column = replace(
            stored.column,
            skipped_reason=None if readable else "the role has no SELECT right on it",
            derived_from=formula and mentioned_columns(formula, names),
        )
        columns.append(replace(stored, column=column))
    return tuple(columns)


def _result_types(transaction: Transaction, sql: str) -> list[tuple[int, int, str]]:
    """Each result column's type, modifier and class of type, with domains resolved."""
    with transaction.guarded():
        shape = transaction.parse(sql)
    oids = [shape.ftype(i) for i in range(shape.nfields)]
    classes = dict(transaction.rows(_TYPE_CLASSES, {"oids": oids}))
    return [(oid, shape.fmod(i), classes[oid]) for i, oid in enumerate(oids)]


def _stored_column(
    name: str, data_type: str, deterministic: bool, type_oid: int, modifier: int, type_class: str
) -> StoredColumn:
    known = types.get(type_oid)
    base = known.name if known and known.oid == type_oid else ""
    fixed_scale = base == "numeric" and modifier >= 0
    canonical = _RESPELLED.get(base, ranked) if deterministic else ranked
    if deterministic and (base in _ONE_SPELLING or fixed_scale or type_class == "e"):
        canonical = unchanged
    column = Column(name, data_type, _KINDS.get(base, "other"))
    return StoredColumn(column, canonical, composite=type_class == "c" or base == "record")
