"""DuckDB files, Parquet files and data frames."""

import subprocess
import sys

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.errors import SourceError, TablelawError, UsageError
from tablelaw.sources.opening import open_data
from tests.support.sources import open_snapshot, row_count, row_keys, texts
from tests.support.tables import RUN_DATE

HOLD_OPEN = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"


def read_frame(data, **settings):
    source = open_data("frame", data)
    [name] = source.tables()
    with source.snapshot(name, TableSettings(name="*", **settings), RUN_DATE, Budget()) as snapshot:
        return texts(snapshot), row_keys(snapshot)


def test_a_locked_file_is_tried_for_a_while_and_read_once_it_is_free(duckdb_database):
    duckdb_database.load("t", a=[1])
    command = [sys.executable, "-c", HOLD_OPEN, duckdb_database.url]

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with (
            pytest.raises(SourceError, match="is locked") as failure,
            open_snapshot(duckdb_database, reading={"lock_timeout": "200ms"}),
        ):
            pass
        writer.stdin.write(b"\n")
        writer.stdin.flush()
        with open_snapshot(duckdb_database) as snapshot:
            assert row_count(snapshot) == 1

    assert failure.value.transient


def test_a_small_budget_spills_and_leaves_the_sources_folder_alone(duckdb_database, tmp_path):
    duckdb_database.execute("CREATE VIEW t AS SELECT range AS a, -range AS b FROM range(4000000)")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}

    with open_snapshot(duckdb_database, budget=Budget(memory_bytes=10**6)) as snapshot:
        classes = select(snapshot.relation).group_by(*snapshot.relation.c).subquery()
        assert snapshot.rows(select(func.count()).select_from(classes)) == [(4_000_000,)]
        assert {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == before


def test_a_filter_cannot_make_duckdb_write(duckdb_database, tmp_path):
    duckdb_database.load("t", a=[1])
    where = f"EXISTS (FROM enable_logging(storage = 'file', storage_path = '{tmp_path}/log'))"

    with pytest.raises(UsageError), open_snapshot(duckdb_database, where=where) as snapshot:
        row_count(snapshot)

    assert not (tmp_path / "log").exists()


def test_a_view_and_a_filter_may_call_the_database_by_its_name(duckdb_database):
    # Made under another name, the view keeps its qualifier, as all did before DuckDB 2.0.
    with duckdb.connect() as writer:
        writer.execute(f"""
            ATTACH '{duckdb_database.url}' AS other; ATTACH ':memory:' AS source;
            CREATE TABLE source.t (a int); CREATE TABLE other.t AS SELECT 7 AS a;
            CREATE VIEW other.v AS FROM source.main.t
        """)

    with open_snapshot(duckdb_database, "v", where="a IN (FROM source.main.t)") as snapshot:
        assert texts(snapshot) == {"a": ["7"]}


@pytest.mark.parametrize("name", ["shop", "main", "memory", "temp", "my shop.v2"])
def test_a_file_may_have_the_name_of_a_schema_or_of_duckdbs_own(tmp_path, name):
    path = tmp_path / f"{name}.duckdb"
    with duckdb.connect() as writer:
        writer.execute(f"ATTACH '{path}' AS f; CREATE SCHEMA f.shop; CREATE TABLE f.shop.t (a int)")

    with open_snapshot(path, "shop.t") as snapshot:
        assert row_count(snapshot) == 0


def test_an_index_on_a_collated_column_declares_no_key(duckdb_database):
    duckdb_database.execute("CREATE TABLE t (a text COLLATE nocase UNIQUE, b text UNIQUE)")

    with open_snapshot(duckdb_database) as snapshot:
        assert snapshot.info.declared_keys == (("b",),)


@pytest.mark.parametrize("name", ["a", "_row", "file_row_number"])
def test_parquet_rows_are_numbered_before_the_filter(tmp_path, name):
    path = tmp_path / "year=2026" / "part.parquet"
    path.parent.mkdir()
    parquet.write_table(pa.table({name: [50, 60, 70]}), path, row_group_size=2)

    with open_snapshot(path, "part", where=f"{name} > 60") as snapshot:
        query = select(snapshot.relation)
        assert (texts(snapshot), row_keys(snapshot)) == ({name: ["70"]}, [{"_row": 3}])
        assert duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)


def test_a_parquet_file_that_changes_meanwhile_fails_the_table(tmp_path):
    path = tmp_path / "t.parquet"
    parquet.write_table(pa.table({"a": [1]}), path)

    with pytest.raises(SourceError, match="changed"), open_snapshot(path):
        parquet.write_table(pa.table({"a": [1, 2]}), path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.csv", None, "No such file"),
        (".", None, "folder"),
        ("book.xlsx", b"PK\3\4", "Export it"),
        ("cut.parquet", b"PAR1\x15", "no whole Parquet file"),
        ("cut.duckdb", b"12345678DUCK", "cannot open"),
    ],
)
def test_an_unreadable_file_is_refused(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)

    with pytest.raises(TablelawError, match=message), open_snapshot(tmp_path / name):
        pass


def test_a_data_frame_is_read_without_its_unnamed_index():
    frame = pd.DataFrame({"a": [1.5, None], 7: pd.Categorical(["x", "y"])}, index=[9, 4])

    assert read_frame(frame.rename(columns=str)) == (
        {"a": ["1.5", None], "7": ["x", "y"]},
        [{"_row": 1}, {"_row": 2}],
    )


def test_an_arrow_table_is_filtered_as_sql_would():
    table = pa.table({"rowid": [1.0, float("nan")]})

    assert read_frame(table, where="rowid > 10") == ({"rowid": ["nan"]}, [{"_row": 2}])


def test_what_is_no_table_is_refused():
    with pytest.raises(UsageError, match="int cannot be read as a table"):
        open_data("frame", 5)
