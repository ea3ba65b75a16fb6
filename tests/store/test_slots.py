import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime
from threading import Event
from types import SimpleNamespace

import pytest

from tablelaw.errors import StoppedError, TablelawError
from tablelaw.runner import supervision
from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tests.support.operations import change, rows

BY_HAND = slots.Slot("nightly", date(2026, 5, 2))
TONIGHT = replace(BY_HAND, scheduled_for=datetime(2026, 5, 2, 2, 30, tzinfo=UTC))
LAST_NIGHT = replace(BY_HAND, scheduled_for=datetime(2026, 5, 1, 2, 30, tzinfo=UTC))


@pytest.fixture
def store(store_url):
    with open_store(store_url) as opened:
        yield opened


def claim(store, slot, **options):
    return slots.claim(store, slot, alerting=False, **options)


def statuses(store):
    return [status for (status,) in rows(store, "SELECT status FROM run_history ORDER BY run_id")]


def test_of_many_claims_to_a_slot_one_wins(store):
    def compete(_):
        if run_id := claim(store, TONIGHT, missed=[LAST_NIGHT]):
            slots.finish(store, run_id, "ok")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(compete, range(24)))

    assert statuses(store) == ["missed", "ok"]


def test_a_running_job_refuses_other_runs_of_itself_alone(store):
    assert claim(store, BY_HAND)

    assert claim(store, TONIGHT, missed=[LAST_NIGHT]) is None
    assert claim(store, replace(TONIGHT, job="weekly"))
    assert claim(store, BY_HAND, exclusive=False)
    assert statuses(store) == ["running"] * 3


def test_a_dead_run_is_taken_up_once_though_two_schedulers_saw_it(store):
    dead = claim(store, BY_HAND)
    slots.finish(store, dead, "died")
    again = replace(BY_HAND, attempt=2)
    slots.finish(store, claim(store, again, newest_seen=dead), "ok")

    assert claim(store, again, newest_seen=dead) is None
    assert statuses(store) == ["died", "ok"]


@pytest.mark.parametrize(
    ("state", "status"),
    [
        ("pid = pid", "running"),
        ("pid = {gone}", "died"),
        ("pid = {gone}, host = 'elsewhere'", "running"),
        ("host = 'elsewhere', heartbeat = heartbeat - 121", "died"),
    ],
)
def test_a_run_is_dead_once_its_process_or_its_lease_is_gone(store, state, status):
    with subprocess.Popen(["true"]) as process:
        run_id = claim(store, BY_HAND)
    change(store, f"UPDATE runs SET {state.format(gone=process.pid)}")

    slots.mark_dead_runs(store)

    assert statuses(store) == [status]
    assert slots.heartbeat(store, run_id) == (status == "running")


def test_a_run_that_renews_its_lease_while_it_is_being_judged_lives_on(store):
    run_id = claim(store, BY_HAND)
    change(store, "UPDATE runs SET heartbeat = heartbeat - 121")

    def after_a_heartbeat():
        assert slots.heartbeat(store, run_id)
        return store.writing()

    slots.mark_dead_runs(SimpleNamespace(reading=store.reading, writing=after_a_heartbeat))

    assert statuses(store) == ["running"]


def test_a_run_given_up_for_dead_is_told_to_stop_and_stays_dead(store):
    stop = Event()
    with supervision.supervised_run(
        store, "nightly", BY_HAND.run_date, stop=stop.set, heartbeat_seconds=0.01
    ) as run:
        assert not stop.wait(0.1)
        slots.finish(store, run.run_id, "died")
        assert stop.wait(30)
        run.finish("ok")

    assert statuses(store) == ["died"]


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (StoppedError("CANARY"), "stopped", "was stopped"),
        (TablelawError("No luck."), "failed", "No luck"),
        (MemoryError("CANARY"), "failed", "Lower limits.memory"),
        (ValueError("CANARY"), "failed", "unexpected ValueError"),
    ],
)
def test_an_error_ends_the_run_in_our_own_words(store, error, status, words):
    with (
        pytest.raises(type(error)),
        supervision.supervised_run(store, "nightly", BY_HAND.run_date, stop=print),
    ):
        raise error

    [(reason,)] = rows(store, f"SELECT reason FROM run_history WHERE status = '{status}'")
    assert words in reason
    assert "CANARY" not in reason
