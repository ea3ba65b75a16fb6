"""`tablelaw serve` in processes of its own, from a Postgres source."""

import os
import signal
import socket
import time
from contextlib import ExitStack
from datetime import UTC, date, datetime
from functools import partial

import psutil
import pytest
import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tablelaw.scheduler.service import POLL_SECONDS
from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tests.support.cli import tablelaw, write_config
from tests.support.operations import (
    YEARLY,
    Gate,
    change,
    owe_a_slot,
    psql,
    rows,
    started,
    wait_until,
    webhook,
)
from tests.support.postgres import free_port

UNIQUE_ID = {"name": "orders", "rules": [{"unique": ["id"]}]}
ATTEMPTS = "SELECT attempt, status FROM run_history WHERE run_id > 1 ORDER BY run_id"


@pytest.fixture
def store(store_url):
    with open_store(store_url) as opened:
        yield opened


@pytest.fixture
def gate(postgres_database):
    """The view `orders`, which cannot be read until the gate is opened."""
    postgres_database.execute(
        f"CREATE VIEW orders AS SELECT id FROM generate_series(1, 9) AS id, {Gate.WAIT}"
    )
    gate = Gate(postgres_database.url)
    yield gate
    gate.open()


def due_job(folder, source_url, store_url, **top):
    owe_a_slot(store_url, "nightly")
    top["sources"] = {"shop": {"url": source_url, "lock_timeout": "5m"}}
    job = {"schedule": YEARLY, "discovery": False, "engine": "pushdown"}
    return write_config(folder, source_url, [UNIQUE_ID], store=store_url, top=top, **job)


def pid_of_the_run(store):
    [(pid,)] = rows(store, "SELECT pid FROM runs WHERE status = 'running'")
    return pid


def test_a_schedule_fires_and_psql_reads_the_findings(postgres_database, tmp_path):
    url = postgres_database.url
    postgres_database.execute(
        "CREATE TABLE orders AS SELECT id, id % 20 AS zip, id % 20 / 2 AS city,"
        " 100 * (id % 7 + 1) AS total, CASE id WHEN 7 THEN 99 ELSE 19 * (id % 7 + 1) END AS vat"
        " FROM generate_series(1, 210) AS id"
    )
    audit = {"name": "vat", "determinant": ["total"], "dependent": ["vat"], "tolerance": 0.01}
    table = {"name": "orders", "key": ["id"], "audits": [audit]}
    config = write_config(tmp_path, url, [table], store=url, schedule="* * * * *")

    read = partial(psql, url, "-c")

    with started("serve", config) as scheduler:
        first_slot = scheduler.await_event("job scheduled")["next_slot"]
        assert scheduler.await_event("run started")["scheduled_for"] == first_slot
        assert scheduler.await_event("run ended")["status"] == "check_failed"
        assert '["zip"]|city|0' in read(
            "SELECT determinant, dependent, violating_rows FROM tablelaw.current_dependencies"
        )
        assert '["id"]' in read("SELECT key_columns FROM tablelaw.current_keys")
        assert read(
            "SELECT count(*), bool_and('{\"id\": 7}' IN (left_key, right_key))"
            " FROM tablelaw.current_anomaly_pairs"
        ) == ["29|t"]
        assert scheduler.end() == 0


def test_three_schedulers_run_each_slot_once(duckdb_database, store, store_url, tmp_path):
    duckdb_database.load("orders", id=[1, 2])
    config = due_job(tmp_path, duckdb_database.url, store_url)
    document = yaml.safe_load(config.read_text())
    document["jobs"] |= dict.fromkeys("abc", document["jobs"]["nightly"])
    config.write_text(yaml.safe_dump(document))
    owe_a_slot(store_url, *"abc", years=3)
    counts = "SELECT status, count(*) FROM run_history WHERE run_id > 4 GROUP BY 1 ORDER BY 1"

    with ExitStack() as stack:
        schedulers = [stack.enter_context(started("serve", config, "--workers=1")) for _ in "123"]
        wait_until(lambda: ("ok", 4) in rows(store, counts))
        for scheduler in schedulers:
            scheduler.await_event("scheduler started")
        assert [scheduler.end() for scheduler in schedulers] == [0, 0, 0]

    assert rows(store, counts) == [("missed", 6), ("ok", 4)]


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
class TestOnOneKindOfStore:
    @pytest.fixture
    def config(self, postgres_database, store_url, tmp_path):
        return due_job(tmp_path, postgres_database.url, store_url)

    def test_sigterm_cancels_the_run_and_the_next_start_takes_it_up(self, config, gate, store):
        with started("serve", config) as scheduler:
            wait_until(gate.waiting)
            # As systemd and Ctrl-C do it.
            os.killpg(scheduler.pid, signal.SIGTERM)
            assert scheduler.wait() == 0
        wait_until(lambda: not gate.waiting())
        assert rows(store, ATTEMPTS) == [(1, "stopped")]

        gate.open()
        with started("serve", config) as scheduler:
            scheduler.await_event("run ended")
        assert rows(store, ATTEMPTS) == [(1, "stopped"), (2, "ok")]

    def test_a_killed_run_spares_the_scheduler_and_is_taken_up(self, config, gate, store):
        with started("serve", config) as scheduler:
            wait_until(gate.waiting)
            os.kill(pid_of_the_run(store), signal.SIGKILL)
            assert scheduler.await_event("run ended")["status"] == "died"
            gate.open()
            scheduler.await_event("run ended", 2)

        assert rows(store, ATTEMPTS) == [(1, "died"), (2, "ok")]

    @pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs Linux's prlimit")
    def test_a_run_that_is_refused_memory_spares_the_scheduler(
        self, postgres_database, gate, store, store_url, tmp_path
    ):
        owe_a_slot(store_url, "nightly")
        top = {"sources": {"shop": {"url": postgres_database.url, "lock_timeout": "5m"}}}
        table = UNIQUE_ID | {"computed": {"note": "repeat('x', 30000000) || id"}}
        job = {"schedule": YEARLY, "engine": "hybrid", "retries": {"attempts": 1}}
        config = write_config(tmp_path, "", [table], store=store_url, top=top, **job)

        with started("serve", config) as scheduler:
            wait_until(gate.waiting)
            run = psutil.Process(pid_of_the_run(store))
            run.rlimit(psutil.RLIMIT_AS, (run.memory_info().vms + 20 * 10**6,) * 2)
            gate.open()
            ended = scheduler.await_event("run ended")
            assert scheduler.end() == 0

        # Which of the two depends on whose allocation comes first.
        assert ended["status"] in ("failed", "died")
        assert rows(store, "SELECT status FROM current_tables") == [("failed",)]

    def test_a_run_outlives_its_killed_scheduler(self, config, gate, store):
        with started("serve", config) as scheduler:
            wait_until(gate.waiting)
            scheduler.end(signal.SIGKILL)
            slots.mark_dead_runs(store)
            gate.open()
            wait_until(lambda: scheduler.events("run ended"))

        assert rows(store, ATTEMPTS) == [(1, "ok")]

    def test_a_frozen_run_is_killed_once_its_lease_is_out(self, config, gate, store):
        with started("serve", config) as scheduler:
            wait_until(gate.waiting)
            frozen = psutil.Process(pid_of_the_run(store))
            # With the store's write lock in our hands, the run cannot freeze while it holds it.
            with store.writing():
                frozen.suspend()
            gate.open()
            change(store, "UPDATE runs SET heartbeat = 0")
            scheduler.await_event("run ended", 2)
            assert not frozen.is_running()

        assert rows(store, ATTEMPTS) == [(1, "died"), (2, "ok")]

    def test_run_does_not_overlap_a_scheduled_run(self, config, gate, store):
        with started("serve", config):
            wait_until(gate.waiting)
            by_hand = tablelaw("run", "-c", config, cwd=config.parent)

        assert by_hand.returncode == 3
        assert "running already" in by_hand.stderr
        assert len(rows(store, ATTEMPTS)) == 1

    def test_health_metrics_and_an_alert(self, duckdb_database, store_url, tmp_path):
        duckdb_database.load("orders", id=[1, 1])
        with webhook() as hook:
            top = {"monitoring": {"port": 0}, "alerts": {"webhook": hook.url}}
            config = due_job(tmp_path, duckdb_database.url, store_url, **top)
            with started("serve", config) as scheduler:
                port = scheduler.await_event("monitoring")["port"]
                scheduler.await_event("alert sent")
                listening = psutil.Process(scheduler.pid).net_connections()
                health, metrics, other = (
                    requests.get(f"http://127.0.0.1:{port}/{path}", timeout=60)
                    for path in ("healthz", "metrics", "other")
                )
                head = requests.head(health.url, timeout=60)

        assert [socket.laddr.ip for socket in listening] == ["127.0.0.1"]
        assert (health.status_code, other.status_code) == (200, 404)
        assert head.status_code == 200
        assert samples(metrics.text)["tablelaw_checks", "nightly", "rule", "failed"] == 1
        assert [message["status"] for message in hook.messages] == ["check_failed"]
        assert "CANARY" not in scheduler.log.read_text()


def samples(exposition):
    families = text_string_to_metric_families(exposition)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_the_scheduler_outlives_an_outage_of_its_store(own_cluster, duckdb_database, tmp_path):
    config = due_job(tmp_path, duckdb_database.url, own_cluster.url, monitoring={"port": 0})
    duckdb_database.load("orders", id=[1, 2])
    began = datetime.now(UTC).timestamp()

    with started("serve", config) as scheduler:
        address = f"http://127.0.0.1:{scheduler.await_event('monitoring')['port']}"
        scheduler.await_event("run ended")
        own_cluster.stop()
        scheduler.await_event("store lost")
        for path in ("healthz", "metrics"):
            assert requests.get(f"{address}/{path}", timeout=60).status_code == 503
        own_cluster.start()
        scheduler.await_event("store is back")
        assert requests.get(f"{address}/healthz", timeout=60).ok
        metrics = samples(requests.get(f"{address}/metrics", timeout=60).text)

    assert metrics.pop(("tablelaw_last_complete_run_timestamp_seconds", "nightly")) > began
    assert metrics == {
        ("tablelaw_runs", "nightly", "ok"): 2,
        ("tablelaw_tables", "nightly", "ok"): 1,
        ("tablelaw_checks", "nightly", "rule", "passed"): 1,
    }


def test_a_store_that_refuses_claims_is_reported_until_it_takes_them(duckdb_database, tmp_path):
    duckdb_database.load("orders", id=[1, 2])
    store_url = f"sqlite:///{tmp_path}/store.sqlite"
    config = due_job(tmp_path, duckdb_database.url, store_url, monitoring={"port": 0})

    with open_store(store_url) as store:
        change(store, "CREATE TRIGGER refuse BEFORE INSERT ON runs BEGIN SELECT json('{'); END")
        with started("serve", config) as scheduler:
            health = f"http://127.0.0.1:{scheduler.await_event('monitoring')['port']}/healthz"
            assert "refused a statement" in scheduler.await_event("store lost")["reason"]
            wait_until(lambda: requests.get(health, timeout=60).status_code == 503)
            change(store, "DROP TRIGGER refuse")
            assert scheduler.await_event("run ended")["status"] == "ok"
            wait_until(lambda: requests.get(health, timeout=60).ok)


def test_a_left_alert_is_sent_and_a_silent_webhook_does_not_hold_up_the_stop(tmp_path):
    store_url = f"sqlite:///{tmp_path}/store.sqlite"
    with open_store(store_url) as store:
        run_id = slots.claim(store, slots.Slot("nightly", date(2026, 5, 1)), alerting=True)
        slots.finish(store, run_id, "failed")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(180)
        top = {"alerts": {"webhook": f"http://127.0.0.1:{silent.getsockname()[1]}"}}
        config = write_config(tmp_path, "a.csv", ["*"], store=store_url, top=top, schedule=YEARLY)
        with started("serve", config) as scheduler, silent.accept()[0]:
            assert scheduler.end() == 0

    assert "kept for later" not in scheduler.log.read_text()


def test_a_source_that_is_down_is_tried_a_bounded_number_of_times(tmp_path):
    store_url = f"sqlite:///{tmp_path}/store.sqlite"
    owe_a_slot(store_url, "nightly")
    down = f"postgresql://reader:CANARY@127.0.0.1:{free_port()}/shop"
    job = {"schedule": YEARLY, "retries": {"attempts": 2, "delay": "0s"}}
    config = write_config(tmp_path, down, [UNIQUE_ID], store=store_url, **job)

    with started("serve", config) as scheduler, open_store(store_url) as store:
        scheduler.await_event("run ended", 2)
        time.sleep(2 * POLL_SECONDS)
        assert rows(store, ATTEMPTS) == [(1, "failed"), (2, "failed")]
        assert rows(store, "SELECT passed FROM current_rules") == [(None,)]

    assert "CANARY" not in scheduler.log.read_text()


def test_a_file_without_a_schedule_is_refused(tmp_path):
    result = tablelaw("serve", "-c", write_config(tmp_path, "shop.csv", ["*"]), cwd=tmp_path)

    assert result.returncode == 2
    assert "No job has a schedule" in result.stderr


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        top = {"monitoring": {"port": taken.getsockname()[1]}}
        config = write_config(tmp_path, "shop.csv", ["*"], top=top, schedule=YEARLY)
        result = tablelaw("serve", "-c", config, cwd=tmp_path)

    assert result.returncode == 2
    assert "Change monitoring.port" in result.stderr


@pytest.mark.slow
def test_memory_does_not_creep_over_200_runs(duckdb_database, tmp_path):
    store_url = f"sqlite:///{tmp_path}/store.sqlite"
    duckdb_database.load("orders", id=[1, 2])
    config = due_job(tmp_path, duckdb_database.url, store_url)
    document = yaml.safe_load(config.read_text())
    document["jobs"] |= dict.fromkeys("abcdefghi", document["jobs"]["nightly"])
    config.write_text(yaml.safe_dump(document))
    owe_a_slot(store_url, *"abcdefghi")
    usage = []

    with open_store(store_url) as store, started("serve", config) as scheduler:
        process = psutil.Process(scheduler.pid)
        for count in range(10, 201, 10):
            scheduler.await_event("run ended", count)
            usage.append((process.memory_info().rss, process.num_fds()))
            # Make this year's slot last year's, so that it is due again.
            change(store, "UPDATE runs SET scheduled_for = datetime(scheduled_for, '-1 year')")

    print("resident bytes and open files after every 10 runs:", usage)
    assert {event["status"] for event in scheduler.events("run ended")} == {"ok"}
    assert usage[-1][0] - usage[1][0] < 3 * 10**6
    assert usage[-1][1] <= usage[1][1] + 8
