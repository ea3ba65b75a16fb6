"""What mutes mean, as SQL. The views evaluate it when read, so a mute takes effect at once."""

import hashlib
from collections.abc import Callable
from secrets import token_hex

from sqlalchemy import (
    ColumnElement,
    Connection,
    case,
    exists,
    false,
    func,
    literal,
    or_,
    select,
    true,
)

from tablelaw.findings.identity import RowKey
from tablelaw.store.inserts import insert_if_absent
from tablelaw.store.tables import WHOLE_FINDING, checks, mutes, offenders, secrets
from tablelaw.store.types import StoreTime, to_json

Seal = Callable[[RowKey, str], str]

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
    .where(mutes.c.fingerprint == offenders.c.fingerprint)
    .correlate_except(mutes)
    .scalar_subquery()
)
# Only stored rows can be muted, so those past a cap always stay open.
muted_rows = (
    select(func.count())
    .select_from(offenders)
    .where(offenders.c.check_id == checks.c.check_id, _row_mute.is_not(None))
    .correlate(checks)
    .scalar_subquery()
)
open_rows = checks.c.offending_rows - muted_rows
passed = case(
    (checks.c.passed.is_(None), checks.c.passed),
    (or_(checks.c.passed, is_muted(checks.c.finding_id)), true()),
    (muted_rows >= checks.c.excess_rows, true()),
    else_=false(),
)


def sealer(connection: Connection) -> Seal:
    """Return the function that turns a row's key and fingerprint into the digest to store.

    A plain digest of a few values would give them away to whoever tried the likely ones.
    """
    insert_if_absent(connection, secrets, name="fingerprints", secret=token_hex(32))
    key = bytes.fromhex(connection.execute(select(secrets.c.secret)).scalar_one())

    def seal(row_key: RowKey, fingerprint: str) -> str:
        message = f"{to_json(row_key)}{fingerprint}".encode()
        return hashlib.blake2b(message, key=key, digest_size=16).hexdigest()

    return seal
