"""Views of runs, tables, changes and triage."""

from sqlalchemy import Double, cast, select

from tablelaw.store import muting
from tablelaw.store import tables as t
from tablelaw.store.views.building import (
    Query,
    attempt_at,
    columns_of,
    defines_view,
    history,
    muted,
    placed,
    published,
)


@defines_view
def run_history() -> Query:
    """Every run of every job."""
    names = "run_id job status reason run_date scheduled_for attempt started_at finished_at"
    return select(*columns_of(t.runs, names))


@defines_view
def current_tables() -> Query:
    """The newest attempt at each table."""
    result = t.attempts.alias("result")
    return attempt_at(
        t.targets.c.latest_id,
        *columns_of(t.attempts, "status reason row_count engine seconds complete_level"),
        *columns_of(t.attempts, "filtered missing finished_at"),
        t.targets.c.last_success_at,
        result.c.run_id.label("published_run_id"),
    ).outerjoin(result, result.c.attempt_id == t.targets.c.published_id)


@defines_view
def table_history() -> Query:
    """Every attempt at a table."""
    counts = columns_of(t.attempts, "status reason row_count engine seconds")
    query = placed(*columns_of(t.runs, "run_date started_at"), *counts)
    return query.join_from(t.targets, t.attempts).join(t.runs)


@defines_view
def current_columns() -> Query:
    """Each table's columns."""
    names = "position column_name=name data_type null_count distinct_count skipped_reason"
    return published(t.column_profiles, names)


@defines_view
def changes() -> Query:
    """What each run found to differ from the run before."""
    return history(
        t.change_log,
        "finding_id kind label change error_before error_after detail",
        muted(t.change_log),
        t.attempts.c.first_result,
        (t.attempts.c.attempt_id == t.targets.c.latest_id).label("latest"),
        *columns_of(t.change_log, "severity priority"),
    )


_TRIAGE = "run_id job source table_name finding_id label"


@defines_view
def current_mutes() -> Query:
    """The mutes in force, with the run in which their author saw the finding."""
    names = f"{_TRIAGE} row_key author reason created_at expires_at"
    return select(*columns_of(t.mutes, names)).where(muting.in_force)


@defines_view
def current_accepted_rules() -> Query:
    """Discoveries accepted as rules. Every job that reads the table checks them."""
    return select(
        *columns_of(t.acceptances, f"{_TRIAGE} discovery_id determinant=columns dependent"),
        cast(t.acceptances.c.max_error, Double).label("max_error"),
        *columns_of(t.acceptances, "nulls author reason created_at kind=law_kind law"),
    )
