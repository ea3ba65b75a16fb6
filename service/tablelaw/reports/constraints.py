"""Rules as Postgres constraints."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sqlalchemy import Column, MetaData, Table, UniqueConstraint
from sqlalchemy.dialects.postgresql import ExcludeConstraint
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.schema import AddConstraint

from tablelaw.store.exports import TableRule

# With the default parameter style, a % in a name would be doubled.
_DIALECT = PGDialect(paramstyle="named")  # type: ignore[no-untyped-call]


def constraints_sql(rules: Sequence[TableRule]) -> str:
    """A script of ALTER TABLE statements. A rule that cannot be one is named, with the reason."""
    blocks = []
    if any(one.rule.law.subject.dependent is not None and not _obstacle(one) for one in rules):
        blocks.append("CREATE EXTENSION IF NOT EXISTS btree_gist;")
    for _, same in groupby(rules, lambda one: (one.source, one.table, one.rule.law.subject)):
        # Of several rules on the same columns, one constraint is enough: the strictest.
        one = min(same, key=lambda one: (_obstacle(one) is not None, one.rule.nulls != "equal"))
        blocks.append("\n".join(_lines(one)))
    return "\n\n".join(blocks) + "\n"


def _lines(one: TableRule) -> Iterator[str]:
    subject = one.rule.law.subject
    # A line break in a name would end the comment.
    yield " ".join(f"-- {one.source}, {one.table}: {subject.label}".split())
    if obstacle := _obstacle(one):
        yield f"-- Left out: {obstacle}."
        return
    if subject.dependent is not None and one.rule.nulls == "equal":
        yield "-- Unlike the rule, the constraint passes over rows with a NULL in these columns."
    yield f"{_statement(one).compile(dialect=_DIALECT)};"


def _obstacle(one: TableRule) -> str | None:
    if one.rule.max_error:
        return "it allows some rows to break it, and a constraint allows none"
    if one.where is not None:
        return "it was checked only on the rows that pass a filter"
    if one.computed:
        return "it rests on a computed column"
    if one.violating_rows is None:
        return "the last run could not check it"
    if one.violating_rows:
        return f"{one.violating_rows:,} of the table's rows must be mended first"
    return None


def _statement(one: TableRule) -> AddConstraint:
    subject, name = one.rule.law.subject, f"tablelaw_{one.finding_id}"
    columns: list[Column[object]] = [Column(column) for column in subject.columns]
    constraint: UniqueConstraint | ExcludeConstraint
    if subject.dependent is None:
        alike = one.rule.nulls == "equal" or None
        constraint = UniqueConstraint(*columns, name=name, postgresql_nulls_not_distinct=alike)
    else:
        columns.append(Column(subject.dependent))
        # No two rows may agree on the determinant and differ on the dependent.
        operators = ["="] * len(subject.columns) + ["<>"]
        constraint = ExcludeConstraint(*zip(columns, operators, strict=True), name=name)
    Table(one.table.name, MetaData(), *columns, constraint, schema=one.table.schema)
    return AddConstraint(constraint)
