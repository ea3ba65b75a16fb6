"""Postgres's kinds of relation, and good manners on a production server."""

import threading
import time
import uuid
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import func, make_url, select

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.errors import SourceError, TimeLimitError, UsageError
from tablelaw.sources.opening import kept_open, open_source
from tablelaw.sources.settings import SourceSettings
from tests.support import postgres
from tests.support.pgbouncer import pooled
from tests.support.sources import open_snapshot, row_count, row_keys, texts
from tests.support.tables import RUN_DATE

SLEEPY_VIEW = "CREATE VIEW sleepy AS SELECT 1 AS a FROM pg_sleep(600)"
OTHER_SESSIONS = """
    SELECT wait_event_type FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'tablelaw' AND state <> 'idle'
"""


@pytest.fixture
def db(postgres_database):
    postgres_database.load("t", a=[1, 2, 3], b=["x", "y", "z"])
    return postgres_database


@pytest.fixture
def reader(db):
    """The URL of a role without any rights."""
    role = f"reader_{uuid.uuid4().hex}"
    db.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'p@ss'")
    server = make_url(db.url)
    yield f"postgres://{role}:p@ss@{server.host}:{server.port}/{server.database}"
    db.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def setting(snapshot, name):
    return snapshot.rows(select(func.current_setting(name)))[0][0]


def test_tables_share_a_connection_but_no_snapshot_or_lock(db):
    source = open_source(SourceSettings(url=db.url))
    [name] = source.tables()

    def read():
        with source.snapshot(name, TableSettings(name="*"), RUN_DATE, Budget()) as snapshot:
            return snapshot.rows(select(func.pg_backend_pid()))[0][0], row_count(snapshot)

    def is_connected(process):
        return db.execute(f"SELECT 1 FROM pg_stat_activity WHERE pid = {process}")

    with kept_open(source):
        first, _ = read()
        db.execute("SET lock_timeout = '5s'; TRUNCATE t")
        assert read() == (first, 0)
        db.execute(f"SELECT pg_terminate_backend({first})")
        wait_until(lambda: not is_connected(first))
        second, rows = read()
        assert second != first
        assert rows == 0
    wait_until(lambda: not is_connected(second))


def test_a_partitioned_table_is_read_as_its_parent(db):
    db.execute("""
        CREATE TABLE sales (id int, yr int) PARTITION BY LIST (yr);
        CREATE TABLE sales_2024 PARTITION OF sales FOR VALUES IN (2024);
        CREATE TABLE sales_2025 PARTITION OF sales FOR VALUES IN (2025);
        INSERT INTO sales VALUES (1, 2024), (2, 2024), (1, 2025);
        ANALYZE sales_2024, sales_2025
    """)

    with open_snapshot(db, "sales*") as snapshot:
        assert snapshot.info.estimated_rows == 3
        assert len({tuple(key.values()) for key in row_keys(snapshot)}) == 3


def test_a_partition_is_selected_by_its_name_but_by_no_pattern(postgres_database):
    postgres_database.execute("""
        CREATE TABLE sales (yr int) PARTITION BY LIST (yr);
        CREATE TABLE sales_24 PARTITION OF sales FOR VALUES IN (24);
        CREATE TABLE sales_25 PARTITION OF sales FOR VALUES IN (25);
        INSERT INTO sales VALUES (24), (24), (25)
    """)

    for name, rows in [("sales*", 3), ("sales_24", 2)]:
        with open_snapshot(postgres_database, name) as snapshot:
            assert row_count(snapshot) == rows


def test_materialized_views_and_foreign_tables_are_read(db):
    db.execute("""
        CREATE MATERIALIZED VIEW m AS SELECT * FROM t;
        CREATE MATERIALIZED VIEW unfilled AS SELECT * FROM t WITH NO DATA;
        CREATE EXTENSION file_fdw;
        CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE FOREIGN TABLE f (a int) SERVER files OPTIONS (program 'seq 3')
    """)

    for name in ("m", "f"):
        with open_snapshot(db, name) as snapshot:
            assert texts(snapshot)["a"] == ["1", "2", "3"]
    with pytest.raises(SourceError, match="Refresh it"), open_snapshot(db, "unfilled"):
        pass


def test_only_an_index_that_covers_every_row_declares_a_key(db):
    db.execute("""
        CREATE UNIQUE INDEX ON t (a) WHERE a > 1;
        CREATE UNIQUE INDEX ON t (b) INCLUDE (a);
        CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE child () INHERITS (parent)
    """)

    with open_snapshot(db, "t") as plain, open_snapshot(db, "parent") as inherited:
        assert plain.info.declared_keys == (("b",),)
        assert inherited.info.declared_keys == ()


def test_a_role_reads_just_what_it_may(db, reader):
    db.execute("""
        GRANT SELECT (a) ON t TO PUBLIC;
        CREATE TABLE closed AS TABLE t;
        CREATE TABLE guarded AS TABLE t;
        GRANT SELECT ON guarded TO PUBLIC;
        ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
        CREATE POLICY low ON guarded USING (a < 3)
    """)

    with open_snapshot(reader, "t") as snapshot:
        assert (texts(snapshot), snapshot.info.filtered) == ({"a": ["1", "2", "3"]}, False)
        assert "no SELECT right" in snapshot.info.columns[1].skipped_reason
    with pytest.raises(SourceError, match="Permission denied"), open_snapshot(reader, "closed"):
        pass
    with open_snapshot(reader, "guarded") as snapshot:
        assert (row_count(snapshot), snapshot.info.filtered) == (2, True)


def test_the_transaction_is_named_read_only_and_limited(db):
    with open_snapshot(db, budget=Budget(seconds=60)) as snapshot:
        assert setting(snapshot, "application_name") == "tablelaw"
        assert setting(snapshot, "transaction_read_only") == "on"
        assert setting(snapshot, "lock_timeout") == "10s"
        assert setting(snapshot, "statement_timeout") != "0"


def test_a_function_in_a_filter_cannot_write(db):
    db.execute("CREATE FUNCTION wipe() RETURNS bool LANGUAGE sql AS 'DELETE FROM t; SELECT true'")

    with open_snapshot(db, where="wipe()") as snapshot, pytest.raises(SourceError, match="write"):
        row_count(snapshot)

    assert db.execute("SELECT count(*) FROM t") == [(3,)]


def test_the_roles_settings_change_no_value_but_its_timeout_holds(db):
    name = make_url(db.url).database
    db.execute(f"""
        CREATE TABLE v AS SELECT timestamptz '2026-01-02 00:00+00' AS at, 0.1::float8 + 0.2 AS x;
        ALTER DATABASE {name} SET TimeZone = 'Asia/Tokyo';
        ALTER DATABASE {name} SET DateStyle = 'German';
        ALTER DATABASE {name} SET extra_float_digits = -3;
        ALTER DATABASE {name} SET statement_timeout = '20s'
    """)

    with open_snapshot(db, "v") as snapshot:
        assert texts(snapshot) == {"at": ["2026-01-02 00:00:00+00"], "x": ["0.30000000000000004"]}
        assert setting(snapshot, "statement_timeout") == "20s"


def test_later_writes_are_not_seen_and_no_lock_outlives_the_snapshot(db):
    with open_snapshot(db) as snapshot:
        db.execute("DELETE FROM t")
        assert sum(map(len, snapshot.batches(select(snapshot.canonical("a"))))) == 3

    db.execute("BEGIN; LOCK t NOWAIT; COMMIT")


def test_a_waiting_truncate_does_not_block_an_open_snapshot(db):
    truncate = threading.Thread(target=db.execute, args=["TRUNCATE t"])

    with open_snapshot(db) as snapshot:
        with pytest.raises(SourceError):
            snapshot.rows(select(func.sqrt(-snapshot.relation.c.a)))
        truncate.start()
        wait_until(lambda: db.execute("SELECT 1 FROM pg_locks WHERE NOT granted"))
        assert sum(map(len, snapshot.batches(select(snapshot.canonical("a"))))) == 3
    truncate.join()


@pytest.mark.parametrize("rights", ["SELECT", "SELECT (a)"])
@pytest.mark.parametrize("name", ["t", "v"])
def test_a_reload_under_way_is_never_read_as_empty(db, reader, rights, name):
    db.execute(f"CREATE VIEW v AS TABLE t; GRANT {rights} ON t, v TO PUBLIC")

    with psycopg.connect(db.url) as loader:
        loader.execute("TRUNCATE t; INSERT INTO t VALUES (4), (5)")

        def commit_once_awaited():
            wait_until(lambda: ("Lock",) in db.execute(OTHER_SESSIONS))
            loader.commit()

        threading.Thread(target=commit_once_awaited).start()
        with open_snapshot(reader, name) as snapshot:
            assert row_count(snapshot) == 2


def test_a_lock_is_awaited_only_so_long(db):
    with psycopg.connect(db.url) as holder:
        holder.execute("LOCK t")
        with (
            pytest.raises(SourceError, match="stayed locked") as failure,
            open_snapshot(db, reading={"lock_timeout": "100ms"}),
        ):
            pass

    assert failure.value.transient


def test_a_lost_connection_is_a_passing_fault(db):
    with open_snapshot(db) as snapshot:
        [(backend,)] = snapshot.rows(select(func.pg_backend_pid()))
        db.execute(f"SELECT pg_terminate_backend({backend})")
        wait_until(lambda: not db.execute(OTHER_SESSIONS))
        with pytest.raises(SourceError) as failure:
            list(snapshot.batches(select(snapshot.canonical("a"))))

    assert failure.value.transient


def test_a_stream_that_is_left_open_ends_with_the_snapshot(db):
    db.execute("CREATE VIEW v AS SELECT generate_series(1, 1e12::bigint) AS a")

    with open_snapshot(db, "v") as snapshot:
        batches = snapshot.batches(select(snapshot.canonical("a")))
        next(batches)

    with closing(batches):
        wait_until(lambda: not db.execute(OTHER_SESSIONS))


def test_through_a_pooler_queries_end_at_the_limit_and_leave_nothing_behind(db):
    db.execute(SLEEPY_VIEW)
    state = "SELECT current_setting('jit'), current_setting('lock_timeout')"

    with pooled(db.url) as url:
        with open_snapshot(url, "t") as snapshot:
            assert sum(map(len, snapshot.batches(select(snapshot.canonical("b"))))) == 3
        budget = Budget()
        with (
            open_snapshot(url, "sleepy", budget=budget) as snapshot,
            pytest.raises(TimeLimitError),
            budget.running(share=0.0002),
        ):
            row_count(snapshot)
        assert postgres.execute(url, state) == db.execute(state)

    assert db.execute(OTHER_SESSIONS) == []


def test_a_read_replica_is_read():
    if postgres.find_binaries() is None:
        pytest.skip("no local Postgres to make a replica of")

    with postgres.local_cluster() as cluster:
        postgres.execute(cluster.url, "CREATE TABLE t AS SELECT 1 AS a; CHECKPOINT")
        postgres.execute(cluster.url, "CREATE UNLOGGED TABLE scratch (a int)")
        cluster.run("pg_ctl", "stop", "-w")
        (cluster.folder / "data" / "standby.signal").touch()
        cluster.start()

        with open_snapshot(cluster.url, "t", where="abs(a) = 1") as snapshot:
            assert snapshot.rows(select(func.pg_is_in_recovery())) == [(True,)]
            assert sum(map(len, snapshot.batches(select(snapshot.canonical("a"))))) == 1
        with pytest.raises(SourceError, match="unlogged"), open_snapshot(cluster.url, "scratch"):
            pass


def test_a_failure_to_connect_names_its_cause(db):
    server = make_url(db.url)
    wrong = {
        "no such database": server.set(database="absent"),
        "role cannot log in|login was refused": server.set(username="absent"),
        "nothing listens": server.set(host="127.0.0.1", port=postgres.free_port()),
    }

    for cause, url in wrong.items():
        with pytest.raises(SourceError, match=cause):
            open_source(SourceSettings(url=url.render_as_string(hide_password=False))).tables()
    with pytest.raises(UsageError, match="unknown or malformed option"):
        open_source(SourceSettings(url=f"{db.url}?colour=blue"))


def test_libpqs_variables_win_over_our_defaults(db, monkeypatch):
    monkeypatch.setenv("PGAPPNAME", "mine")
    with open_snapshot(db) as snapshot:
        assert setting(snapshot, "application_name") == "mine"

    monkeypatch.setenv("PGCONNECT_TIMEOUT", "soon")
    with pytest.raises(SourceError, match="PGCONNECT_TIMEOUT is not a number"), open_snapshot(db):
        pass
    with open_snapshot(f"{db.url}?connect_timeout=5") as snapshot:
        assert row_count(snapshot) == 3


@pytest.mark.parametrize("kind", ["PARTITION OF parts DEFAULT", "() INHERITS (t)"])
def test_rows_of_a_table_with_a_foreign_part_have_no_place(db, kind):
    db.execute(f"""
        CREATE EXTENSION file_fdw;
        CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE TABLE whole (a bigint, b text) PARTITION BY LIST (a);
        CREATE TABLE parts PARTITION OF whole DEFAULT PARTITION BY LIST (b);
        CREATE FOREIGN TABLE f {kind} SERVER files OPTIONS (program 'seq -f %g,x 3', format 'csv')
    """)
    name, rows = ("t", 6) if "INHERITS" in kind else ("whole", 3)

    with open_snapshot(db, name) as snapshot:
        assert (row_count(snapshot), dict(snapshot.row_key)) == (rows, {})


def test_a_partition_that_is_a_view_on_another_server_is_read(db):
    [(port,)] = db.execute("SHOW port")
    db.execute(f"""
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER same FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '127.0.0.1', port '{port}', dbname '{make_url(db.url).database}');
        CREATE USER MAPPING FOR CURRENT_USER SERVER same;
        CREATE VIEW v AS TABLE t;
        CREATE TABLE whole (a bigint, b text) PARTITION BY LIST (a);
        CREATE FOREIGN TABLE f PARTITION OF whole DEFAULT SERVER same OPTIONS (table_name 'v')
    """)

    with open_snapshot(db, "whole") as snapshot:
        assert snapshot.rows(select(snapshot.relation)) == [(1, "x"), (2, "y"), (3, "z")]


def test_bytes_that_are_not_utf8_are_named_as_the_cause_and_can_be_converted(postgres_server):
    as_utf8 = "convert(convert_to(raw, 'SQL_ASCII'), 'LATIN1', 'UTF8')"
    converted = {"town": f"convert_from({as_utf8}, 'UTF8')"}

    with postgres.other_database(postgres_server, "SQL_ASCII") as url:
        postgres.execute(url, r"CREATE TABLE t AS SELECT E'K\xf6ln' AS raw")
        with open_snapshot(url) as snapshot, pytest.raises(SourceError, match="not UTF-8"):
            list(snapshot.batches(select(snapshot.canonical("raw"))))
        with open_snapshot(url, exclude=["raw"], computed=converted) as snapshot:
            assert texts(snapshot) == {"town": ["Köln"]}


def test_900_citext_columns_are_read_and_900_of_jsonb_are_refused_for_their_number(db):
    db.execute("CREATE EXTENSION citext")
    for kind in ("citext", "jsonb"):
        columns = ", ".join(f"v::{kind} AS c{n}" for n in range(900))
        db.execute(f"""CREATE VIEW of_{kind} AS
                       SELECT {columns} FROM unnest(ARRAY['"a"', '"A"', '"b"']) AS v""")

    def distinct_values(name):
        with open_snapshot(db, name) as snapshot:
            [batch] = snapshot.batches(select(*(snapshot.canonical(f"c{n}") for n in range(900))))
        return {len(column.unique()) for column in batch.columns}

    assert distinct_values("of_citext") == {2}
    with pytest.raises(SourceError, match="counts twice"):
        distinct_values("of_jsonb")
