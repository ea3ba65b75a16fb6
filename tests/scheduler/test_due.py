"""The scheduler's decisions, on a real store and a clock that the test sets."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tablelaw.config.jobs import JobSettings
from tablelaw.scheduler.due import MAX_MISSED, due_now
from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tests.support.operations import rows


class Clockwork:
    def __init__(self, store, since, **job):
        self.store, self.since = store, datetime.fromisoformat(since)
        self.job = JobSettings.checked({"source": "shop", "schedule": "30 2 * * *", **job})
        self.scheduled_since = slots.adopt_schedule(store, "nightly", self.job.schedule, self.since)

    def look(self, now, status="ok", transient=False):
        """Run what is due to the given end, and return its slot."""
        history = slots.newest_runs(self.store, "nightly")
        times = {"scheduled_since": self.scheduled_since, "serving_since": self.since, "now": now}
        due = due_now("nightly", self.job, *history, **times)
        if due:
            run_id = slots.claim(self.store, due.slot, alerting=False, missed=due.missed)
            slots.finish(self.store, run_id, status, transient=transient)
        return due and due.slot


@pytest.fixture
def store(tmp_path):
    with open_store(f"sqlite:///{tmp_path}/store.sqlite") as opened:
        yield opened


@pytest.mark.parametrize(
    ("schedule", "timezone", "since"),
    [
        ("30 2 * * *", "Europe/Berlin", "2026-03-27T12:00Z"),
        ("30 2 * * *", "Europe/Berlin", "2026-10-23T12:00Z"),
        ("0 0 * * *", "America/Los_Angeles", "2026-03-07T12:00Z"),
        ("0 0 * * *", "America/Santiago", "2026-09-04T12:00Z"),
    ],
)
def test_each_local_day_gets_one_run_when_the_clocks_change(store, schedule, timezone, since):
    clock = Clockwork(store, since, schedule=schedule, timezone=timezone)

    looks = [clock.look(clock.since + timedelta(minutes=20 * n)) for n in range(3 * 72)]

    days = [clock.since.date() + timedelta(n) for n in (1, 2, 3)]
    assert [slot.run_date for slot in looks if slot] == days


def test_three_days_down_give_one_catch_up_and_a_record_of_the_rest(store):
    clock = Clockwork(store, "2026-05-01T00:00Z", timezone="Europe/Berlin")
    clock.look(datetime(2026, 5, 1, 1, tzinfo=UTC))
    clock.since = back = datetime(2026, 5, 4, 9, tzinfo=UTC)

    assert clock.look(back).scheduled_for == datetime(2026, 5, 4, 0, 30, tzinfo=UTC)
    assert clock.look(back) is None
    assert rows(store, "SELECT run_date, status FROM run_history ORDER BY run_id") == [
        ("2026-05-01", "ok"),
        ("2026-05-02", "missed"),
        ("2026-05-03", "missed"),
        ("2026-05-04", "ok"),
    ]


def test_a_first_slot_that_falls_in_an_outage_is_caught_up(store):
    Clockwork(store, "2026-05-01T17:00Z")
    restarted = Clockwork(store, "2026-05-02T09:00Z")

    assert restarted.look(restarted.since).scheduled_for == datetime(2026, 5, 2, 2, 30, tzinfo=UTC)


def test_a_changed_schedule_owes_nothing_for_the_time_before(store):
    Clockwork(store, "2026-05-01T00:00Z").look(datetime(2026, 5, 1, 3, tzinfo=UTC))
    hourly = Clockwork(store, "2026-05-01T12:10Z", schedule="30 * * * *")

    assert hourly.look(hourly.since) is None
    assert hourly.look(datetime(2026, 5, 1, 12, 30, tzinfo=UTC))
    assert rows(store, "SELECT status FROM run_history") == [("ok",), ("ok",)]


def test_a_long_outage_records_only_the_newest_missed_slots(store):
    clock = Clockwork(store, "2026-05-01T00:00Z", schedule="* * * * *")

    assert clock.look(datetime(2026, 5, 9, tzinfo=UTC)).run_date == date(2026, 5, 9)
    assert rows(store, "SELECT count(*) FROM run_history") == [(MAX_MISSED + 1,)]


@pytest.fixture
def yearly(store):
    """A job whose slot has come, and whose next one is far off."""
    return Clockwork(store, "2020-01-01T00:00Z", schedule=f"0 0 1 {_last_month()} *")


def _last_month():
    return (datetime.now(UTC).month - 2) % 12 + 1


def soon(seconds):
    return datetime.now(UTC) + timedelta(seconds=seconds)


def test_a_passing_fault_is_retried_at_growing_intervals_and_not_for_ever(yearly):
    def attempt(seconds):
        slot = yearly.look(soon(seconds), "failed", transient=True)
        return slot and slot.attempt

    assert [attempt(seconds) for seconds in (0, 5, 30, 30, 60, 9999)] == [1, None, 2, None, 3, None]


@pytest.mark.parametrize(
    ("status", "attempts"),
    [("ok", 1), ("check_failed", 1), ("failed", 1), ("died", 3), ("stopped", 3)],
)
def test_only_an_interrupted_run_is_taken_up_again(yearly, status, attempts):
    looks = [yearly.look(soon(9999), status) for _ in range(5)]

    assert len([slot for slot in looks if slot]) == attempts


def test_a_restart_takes_up_a_stopped_run_however_often(yearly):
    for attempt in range(1, 6):
        yearly.since = soon(1)
        assert yearly.look(soon(1), "stopped").attempt == attempt


@pytest.mark.parametrize(("status", "resumed"), [("died", True), ("stopped", False)])
def test_a_run_started_by_hand_is_taken_up_only_if_it_died(store, status, resumed):
    clock = Clockwork(store, "2026-05-01T12:00Z")
    backfill = slots.Slot("nightly", date(2026, 4, 1))
    slots.finish(store, slots.claim(store, backfill, alerting=False), status)

    again = slots.Slot("nightly", date(2026, 4, 1), attempt=2)
    assert clock.look(clock.since) == (again if resumed else None)
    assert clock.look(clock.since) is None


def test_a_run_once_taken_up_is_seen_through(store):
    clock = Clockwork(store, "2026-05-01T12:00Z")
    backfill = slots.Slot("nightly", date(2026, 4, 1))
    slots.finish(store, slots.claim(store, backfill, alerting=False), "died")
    clock.look(clock.since, "stopped")

    assert clock.look(clock.since) == slots.Slot("nightly", date(2026, 4, 1), attempt=3)


def test_a_slot_waits_for_the_run_under_way(store):
    clock = Clockwork(store, "2026-05-01T00:00Z")
    run_id = slots.claim(store, slots.Slot("nightly", date(2026, 5, 1)), alerting=False)
    later = datetime(2026, 5, 1, 6, tzinfo=UTC)

    assert clock.look(later) is None
    slots.finish(store, run_id, "ok")
    assert clock.look(later).scheduled_for == datetime(2026, 5, 1, 2, 30, tzinfo=UTC)
