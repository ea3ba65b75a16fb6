"""A year of nightly runs over 200 tables: how quickly do the views answer for one table?

The first and the last night are published as a run would. The nights between are copies of the
first, made in SQL, which is many times quicker. With $TABLELAW_BENCH_AS_RELEASED set, a result
holds only what it holds in the last release's benchmark, so that the two can be compared.
"""

import os
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from sqlalchemy import func, insert, select, true, update

from benchmarks.measure import print_table
from tablelaw.laws.dependency.finder import measured_dependency
from tablelaw.reports.html import write_report
from tablelaw.store import slots, triage
from tablelaw.store.connection import open_store
from tablelaw.store.publishing import publish
from tablelaw.store.retention import prune
from tablelaw.store.tables import metadata, runs
from tablelaw.store.types import now
from tablelaw.store.views import VIEWS, view
from tests.support import postgres
from tests.support.results import TOTAL_VAT, Nights, audit, dependency, full_table

NIGHTS, TABLES = 365, 200
YEAR = timedelta(days=NIGHTS)
NAMES = [f"public.table_{number}" for number in range(TABLES)]
SERIALS = {"attempt_id": "attempts", "check_id": "checks", "decision_id": "decisions"}


def result(name):
    dependencies = [dependency(number, (f"column_{number}",)) for number in range(15)]
    whole = full_table(name)
    laws = {**whole.discoveries, "dependency": [*map(measured_dependency, dependencies)]}
    if os.environ.get("TABLELAW_BENCH_AS_RELEASED"):
        whole = replace(whole, watch=None, ledger=None)
        del laws["reference"]
    return replace(whole, discoveries=laws, audits=[audit(*range(1, 6))])


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def publish_night(nights):
    run_id = nights.start()
    for name in NAMES:
        publish(nights.store, run_id, result(name), keep_values=True)
    slots.finish(nights.store, run_id, "ok")


def copy_first_night(nights):
    for _ in range(NIGHTS - 2):
        slots.finish(nights.store, nights.start(), "ok")
    night = select((runs.c.run_id - 1).label("number")).where(runs.c.run_id > 1).subquery()
    with nights.store.writing() as connection:
        on_postgres = connection.dialect.name == "postgresql"
        if on_postgres:
            connection.exec_driver_sql("SET LOCAL session_replication_role = replica")
        steps = {"run_id": 1} | {
            key: connection.scalar(select(func.max(metadata.tables[table].c[key])))
            for key, table in SERIALS.items()
        }
        for table in metadata.sorted_tables:
            if table.foreign_keys:
                shifted = [
                    column + steps[column.name] * night.c.number if column.name in steps else column
                    for column in table.columns
                ]
                copies = select(*shifted).join_from(night, table, true()).order_by(night.c.number)
                connection.execute(insert(table).from_select(table.columns, copies))
        if on_postgres:
            for key, table in SERIALS.items():
                sequence = func.pg_get_serial_sequence(table, key)
                connection.execute(select(func.setval(sequence, steps[key] * NIGHTS)))
            # As autovacuum would have done in the course of a year.
            connection.exec_driver_sql("ANALYZE")


def read(store, name, table_name):
    query = select(view(name)).filter_by(table_name=table_name)
    with store.reading() as connection:
        rows = connection.execute(query).all()
    assert rows or name == "current_accepted_rules", name


def fill(store):
    """Return the seconds that the last night took to publish."""
    nights = Nights(store)
    publish_night(nights)
    for name in NAMES:
        baseline = triage.Signature("benchmark")
        triage.mute_rows(store, nights.finding(TOTAL_VAT, name), None, baseline, None)
    copy_first_night(nights)
    return timed(publish_night, nights)


def measure(title, url, report):
    with open_store(url) as store:
        publishing = fill(store)
        current = [name for name in VIEWS if name.startswith("current_")]
        worst = {name: max(timed(read, store, name, t) for t in NAMES[::20]) for name in current}
        slowest = max(worst, key=worst.get)
        reporting = timed(write_report, store, report)
        with store.writing() as connection:
            counts = (select(func.count()).select_from(table) for table in metadata.sorted_tables)
            rows = sum(connection.scalar(count) for count in counts)
            connection.execute(update(runs).filter_by(run_id=1).values(started_at=now() - 2 * YEAR))
        return (
            title,
            f"{rows:,}",
            f"{worst[slowest] * 1000:.1f} ms ({slowest})",
            f"{publishing / TABLES * 1000:.0f} ms",
            f"{reporting:.1f} s, {report.stat().st_size / 1e6:.0f} MB",
            f"{timed(prune, store, YEAR):.2f} s",
        )


def measurements():
    with tempfile.TemporaryDirectory() as name:
        report = Path(name) / "report.html"
        yield measure("SQLite", f"sqlite:///{Path(name) / 'store.sqlite'}", report)
        with postgres.local_cluster() as cluster:
            yield measure("Postgres", cluster.url, report)


def main():
    header = ("store", "rows", "slowest view", "publish a table", "report", "prune a night")
    print_table(header, measurements())
