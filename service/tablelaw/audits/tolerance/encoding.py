"""Selects a column for an audit, and turns it into an axis without rounding."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Double, cast, func

from tablelaw.audits.tolerance.search.axes import MISSING, Axis
from tablelaw.audits.tolerance.search.closeness import Tolerance
from tablelaw.audits.tolerance.search.decimals import parse_decimals
from tablelaw.compute.arrow import from_arrow
from tablelaw.compute.halo_shards import Dimension
from tablelaw.sources.functions.doubles import double
from tablelaw.sources.functions.exact_numbers import (
    approximate_number,
    fetchable_number,
    is_finite,
    time_scale,
)
from tablelaw.sources.functions.hashes import column_hash
from tablelaw.sources.protocols import Column, Expression, Snapshot

# Missing values get a coordinate far beyond any other.
_FAR_AWAY = 1e260


@dataclass(frozen=True, slots=True)
class ColumnEncoding:
    column: Column
    tolerance: Tolerance | None
    """This is None for a category, which is compared for equality. For times it is in seconds."""
    scale: int = 0
    """A time is fetched as its seconds times `10**scale`."""
    as_written: bool = False
    """The category is compared as text, since its type would merge some of a file's cells."""

    @classmethod
    def of(cls, snapshot: Snapshot, name: str, tolerance: Tolerance | None) -> "ColumnEncoding":
        column = snapshot.column(name)
        as_written = tolerance is None and snapshot.as_written().column(name).kind != column.kind
        return cls(column, tolerance, time_scale(snapshot, column), as_written)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_ranged(self) -> bool:
        """Whether values that differ can be close."""
        return self.tolerance is not None and self.tolerance.amount > 0

    def cell(self, snapshot: Snapshot) -> Expression:
        return snapshot.as_text(self.name) if self.as_written else snapshot.relation.c[self.name]

    def known(self, snapshot: Snapshot) -> Expression:
        """Return the condition that a row has a value that can be compared."""
        if self.as_written:
            return self.cell(snapshot).is_not(None)
        return is_finite(snapshot, self.column)

    def selected(self, snapshot: Snapshot) -> Expression:
        """Return the expression to fetch, from which `axis` is made."""
        if self.tolerance is None:
            return self.cell(snapshot) if self.as_written else snapshot.canonical(self.name)
        return fetchable_number(snapshot, self.column)

    def axis(self, fetched: pa.ChunkedArray) -> Axis:
        if self.tolerance is None:
            return _categories(fetched)
        known = pc.drop_null(fetched).combine_chunks()
        if pa.types.is_float32(known.type):
            known = known.cast(pa.string()).cast(pa.float64())
        if pa.types.is_floating(known.type):
            values, scale = from_arrow(known), 0
        elif pa.types.is_integer(known.type):
            values, scale = from_arrow(known.cast(pa.int64())), 0
        else:
            values, scale = parse_decimals(known)
        axis = Axis.of_numbers(values, scale + self.scale, self.tolerance)
        return axis.spread_over(from_arrow(pc.is_valid(fetched))) if fetched.null_count else axis


def _categories(fetched: pa.ChunkedArray) -> Axis:
    """Ranks follow the values, not the rows, so that every shard orders them alike."""
    encoded = fetched.dictionary_encode(null_encoding="encode").combine_chunks()
    ranks = from_arrow(pc.rank(encoded.dictionary, tiebreaker="first")).astype(np.int32) - 1
    ranks[~from_arrow(pc.is_valid(encoded.dictionary))] = MISSING
    return Axis.of_categories(ranks[from_arrow(encoded.indices)])


def dimensions_of(
    snapshot: Snapshot, encodings: Iterable[ColumnEncoding]
) -> dict[Dimension, Expression]:
    """Return the dimensions along which the rows can be cut, each with its labelled coordinate."""
    dimensions: dict[Dimension, Expression] = {}
    for index, encoding in enumerate(encodings):
        column, label = encoding.column, f"coordinate_{index}"
        if encoding.tolerance is not None:
            # A float may have single precision.
            rounding = 1e-6 if column.kind == "float" else 1e-12
            dimension = Dimension(column.name, label, encoding.tolerance.reach, rounding)
            number = func.coalesce(approximate_number(snapshot, column), double(_FAR_AWAY))
            dimensions[dimension] = number.label(label)
        elif (hashes := column_hash(snapshot, column)) is not None:
            dimensions[Dimension(column.name, label)] = cast(hashes, Double).label(label)
    return dimensions
