"""Matches columns of two tables in one snapshot."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import and_

from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.patterns import is_pattern, matching_tables, no_match_error, parse_table_name
from tablelaw.sources.protocols import Column, Expression, Snapshot


def other_table(snapshot: Snapshot, name: str) -> Snapshot:
    """Open the table that a law names."""
    if is_pattern(name):
        raise UsageError(f"A rule must name one table, but {name!r} is a pattern.")
    if (table := parse_table_name(name)).schema and snapshot.info.name.schema:
        # Listing the catalog for each law would take time by the square of the tables.
        with suppress(SourceError):
            return snapshot.other(table)
    available = snapshot.tables()
    if not (found := matching_tables(name, available)):
        raise no_match_error(name, available)
    try:
        return snapshot.other(found[0])
    except SourceError as error:
        raise SourceError(f"Cannot read {found[0]}: {error}", transient=error.transient) from None


class Join:
    """Columns whose types cannot be compared, such as a number and a code, are compared as text."""

    def __init__(
        self, child: Snapshot, columns: Sequence[str], parent: Snapshot, referenced: Sequence[str]
    ) -> None:
        self.child, self.columns, self.parent, self.referenced = child, columns, parent, referenced
        self.child_key: list[Expression] = []
        self.parent_key: list[Expression] = []
        for own, its in zip(columns, referenced, strict=True):
            alike = _comparable(child.column(own), parent.column(its))
            self.child_key.append(child.relation.c[own] if alike else child.as_text(own))
            self.parent_key.append(parent.relation.c[its] if alike else parent.as_text(its))


def require_all_rows(other: Snapshot) -> None:
    """Call it before a row is blamed for what another table lacks."""
    if other.info.filtered:
        raise SourceError(
            f"Row security hides rows of {other.info.name}, so they cannot be told from missing "
            "ones. Let the role read all of that table."
        )


def all_filled(key: Sequence[Expression]) -> Expression:
    return and_(*(part.is_not(None) for part in key))


def all_equal(left: Sequence[Expression], right: Sequence[Expression]) -> Expression:
    return and_(*(one == other for one, other in zip(left, right, strict=False)))


def labelled(key: Sequence[Expression]) -> list[Expression]:
    return [part.label(f"part_{at}") for at, part in enumerate(key)]


def _comparable(one: Column, other: Column) -> bool:
    if one.unreadable_cells or other.unreadable_cells:
        # Only the text of a file's column has the cells that its type cannot hold.
        return False
    if "other" in (one.kind, other.kind):
        return one.data_type == other.data_type
    kinds = {one.kind, other.kind}
    return len(kinds) == 1 or (one.numeric and other.numeric) or kinds == {"date", "timestamp"}
