"""What mutes mean, as SQL. The views evaluate it when read, so a mute takes effect at once."""

from sqlalchemy import (
    ColumnElement,
    case,
    exists,
    false,
    func,
    literal,
    or_,
    select,
    true,
)

from tablelaw.store.tables import WHOLE_FINDING, checks, mutes, violations
from tablelaw.store.types import StoreTime

in_force = or_(mutes.c.expires_at.is_(None), mutes.c.expires_at > StoreTime())


def is_muted(
    finding_id: ColumnElement[str], fingerprint: ColumnElement[str] | None = None
) -> ColumnElement[bool]:
    """Is the finding muted as a whole, or, given a fingerprint, is that row of it?"""
    wanted = [literal(WHOLE_FINDING), *([] if fingerprint is None else [fingerprint])]
    return (
        exists()
        .where(mutes.c.finding_id == finding_id, mutes.c.fingerprint.in_(wanted), in_force)
        .correlate_except(mutes)
    )


def triage(finding_id: ColumnElement[str], fingerprint: ColumnElement[str]) -> ColumnElement[str]:
    return case((is_muted(finding_id, fingerprint), "muted"), else_="open")


# One look-up for each row. As a join, stale statistics could make Postgres compare every row with
# every mute.
_row_mute = (
    select(mutes.c.fingerprint)
    .where(mutes.c.finding_id == checks.c.finding_id, in_force)
    .where(mutes.c.fingerprint == violations.c.fingerprint)
    .correlate_except(mutes)
    .scalar_subquery()
)
# Only stored rows can be muted, so those past a cap always stay open.
muted_rows = (
    select(func.count())
    .select_from(violations)
    .where(violations.c.check_id == checks.c.check_id, _row_mute.is_not(None))
    .correlate(checks)
    .scalar_subquery()
)
open_rows = checks.c.violating_rows - muted_rows
passed = case(
    (checks.c.passed.is_(None), checks.c.passed),
    (or_(checks.c.passed, is_muted(checks.c.finding_id)), true()),
    (muted_rows >= checks.c.excess_rows, true()),
    else_=false(),
)
