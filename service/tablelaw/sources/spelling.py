"""SQLAlchemy statements as SQL text, for Postgres and for DuckDB, which reads the same dialect."""

from collections.abc import Mapping, MutableMapping
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Case, ClauseElement, Subquery, TableClause
from sqlalchemy.dialects.postgresql.base import PGCompiler, PGDialect, PGIdentifierPreparer
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import UserDefinedType

from tablelaw.sources.protocols import TableName
from tablelaw.words import double_quoted

ROWS = "source_rows"
"""The name of a snapshot's relation, which holds no generated name and refers to no other query."""
_spelled_rows: MutableMapping[Subquery, str] = WeakKeyDictionary()


class NamedType(UserDefinedType[Any]):
    """A type in the source's own words, which SQLAlchemy need not know."""

    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **_options: Any) -> str:
        return self.name


class _Preparer(PGIdentifierPreparer):
    def _requires_quotes(self, value: str) -> bool:
        # Reserved words differ between databases and grow with each version.
        return True


class _Compiler(PGCompiler):
    def visit_subquery(self, subquery: Subquery, **options: Any) -> str:
        """Every query of a table reads the same `ROWS`, so that is spelled only once."""
        renamed = getattr(options.get("enclosing_alias"), "element", None) is subquery
        usual = options.get("asfrom") and not renamed and not options["stand_ins"]
        spelled = _spelled_rows if subquery.name == ROWS and usual else {}
        if subquery not in spelled:
            spelled[subquery] = super().visit_subquery(subquery, **options)  # type: ignore[no-untyped-call]
        return spelled[subquery]

    def visit_case(self, clause: Case[Any], **options: Any) -> str:
        """A query may use one long CASE, such as a column's value as a double, many times over."""
        spelled = vars(self).setdefault("_spelled_cases", {})
        # A subquery in it may mean something else in another SELECT.
        key = clause, self.stack[-1]["selectable"] if self.stack else None
        if key not in spelled:
            spelled[key] = super().visit_case(clause, **options)  # type: ignore[no-untyped-call]
        return str(spelled[key])

    def visit_table(self, table: TableClause, *args: Any, **options: Any) -> str:
        name: str = super().visit_table(table, *args, **options)  # type: ignore[no-untyped-call]
        stand_in = options["stand_ins"].get(TableName(table.schema, table.name))
        return f"({stand_in}) AS {name}" if name and stand_in else name

    def render_literal_value(self, value: Any, type_: Any) -> str:
        # A backslash is an ordinary character in both databases.
        return SQLCompiler.render_literal_value(self, value, type_)


class _Dialect(PGDialect):
    statement_compiler = _Compiler
    preparer = _Preparer
    max_identifier_length = 10**6


# Under any other style, a % in a name would be doubled.
_DIALECT = _Dialect(paramstyle="named")  # type: ignore[no-untyped-call]


def spell(query: ClauseElement, stand_ins: Mapping[TableName, str] | None = None) -> str:
    """Render a statement with its values inline, and with these queries in place of tables."""
    options = {"literal_binds": True, "stand_ins": stand_ins or {}}
    return str(query.compile(dialect=_DIALECT, compile_kwargs=options))


def quoted(name: str | TableName) -> str:
    parts = (name,) if isinstance(name, str) else (name.schema, name.name)
    return ".".join(double_quoted(part) for part in parts if part is not None)


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
