import subprocess
import sys

import pytest

from tablelaw.errors import StoreError, UsageError
from tablelaw.store.connection import open_store
from tablelaw.store.queries import run_query
from tests.support.postgres import free_port
from tests.support.results import dependency, table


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
