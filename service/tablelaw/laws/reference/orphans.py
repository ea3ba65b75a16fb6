"""Counts and lists the rows whose parent is missing."""

from collections.abc import Sequence

from sqlalchemy import and_, exists, func, literal, select

from tablelaw.errors import SourceError
from tablelaw.findings.laws import Cells, Measured, ViolatingRow
from tablelaw.laws.evidence import rows_where
from tablelaw.laws.protocols import Law
from tablelaw.laws.reference.joins import Join, all_equal, all_filled, labelled
from tablelaw.sources.functions.foreign_keys import foreign_keys
from tablelaw.sources.protocols import Expression, Query
from tablelaw.sources.row_keys import whole_row


def count_orphans(law: Law, join: Join) -> Measured:
    """Both sides are grouped first, so that a key that the parent repeats counts once."""
    own, its = labelled(join.child_key), labelled(join.parent_key)
    rows = func.count().label("row_count")
    children = select(*own, rows).where(all_filled(join.child_key)).group_by(*own).subquery()
    parents = select(*its, rows).group_by(*its).subquery()
    matched = all_equal([*children.c][:-1], [*parents.c][:-1])
    missing, size = parents.c.row_count.is_(None), children.c.row_count
    query = select(func.sum(size).filter(missing), func.sum(size), func.count().filter(missing))
    [totals] = join.child.rows(query.select_from(children.outerjoin(parents, matched)))
    orphan_rows, compared_rows, missing_keys = (int(total or 0) for total in totals)
    if orphan_rows and join.parent.info.filtered:
        raise SourceError(
            f"Row security hides rows of {join.parent.info.name}, so orphans cannot be told from "
            "rows whose parent is hidden. Let the role read all of that table."
        )
    foreign_key = (
        join.parent.info.name,
        frozenset(zip(join.columns, join.referenced, strict=True)),
    )
    declared = foreign_key in (
        (key.table, frozenset(zip(key.columns, key.referenced, strict=True)))
        for key in foreign_keys(join.child)
    )
    return Measured(law, orphan_rows, compared_rows, declared, {"missing_keys": missing_keys})


def orphans_query(join: Join) -> Query:
    order = *_commonest_first(join), *join.child.row_key.values()
    return select(*whole_row(join.child)).where(_is_orphan(join)).order_by(*order)


def first_orphans(join: Join, limit: int) -> Sequence[ViolatingRow]:
    blamed = join.columns[0] if len(join.columns) == 1 else None
    return rows_where(
        join.child, _is_orphan(join), join.columns, limit, blamed, order=_commonest_first(join)
    )


def missing_keys(join: Join, limit: int) -> list[tuple[Cells, int]]:
    own = [join.child.relation.c[name] for name in join.columns]
    query = select(func.count(), *labelled([*map(join.child.as_text, join.columns)]))
    query = query.where(_is_orphan(join)).group_by(*own).order_by(func.count().desc(), *own)
    return [
        (dict(zip(join.columns, key, strict=True)), rows)
        for rows, *key in join.child.rows(query.limit(limit))
    ]


def _is_orphan(join: Join) -> Expression:
    parents = select(literal(1)).where(all_equal(join.parent_key, join.child_key))
    return and_(all_filled(join.child_key), ~exists(parents))


def _commonest_first(join: Join) -> list[Expression]:
    return [func.count().over(partition_by=join.child_key).desc(), *join.child_key]
