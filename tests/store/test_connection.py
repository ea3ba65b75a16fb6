import os
import subprocess
import sys
from datetime import date

import pytest
from sqlalchemy import make_url

from tablelaw.config.jobs import Config
from tablelaw.errors import StoreError, UsageError
from tablelaw.reports.files import written
from tablelaw.runner.check import check_store
from tablelaw.store.connection import open_store
from tablelaw.store.queries import run_query
from tests.support.postgres import free_port, other_database
from tests.support.results import Nights, dependency, table


def query(store, sql):
    with run_query(store, sql) as (_, rows):
        return [tuple(row) for row in rows]


def test_opening_a_sqlite_store_loads_neither_alembic_nor_a_postgres_driver(tmp_path):
    script = (
        "import sys; from tablelaw.store import connection, publishing\n"
        "with connection.open_store(sys.argv[1]):\n"
        "    print({'alembic', 'psycopg', 'sqlalchemy.dialects.postgresql'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, f"sqlite:///{tmp_path}/a?b %41.sqlite"]

    assert subprocess.check_output(command, text=True) == "set()\n"
    assert [path.name for path in tmp_path.iterdir()] == ["a?b %41.sqlite"]


def test_a_reader_creates_no_store(store_url, tmp_path):
    for _ in range(2):
        with (
            pytest.raises(UsageError, match="There is no store"),
            open_store(store_url, create=False),
        ):
            pass
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("url", "error", "words"),
    [
        ("mysql://u:CANARY@127.0.0.1/db", UsageError, "Write the store as"),
        ("sqlite:///:memory:", UsageError, "is a file"),
        ("sqlite:///{folder}/absent/store.sqlite", StoreError, "its folder exists"),
        ("sqlite:///{folder}/notes.txt", StoreError, "not a SQLite file"),
        ("postgresql://u:CANARY@127.0.0.1:{port}/db", StoreError, "nothing listens"),
    ],
)
def test_a_store_that_cannot_be_opened_is_explained(url, error, words, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database. " * 100)

    with (
        pytest.raises(error, match=words) as raised,
        open_store(url.format(folder=tmp_path, port=free_port())),
    ):
        pass

    assert "CANARY" not in str(raised.value)
    assert notes.read_text() == "Not a database. " * 100


def test_a_reader_sees_one_moment_and_holds_no_writer_up(nights):
    nights.publish(table(dependencies=[dependency(1)]))
    sql = "SELECT violating_rows FROM current_dependencies"

    with nights.store.reading() as connection:
        assert connection.exec_driver_sql(sql).scalar_one() == 1
        nights.publish(table(dependencies=[dependency(2)]))
        assert connection.exec_driver_sql(sql).scalar_one() == 1
    assert query(nights.store, sql) == [(2,)]


def test_a_query_is_passed_on_as_it_was_written(nights):
    nights.publish(table())

    sql = "SELECT ':x', '?', '%s' FROM current_tables WHERE table_name LIKE '%orders';"
    assert query(nights.store, sql) == [(":x", "?", "%s")]


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM targets",
        "DELETE FROM targets RETURNING job",
        "DROP VIEW current_tables",
        "SELECT 1; COMMIT; DELETE FROM targets; COMMIT",
        "SELECT nothing FROM current_tables",
        "",
    ],
)
def test_a_query_that_is_wrong_or_would_write_is_refused(nights, sql):
    nights.publish(table())

    with pytest.raises(UsageError, match="SELECT"):
        query(nights.store, sql)

    assert nights.rows("current_tables", "status") == ["ok"]


def test_a_store_works_whatever_formats_its_database_has(postgres_database):
    name = make_url(postgres_database.url).database
    postgres_database.execute(
        f"ALTER DATABASE {name} SET DateStyle = 'SQL, DMY';"
        f"ALTER DATABASE {name} SET extra_float_digits = -10"
    )

    with open_store(postgres_database.url) as store:
        nights = Nights(store)
        for day in (1, 2):
            nights.publish(table(dependencies=[dependency(day)]), date(2026, 3, day))

        assert sorted(nights.rows("run_history", "run_date")) == [date(2026, 3, d) for d in (1, 2)]
        assert query(store, "SELECT 1 / 3::float8") == [(1 / 3,)]


def test_a_store_that_cannot_hold_every_character_is_refused_by_check(postgres_server):
    with other_database(postgres_server, "LATIN1") as url:
        assert "encoding LATIN1" in str(check_store(Config(store=url)).store.error)


def test_a_new_store_and_a_new_export_are_closed_to_others(tmp_path):
    before = os.umask(0)
    try:
        with open_store(f"sqlite:///{tmp_path}/s") as store, written(tmp_path / "export"):
            Nights(store).publish(table())
            modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    finally:
        os.umask(before)

    assert modes == dict.fromkeys(["s", "s-wal", "s-shm", "export"], 0o660)
