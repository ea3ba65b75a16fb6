"""Resolves an audit's settings against a table's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

from tablelaw.audits.tolerance.column_kinds import is_identifier
from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.search.closeness import EQUALITY, Tolerance
from tablelaw.audits.tolerance.settings import AuditSettings, ToleranceSettings
from tablelaw.errors import UsageError
from tablelaw.sources.functions.exact_numbers import TIMES
from tablelaw.sources.protocols import Column, Snapshot

Tolerances = Mapping[str, ToleranceSettings | None]
"""These are the tolerances of single columns. A column with None is compared as a category."""


@dataclass(frozen=True, slots=True)
class AuditPlan:
    """Holds all that the work on a shard needs to know. It pickles, to travel to an executor."""

    settings: AuditSettings
    same: tuple[ColumnEncoding, ...]
    determinants: tuple[ColumnEncoding, ...]
    dependents: tuple[ColumnEncoding, ...]
    key_parts: tuple[str, ...]

    @property
    def encodings(self) -> tuple[ColumnEncoding, ...]:
        return self.same + self.determinants + self.dependents

    def label(self, encoding: ColumnEncoding, role: str = "value") -> str:
        """Return the name that a column has in a shard's rows."""
        return f"{role}_{self.encodings.index(encoding)}"


def plan_audit(snapshot: Snapshot, settings: AuditSettings) -> AuditPlan:
    """Raise a UsageError unless the settings suit the table's columns. No row is read."""
    tolerances = audit_tolerances(snapshot, settings)

    def read(names: tuple[str, ...]) -> tuple[ColumnEncoding, ...]:
        return tuple(encoding_of(snapshot, name, settings.tolerance, tolerances) for name in names)

    dependents = settings.dependent or tuple(
        column.name for column in other_columns(snapshot, settings) if column.numeric
    )
    if not dependents:
        raise UsageError(
            f"The audit {settings.name!r} has nothing to check: {snapshot.info.name} has no other "
            "numeric column. Name a dependent, or cast one with `computed`."
        )
    plan = AuditPlan(
        settings,
        tuple(ColumnEncoding.of(snapshot, name, None) for name in settings.same),
        read(settings.determinant),
        read(dependents),
        tuple(snapshot.row_key),
    )
    compared = {encoding.name for encoding in plan.determinants + plan.dependents}
    for name in settings.tolerances:
        if snapshot.column(name).name not in compared:
            raise UsageError(
                f"The audit {settings.name!r} gives {name!r} a tolerance, but it is neither a "
                "determinant nor a dependent. Add it to one of them or remove its tolerance."
            )
    return plan


def audit_tolerances(snapshot: Snapshot, settings: AuditSettings) -> Tolerances:
    """Return the audit's own tolerances, with None for each identifier that was given none."""
    named = map(snapshot.column, (*settings.determinant, *(settings.dependent or ())))
    numbers = (column for column in named if column.numeric)
    return {column.name: None for column in numbers if is_identifier(column)} | settings.tolerances


def other_columns(snapshot: Snapshot, settings: AuditSettings) -> list[Column]:
    """Return the columns that have no role in the audit, and are neither key nor identifier."""
    taken = {*snapshot.row_key, *settings.determinant, *settings.same}
    return [
        column
        for column in snapshot.info.usable_columns
        if column.name not in taken
        and (column.name in settings.tolerances or not is_identifier(column))
    ]


def encoding_of(
    snapshot: Snapshot, name: str, relative: Decimal, tolerances: Tolerances
) -> ColumnEncoding:
    """Numbers take `relative` unless they have a tolerance of their own. All else must be equal."""
    column = snapshot.column(name)
    given = tolerances.get(name)
    if name in tolerances and (given is None or (given.is_zero and column.kind == "text")):
        return ColumnEncoding.of(snapshot, name, None)
    tolerance = None
    if column.numeric and (given is None or given.within is None):
        if given is not None and given.absolute is not None:
            tolerance = Tolerance(Fraction(given.absolute), relative=False)
        else:
            share = relative if given is None or given.relative is None else given.relative
            tolerance = Tolerance(Fraction(share), relative=True)
    elif column.kind in TIMES and given is None:
        tolerance = EQUALITY
    elif column.kind in TIMES and given is not None and given.within is not None:
        seconds = Fraction(given.within // timedelta(microseconds=1), 10**6)
        tolerance = Tolerance(seconds, relative=False)
    elif given is not None:
        raise UsageError(
            f"The column {name!r} is of type {column.data_type}, which cannot take that tolerance. "
            "Numbers take relative or absolute, dates and times take within, and other types are "
            "compared by equality; a `computed` column can cast them."
        )
    return ColumnEncoding.of(snapshot, name, tolerance)
