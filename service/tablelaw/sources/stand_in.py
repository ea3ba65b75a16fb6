"""A table as the store remembers it, on which a law's SQL can be written but not run."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, Self

from sqlalchemy import ClauseElement, FromClause, Text, cast, column, literal_column, select, table
from sqlalchemy.sql.visitors import replacement_traverse

from tablelaw.errors import UsageError
from tablelaw.sources import spelling
from tablelaw.sources.names import with_run_date
from tablelaw.sources.protocols import Column, DialectName, Expression, TableInfo, TableName
from tablelaw.sources.spark import spelling as spark_spelling

ROWS = "tablelaw_rows"


class StandIn:
    """Implements the part of `Snapshot` that builds queries.

    Its queries read the table under the name `ROWS`, and others under their names in `opened`.
    """

    def __init__(
        self,
        info: TableInfo,
        dialect: DialectName,
        known: Mapping[TableName, TableInfo],
        alias: str = ROWS,
    ) -> None:
        self.info, self.dialect, self._known = info, dialect, known
        self.relation: FromClause = table(alias, *(column(c.name) for c in info.usable_columns))
        self.row_key: Mapping[str, Expression] = {}
        self.opened: dict[str, TableName] = {}

    def column(self, name: str) -> Column:
        for each in self.info.usable_columns:
            if each.name == name:
                return each
        raise UsageError(f"the last run could not read the column {name!r} of {self.info.name}")

    def as_text(self, name: str, value: Expression | None = None) -> Expression:
        return cast(self.relation.c[name] if value is None else value, Text)

    def condition(self, setting: str, fragment: str) -> Expression:
        return literal_column(enclosed(fragment))

    def is_users_sql(self, expression: Expression) -> bool:
        """Only what `condition` gave holds variables. In a cell value, ${NAME} is text."""
        return bool(getattr(expression, "is_literal", False))

    def narrowed(self, condition: Expression) -> Self:
        narrow = copy(self)
        narrow.relation = select(self.relation).where(condition).subquery()
        return narrow

    def tables(self) -> list[TableName]:
        return list(self._known)

    def other(self, name: TableName) -> "StandIn":
        if name not in self._known:
            raise UsageError(f"no job reads {name}, so its columns and keys are not known")
        alias = f"tablelaw_other_{len(self.opened) + 1}"
        self.opened[alias] = name
        other = StandIn(self._known[name], self.dialect, self._known, alias)
        other.opened = self.opened
        return other

    def rows(self, query: object) -> Any:
        raise UsageError("no single query can check it")

    batches = rows

    def sql(self, query: ClauseElement) -> str:
        if self.dialect != "spark":
            return spelling.spell(query)
        names = (ROWS, *self.opened)
        return spark_spelling.spell(query, {TableName(None, n): f"TABLE {n}" for n in names})

    def quoted(self, name: str) -> str:
        return self.sql(column(name))

    def expression_sql(self, expression: Expression) -> str:
        """Spell an expression with bare column names, as a constraint has them."""

        def bare(element: Any, **_options: Any) -> Any:
            own = getattr(element, "table", None) is self.relation
            return column(element.name) if own else None

        return self.sql(replacement_traverse(expression, {}, bare))


def catalog_facts(info: TableInfo) -> dict[str, Any]:
    """What the store must keep, beside each column's name and type, to rebuild a table's info."""
    types = {c.data_type: [c.kind, c.base_type] for c in info.columns}
    return {"form": info.form, "keys": [*map(list, info.declared_keys)], "types": types}


def info_from(
    name: TableName, columns: Iterable[tuple[str, str, str | None]], facts: Mapping[str, Any]
) -> TableInfo:
    """Each column comes with its type, and with the reason why it was skipped, if it was."""
    described = []
    for column_name, data_type, skipped_reason in columns:
        kind, base_type = facts.get("types", {}).get(data_type, ("other", None))
        described.append(Column(column_name, data_type, kind, skipped_reason, base_type=base_type))
    keys = tuple(map(tuple, facts.get("keys", ())))
    return TableInfo(name, tuple(described), keys, None, form=facts.get("form", "table"))


def enclosed(fragment: str) -> str:
    """A user's SQL in brackets, for the day on which it runs. Its variables stay as written."""
    sql = with_run_date(fragment, "current_date")
    # The line break ends a trailing comment.
    return f"({sql}\n)" if "--" in sql else f"({sql})"
