"""The classes in which a dependency or a key fails, found by GROUP BY.

Only these are joined back to the table, so that no query has to sort all its rows. Each query
here gives a class's values as `v0`, `v1`, ... and its number of rows as `size`.
"""

from sqlalchemy import FromClause, Subquery, and_, func, select, true

from tablelaw.compute.pushdown.queries import known
from tablelaw.findings.identity import Nulls, Subject
from tablelaw.sources.functions.types import same_group
from tablelaw.sources.protocols import Expression, Query, Snapshot


def compared(snapshot: Snapshot, subject: Subject, nulls: Nulls) -> list[Expression]:
    """The conditions for a row to count."""
    return known(snapshot.relation, subject.all_columns if nulls == "ignore" else ())


def repeated_classes(
    snapshot: Snapshot, subject: Subject, nulls: Nulls, mark: Expression | None = None
) -> Subquery:
    """The classes of a key that have several rows, among which `mark` is the least."""
    return _cells(snapshot, subject, nulls, mark).having(func.count() > 1).subquery("classes")


def impure_classes(
    snapshot: Snapshot,
    subject: Subject,
    nulls: Nulls,
    mark: Expression | None = None,
) -> Subquery:
    """The classes with several values of the dependent.

    `expected` is the commonest value; a tie goes to the smallest, NULL last. It has `majority`
    rows, among which `mark` is the least.
    """
    cells = _cells(snapshot, subject, nulls, mark).subquery("cells")
    *determinant, value, size = cells.c[: len(subject.columns) + 2]
    order = [size.desc(), value.asc().nulls_last()]
    ranked = select(
        *determinant,
        func.sum(size).over(partition_by=determinant).label("size"),
        value.label("expected"),
        size.label("majority"),
        func.row_number().over(partition_by=determinant, order_by=order).label("place"),
        *([] if mark is None else [cells.c.mark]),
    ).subquery("ranked")
    # Postgres takes `= 1` to leave almost nothing, and would then join by a nested loop.
    impure = select(ranked).where(ranked.c.place < 2, ranked.c.majority < ranked.c.size)
    return impure.subquery("classes")


def rows_of(snapshot: Snapshot, subject: Subject, nulls: Nulls, classes: Subquery) -> FromClause:
    """The table's rows that lie in these classes, each joined to its own."""
    matches = (
        has_value(snapshot, name, classes.c[f"v{place}"], nulls)
        for place, name in enumerate(subject.columns)
    )
    return snapshot.relation.join(classes, and_(true(), *matches))


def has_value(snapshot: Snapshot, name: str, value: Expression, nulls: Nulls) -> Expression:
    """Compare as GROUP BY does. Unless NULLs are ignored, NULL equals NULL."""
    own = snapshot.relation.c[name]
    plain = snapshot.column(name).kind != "other"
    if plain and nulls == "ignore":
        return own == value
    return same_group(snapshot.dialect, own, value, may_be_array=not plain)


def _cells(snapshot: Snapshot, subject: Subject, nulls: Nulls, mark: Expression | None) -> Query:
    values = [snapshot.relation.c[name] for name in subject.all_columns]
    labelled = (value.label(f"v{place}") for place, value in enumerate(values))
    marks = [] if mark is None else [func.min(mark).label("mark")]
    query = select(*labelled, func.count().label("size"), *marks)
    return query.where(*compared(snapshot, subject, nulls)).group_by(*values)
