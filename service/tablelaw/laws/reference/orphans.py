"""Counts and lists the rows whose parent is missing."""

from collections.abc import Sequence

from sqlalchemy import FromClause, func, select, true

from tablelaw.findings.laws import Cells, Measured, ViolatingRow
from tablelaw.laws.evidence import rows_where
from tablelaw.laws.protocols import Law
from tablelaw.laws.reference.joins import Join, all_equal, all_filled, labelled, require_all_rows
from tablelaw.sources.protocols import Expression, Query
from tablelaw.sources.row_keys import whole_row


class Orphans:
    """Both tables are grouped before they are joined, so a repeated parent counts once."""

    def __init__(self, join: Join) -> None:
        self._join, self._child = join, join.child
        own, its = labelled(join.child_key), labelled(join.parent_key)
        rows = func.count().label("row_count")
        children = select(*own, rows).where(all_filled(join.child_key)).group_by(*own).subquery()
        parents = select(*its, rows).group_by(*its).subquery()
        *self._key, self._size = children.c
        self._keys = children.outerjoin(parents, all_equal(self._key, [*parents.c]))
        self._missing = parents.c.row_count.is_(None)

    def measured(self, law: Law) -> Measured:
        size, missing = self._size, self._missing
        query = select(func.sum(size).filter(missing), func.sum(size), func.count().filter(missing))
        [totals] = self._child.rows(query.select_from(self._keys))
        orphan_rows, compared_rows, missing_keys = (int(total or 0) for total in totals)
        if orphan_rows:
            require_all_rows(self._join.parent)
        measures = {"missing_keys": missing_keys}
        if unreadable := max(self._child.column(n).unreadable_cells for n in self._join.columns):
            measures["unreadable_cells"] = unreadable
        return Measured(law, orphan_rows, compared_rows, self._is_declared(), measures)

    def rows(self) -> Query:
        origin, order = self._commonest_first()
        query = select(*whole_row(self._child)).select_from(origin)
        return query.order_by(*order, *self._child.row_key.values())

    def first_rows(self, limit: int) -> Sequence[ViolatingRow]:
        columns, (origin, order) = self._join.columns, self._commonest_first()
        blamed = columns[0] if len(columns) == 1 else None
        return rows_where(self._child, true(), columns, limit, blamed, origin=origin, order=order)

    def missing_keys(self, limit: int) -> list[tuple[Cells, int]]:
        columns = self._join.columns
        texts = (text.label(None) for text in map(self._child.as_text, columns, self._key))
        query = select(self._size, *texts).select_from(self._keys).where(self._missing)
        found = self._child.rows(query.order_by(self._size.desc(), *self._key).limit(limit))
        return [(dict(zip(columns, key, strict=True)), rows) for rows, *key in found]

    def _commonest_first(self) -> tuple[FromClause, list[Expression]]:
        """Return the orphan rows joined to their missing keys, and the order of those keys."""
        query = select(*self._key, self._size).select_from(self._keys).where(self._missing)
        *key, size = (missing := query.subquery()).c
        origin = self._child.relation.join(missing, all_equal(self._join.child_key, key))
        return origin, [size.desc(), *key]

    def _is_declared(self) -> bool:
        join = self._join
        pairs = set(zip(join.columns, join.referenced, strict=True))
        to_parent = (k for k in join.child.info.foreign_keys if k.table == join.parent.info.name)
        return any(pairs == set(zip(k.columns, k.referenced, strict=True)) for k in to_parent)
