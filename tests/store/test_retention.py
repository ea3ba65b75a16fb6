from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from sqlalchemy import func, select

from tablelaw.errors import UsageError
from tablelaw.findings.audits import AuditResult
from tablelaw.store import slots, triage
from tablelaw.store.retention import forget_job, prune
from tablelaw.store.tables import tree_nodes, violations
from tablelaw.store.views import VIEWS
from tests.support.results import TOTAL_VAT, ZIP_CITY, full_table, table, unread

EVERYTHING = timedelta(0)


def current(nights):
    return {name: nights.rows(name) for name in VIEWS if name.startswith("current_")}


def test_pruning_spares_what_is_current_and_what_people_decided(nights):
    nights.publish(full_table())
    signed = triage.Signature("night-shift")
    triage.accept(nights.store, nights.finding(ZIP_CITY), Decimal(0), signed)
    triage.mute_rows(nights.store, nights.finding(TOTAL_VAT), None, signed, None)
    for result in (full_table(), full_table(), unread(), unread()):
        nights.publish(result)
    before = current(nights)

    assert prune(nights.store, timedelta(hours=1)) == (0, 0)
    assert prune(nights.store, EVERYTHING) == (3, 3)

    assert current(nights) == before
    assert sorted(nights.rows("run_history", "run_id")) == [3, 5]
    with nights.store.reading() as connection:
        left = [
            connection.scalar(select(func.count()).select_from(t)) for t in (violations, tree_nodes)
        ]
    assert left == [3, 2]


def test_pruning_spares_the_rows_of_a_check_that_could_not_be_made_since(nights):
    nights.publish(full_table())
    nights.publish(unread())
    nights.publish(table(audits=[AuditResult("costs", ("total",), (), "vat", reason="No time.")]))

    assert prune(nights.store, EVERYTHING) == (1, 1)
    assert nights.rows("current_anomaly_rows", "run_id") == [1]


def test_pruning_spares_the_runs_that_the_scheduler_goes_by(nights):
    def run(day, scheduled=False):
        slot = datetime(2026, 1, day, tzinfo=UTC) if scheduled else None
        claimed = slots.Slot("nightly", date(2026, 1, day), slot)
        return slots.claim(nights.store, claimed, alerting=False, exclusive=False)

    under_way = run(1)
    ended = [run(2, scheduled=True), run(3, scheduled=True), run(4), run(5)]
    for run_id in ended:
        slots.finish(nights.store, run_id, "ok")

    prune(nights.store, EVERYTHING)

    assert sorted(nights.rows("run_history", "run_id")) == [under_way, ended[1], ended[3]]


def test_forgetting_a_job_spares_the_others_and_what_people_decided(nights):
    nights.publish(full_table())
    nights.publish(full_table(), job="old")
    signed = triage.Signature("night-shift")
    triage.accept(nights.store, nights.finding(ZIP_CITY), Decimal(0), signed)
    triage.mute_rows(nights.store, nights.finding(TOTAL_VAT), None, signed, None)
    nights.publish(unread(), job="old")
    before = {name: nights.rows(name) for name in VIEWS}

    assert forget_job(nights.store, "old") == (2, 2)

    for name, rows in before.items():
        decided = name in ("current_mutes", "current_accepted_rules")
        assert nights.rows(name) == [row for row in rows if decided or row["job"] != "old"]
    assert nights.publish(full_table(), job="old").first


def test_a_job_that_is_unknown_or_running_is_not_forgotten(nights):
    nights.publish(table())
    nights.start()

    with pytest.raises(UsageError, match="Did you mean 'nightly'"):
        forget_job(nights.store, "nighly")
    with pytest.raises(UsageError, match="is running"):
        forget_job(nights.store, "nightly")
    assert nights.rows("current_tables", "status") == ["ok"]


@pytest.mark.parametrize("status", ["ok", "check_failed"])
def test_pruning_spares_the_last_run_that_checked_everything(nights, status):
    for ending in ("ok", status, "failed", "failed"):
        slots.finish(nights.store, nights.start(), ending)

    prune(nights.store, EVERYTHING)

    assert sorted(nights.rows("run_history", "run_id", "status")) == [(2, status), (4, "failed")]
