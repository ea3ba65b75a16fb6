"""Gives each check of a table an id of its own, and the same one from run to run.

A check takes the id of its subject, so that it keeps its history and mutes when its threshold is
edited. If another check of the table holds that id, in any job, it takes one from its signature.
"""

from collections.abc import Callable, Mapping

from sqlalchemy import Connection, bindparam, select

from tablelaw.findings.identity import Subject, short_digest
from tablelaw.store.tables import checks, targets
from tablelaw.store.types import AnyRow

_CURRENT = (
    select(targets.c.job, *checks.c["signature", "finding_id", "discovery_id"])
    .join_from(targets, checks, checks.c.attempt_id == targets.c.latest_id)
    .where(targets.c.source == bindparam("source"), targets.c.table_name == bindparam("name"))
)


def check_ids(
    connection: Connection,
    source: str,
    table_name: str,
    subjects: Mapping[str, Subject],
    is_replaced: Callable[[AnyRow], bool],
) -> dict[str, str]:
    """Return an id for each signature. The id of a current check that `is_replaced` is free."""
    current = connection.execute(_CURRENT, {"source": source, "name": table_name}).all()
    ids = {row.signature: row.finding_id for row in current if row.signature in subjects}
    taken = {*ids.values(), *(row.finding_id for row in current if not is_replaced(row))}
    for signature, subject in subjects.items():
        if signature not in ids:
            usual = subject.finding_id(source, table_name)
            ids[signature] = short_digest(usual + signature) if usual in taken else usual
            taken.add(ids[signature])
    return ids
