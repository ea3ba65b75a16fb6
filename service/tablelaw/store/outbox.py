"""The news of runs that no alert has reported yet.

It waits in the store, so that neither a crash nor a webhook's outage loses it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, or_, select, update

from tablelaw.store.connection import Store
from tablelaw.store.slots import LEASE_SECONDS, STORE_CLOCK, UNFINISHED, Run
from tablelaw.store.tables import runs
from tablelaw.store.views import view
from tablelaw.store.views.building import columns_of

MAX_CHANGES = 100
_FIELDS = (
    "run_id source table_name finding_id kind label change error_before error_after detail severity"
)


@dataclass(frozen=True, slots=True)
class News:
    run_ids: Sequence[int]
    newest: Run
    changes: Sequence[Mapping[str, Any]]
    """Up to MAX_CHANGES alerts: the newest run first, and within a run the gravest."""
    change_count: int
    turned: bool
    """The job has stopped or resumed finishing its runs."""


def take_news(store: Store, job: str) -> News | None:
    """Lease the job's unreported runs, so that no other process reports them meanwhile."""
    unreported = (
        runs.c.job == job,
        ~runs.c.alerted,
        runs.c.status != "running",
        or_(runs.c.heartbeat.is_(None), runs.c.heartbeat < STORE_CLOCK - LEASE_SECONDS),
    )
    lease = update(runs).where(*unreported).values(heartbeat=STORE_CLOCK).returning(runs)
    with store.writing() as connection:
        taken = sorted(connection.execute(lease), key=lambda run: run.run_id)
        if not taken:
            return None
        run_ids = [run.run_id for run in taken]
        earlier = select(runs.c.status).where(
            runs.c.job == job, runs.c.run_id < run_ids[0], runs.c.status != "missed"
        )
        status_before = connection.scalar(earlier.order_by(runs.c.run_id.desc()).limit(1))
        turned = (status_before in UNFINISHED) != (taken[-1].status in UNFINISHED)
        return News(run_ids, taken[-1], *_changes(connection, job, run_ids), turned)


def settle_news(store: Store, news: News, *, reported: bool) -> None:
    """Give up the lease. What was not reported goes out with the next alert."""
    with store.writing() as connection:
        settled = update(runs).where(runs.c.run_id.in_(news.run_ids))
        connection.execute(settled.values(alerted=reported, heartbeat=None))


def _changes(
    connection: Connection, job: str, run_ids: Sequence[int]
) -> tuple[list[dict[str, Any]], int]:
    changes = view("changes")
    c = changes.c
    told = (c.job == job, c.run_id.in_(run_ids), ~c.muted, c.severity == "alert")
    query = select(*columns_of(changes, _FIELDS)).where(*told).limit(MAX_CHANGES)
    query = query.order_by(c.run_id.desc(), c.priority, c.table_name, c.label)
    count = connection.execute(select(func.count()).select_from(changes).where(*told)).scalar_one()
    return [dict(row) for row in connection.execute(query).mappings()], count
