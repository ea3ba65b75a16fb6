"""Lets the source number a column's values, as `ValueReader` does where they fit into memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Select, Subquery, cast, func, select

from tablelaw.advice.decisions.scales import Scale
from tablelaw.advice.decisions.search.classes import NULL
from tablelaw.laws.dependency.classes import has_value
from tablelaw.sources.functions.byte_order import bytewise
from tablelaw.sources.protocols import Expression, Snapshot


@dataclass(frozen=True, slots=True)
class SqlCodes:
    snapshot: Snapshot
    select: Callable[..., Select[Any]]
    """Selects from the rows that count."""

    def coded(self, scales: Sequence[Scale], *more: Expression) -> Select[Any]:
        """Select each row's codes, and then more values."""
        snapshot, rows, codes = self.snapshot, self.snapshot.relation, []
        for scale in scales:
            if scale.numbered:
                codes.append(scale.code(snapshot))
                continue
            value, code, _ = (dictionary := self._dictionary(scale)).c
            rows = rows.outerjoin(
                dictionary, has_value(snapshot, scale.column.name, value, "ignore")
            )
            codes.append(func.coalesce(code, NULL))
        labelled = (each.label(f"c{place}") for place, each in enumerate((*codes, *more)))
        return self.select(*labelled).select_from(rows)

    def labels(self, scale: Scale, codes: Sequence[int]) -> list[str | None]:
        if scale.numbered:
            return [scale.label(code) for code in codes]
        _, code, text = self._dictionary(scale).c
        query = select(code, text).where(code.in_(sorted({*map(int, codes)})))
        texts = dict(self.snapshot.rows(query))
        return [texts.get(code) for code in codes]

    def _dictionary(self, scale: Scale) -> Subquery:
        """Select each known `value` with its `code` and `text`.

        All but numbers are ordered by text.
        """
        snapshot, column = self.snapshot, scale.value(self.snapshot)
        known = self.select(column.label("value"), scale.group_text(snapshot).label("text"))
        value, text = known.where(column.is_distinct_from(None)).group_by(column).subquery().c
        order = [value] if scale.column.numeric else [bytewise(snapshot.dialect, text), value]
        code = cast(func.row_number().over(order_by=order), BigInteger)
        return select(value, code.label("code"), text).subquery()
