"""What a run needs to know of the runs before it."""

from decimal import Decimal

from sqlalchemy import Connection, select

from tablelaw.findings.dependencies import Tracked
from tablelaw.findings.evidence import Rule
from tablelaw.findings.history import Memory
from tablelaw.findings.identity import Subject
from tablelaw.store.connection import Store
from tablelaw.store.discoveries import watched_in
from tablelaw.store.tables import acceptances, attempts, targets


def recall(store: Store, job: str, source: str, table_name: str) -> Memory:
    place = {"source": source, "table_name": table_name}
    with store.reading() as connection:
        accepted = connection.execute(
            select(acceptances).filter_by(**place).order_by(acceptances.c.finding_id)
        )
        rules = [
            Rule(
                Subject("rule", tuple(row.columns), row.dependent),
                Decimal(row.max_error),
                row.nulls,
            )
            for row in accepted
        ]
        published_id = connection.scalar(select(targets.c.published_id).filter_by(job=job, **place))
        watched = watched_in(connection, published_id)
    return Memory(rules, [Tracked(found.subject, found.nulls) for found in watched.values()])


def known_tables(store: Store, job: str, source: str) -> list[str]:
    """The tables that the job has had from this source, and has not retired."""
    with store.reading() as connection:
        return [name for its_source, name in tables_of(connection, job) if its_source == source]


def tables_of(connection: Connection, job: str) -> list[tuple[str, str]]:
    """The source and the name of each table that a job is known to have.

    One that is missing counts for as long as that is a failure, and is retired by a skip.
    """
    retired = attempts.c.missing & (attempts.c.status == "skipped")
    query = (
        select(targets.c.source, targets.c.table_name)
        .join(attempts, attempts.c.attempt_id == targets.c.latest_id)
        .where(targets.c.job == job, ~retired)
        .order_by(targets.c.table_name)
    )
    return [(source, name) for source, name in connection.execute(query)]
