"""Runs that meet a fault. Readers see a table's old result or its new one, whole; nothing
unchecked shows as passed; and the next run succeeds."""

import random
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import date
from threading import Event
from types import SimpleNamespace

import pytest

from tablelaw.errors import StoreError
from tablelaw.runner import supervision
from tablelaw.store.connection import open_store
from tests.support import postgres
from tests.support.cli import tablelaw, write_config
from tests.support.operations import Gate, rows, started, wait_until

TABLES = ("a", "b", "c")
CHECKS = {
    "key": ["id"],
    "rules": [{"determinant": ["zip"], "dependent": "city", "max_error": 0.5}],
    "audits": [{"name": "vat", "determinant": ["zip"], "dependent": ["vat"], "tolerance": 0.01}],
}
# Each figure is the version of the data that a part of a table's result came from.
VERSIONS = """
SELECT t.table_name,
    (SELECT distinct_count - 3000 FROM current_columns c
     WHERE c.table_name = t.table_name AND column_name = 'id'),
    (SELECT violating_rows FROM current_dependencies d
     WHERE d.table_name = t.table_name AND label = 'zip → city'),
    (SELECT compared_rows - 3000 FROM current_keys k
     WHERE k.table_name = t.table_name AND label = 'unique (id)'),
    (SELECT count(*) FROM current_violations v WHERE v.table_name = t.table_name),
    (SELECT count(*) FROM current_suspects s WHERE s.table_name = t.table_name),
    (SELECT rows_not_compared FROM audit_history h
     WHERE h.table_name = t.table_name AND h.run_id = t.published_run_id)
FROM current_tables t ORDER BY 1
"""
VERDICTS = """
SELECT t.table_name, t.status, r.passed, a.passed FROM current_tables t
JOIN current_rules r USING (table_name) JOIN current_audits a USING (table_name) ORDER BY 1
"""


class Shop:
    """Version n of each table has 3000 good rows, and n with a wrong city and no VAT."""

    def __init__(self, database, store_url, folder):
        self.database, self.store_url, self.version = database, store_url, 0
        tables = [{"name": name, **CHECKS} for name in TABLES]
        source = {"sources": {"shop": {"url": database.url, "lock_timeout": "5m"}}}
        self.config = write_config(folder, database.url, tables, store=store_url, top=source)
        self.advance()
        self.run_to_the_end()

    def advance(self, gated=None):
        self.version += 1
        for name in TABLES:
            self.database.execute(
                f"CREATE OR REPLACE VIEW {name} AS SELECT id, id % 100 AS zip,"
                " CASE WHEN id > 3000 THEN -1 ELSE id % 50 END AS city,"
                " CASE WHEN id <= 3000 THEN 19 END AS vat"
                f" FROM generate_series(1, {3000 + self.version}) AS id"
                + (f", {Gate.WAIT}" if name == gated else "")
            )

    def run_to_the_end(self):
        result = tablelaw("run", "-c", self.config, cwd=self.config.parent)
        assert result.returncode == 0, result.stdout + result.stderr
        assert self.versions() == [self.version] * 3
        assert self.verdicts() == [True] * 3

    def read(self, query):
        with open_store(self.store_url) as store:
            return rows(store, query)

    def versions(self):
        results = self.read(VERSIONS)
        assert all(len(set(parts)) == 1 for _, *parts in results), results
        return [version for _, version, *_ in results]

    def verdicts(self):
        results = self.read(VERDICTS)
        for _, status, *passed in results:
            assert passed == [True if status == "ok" else None] * 2, results
        return [passed for *_, passed in results]

    @contextmanager
    def watched(self):
        """Keep a reader querying while the block runs."""
        done = Event()

        def watch():
            looks = 0
            while not done.wait(0.02):
                with suppress(StoreError):
                    assert len(self.versions()) == len(self.verdicts()) == 3
                    looks += 1
            return looks

        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(watch)
            try:
                yield
            finally:
                done.set()
            assert reader.result() > 0


@pytest.fixture
def shop(postgres_database, store_url, tmp_path):
    return Shop(postgres_database, store_url, tmp_path)


sqlite_only = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


@pytest.mark.parametrize("kills", [1, pytest.param(25, marks=pytest.mark.slow)])
def test_kill_9_at_seeded_moments(shop, store_url, kills):
    chance = random.Random(store_url.split(":")[0])
    found = []
    with shop.watched():
        while len(found) < kills:
            shop.advance()
            [(seconds,)] = shop.read("SELECT max(seconds) FROM current_tables")
            with started("run", shop.config) as run:
                run_id = run.await_event("run started")["run_id"]
                # Counted from the end of a table, so that the moments spread on any machine.
                if tables_done := chance.randrange(3):
                    run.await_event("table finished", tables_done)
                time.sleep(chance.random() * (seconds if not tables_done else 0.15))
                run.end(signal.SIGKILL)
            after_the_kill = shop.versions()
            assert set(after_the_kill) <= {shop.version - 1, shop.version}

            shop.run_to_the_end()
            if shop.read(f"SELECT status FROM run_history WHERE run_id = {run_id}") == [("ok",)]:
                continue
            history = f"SELECT passed FROM rule_history WHERE run_id = {run_id} ORDER BY table_name"
            new = [version == shop.version for version in after_the_kill]
            assert shop.read(history) == [(is_new or None,) for is_new in new]
            found.append(sum(new))

    print("tables published before each kill:", found)
    assert shop.read("SELECT count(*) FROM run_history WHERE status = 'died'") == [(kills,)]


@sqlite_only
def test_the_source_connection_cut_in_mid_query(shop):
    shop.advance(gated="b")
    gate = Gate(shop.database.url)
    with shop.watched(), started("run", shop.config) as run:
        [(backend,)] = wait_until(gate.waiting)
        shop.database.execute(f"SELECT pg_terminate_backend({backend})")
        assert run.wait() == 3
    gate.open()

    assert shop.versions() == [2, 1, 2]
    assert shop.verdicts() == [True, None, True]
    assert run.await_event("run ended")["transient"] is True
    shop.run_to_the_end()


def test_the_store_restarted_in_mid_publish(own_cluster, postgres_database, tmp_path):
    shop = Shop(postgres_database, own_cluster.url, tmp_path)
    shop.advance()
    postgres.execute(
        own_cluster.url,
        "CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql"
        f" AS 'BEGIN PERFORM {Gate.WAIT}; RETURN NULL; END';"
        "CREATE TRIGGER pause AFTER UPDATE ON tablelaw.targets"
        " FOR EACH ROW WHEN (NEW.table_name = 'public.b') EXECUTE FUNCTION pause()",
    )
    gate = Gate(own_cluster.url)
    with shop.watched(), started("run", shop.config) as run:
        wait_until(gate.waiting)
        # Held, since on a busy machine the restart may take longer than a run waits for it.
        run.popen.send_signal(signal.SIGSTOP)
        own_cluster.stop()
        own_cluster.start()
        run.popen.send_signal(signal.SIGCONT)
        assert run.wait() == 3
    gate.open()

    assert "Traceback" not in run.log.read_text()
    assert shop.versions() == [2, 1, 1]
    assert shop.verdicts() == [True, None, None]
    shop.run_to_the_end()


def test_the_end_of_a_run_waits_for_a_store_that_is_restarting(own_cluster, monkeypatch):
    with open_store(own_cluster.url) as store:
        with supervision.supervised_run(store, "nightly", date(2026, 5, 1), stop=print) as run:
            own_cluster.stop()
            pause = SimpleNamespace(sleep=lambda _seconds: own_cluster.start())
            monkeypatch.setattr(supervision, "time", pause)
            run.finish("ok")

        assert rows(store, "SELECT status FROM run_history") == [("ok",)]


@sqlite_only
def test_a_full_disk_under_sqlite(shop):
    shop.advance()

    def little_room():
        """Enough for the write-ahead log to take the claim, but not all the results."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with started("run", shop.config, preexec_fn=little_room) as run, shop.watched():
        assert run.wait() == 3

    assert run.events("run started")
    assert "free space" in run.log.read_text()
    assert 1 in shop.versions()
    shop.run_to_the_end()
    assert shop.read("PRAGMA integrity_check") == [("ok",)]
