"""Reads the classes of a decision table from its source."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Select, Subquery, func, literal, select

from tablelaw.advice.decisions.batch_codes import CodeReader, ValueReader
from tablelaw.advice.decisions.partitioned.layout import Layout
from tablelaw.advice.decisions.partitioned.parts import OnePart, PartsFactory, StoredParts
from tablelaw.advice.decisions.scales import Scale
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.sql_codes import SqlCodes
from tablelaw.budget import Budget
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.kernels import in_threads
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.partitioning import partitioned
from tablelaw.sources.protocols import Expression, Snapshot

# The heap keeps what a shard's links took, and DuckDB then sorts the rows beside it.
_WILDCARD_SHARE = 0.6
_PROBED_ROWS = 1 << 15
_MOST_CLASSES_FROM_A_CLUSTER = 10_000

PLACE = "\0place"
"""This column of `DecisionTable.rows` numbers the rows from 1, in the order of their keys."""


@dataclass(frozen=True, slots=True)
class DecisionTable:
    """With `wildcard`, the rows whose decision is NULL are set aside."""

    snapshot: Snapshot
    scales: Mapping[str, Scale]
    conditions: tuple[str, ...]
    decision: str | None
    wildcard: bool
    row_count: int
    capacities: Sequence[int]
    """For each number of columns, this is the most classes to work on at once."""
    may_fetch: bool
    """More than a few classes may be read into this process."""
    budget: Budget

    @property
    def columns(self) -> tuple[str, ...]:
        return self.conditions if self.decision is None else (*self.conditions, self.decision)

    def value(self, name: str) -> Expression:
        return self.scales[name].value(self.snapshot)

    def select(self, *values: Expression) -> Select[Any]:
        query = select(*values).select_from(self.snapshot.relation)
        if self.wildcard and self.decision is not None:
            return query.where(self.value(self.decision).is_not(None))
        return query

    def cells(self, names: Sequence[str]) -> Subquery:
        """Select one row for each class of these columns: its values, then its `size`."""
        keys = [self.value(name) for name in names]
        labelled = (key.label(f"v{place}") for place, key in enumerate(keys))
        return self.select(*labelled, func.count().label("size")).group_by(*keys).subquery()

    def parts(self, names: Sequence[str]) -> AbstractContextManager[OnePart | StoredParts]:
        """Read the classes of some columns: into memory if they fit, and else into partitions.

        If a GROUP BY would merge few rows, they are read ungrouped, so a class may occur twice.
        """
        count, capacity = self.row_count, self._capacity_here(len(names))
        as_they_are, guess = self._probe(names)
        if count > capacity and guess <= 2 * capacity:
            as_they_are, count = False, self._count(self._grouped(names, [literal(1)]))
        if count <= capacity:
            fields = self._fields(names, grouped=not as_they_are)
            rows = self.select(*fields, literal(1).label("size"))
            with suppress(MemoryLimitError):
                classes = self._encoded(
                    names, rows if as_they_are else self._grouped(names, fields)
                )
                return nullcontext(OnePart(classes, self.budget))
        query = self._sql_codes.coded([self.scales[name] for name in names], literal(1))
        if not as_they_are:
            codes = query.subquery().c[:-1]
            query = select(*codes, func.count().label("size")).group_by(*codes)
        return self._stored(names, query, count)

    def rows(self) -> AbstractContextManager[OnePart | StoredParts]:
        """Read each row as a class of its own, with its `PLACE`."""
        names, one = self.columns, literal(1).label("size")
        if self.row_count <= self._capacity_here(len(names) + 1):
            fields = self._fields(names, grouped=False)
            query = self.select(*fields, one).order_by(*self.snapshot.row_key.values())
            with suppress(MemoryLimitError):
                rows = self._encoded(names, query)
                places = np.arange(1, len(rows) + 1)
                return nullcontext(OnePart(rows.with_column(PLACE, places), self.budget))
        query = self._sql_codes.coded([self.scales[name] for name in names], self.place, one)
        return self._stored((*names, PLACE), query, self.row_count)

    @property
    def place(self) -> Expression:
        return func.row_number().over(order_by=[*self.snapshot.row_key.values()])

    @property
    def _sql_codes(self) -> SqlCodes:
        return SqlCodes(self.snapshot, self.select)

    def _capacity_here(self, width: int) -> int:
        capacity = self.capacities[width]
        return capacity if self.may_fetch else min(capacity, _MOST_CLASSES_FROM_A_CLUSTER)

    def _stored(
        self, names: Sequence[str], query: Select[Any], most_classes: int
    ) -> AbstractContextManager[StoredParts]:
        capacity = math.ceil(
            self.capacities[len(names)] * (_WILDCARD_SHARE if self.wildcard else 1)
        )
        layout = Layout.of(names, self.wildcard, capacity, most_classes)
        rows = partitioned(
            self.snapshot, query, layout.distribute_rows, self.budget, partitions=layout.partitions
        )
        return PartsFactory(self._labels, self._capacity_here(len(names)), self.budget).merged(
            rows, layout
        )

    def _labels(self, column: str, codes: Sequence[int]) -> list[str | None]:
        return self._sql_codes.labels(self.scales[column], codes)

    def _grouped(self, names: Sequence[str], fields: Sequence[Expression]) -> Select[Any]:
        return self.select(*fields, func.count().label("size")).group_by(*map(self.value, names))

    def _fields(self, names: Sequence[str], *, grouped: bool) -> list[Expression]:
        """Select each column's code, or else its canonical value and, if that differs, its text."""
        snapshot = self.snapshot
        fields: list[Expression] = []
        for place, name in enumerate(names):
            scale, value = self.scales[name], self.value(name)
            if scale.numbered:
                fields.append(scale.code(snapshot).label(f"value{place}"))
                continue
            canonical = snapshot.canonical(name)
            fields.append(canonical.label(f"value{place}"))
            if canonical is not value or scale.column.kind not in ("integer", "text"):
                text = scale.group_text(snapshot) if grouped else scale.text(snapshot, value)
                fields.append(text.label(f"text{place}"))
        return fields

    def _probe(self, names: Sequence[str]) -> tuple[bool, int]:
        """Return whether the first rows mostly differ, and a low estimate of the classes."""
        if self.row_count <= 4 * _PROBED_ROWS:
            return False, 0
        values = (self.value(name).label(f"v{place}") for place, name in enumerate(names))
        distinct = self._count(
            select(self.select(*values).limit(_PROBED_ROWS).subquery()).distinct()
        )
        repeats = _PROBED_ROWS - distinct
        return distinct > repeats, distinct**2 // (2 * repeats + 1)

    def _count(self, query: Select[Any]) -> int:
        return int(self.snapshot.rows(select(func.count()).select_from(query.subquery()))[0][0])

    def _encoded(self, names: Sequence[str], query: Select[Any]) -> Classes:
        scales = (self.scales[name] for name in names)
        readers = [
            CodeReader(s) if s.numbered else ValueReader(s, s.has_synonyms(self.snapshot))
            for s in scales
        ]
        sizes = [np.empty(0, np.int64)]

        def add(batch: pa.RecordBatch, place: int) -> None:
            value, text = f"value{place}", f"text{place}"
            readers[place].add(batch[value], batch[text if text in batch.schema.names else value])

        with closing(self.snapshot.batches(query)) as batches:
            for batch in batches:
                self.budget.require_memory(batch.nbytes)
                in_threads(partial(add, batch), range(len(names)), self.budget)
                sizes.append(from_arrow(batch["size"].cast(pa.int64())).copy())
        columns = in_threads(lambda reader: reader.values(), readers, self.budget)
        return Classes(dict(zip(names, columns, strict=True)), np.concatenate(sizes), self.wildcard)
