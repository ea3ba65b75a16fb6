"""Publishing a table's result: one transaction, so readers see the old result or the new."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import Connection, select, update

from tablelaw.errors import StoppedError
from tablelaw.findings.history import Change, Published
from tablelaw.findings.tables import TableResult
from tablelaw.store import muting
from tablelaw.store.advice import store_advice
from tablelaw.store.attempts import Attempt
from tablelaw.store.checks import store_checks
from tablelaw.store.connection import Store
from tablelaw.store.discoveries import store_discoveries, watched_in
from tablelaw.store.inserts import insert_all, insert_if_absent, insert_one
from tablelaw.store.profiles import column_changes, status_changes, store_profile
from tablelaw.store.recall import tables_of
from tablelaw.store.tables import WHOLE_FINDING, attempts, change_log, mutes, runs, targets
from tablelaw.store.types import AnyRow, now


@dataclass(frozen=True, slots=True)
class _Head:
    """An attempt that a target points at."""

    attempt_id: int | None = None
    status: str | None = None
    missing: bool = False
    run_date: date = date.min

    def yields_to(self, run_date: date, live: bool) -> bool:
        """The later day wins. But a mistyped day, far ahead, must not hold off the nightly runs."""
        is_ahead = self.run_date > now().date() + timedelta(days=1)
        return run_date >= self.run_date or (live and is_ahead)


def plan_run(store: Store, run_id: int, source: str, table_names: Sequence[str]) -> None:
    """Note which tables the run means to read."""
    with store.writing() as connection:
        plan = update(runs).values(source=source, planned=list(table_names))
        connection.execute(plan.where(runs.c.run_id == run_id))


def publish(
    store: Store, run_id: int, result: TableResult, *, keep_values: bool, live: bool = False
) -> Published:
    """Store a result. A backfill joins the history, but replaces nothing of a later day.

    A `live` run took its day from the clock or a schedule, not from a person.
    """
    with store.writing() as connection:
        # The lock keeps the run from being declared dead between this test and the commit.
        query = select(runs).filter_by(run_id=run_id).with_for_update(read=True, key_share=True)
        run = connection.execute(query).one()
        if run.status != "running":
            raise StoppedError(f"Run {run_id} was marked {run.status}, so it publishes no more.")
        return _publish(connection, run, result, keep_values=keep_values, live=live)


def fail_unreached(connection: Connection, run_id: int, reason: str) -> None:
    """Record as failed the tables that a run ended without reading, lest they look checked."""
    run = connection.execute(select(runs).where(runs.c.run_id == run_id).with_for_update()).one()
    if run.planned is None:
        planned = tables_of(connection, run.job)
    else:
        planned = [(run.source, name) for name in run.planned]
    # A run may be found dead only after a later one has read its tables.
    reached = (
        select(targets.c.source, targets.c.table_name)
        .join_from(targets, attempts)
        .join(runs)
        .where(runs.c.job == run.job, runs.c.run_id >= run_id, runs.c.run_date >= run.run_date)
    )
    done = {(source, name) for source, name in connection.execute(reached)}
    for source, name in planned:
        if (source, name) not in done:
            _publish(connection, run, TableResult(source, name, "failed", reason))


def _publish(
    connection: Connection,
    run: AnyRow,
    result: TableResult,
    *,
    keep_values: bool = False,
    live: bool = False,
) -> Published:
    place = {"job": run.job, "source": result.source, "table_name": result.table_name}
    insert_if_absent(connection, targets, **place)
    target = connection.execute(select(targets).filter_by(**place).with_for_update()).one()
    latest, published = (_head(connection, id_) for id_ in (target.latest_id, target.published_id))
    first = published.attempt_id is None
    ids, moment = {"run_id": run.run_id, "target_id": target.target_id}, now()
    id_ = insert_one(connection, attempts, result, **ids, finished_at=moment, first_result=first)
    attempt = Attempt(connection, id_, result, moment, keep_values)
    moves: dict[str, object] = {}
    changes: list[Change] = []

    verdicts, news = store_checks(attempt, latest.attempt_id)
    if latest.yields_to(run.run_date, live):
        moves["latest_id"] = id_
        changes += status_changes(result, latest.status, latest.missing) + news
    if result.status in ("ok", "partial") or result.missing:
        # The backfill of a failed night may be the newest result without being the newest attempt.
        is_newest = published.yields_to(run.run_date, live) and (first or not result.starved)
        news = _store_findings(attempt, published.attempt_id if is_newest else None)
        if is_newest:
            moves["published_id"] = id_
            changes += news
    if moves and result.status in ("ok", "partial", "empty"):
        moves["last_success_at"] = moment
    if moves:
        connection.execute(update(targets).filter_by(target_id=target.target_id).values(moves))
    insert_all(connection, change_log, changes, {"attempt_id": id_})
    return Published(result.table_name, verdicts, _unmuted(connection, result, changes), first)


def _store_findings(attempt: Attempt, previous_id: int | None) -> list[Change]:
    """Store all but the checks, and say how it differs from an earlier result."""
    store_profile(attempt)
    store_advice(attempt)
    watched = watched_in(attempt.connection, previous_id)
    return [*column_changes(attempt, previous_id), *store_discoveries(attempt, watched)]


def _head(connection: Connection, attempt_id: int | None) -> _Head:
    if attempt_id is None:
        return _Head()
    query = select(attempts.c.attempt_id, attempts.c.status, attempts.c.missing, runs.c.run_date)
    query = query.join_from(attempts, runs).where(attempts.c.attempt_id == attempt_id)
    return _Head(*connection.execute(query).one())


def _unmuted(connection: Connection, result: TableResult, changes: list[Change]) -> list[Change]:
    if not changes:
        return changes
    query = select(mutes.c.finding_id).where(muting.in_force)
    query = query.filter_by(fingerprint=WHOLE_FINDING, table_name=result.table_name)
    muted = set(connection.scalars(query))
    return [change for change in changes if change.finding_id not in muted]
