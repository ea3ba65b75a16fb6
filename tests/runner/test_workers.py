"""Jobs of many small tables, of which worker processes take a share."""

import subprocess
import sys
from uuid import uuid4

import psutil
import pytest
from sqlalchemy import make_url

import tablelaw
from tablelaw.config.loading import load_config
from tablelaw.errors import StoppedError
from tablelaw.runner.control import RunControl
from tablelaw.runner.run import run_job
from tests.support.cli import stored, write_config

SHOPS = [f"shop_{number:02}" for number in range(31)]
RULE = {"determinant": ["zip"], "dependent": "city"}
STORED = (
    "SELECT table_name, status, reason, row_count FROM current_tables",
    "SELECT table_name, kind, label, violating_rows FROM current_findings",
    "SELECT table_name, label, passed FROM current_rules",
    "SELECT table_name, row_key, column_name, reason FROM current_suspects",
    "SELECT table_name, metric, column_name, value FROM current_metrics",
)


def sales(number):
    """Every third shop has one wrong city."""
    city = f"CASE WHEN n = 7 AND {number} % 3 = 0 THEN 'typo' ELSE 'c' || n % 10 END"
    return (
        f"SELECT {1000 * number} + n AS sale_id, 'z' || n % 20 AS zip, {city} AS city, "
        f"1 + (7 * n + {number}) % 50 AS customer_id FROM generate_series(1, 200) AS g(n)"
    )


def load_shops(database):
    tables = [f"CREATE TABLE {name} AS {sales(number)}" for number, name in enumerate(SHOPS)]
    customers = "SELECT n AS customer_id, 'name ' || n AS name FROM generate_series(1, 50) AS g(n)"
    # A view has no known size, so it interrupts the small tables.
    others = [f"CREATE TABLE customers AS {customers}", "CREATE VIEW shop_15_view AS " + sales(40)]
    database.execute("; ".join([*tables, *others]))


def workers():
    living = (each for each in psutil.Process().children() if each.status() != "zombie")
    return [each for each in living if "workers" in "".join(each.cmdline())]


def kill_workers(_control):
    for each in workers():
        each.kill()
        each.wait()


def run(folder, url, connections, finished=lambda _control: None):
    """Return the exit status, the tables as they finished, and whether workers read any."""
    folder.mkdir(exist_ok=True)
    limits = {"connections": connections} if connections else {}
    tables = [{"name": "shop_*", "rules": [RULE]}, "customers"]
    config = load_config(write_config(folder, url, tables, limits=limits))
    names, steps = [], []

    def note(table):
        names.append(table.result.table_name)
        finished(control)

    control = RunControl(steps.append, note)
    status = run_job(config, "nightly", control=control).exit_status
    return status, names, any(f"{name}: opening" not in steps for name in names)


def contents(folder):
    return [sorted(stored(folder, query), key=repr) for query in STORED]


def test_workers_change_nothing_that_is_stored_on_either_night(database, tmp_path):
    load_shops(database)
    alone, together = tmp_path / "alone", tmp_path / "together"

    for _night in range(2):
        status, names, shared = run(alone, database.url, 1)
        assert (status, shared) == (1, False)
        assert run(together, database.url, 2) == (status, names, True)
        assert all(contents(alone))
        assert contents(together) == contents(alone)
        assert not workers()
        database.execute("UPDATE shop_01 SET customer_id = 99, city = NULL WHERE zip = 'z3'")
    references = "SELECT count(*) FROM current_findings WHERE kind = 'reference'"
    assert stored(together, references)[0][0] >= len(SHOPS) - 1


def test_the_tables_of_a_worker_that_dies_are_checked_all_the_same(duckdb_database, tmp_path):
    load_shops(duckdb_database)

    status, names, _ = run(tmp_path, duckdb_database.url, 2, kill_workers)

    assert (status, len(names)) == (1, len(SHOPS) + 2)
    assert stored(tmp_path, "SELECT DISTINCT status FROM current_tables") == [("ok",)]


def test_a_stopped_run_leaves_no_worker_and_passes_no_unread_table(duckdb_database, tmp_path):
    load_shops(duckdb_database)

    with pytest.raises(StoppedError):
        run(tmp_path, duckdb_database.url, 2, RunControl.stop)

    assert not workers()
    assert ("failed",) in stored(tmp_path, "SELECT status FROM current_tables")
    duckdb_database.execute("DROP TABLE customers")


def test_postgres_gets_one_connection_unless_the_job_allows_more(postgres_database, tmp_path):
    load_shops(postgres_database)

    assert run(tmp_path, postgres_database.url, None)[2] is False


def test_a_script_without_a_main_guard_runs_once_on_a_folder(duckdb_database, tmp_path):
    folder, script = tmp_path / "shops", tmp_path / "script.py"
    folder.mkdir()
    copies = (f"COPY ({sales(n)}) TO '{folder / name}.csv'" for n, name in enumerate(SHOPS))
    duckdb_database.execute("; ".join(copies))
    script.write_text(
        "import sys, tablelaw\n"
        "found = tablelaw.profile(sys.argv[1], ['*'], limits={'connections': 2})\n"
        "print([(name, len(own.laws), len(own.suspects)) for name, own in found.items()])\n"
    )

    shown = subprocess.run([sys.executable, script, folder], capture_output=True, text=True)

    found = tablelaw.profile(folder, ["*"], limits={"connections": 1})
    expected = [(name, len(own.laws), len(own.suspects)) for name, own in found.items()]
    assert (shown.stdout, shown.stderr) == (f"{expected}\n", "")


def test_a_role_with_one_connection_fails_only_the_table_that_it_may_not_read(
    postgres_database, tmp_path
):
    load_shops(postgres_database)
    role = f"reader_{uuid4().hex}"
    postgres_database.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD 'x' CONNECTION LIMIT 1; "
        f"GRANT USAGE ON SCHEMA public TO {role}; "
        f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}; "
        f"REVOKE SELECT ON shop_20, shop_22 FROM {role}"
    )
    url = make_url(postgres_database.url).set(username=role, password="x")

    run(tmp_path, url.render_as_string(hide_password=False), 2)

    failed = stored(tmp_path, "SELECT table_name FROM current_tables WHERE status <> 'ok'")
    assert sorted(failed) == [("public.shop_20",), ("public.shop_22",)]


def test_a_workers_warnings_reach_the_log(tmp_path, caplog):
    for name in SHOPS:
        (tmp_path / f"{name}.csv").write_text("id,day\n1,01/02/2026\n2,03/04/2026\n3,05/06/2026\n")

    tablelaw.profile(tmp_path, ["*"], kinds=["filled"], limits={"connections": 2})

    assert sum("stays text" in each for each in caplog.messages) == len(SHOPS)


def test_a_table_that_only_looks_small_is_left_to_the_run(duckdb_database, tmp_path):
    load_shops(duckdb_database)
    duckdb_database.execute(
        "SET force_compression = 'uncompressed'; "
        "CREATE OR REPLACE TABLE shop_00 AS SELECT n AS sale_id, 'z' AS zip, 'c' AS city, "
        "repeat(md5(n::text), 250) AS body FROM range(50000) AS g(n)"
    )
    job = {"limits": {"connections": 2}, "watch": False, "discovery": {"kinds": ["key"]}}
    config = load_config(write_config(tmp_path, duckdb_database.url, ["shop_*"], **job))
    steps = []

    assert run_job(config, "nightly", control=RunControl(steps.append)).exit_status == 0
    assert "main.shop_00: opening" in steps
