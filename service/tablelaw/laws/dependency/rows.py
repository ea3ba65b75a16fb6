"""Count, list and show the rows that break a dependency or a key.

They are the fewest rows whose removal makes it hold: for a dependency those that differ from the
commonest value of their class, for a key all but the first of their class.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Subquery, case, func, literal, not_, null, or_, select

from tablelaw.compute.pushdown.queries import class_profiles
from tablelaw.findings.evidence import WitnessedRow
from tablelaw.findings.identity import Nulls, Subject
from tablelaw.laws.dependency.classes import (
    compared,
    has_value,
    impure_classes,
    repeated_classes,
    rows_of,
)
from tablelaw.sources.protocols import Expression, Query, Snapshot


class _Shown(NamedTuple):
    """What to select of each row, and then of its witness."""

    own: Sequence[Expression]
    of_witness: Sequence[Expression] = ()


def count_violations(snapshot: Snapshot, subject: Subject, nulls: Nulls) -> tuple[int, int]:
    """Return the number of violating rows, and of compared rows."""
    snapshot = snapshot.as_written()
    conditions = compared(snapshot, subject, nulls)
    classes = class_profiles(snapshot.relation, subject.columns, subject.dependent, *conditions)
    [sums] = snapshot.rows(select(func.sum(classes.c.size), func.sum(classes.c.majority)))
    rows, staying = (int(total or 0) for total in sums)
    return rows - staying, rows


def violating_rows_query(snapshot: Snapshot, subject: Subject, nulls: Nulls) -> Query:
    """Every violating row, with its name and all its columns, in no particular order."""
    snapshot = snapshot.as_written()
    readable = (c.name for c in snapshot.info.usable_columns)
    shown = {**snapshot.row_key, **{name: snapshot.relation.c[name] for name in readable}}
    if subject.dependent is None:
        repeated = _repeated_rows(snapshot, subject, nulls, _Shown([*shown.values()]))
        members = repeated.subquery("members")
        named = (value.label(name) for name, value in zip(shown, members.c, strict=False))
        return select(*named).where(members.c.violates > 0)
    classes = impure_classes(snapshot, subject, nulls)
    agrees = has_value(snapshot, subject.dependent, classes.c.expected, nulls)
    return (
        select(*(value.label(name) for name, value in shown.items()))
        .add_columns(classes.c.expected.label(f"expected {subject.dependent}"))
        .select_from(rows_of(snapshot, subject, nulls, classes))
        .where(*compared(snapshot, subject, nulls), not_(agrees))
    )


def first_violations(
    snapshot: Snapshot,
    subject: Subject,
    nulls: Nulls,
    limit: int,
) -> list[WitnessedRow]:
    """The first violating rows by name, each with its values and a witness."""
    snapshot = snapshot.as_written()
    columns, parts = subject.all_columns, snapshot.row_key
    own = [*parts.values(), *(snapshot.relation.c[name] for name in columns)]
    shown = _Shown(own, of_witness=own[: len(parts)])
    if subject.dependent is None:
        members = _repeated_rows(snapshot, subject, nulls, shown).subquery("members").c
        expected: Expression = null()
    else:
        members = _differing_rows(snapshot, subject, nulls, shown).subquery("members").c
        expected = snapshot.as_text(subject.dependent, members.expected)
    row, witness = [*members][: len(own)], [*members][len(own) :][: len(shown.of_witness)]
    values = [*map(snapshot.as_text, columns, row[-len(columns) :])]
    fetched = snapshot.rows(
        select(members.size, members.majority, expected, *values)
        .add_columns(*map(snapshot.row_key_part, parts, row))
        .add_columns(*map(snapshot.row_key_part, parts, witness))
        .where(members.violates > 0)
        .order_by(*(row[: len(parts)] or values))
        .limit(limit)
    )
    return list(_witnessed(fetched, tuple(parts), columns))


def _witnessed(
    fetched: Iterable[tuple[Any, ...]],
    parts: tuple[str, ...],
    columns: tuple[str, ...],
) -> Iterator[WitnessedRow]:
    texts: dict[str, str] = {}
    for size, majority, *cells in fetched:
        # Texts recur, and may be long, so each is held once.
        rest = (texts.setdefault(cell, cell) if isinstance(cell, str) else cell for cell in cells)
        yield WitnessedRow(
            expected=next(rest),
            columns=columns,
            cells=tuple(islice(rest, len(columns))),
            key_parts=parts,
            row=tuple(islice(rest, len(parts))),
            witness=tuple(islice(rest, len(parts))),
            class_rows=int(size),
            majority_rows=int(majority),
        )


def _repeated_rows(snapshot: Snapshot, subject: Subject, nulls: Nulls, shown: _Shown) -> Query:
    mark = _witness_mark(snapshot) if _needs_only_mark(snapshot, shown) else None
    classes = repeated_classes(snapshot, subject, nulls, mark)
    key = [snapshot.relation.c[name] for name in subject.columns]
    order = [*snapshot.row_key.values()] or key
    violates = (
        func.row_number().over(partition_by=key, order_by=order) - 1
        if mark is None
        else case((mark.is_not_distinct_from(classes.c.mark), 0), else_=1)
    )
    return (
        _members(snapshot, subject, shown, classes, order)
        .add_columns(classes.c.size, literal(1).label("majority"), violates.label("violates"))
        .select_from(rows_of(snapshot, subject, nulls, classes))
    )


def _differing_rows(
    snapshot: Snapshot,
    subject: Subject,
    nulls: Nulls,
    shown: _Shown,
) -> Query:
    """The violating rows, and the few others among which their witnesses are chosen."""
    mark = _witness_mark(snapshot)
    classes = impure_classes(snapshot, subject, nulls, mark)
    agrees = has_value(snapshot, subject.all_columns[-1], classes.c.expected, nulls)
    violates = case((agrees, 0), else_=1)
    marked = [] if mark is None else [mark.is_not_distinct_from(classes.c.mark)]
    return (
        _members(snapshot, subject, shown, classes, [violates, *snapshot.row_key.values()])
        .add_columns(classes.c.size, classes.c.majority, classes.c.expected)
        .add_columns(violates.label("violates"))
        .select_from(rows_of(snapshot, subject, nulls, classes))
        .where(*compared(snapshot, subject, nulls), or_(not_(agrees), *marked))
    )


def _members(
    snapshot: Snapshot,
    subject: Subject,
    shown: _Shown,
    classes: Subquery,
    order: Sequence[Expression],
) -> Query:
    """The witness is the first row of its class in this order."""
    determinant = [snapshot.relation.c[name] for name in subject.columns]
    first: Sequence[Expression] = [
        func.first_value(value).over(partition_by=determinant, order_by=order)
        for value in shown.of_witness
    ]
    if _needs_only_mark(snapshot, shown):
        first = [classes.c.mark]
    return select(*(value.label(f"c{at}") for at, value in enumerate([*shown.own, *first])))


def _needs_only_mark(snapshot: Snapshot, shown: _Shown) -> bool:
    """Whether the mark is all that is shown of a witness, which spares a sort of the violations."""
    return len(shown.of_witness) == 1 and shown.of_witness[0] is _witness_mark(snapshot)


def _witness_mark(snapshot: Snapshot) -> Expression | None:
    """The last part of a row's name, in a type that has min(). Few rows of a class share it."""
    if not snapshot.row_key:
        return None
    name = [*snapshot.row_key][-1]
    if any(c.name == name and c.kind == "other" for c in snapshot.info.columns):
        return snapshot.as_text(name)
    return snapshot.row_key[name]
