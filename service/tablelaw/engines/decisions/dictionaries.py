"""Lets the source number a column's values, as `ValueReader` does where they fit into memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Select, Subquery, cast, func, select

from tablelaw.analysis.rough.classes import NULL
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.evidence.classes import has_value
from tablelaw.sources.protocols import Expression, Snapshot


@dataclass(frozen=True, slots=True)
class Dictionaries:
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
            value, code = (dictionary := self._dictionary(scale)).c
            rows = rows.outerjoin(
                dictionary, has_value(snapshot, scale.column.name, value, "ignore")
            )
            codes.append(func.coalesce(code, NULL))
        labelled = (each.label(f"c{place}") for place, each in enumerate((*codes, *more)))
        return self.select(*labelled).select_from(rows)

    def labels(self, scale: Scale, codes: Sequence[int]) -> list[str | None]:
        if scale.numbered:
            return [scale.label(code) for code in codes]
        value, code = self._dictionary(scale).c
        query = select(code, scale.text(self.snapshot, value))
        texts = dict(self.snapshot.rows(query.where(code.in_(sorted({*map(int, codes)})))))
        return [texts.get(code) for code in codes]

    def _dictionary(self, scale: Scale) -> Subquery:
        """Each known `value` with its `code`. Numbers are in order, and the rest by their text."""
        snapshot, name = self.snapshot, scale.column.name
        value = snapshot.relation.c[name]
        # Equal values may be spelled apart, and every query must give them the same code.
        spellings = (
            [] if scale.column.numeric else [func.min(self._bytewise(snapshot.as_text(name)))]
        )
        fields = (each.label(f"v{place}") for place, each in enumerate((*spellings, value)))
        known = self.select(*fields).where(value.is_distinct_from(None)).group_by(value).subquery()
        code = cast(func.row_number().over(order_by=[*known.c]), BigInteger)
        return select([*known.c][-1].label("value"), code.label("code")).subquery()

    def _bytewise(self, text: Expression) -> Expression:
        if self.snapshot.dialect == "postgres":
            return text.collate("C")
        return (
            func.encode(text) if self.snapshot.dialect == "duckdb" else func.encode(text, "UTF-8")
        )
