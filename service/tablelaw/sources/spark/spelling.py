"""Renders SQLAlchemy statements as Spark SQL."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ClauseElement, TableClause
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import GenericTypeCompiler, IdentifierPreparer, SQLCompiler

from tablelaw.sources.protocols import TableName


def quoted(*parts: str | None) -> str:
    """Spark reads a name in double quotes as a string, with no error."""
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts if part is not None)


def text_literal(text: str) -> str:
    # Where variables are substituted, as by default, "${" must not appear even inside a string.
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"


class _Preparer(IdentifierPreparer):
    def _requires_quotes(self, value: str) -> bool:
        return True

    def quote_identifier(self, value: str) -> str:
        return quoted(value)


class _Types(GenericTypeCompiler):
    def visit_string(self, *_type: Any, **_options: Any) -> str:
        return "STRING"

    def visit_float(self, *_type: Any, **_options: Any) -> str:
        return "DOUBLE"

    visit_text = visit_string


class _Compiler(SQLCompiler):
    def visit_table(self, table: TableClause, *_args: Any, **options: Any) -> str:
        stand_in = options["stand_ins"][TableName(table.schema, table.name)]
        return f"({stand_in}) AS {quoted(table.name)}"

    def render_literal_value(self, value: Any, type_: Any) -> str:
        if isinstance(value, str):
            return text_literal(value)
        return super().render_literal_value(value, type_)


class _Dialect(DefaultDialect):
    statement_compiler = _Compiler
    type_compiler_cls = _Types
    preparer = _Preparer
    supports_native_boolean = True
    div_is_floordiv = False
    max_identifier_length = 10**6


_DIALECT = _Dialect(paramstyle="named")


def spell(query: ClauseElement, stand_ins: Mapping[TableName, str]) -> str:
    """Render a statement with its values inline, and with these queries in place of tables."""
    options = {"literal_binds": True, "stand_ins": stand_ins}
    return str(query.compile(dialect=_DIALECT, compile_kwargs=options))
