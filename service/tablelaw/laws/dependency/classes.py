"""The classes in which a dependency or a key fails, found by GROUP BY.

Only these are joined back to the table, so that no query has to sort all its rows. Each query
here gives a class's values as `v0`, `v1`, ... and its number of rows as `size`.
"""

from typing import Literal

from sqlalchemy import FromClause, Subquery, and_, case, func, or_, select, true

from tablelaw.compute.pushdown.queries import known
from tablelaw.findings.identity import Nulls, Subject
from tablelaw.laws.dependency.search.clarity import Clarity
from tablelaw.sources.functions.types import same_group
from tablelaw.sources.protocols import Expression, Query, Snapshot

Scope = Nulls | Literal["gaps"]
"""With `gaps`, a NULL in the determinant sets a row aside, and one in the dependent does not."""


def compared(snapshot: Snapshot, subject: Subject, nulls: Scope) -> list[Expression]:
    """The conditions for a row to count."""
    needed = {"equal": (), "gaps": subject.columns, "ignore": subject.all_columns}
    return known(snapshot.relation, needed[nulls])


def repeated_classes(
    snapshot: Snapshot, subject: Subject, nulls: Scope, mark: Expression | None = None
) -> Subquery:
    """The classes of a key that have several rows, among which `mark` is the least."""
    return _cells(snapshot, subject, nulls, mark).having(func.count() > 1).subquery("classes")


def impure_classes(
    snapshot: Snapshot,
    subject: Subject,
    nulls: Scope,
    mark: Expression | None = None,
    clarity: Clarity | None = None,
) -> Subquery:
    """The classes with several values of the dependent; with `clarity`, only the clear ones.

    `expected` is the commonest value; a tie goes to the smallest, NULL last. It has `majority`
    rows, among which `mark` is the least. With `clarity`, NULLs have no vote.
    """
    cells = _cells(snapshot, subject, nulls, mark).subquery("cells")
    *determinant, value, size = cells.c[: len(subject.columns) + 2]
    votes = size if clarity is None else case((value.is_distinct_from(None), size), else_=0)
    order = [votes.desc(), value.asc().nulls_last()]
    ballot = [
        func.sum(votes).over(partition_by=determinant).label("votes"),
        func.lead(votes).over(partition_by=determinant, order_by=order).label("rival"),
    ]
    ranked = select(
        *determinant,
        func.sum(size).over(partition_by=determinant).label("size"),
        value.label("expected"),
        size.label("majority"),
        func.row_number().over(partition_by=determinant, order_by=order).label("place"),
        *([] if mark is None else [cells.c.mark]),
        *([] if clarity is None else ballot),
    ).subquery("ranked")
    # Postgres takes `= 1` to leave almost nothing, and would then join by a nested loop.
    impure = select(ranked).where(ranked.c.place < 2, ranked.c.majority < ranked.c.size)
    return (impure if clarity is None else _clear(impure, clarity)).subquery("classes")


def _clear(impure: Query, clarity: Clarity) -> Query:
    """Keep the classes that have a clear majority; none, if too many others have not."""
    own = impure.selected_columns
    clear = and_(
        own.majority * 2 > own.votes,
        or_(own.rival < 2, own.rival <= own.majority * clarity.rival_share),
    )
    # Two votes can give no majority, whatever the cause of the fault, and a NULL disputes nothing.
    silent = or_(own.votes < 3, own.majority == own.votes)
    share = clarity.divided_share
    excess = func.sum(case((silent, 0), (clear, -share), else_=1 - share)).over()
    attested = and_(clear, own.majority > 1, own.majority >= own.size - own.votes)
    judged = impure.add_columns(attested.label("clear"), excess.label("excess")).subquery("judged")
    return select(judged).where(judged.c.clear, judged.c.excess <= 1)


def rows_of(snapshot: Snapshot, subject: Subject, nulls: Scope, classes: Subquery) -> FromClause:
    """The table's rows that lie in these classes, each joined to its own."""
    matches = (
        has_value(snapshot, name, classes.c[f"v{place}"], "ignore" if nulls == "gaps" else nulls)
        for place, name in enumerate(subject.columns)
    )
    return snapshot.relation.join(classes, and_(true(), *matches))


def has_value(snapshot: Snapshot, name: str, value: Expression, nulls: Scope) -> Expression:
    """Compare as GROUP BY does. Unless NULLs are ignored, NULL equals NULL."""
    own = snapshot.relation.c[name]
    plain = snapshot.column(name).kind != "other"
    if plain and nulls == "ignore":
        return own == value
    return same_group(snapshot.dialect, own, value, may_be_array=not plain)


def _cells(snapshot: Snapshot, subject: Subject, nulls: Scope, mark: Expression | None) -> Query:
    values = [snapshot.relation.c[name] for name in subject.all_columns]
    labelled = (value.label(f"v{place}") for place, value in enumerate(values))
    marks = [] if mark is None else [func.min(mark).label("mark")]
    query = select(*labelled, func.count().label("size"), *marks)
    return query.where(*compared(snapshot, subject, nulls)).group_by(*values)
