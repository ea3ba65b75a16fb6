"""What Postgres's catalog says about tables, columns and keys."""

from dataclasses import replace

from psycopg.errors import InsufficientPrivilege
from psycopg.postgres import types
from sqlalchemy import Text, cast, func, literal_column

from tablelaw.errors import SourceError
from tablelaw.sources.names import called_functions, mentioned_columns, names_after_a_dot
from tablelaw.sources.postgres.connection import Transaction
from tablelaw.sources.protocols import Column, ColumnKind, ForeignKey, TableName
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
# These are statistics, as pg_table_size would wait for each table's lock.
_SIZES = """
    SELECT n.nspname, c.relname, c.relpages * current_setting('block_size')::int8
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'm') AND NOT c.relhassubclass AND n.nspname !~ '^pg_'
"""
# Planning takes most of these queries' time, so the first says which others a table needs. Nested
# loops are off, so a join would read a whole catalog where a subquery uses its index.
_RELATION = """
    SELECT oid, relkind, has_table_privilege(oid, 'SELECT'), reltuples::float8, relhassubclass,
           relhasindex, relrowsecurity OR relkind IN ('v', 'm'),
           EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f')
    FROM pg_class c WHERE oid = %(name)s::regclass
"""
_PARTS = """
    SELECT c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
           (SELECT sum(p.reltuples::float8) FROM pg_class p
            WHERE p.reltuples > 0 AND p.relkind <> 'p'
              AND p.oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)))),
           EXISTS (
               WITH RECURSIVE parts(oid) AS (
                   SELECT c.oid
                   UNION SELECT inhrelid FROM pg_inherits JOIN parts ON inhparent = parts.oid)
               SELECT FROM parts JOIN pg_foreign_table ON ftrelid = parts.oid)
    FROM pg_class c WHERE c.oid = %(oid)s
"""
# A view reads as its owner, or under security_invoker as whoever runs the query, which for a
# materialized view was its owner. A policy of `true` hides nothing, unless another restricts it.
_FILTERED = """
    WITH RECURSIVE me AS (SELECT oid FROM pg_roles WHERE rolname = current_user),
    reads(relation, reader, invoker) AS (
        SELECT %(oid)s::oid, oid, oid FROM me
        UNION
        SELECT d.refobjid,
               CASE WHEN (SELECT option_value::bool FROM pg_options_to_table(v.reloptions)
                          WHERE option_name = 'security_invoker')
                    THEN invoker ELSE v.relowner END,
               CASE v.relkind WHEN 'm' THEN v.relowner ELSE invoker END
        FROM reads JOIN pg_class v ON v.oid = relation
        JOIN pg_rewrite w ON w.ev_class = v.oid AND w.ev_type = '1'
        JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
        WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid <> v.oid)
    SELECT EXISTS (
        SELECT FROM reads JOIN pg_class t ON t.oid = relation JOIN pg_roles r ON r.oid = reader
        WHERE t.relrowsecurity AND NOT (r.rolsuper OR r.rolbypassrls)
          AND (t.relforcerowsecurity OR NOT pg_has_role(reader, t.relowner, 'USAGE'))
          AND (SELECT bool_and(polpermissive) AND bool_or(pg_get_expr(polqual, polrelid) = 'true')
               FROM pg_policy, unnest(polroles) AS bound
               WHERE polrelid = t.oid AND polcmd IN ('r', '*')
                 AND (bound = 0 OR pg_has_role(reader, bound, 'USAGE'))) IS NOT TRUE
    ), EXISTS (SELECT FROM pg_class WHERE relrowsecurity) AND EXISTS (
        SELECT FROM reads JOIN pg_rewrite w ON w.ev_class = relation
        JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, w.oid)
        WHERE d.refclassid = 'pg_proc'::regclass)
"""
_COLUMNS = """
    SELECT a.attname, format_type(a.atttypid, a.atttypmod),
           (SELECT collisdeterministic FROM pg_collation WHERE oid = a.attcollation) IS NOT FALSE,
           has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
           (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
            WHERE (adrelid, adnum) = (a.attrelid, a.attnum) AND a.attgenerated <> '')
    FROM pg_attribute a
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
    WHERE i.indrelid = %(oid)s AND i.indisunique AND i.indisvalid AND NOT i.indisexclusion
      AND i.indpred IS NULL AND i.indexprs IS NULL AND k.class_oid IS NOT NULL
    GROUP BY i.indexrelid, i.indisprimary
    HAVING bool_and((SELECT opcdefault FROM pg_opclass WHERE oid = k.class_oid)
                    AND (k.collation_oid = a.attcollation OR (
                        SELECT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)))
    ORDER BY i.indexrelid
"""
# A key to a partitioned table is repeated for each partition, under the same child.
_FOREIGN_KEYS = """
    SELECT ARRAY(SELECT (SELECT attname::text FROM pg_attribute
                         WHERE attrelid = k.conrelid AND attnum = part)
                 FROM unnest(k.conkey) AS part),
           (SELECT ARRAY[(SELECT nspname FROM pg_namespace WHERE oid = relnamespace), relname]
            FROM pg_class WHERE oid = k.confrelid),
           ARRAY(SELECT (SELECT attname::text FROM pg_attribute
                         WHERE attrelid = k.confrelid AND attnum = part)
                 FROM unnest(k.confkey) AS part)
    FROM pg_constraint k
    WHERE k.conrelid = %(oid)s AND k.contype = 'f'
      AND k.conparentid NOT IN (SELECT oid FROM pg_constraint WHERE conrelid = %(oid)s)
    ORDER BY k.oid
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
_TYPE_CLASSES = "SELECT oid, typtype, typname FROM pg_type WHERE oid = ANY (%(oids)s::oid[])"

_ResultType = tuple[int, int, str, str]
"""A type's number, modifier, class and name."""

_FORMS = {"r": "table", "p": "partitioned table", "f": "foreign table"}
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
    # This is how citext compares, whatever the column's collation.
    "citext": lambda value: func.lower(cast(value, Text).collate("default")),
    # The sum of -0 and 0 is 0.
    **dict.fromkeys(("float4", "float8"), lambda value: value + literal_column("0")),
}


def list_tables(transaction: Transaction) -> list[TableName]:
    return [TableName(*row) for row in transaction.rows(_TABLES)]


def table_sizes(transaction: Transaction) -> dict[TableName, int]:
    return {TableName(schema, table): size for schema, table, size in transaction.rows(_SIZES)}


def volatile_functions(transaction: Transaction, sql: str, table: StoredTable) -> list[str]:
    """Postgres also reads `x.f` as the call `f(x)`."""
    own = (table.name.name, *(stored.column.name for stored in table.columns))
    dotted = names_after_a_dot(sql) - set(map(str.lower, own))
    names = {"called": called_functions(sql), "dotted": list(dotted)}
    return [name for (name,) in transaction.rows(_VOLATILE, names)] if any(names.values()) else []


def read_table(transaction: Transaction, name: TableName) -> StoredTable:
    [relation] = transaction.rows(_RELATION, {"name": quoted(name)})
    oid, kind, whole_readable, rows, has_parts, has_index, may_filter, refers = relation
    own, inherited, has_foreign_part = {"oid": oid}, False, False
    if has_parts or kind == "p":
        [(inherited, rows, has_foreign_part)] = transaction.rows(_PARTS, own)
    # A parent's constraints do not cover the tables that inherit from it.
    keys = transaction.rows(_KEYS, own) if has_index and not inherited else []
    foreign_keys = transaction.rows(_FOREIGN_KEYS, own) if refers else []
    # A foreign table's rows share one ctid, or have none.
    has_place = whole_readable and kind in "rpm" and not has_foreign_part
    return StoredTable(
        name,
        _columns(transaction, name, oid),
        (Place("tableoid", "tableoid"), Place("ctid", "ctid", integer=False)) if has_place else (),
        next((tuple(columns) for primary, columns in keys if primary), ()),
        tuple(tuple(columns) for primary, columns in keys if not primary),
        int(rows) if rows and rows > 0 else None,
        may_filter and _is_filtered(transaction, name, oid),
        form=_FORMS.get(kind, "view"),
        foreign_keys=tuple(
            ForeignKey(tuple(columns), TableName(*parent), tuple(referenced))
            for columns, parent, referenced in foreign_keys
        ),
    )


def _is_filtered(transaction: Transaction, name: TableName, oid: int) -> bool:
    [(bound, calls_function)] = transaction.rows(_FILTERED, {"oid": oid})
    if bound or not calls_function:
        return bool(bound)
    # The catalog does not say what a function reads, but Postgres can refuse to apply a policy.
    with transaction.guarded():
        try:
            transaction.connection.execute(
                f"SET LOCAL row_security = off; SELECT count(*) FROM {quoted(name)};"
                "SET LOCAL row_security TO DEFAULT"
            )
        except InsufficientPrivilege:
            return True
    return False


def describe_result(transaction: Transaction, name: str, sql: str) -> StoredColumn:
    [result_type] = _result_types(transaction, sql)
    type_oid, modifier, *_ = result_type
    # A subquery without rows still has the expression's collation.
    collation = f"pg_collation_for(({sql} LIMIT 0)::text)::regcollation"
    [(data_type, deterministic)] = transaction.rows(
        f"SELECT format_type({type_oid}, {modifier}), "
        f"(SELECT collisdeterministic FROM pg_collation WHERE oid = {collation})"
    )
    return _stored_column(name, data_type, deterministic, result_type)


def _columns(transaction: Transaction, table: TableName, oid: int) -> tuple[StoredColumn, ...]:
    listed = transaction.rows(_COLUMNS, {"oid": oid})
    if not listed:
        raise SourceError(f"{table} has no columns.")
    names = [name for name, *_ in listed]
    result_types = _result_types(transaction, f"SELECT * FROM {quoted(table)}")
    columns = []
    for row, result_type in zip(listed, result_types, strict=True):
        name, data_type, deterministic, readable, formula = row
        stored = _stored_column(name, data_type, deterministic, result_type)
        column = replace(
            stored.column,
            skipped_reason=None if readable else "the role has no SELECT right on it",
            derived_from=formula and mentioned_columns(formula, names),
        )
        columns.append(replace(stored, column=column))
    return tuple(columns)


def _result_types(transaction: Transaction, sql: str) -> list[_ResultType]:
    """Each result column's type, with domains resolved."""
    with transaction.guarded():
        shape = transaction.parse(sql)
    oids = [shape.ftype(i) for i in range(shape.nfields)]
    classes = {o: (kind, name) for o, kind, name in transaction.rows(_TYPE_CLASSES, {"oids": oids})}
    return [(oid, shape.fmod(i), *classes[oid]) for i, oid in enumerate(oids)]


def _stored_column(
    name: str, data_type: str, deterministic: bool, result_type: _ResultType
) -> StoredColumn:
    type_oid, modifier, type_class, type_name = result_type
    known = types.get(type_oid)
    base = known.name if known and known.oid == type_oid else ""
    if (type_class, type_name) == ("b", "citext"):
        # An extension's type has no fixed number.
        base = type_name
    fixed_scale = base == "numeric" and modifier >= 0
    canonical = _RESPELLED.get(base, ranked) if deterministic else ranked
    if deterministic and (base in _ONE_SPELLING or fixed_scale or type_class == "e"):
        canonical = unchanged
    base_type = "enum" if type_class == "e" else type_name
    column = Column(name, data_type, _KINDS.get(base, "other"), base_type=base_type)
    return StoredColumn(column, canonical, composite=type_class == "c" or base == "record")
