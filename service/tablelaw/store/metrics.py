"""Storing a table's metrics, and what the watch needs for its next run."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select

from tablelaw.findings.history import Change, StoredFinding
from tablelaw.findings.identity import Subject
from tablelaw.findings.metrics import Metric
from tablelaw.store.attempts import Attempt
from tablelaw.store.connection import Store
from tablelaw.store.inserts import insert_all
from tablelaw.store.tables import metrics, targets, watch_states
from tablelaw.store.views import view

_NO_STATE: Mapping[str, Any] = {"rows_read": None, "new_categories": {}}
_STATE = select(watch_states.c.state).filter_by(target_id=bindparam("id"))
_DELETE_STATE = delete(watch_states).filter_by(target_id=bindparam("id"))


def store_metrics(attempt: Attempt, target_id: int, is_latest: bool) -> list[Change]:
    """Return a change for each metric that has become unusual, the likeliest cause first."""
    connection, result, watch = attempt.connection, attempt.result, attempt.result.watch
    if watch is None:
        return []
    subjects = {each.label: each.subject for each in watch.metrics}
    ids = {
        name: each.finding_id(result.source, result.table_name) for name, each in subjects.items()
    }
    # Of the periods that one run judged, an unusual one stands for its metric.
    current = {each.label: each for each in (*watch.metrics, *watch.unusual)}
    insert_all(
        connection,
        metrics,
        watch.metrics,
        {"attempt_id": attempt.attempt_id},
        finding_id=(ids[each.label] for each in watch.metrics),
        is_current=(current[each.label] is each for each in watch.metrics),
    )
    if not is_latest:
        return []
    if watch.failure is not None:
        return _failure_once(attempt, target_id, watch.failure)
    if watch.state is not None:
        _save_state(connection, target_id, watch.state)
    return [
        Change(ids[label], "metric", label, "worse", None, None, each.detail, "alert", each.columns)
        for label, each in {each.label: each for each in watch.metrics if each.new}.items()
    ]


def _failure_once(attempt: Attempt, target_id: int, failure: str) -> list[Change]:
    """A watch that has stopped must not pass for one that sees quiet nights."""
    result, state = attempt.result, watch_state(attempt.connection, target_id) or _NO_STATE
    if state.get("failed"):
        return []
    _save_state(attempt.connection, target_id, {**state, "failed": True})
    id_ = Subject("table", ()).finding_id(result.source, result.table_name)
    detail = f"not watched: {failure}"
    return [Change(id_, "table", result.table_name, "broken", detail=detail, severity="alert")]


def _save_state(connection: Connection, target_id: int, state: Mapping[str, Any]) -> None:
    connection.execute(_DELETE_STATE, {"id": target_id})
    insert_all(connection, watch_states, [state], {"target_id": target_id, "state": state})


def watch_state(connection: Connection, target_id: int) -> Mapping[str, Any] | None:
    state: Mapping[str, Any] | None = connection.scalar(_STATE, {"id": target_id})
    return state


def new_categories(store: Store, finding: StoredFinding) -> Sequence[str]:
    """The digests of the values or formats that made a metric unusual in the last run."""
    place = {name: getattr(finding, name) for name in ("job", "source", "table_name")}
    with store.reading() as connection:
        target_id = connection.execute(select(targets.c.target_id).filter_by(**place)).scalar_one()
        state = watch_state(connection, target_id)
    return state["new_categories"].get(finding.subject.label, ()) if state else ()


def latest_periods(store: Store, finding: StoredFinding, count: int) -> Sequence[Metric]:
    """A metric's latest values, the oldest first."""
    history = view("metric_history")
    names = "metric column_name scope period value expected_low expected_high unusual detail"
    query = select(*history.c[*names.split()]).filter_by(job=finding.job)
    query = query.filter_by(finding_id=finding.finding_id, table_name=finding.table_name)
    with store.reading() as connection:
        rows = connection.execute(query.order_by(history.c.period.desc()).limit(count))
        return [Metric(**row) for row in rows.mappings()][::-1]
