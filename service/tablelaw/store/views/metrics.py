"""Views of the watch's metrics."""

from sqlalchemy import func, select

from tablelaw.store import tables as t
from tablelaw.store.views.building import (
    Query,
    attempt_at,
    columns_of,
    defines_view,
    history,
    muted,
)

_NAMES = (
    "finding_id label metric column_name scope period value expected_low expected_high unusual"
    " detail"
)


@defines_view
def current_metrics() -> Query:
    """Each metric of each table, as the newest run judged it."""
    columns = *columns_of(t.metrics, _NAMES), muted(t.metrics)
    return attempt_at(t.targets.c.latest_id, *columns).join(t.metrics).where(t.metrics.c.is_current)


@defines_view
def metric_history() -> Query:
    """Each metric in each period, as the last run to judge that period found it."""
    place = *t.targets.c["job", "table_name"], *t.metrics.c["finding_id", "scope", "period"]
    age = func.row_number().over(partition_by=place, order_by=t.attempts.c.attempt_id.desc())
    judged = history(t.metrics, _NAMES, age.label("age")).subquery("judged")
    return select(*list(judged.c)[:-1]).where(judged.c.age == 1)
