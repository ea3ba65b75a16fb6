"""Publishing a table's result: one transaction, so readers see the old result or the new."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from tablelaw.errors import StoppedError
from tablelaw.findings.history import Change, Published
from tablelaw.findings.tables import TableResult
from tablelaw.store import muting
from tablelaw.store.advice import store_advice
from tablelaw.store.attempts import Attempt
from tablelaw.store.checks import store_checks
from tablelaw.store.connection import Store
from tablelaw.store.discoveries import replace_pending, store_discoveries, tracked_in
from tablelaw.store.fingerprints import conceal_mutes
from tablelaw.store.inserts import insert_all, insert_if_absent, insert_one
from tablelaw.store.ledger import store_ledger
from tablelaw.store.metrics import store_metrics
from tablelaw.store.profiles import column_changes, status_changes, store_profile, store_suspects
from tablelaw.store.recall import TARGET, Origin, tables_of
from tablelaw.store.secrets import digest_of
from tablelaw.store.severity import one_alert_per_cause
from tablelaw.store.tables import WHOLE_FINDING, attempts, change_log, mutes, runs, targets
from tablelaw.store.types import AnyRow, now

# Building a statement takes longer than running it, so those that every table needs are built once.
# The lock keeps the run from being declared dead before the commit.
_RUN = (
    select(*runs.c["run_id", "job", "status", "run_date"])
    .filter_by(run_id=bindparam("id"))
    .with_for_update(read=True, key_share=True)
)
_LOCKED_TARGET = TARGET.with_for_update()
_HEAD = (
    select(attempts.c.attempt_id, attempts.c.status, attempts.c.missing, runs.c.run_date)
    .add_columns(attempts.c.recipe)
    .join_from(attempts, runs)
    .where(attempts.c.attempt_id == bindparam("id"))
)
_MUTED = (
    select(mutes.c.finding_id)
    .filter_by(fingerprint=WHOLE_FINDING, table_name=bindparam("name"))
    .where(muting.in_force)
)
_UPDATE_TARGET = update(targets).filter_by(target_id=bindparam("id"))
_UPDATE_ATTEMPT = update(attempts).filter_by(attempt_id=bindparam("id"))


@dataclass(frozen=True, slots=True)
class _Head:
    """An attempt that a target points at."""

    attempt_id: int | None = None
    status: str | None = None
    missing: bool = False
    run_date: date = date.min
    recipe: Mapping[str, Any] = field(default_factory=dict)

    def yields_to(self, result: TableResult, run_date: date, today: date) -> bool:
        """The newest look at the same rows wins, and of the rows of two days, the later.

        A day that has not come yet was mistyped, and must not hold off the nightly runs.
        """
        selects_by_day = (result.recipe or self.recipe).get("selects_by_day", True)
        return not selects_by_day or run_date >= self.run_date or self.run_date > today


def plan_run(store: Store, run_id: int, origin: Origin, table_names: Sequence[str]) -> None:
    """Note which tables the run means to read."""
    with store.writing() as connection:
        digest_of(connection, create=True)
        plan = update(runs).values(**asdict(origin), planned=list(table_names))
        connection.execute(plan.where(runs.c.run_id == run_id))


def publish(
    store: Store, run_id: int, result: TableResult, *, keep_values: bool, today: date = date.max
) -> Published:
    """Store a result. A backfill joins the history, but replaces nothing of a later day."""
    with store.writing() as connection:
        return _publish(connection, _running(connection, run_id), result, keep_values, today)


def publish_between_tables(
    store: Store, run_id: int, published: Published, result: TableResult, *, keep_values: bool
) -> Published:
    """Add to a table's published result its laws of the kinds in `result.discoveries`."""
    with store.writing() as connection:
        _running(connection, run_id)
        id_ = published.attempt_id
        attempt = Attempt(connection, id_, result, now(), keep_values, published.digest)
        store_suspects(attempt)
        changes = replace_pending(attempt, result.discoveries.keys())
        ending = {"id": id_, "status": result.status, "reason": result.reason}
        connection.execute(_UPDATE_ATTEMPT, ending)
        told = changes if published.current else []
        news = _logged(attempt, told, _muted(attempt), published.changes)
        return replace(published, changes=news)


def _running(connection: Connection, run_id: int) -> AnyRow:
    run = connection.execute(_RUN, {"id": run_id}).one()
    if run.status != "running":
        raise StoppedError(f"Run {run_id} was marked {run.status}, so it publishes no more.")
    return run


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
            # The job's time zone is not known here.
            today = now().date() + timedelta(days=1)
            _publish(connection, run, TableResult(source, name, "failed", reason), False, today)


def _publish(
    connection: Connection, run: AnyRow, result: TableResult, keep_values: bool, today: date
) -> Published:
    target = _locked_target(connection, run.job, result)
    published = latest = _head(connection, target.latest_id)
    if target.published_id != target.latest_id:
        published = _head(connection, target.published_id)
    first = published.attempt_id is None
    ids, moment = {"run_id": run.run_id, "target_id": target.target_id}, now()
    id_ = insert_one(connection, attempts, result, **ids, finished_at=moment, first_result=first)
    digest = digest_of(connection, create=True)
    attempt = Attempt(connection, id_, result, moment, keep_values, digest)
    conceal_mutes(connection, result, attempt.digest)
    moves: dict[str, object] = {}
    changes: list[Change] = []

    verdicts, news = store_checks(attempt, run.job, latest.attempt_id)
    if latest.yields_to(result, run.run_date, today):
        moves["latest_id"] = id_
        changes += status_changes(result, latest.status, latest.missing) + news
    changes += store_metrics(attempt, target.target_id, "latest_id" in moves)
    if result.status in ("ok", "partial") or result.missing:
        # The backfill of a failed night may be the newest result without being the newest attempt.
        is_newest = published.yields_to(result, run.run_date, today)
        is_newest &= first or not result.starved
        news = _store_findings(attempt, published.attempt_id if is_newest else None)
        if is_newest:
            moves["published_id"] = id_
            changes += news
    if moves and result.status in ("ok", "partial", "empty"):
        moves["last_success_at"] = moment
    if moves:
        connection.execute(_UPDATE_TARGET, {"id": target.target_id, **moves})
    muted = _muted(attempt)
    news, current = _logged(attempt, changes, muted), "published_id" in moves
    table = result.source, result.table_name
    return Published(*table, id_, verdicts, news, first, current, digest, muted)


def _locked_target(connection: Connection, job: str, result: TableResult) -> AnyRow:
    place = {"job": job, "source": result.source, "table_name": result.table_name}
    if target := connection.execute(_LOCKED_TARGET, place).first():
        return target
    insert_if_absent(connection, targets, **place)
    return connection.execute(_LOCKED_TARGET, place).one()


def _store_findings(attempt: Attempt, previous_id: int | None) -> list[Change]:
    """Store all but the checks, and say how it differs from an earlier result."""
    store_profile(attempt)
    store_advice(attempt)
    tracked = tracked_in(attempt.connection, previous_id)
    return [
        *column_changes(attempt, previous_id),
        *store_discoveries(attempt, tracked),
        *store_ledger(attempt, previous_id),
    ]


def _head(connection: Connection, attempt_id: int | None) -> _Head:
    if attempt_id is None:
        return _Head()
    return _Head(*connection.execute(_HEAD, {"id": attempt_id}).one())


def _muted(attempt: Attempt) -> set[str]:
    return set(attempt.connection.scalars(_MUTED, {"name": attempt.result.table_name}))


def _logged(
    attempt: Attempt, changes: list[Change], muted: Collection[str], earlier: Sequence[Change] = ()
) -> list[Change]:
    """Store the changes, and return those that are not muted."""
    changes = one_alert_per_cause(changes, muted, earlier)
    insert_all(attempt.connection, change_log, changes, {"attempt_id": attempt.attempt_id})
    return [change for change in changes if change.finding_id not in muted] if muted else changes
