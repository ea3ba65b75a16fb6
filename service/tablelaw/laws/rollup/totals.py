"""Compares each header with the total of its lines, in SQL."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import mul

from sqlalchemy import and_, func, literal, or_, select

from tablelaw.errors import UsageError
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.evidence import rows_where
from tablelaw.laws.reference.joins import (
    Join,
    all_equal,
    all_filled,
    labelled,
    other_table,
    require_all_rows,
)
from tablelaw.laws.rollup.law import Rollup
from tablelaw.sources.functions.doubles import as_double, is_single_precision
from tablelaw.sources.functions.literals import type_places
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Column, Expression, Query, Snapshot
from tablelaw.sources.row_keys import whole_row

_ERROR_PER_ADDITION = 2e-16


class Totals:
    def __init__(self, law: Rollup, header: Snapshot) -> None:
        self._law, self._header = law, header
        self._lines = lines = other_table(header, law.lines)
        join = Join(lines, law.line_key, header, law.header_key)
        columns = [header.column(law.column), *map(lines.column, law.sum)]
        for column in columns:
            if not column.numeric:
                raise UsageError(
                    f"A total needs numbers, but {column.name!r} is {column.data_type}."
                )
        key, term = labelled(join.child_key), product(lines, law.sum)
        sums = func.sum(term).label("total"), func.sum(func.abs(term)).label("size")
        groups = select(*key, *sums, func.count().label("lines")).group_by(*key).subquery()
        self._joined = header.relation.outerjoin(groups, all_equal(join.parent_key, [*groups.c]))
        self._expected, size, count = (func.coalesce(each, 0) for each in [*groups.c][-3:])
        self._places = type_places(columns[0]) if law.places is None else law.places
        rounding = half_unit(self._places) * (count + 1 if law.rounded == "lines" else 1)
        error = (noise(columns) + count * _ERROR_PER_ADDITION) * size
        excess = func.abs(as_double(header, law.column) - self._expected) - error
        # A file's cell that is no number is NULL but for its text, and breaks the law.
        value = header.relation.c[law.column]
        written = header.as_text(law.column) if columns[0].unreadable_cells else value
        self._compared = all_filled([written, *join.parent_key])
        # Every source takes NaN for the greatest number, so a NaN on either side breaks the law.
        self._broken = and_(self._compared, or_(value.is_(None), excess > rounding))

    def measured(self) -> Measured:
        counts = (func.count().filter(test) for test in (self._broken, self._compared))
        [(violating, compared)] = self._header.rows(select(*counts).select_from(self._joined))
        if violating:
            require_all_rows(self._lines)
        return Measured(self._law, violating, compared)

    def violations(self) -> Query:
        row = whole_row(self._header)
        expected = self._expected.label(unused_name("expected", (each.name for each in row)))
        return select(*row, expected).select_from(self._joined).where(self._broken)

    def first_violations(self, limit: int) -> Sequence[ViolatingRow]:
        name = self._law.column
        rows = rows_where(
            self._header, self._broken, [name], limit, name, self._expected, origin=self._joined
        )
        return [replace(row, expected=self._spelled(float(row.expected or 0))) for row in rows]

    def _spelled(self, total: float) -> str:
        """Leave out the noise of binary arithmetic."""
        return f"{total:.15g}" if self._places is None else f"{total:.{self._places}f}"


def product(lines: Snapshot, factors: Sequence[str]) -> Expression:
    """What one line adds to the total."""
    return reduce(mul, [as_double(lines, name) for name in factors] or [literal(1)])


def half_unit(places: int | None) -> float:
    return 0 if places is None else 0.5 * 10.0**-places


def noise(columns: Sequence[Column]) -> float:
    """The relative error of binary arithmetic on these columns."""
    return 1e-6 if any(map(is_single_precision, columns)) else 1e-13
