"""Builds GROUP BY queries over equivalence classes, alike on Postgres, DuckDB and Spark.

NULL equals NULL, as in any GROUP BY, unless a query is told to set such rows aside.
"""

from collections.abc import Iterable, Sequence

from sqlalchemy import Double, FromClause, Subquery, case, cast, func, select

from tablelaw.sources.protocols import Expression, Query


def known(relation: FromClause, columns: Iterable[str]) -> list[Expression]:
    """Return the conditions that a row has no NULL in these columns."""
    # In Postgres IS NOT NULL is false for a composite value with one NULL field.
    return [relation.c[name].is_distinct_from(None) for name in columns]


def classes(relation: FromClause, columns: Sequence[str], *conditions: Expression) -> Subquery:
    """Select one row for each class: its values `v0`, `v1`, ... and its `size`."""
    keys = [relation.c[name] for name in columns]
    # Doubles count exactly up to 2^53, and unlike integers they are not summed as decimals.
    size = cast(func.count(), Double).label("size")
    query = select(*(key.label(f"v{place}") for place, key in enumerate(keys)), size)
    query = query.select_from(relation).where(*conditions)
    return (query.group_by(*keys) if keys else query.having(func.count() > 0)).subquery()


def class_profiles(
    relation: FromClause, determinant: Sequence[str], dependent: str | None, *conditions: Expression
) -> Subquery:
    """Select for each class of the determinant `size`, `majority` = max n_cj, `squares` = Σ n_cj².

    A dependent of None stands for the row itself.
    """
    if dependent is None:
        size = classes(relation, determinant, *conditions).c.size
        return select(size, cast(1, Double).label("majority"), size.label("squares")).subquery()
    cells = classes(relation, [*dict.fromkeys([*determinant, dependent])], *conditions)
    query = select(
        func.sum(cells.c.size).label("size"),
        func.max(cells.c.size).label("majority"),
        func.sum(cells.c.size * cells.c.size).label("squares"),
    )
    return query.group_by(*cells.c[: len(determinant)]).subquery()


def sums_query(
    relation: FromClause, determinant: Sequence[str], dependent: str | None, *conditions: Expression
) -> Query:
    """Select the sums over classes that `ClassSums` lists, in its order, without the last."""
    size, majority, squares = class_profiles(relation, determinant, dependent, *conditions).c
    impure = majority < size
    terms = (
        size,
        case((size > 0, 1)),
        case((size == 1, 1)),
        majority,
        case((majority == size, size)),
        case((impure, squares / size)),
        case((impure, majority * majority / size)),
        case((impure, squares / (size * size))),
    )
    return _totals(func.sum(term) for term in terms)


def column_query(relation: FromClause, column: str, *conditions: Expression) -> Query:
    """Select a column's classes, its NULLs, the size of its largest class but NULL, and Σ n_j²."""
    value, size = classes(relation, [column], *conditions).c
    nulls = func.sum(case((value.is_not_distinct_from(None), size)))
    largest = func.max(case((value.is_distinct_from(None), size)))
    return _totals((func.count(size), nulls, largest, func.sum(size * size)))


def _totals(aggregates: Iterable[Expression]) -> Query:
    totals = (cast(func.coalesce(aggregate, 0), Double) for aggregate in aggregates)
    return select(*(total.label(f"t{place}") for place, total in enumerate(totals)))
