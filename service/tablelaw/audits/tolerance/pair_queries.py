"""Writes SQL that lists every violating pair.

The query is for people to run. It visits pairs one by one, which the audit itself never does.
"""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from operator import lt

from sqlalchemy import CTE, and_, func, or_, select, true

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.plan import audit_tolerances, encoding_of, plan_audit
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.findings.identity import Subject
from tablelaw.sources.functions.exact_numbers import exact_number
from tablelaw.sources.functions.spans import span, span_origin
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Expression, Query, Snapshot

_ENDS = ("from", "to")


def audit_pairs_query(snapshot: Snapshot, settings: AuditSettings, dependent: str) -> Query:
    """Select one row for each violating pair of an audit's dependent."""
    plan = plan_audit(snapshot, settings)
    checked = encoding_of(
        snapshot, dependent, settings.tolerance, audit_tolerances(snapshot, settings)
    )
    known = [encoding.known(snapshot) for encoding in (*plan.determinants, checked)]
    return _pairs_query(snapshot, [*plan.same, *plan.determinants, checked], known)


def dependency_pairs_query(snapshot: Snapshot, subject: Subject, tolerance: Decimal) -> Query:
    """Select one row for each violating pair of a tolerance dependency."""
    encodings = [encoding_of(snapshot, name, tolerance, {}) for name in subject.all_columns]
    return _pairs_query(snapshot, encodings, None)


def _pairs_query(
    snapshot: Snapshot, encodings: Sequence[ColumnEncoding], known: list[Expression] | None
) -> Query:
    """The last column is the dependent. Without `known`, missing values agree with each other."""
    values = {encoding.name: encoding.cell(snapshot) for encoding in encodings}
    shown = {**snapshot.row_key, **values}
    labels = _Labels(shown)
    rows = _with_spans(snapshot, encodings, shown, labels, known or [])
    one, other = rows.alias("one"), rows.alias("other")

    def both(name: str, role: str) -> tuple[Expression, Expression]:
        return one.c[labels.of(name, role)], other.c[labels.of(name, role)]

    def close(encoding: ColumnEncoding) -> Expression:
        if not encoding.is_ranged:
            mine, theirs = both(encoding.name, "class")
            return mine == theirs
        starts, stops = (both(encoding.name, role) for role in _ENDS)
        overlap = and_(starts[0] <= stops[1], starts[1] <= stops[0])
        return or_(overlap, and_(*(s.is_(None) for s in starts))) if known is None else overlap

    *near, agrees = map(close, encodings)
    sides = {"left": one, "right": other}
    output = (side.c[n].label(f"{prefix}_{n}") for prefix, side in sides.items() for n in shown)
    pairs = one.join(other, and_(*near, true()))
    return (
        select(*output).select_from(pairs).where(lt(*both("row", "place")), agrees.is_not(true()))
    )


def _with_spans(
    snapshot: Snapshot,
    encodings: Sequence[ColumnEncoding],
    shown: Mapping[str, Expression],
    labels: "_Labels",
    known: list[Expression],
) -> CTE:
    """Select the rows, each with its number, and with a span or a class for each column."""
    place = func.row_number().over(order_by=list((snapshot.row_key or shown).values()))
    columns = [value.label(name) for name, value in shown.items()]
    columns.append(place.label(labels.of("row", "place")))
    ranged = {
        each.column: each.tolerance for each in encodings if each.tolerance and each.is_ranged
    }
    for each in encodings:
        if each.column in ranged:
            origin = span_origin(snapshot, each.column, ranged[each.column].amount)
            columns.append(origin.label(labels.of(each.name, "exact")))
        else:
            value = exact_number(snapshot, each.column) if each.tolerance else shown[each.name]
            rank = func.dense_rank().over(order_by=value)
            columns.append(rank.label(labels.of(each.name, "class")))
    numbered = select(*columns).where(*known).cte("numbered")
    ends = []
    for column, tolerance in ranged.items():
        origin = numbered.c[labels.of(column.name, "exact")]
        both = span(snapshot, column, origin, tolerance.amount, relative=tolerance.relative)
        ends += [
            end.label(labels.of(column.name, role)) for role, end in zip(_ENDS, both, strict=True)
        ]
    return select(numbered, *ends).cte("spans")


class _Labels:
    """Names the query's helper columns after the table's, without clashing with them."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = list(taken)
        self._given: dict[tuple[str, str], str] = {}

    def of(self, name: str, role: str) -> str:
        if (name, role) not in self._given:
            # Postgres cuts names at 63 bytes.
            stem = name.encode()[:40].decode(errors="ignore")
            taken = [*self._taken, *self._given.values()]
            self._given[name, role] = unused_name(f"{stem}_{role}", taken)
        return self._given[name, role]
