"""What a run needs to know of the runs before it."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from tablelaw.findings.history import PreviousRun
from tablelaw.laws.registry import law_from
from tablelaw.store.connection import Store
from tablelaw.store.discoveries import tracked_in
from tablelaw.store.metrics import watch_state
from tablelaw.store.rules import accepted_rule
from tablelaw.store.secrets import digest_of
from tablelaw.store.tables import acceptances, attempts, checks, targets
from tablelaw.store.types import AnyRow
from tablelaw.urls import location

TARGET = select(*targets.c["target_id", "latest_id", "published_id"]).filter_by(
    **{name: bindparam(name) for name in ("job", "source", "table_name")}
)
_ACCEPTED = select(acceptances).filter_by(table_name=bindparam("name")).order_by("finding_id")
_AUDITS = (
    select(checks.c.audit, checks.c.dependent)
    .filter_by(attempt_id=bindparam("id"), kind="audit")
    .order_by(checks.c.check_id)
)


@dataclass(frozen=True, slots=True)
class Origin:
    """A source as a job has it: its name, its URL without a password, and the job's file."""

    source: str
    source_url: str | None = None
    config_path: str | None = None

    def is_source_of(self, row: AnyRow) -> bool:
        """`profile` and a configuration name the same database differently, and names change."""
        if self.source == row.source or not (self.source_url and row.source_url):
            return bool(self.source == row.source)
        return location(self.source_url) == location(row.source_url)


def recall(store: Store, job: str, origin: Origin, table_name: str) -> PreviousRun:
    place = {"job": job, "source": origin.source, "table_name": table_name}
    with store.reading() as connection:
        accepted = connection.execute(_ACCEPTED, {"name": table_name})
        rules = [accepted_rule(row) for row in accepted if origin.is_source_of(row)]
        target = connection.execute(TARGET, place).first()
        if target is None:
            return PreviousRun(rules, digest=digest_of(connection))
        tracked = tracked_in(connection, target.published_id).values()
        laws = [law_from(found.subject.kind, found.law) for found in tracked]
        audited: dict[str, list[str]] = {}
        for name, dependent in connection.execute(_AUDITS, {"id": target.latest_id}):
            audited.setdefault(name, []).append(dependent)
        return PreviousRun(
            rules, laws, audited, digest_of(connection), watch_state(connection, target.target_id)
        )


def known_tables(store: Store, job: str, source: str) -> list[str]:
    """The tables that the job has had from this source, and has not retired."""
    with store.reading() as connection:
        return [name for its_source, name in tables_of(connection, job) if its_source == source]


def tables_with_accepted_rules(store: Store, origin: Origin) -> list[str]:
    query = select(*acceptances.c["table_name", "source", "source_url"]).distinct()
    with store.reading() as connection:
        return sorted({r.table_name for r in connection.execute(query) if origin.is_source_of(r)})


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
