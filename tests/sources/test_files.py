"""DuckDB files, Parquet files and data frames."""

import bz2
import gzip
import os
import signal
import subprocess
import sys
from datetime import date, time
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.config.tables import TableSettings
from tablelaw.errors import SourceError, TablelawError, UsageError
from tablelaw.sources.opening import kept_open, open_data, open_source
from tablelaw.sources.settings import SourceSettings
from tablelaw.sources.unreadable import unreadable_cells
from tests.support.cli import COMMAND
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
        (".", None, "holds no Parquet"),
        ("*.csv", None, "holds no Parquet"),
        ("book.xlsx", b"PK\3\4", "is no workbook"),
        ("shop.sqlite3", b"SQLite format 3\0", "is a SQLite database.*reads DuckDB, Parquet"),
        ("t.csv.bz2", bz2.compress(b"a,b"), "bzip2.*reads DuckDB, Parquet"),
        ("t.jsonl", b'{"a": 1}\n{"a": CANARY}\n', "no valid JSON, near record [^C]*$"),
        ("t.json", b"[1, 2]", "holds no table"),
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


def test_a_lazy_frame_is_collected():
    assert read_frame(pl.LazyFrame({"a": [1, 2]}).filter(pl.col("a") > 1))[0] == {"a": ["2"]}


def test_a_column_of_mixed_types_is_named_without_its_values():
    with pytest.raises(UsageError, match="'mixed' holds values of several types") as refusal:
        open_data("frame", pd.DataFrame({"a": [1, 2], "mixed": [1, "CANARY"]}))

    assert "CANARY" not in str(refusal.value)


WIDE = pa.decimal256(76, 38)
LARGE = [Decimal(10**20), Decimal(10**20 + 1)]
CLOSE_VALUES = {
    "wide decimals": pa.array(LARGE, WIDE),
    "decimals of 59 digits": pa.array([LARGE[0], Decimal(f"{10**20}.{1:038}")], WIDE),
    "nested decimals": pa.array([[{"a": n}] for n in LARGE], pa.list_(pa.struct({"a": WIDE}))),
    "mapped decimals": pa.array([{1: n} for n in LARGE], pa.map_(pa.int8(), WIDE)),
    "unsigned": pa.array([2**64 - 1, 2**64 - 2], pa.uint64()),
    "half floats": pa.array([1.0, 1.001]).cast(pa.float16()),
    "timestamps": pa.array([1, 2], pa.timestamp("ns")),
    "instants": pa.array([1, 2], pa.timestamp("ns", "UTC")),
    "far days": pa.array([date(9999, 12, 30), date(9999, 12, 31)]).cast(pa.timestamp("us")),
    "times": pa.array([1, 2], pa.time64("ns")),
    "durations": pa.array([1, 2], pa.duration("ns")),
}


@pytest.mark.parametrize("case", CLOSE_VALUES)
def test_no_type_of_parquet_or_arrow_merges_values(tmp_path, case):
    table = pa.table({"n": [1, 2], "a": CLOSE_VALUES[case]})
    read = [read_frame(table)[0]]
    for old in {False, pa.types.is_timestamp(table["a"].type)}:
        parquet.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=old)
        with open_snapshot(tmp_path / "t.parquet") as snapshot:
            read.append(texts(snapshot))

    assert {len(set(each["a"])) for each in read} == {2}


def test_wide_decimals_stay_numbers_in_their_rows(tmp_path):
    parquet.write_table(pa.table({"n": [1, 2], "a": pa.array(LARGE, WIDE)}), tmp_path / "t.parquet")

    with open_snapshot(tmp_path / "t.parquet", where="n = 2") as snapshot:
        assert (snapshot.column("a").kind, texts(snapshot)["a"]) == ("decimal", [str(LARGE[1])])


def test_a_column_that_had_to_be_renamed_is_pointed_out(tmp_path):
    parquet.write_table(pa.table({"code": [1], "CODE": [2]}), tmp_path / "t.parquet")

    with open_snapshot(tmp_path / "t.parquet") as snapshot:
        assert texts(snapshot)["CODE_1"] == ["2"]
        with pytest.raises(UsageError, match="It is named 'CODE_1'"):
            snapshot.column("CODE")


def test_a_sheet_is_found_and_typed_as_a_csv_file_is(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Paid")
        sheet.write("B2", "Payments")
        sheet.write_row("B4", ["zip", "paid", "rate", "day", "at"])
        sheet.write_column("B5", ["01907", "10115", "80331", "Total"])
        sheet.write_column("C5", [0.1 + 0.2, "(1,200.00)", None, -1199.7])
        sheet.write_formula("C7", "=1/0", None, "#DIV/0!")
        sheet.write_column("D5", [1e-12, 2e-12, 0.5])
        sheet.write_column("E5", [date(2026, 1, 31)] * 3, book.add_format({"num_format": "d.m.yy"}))
        sheet.write_column("F5", [time(9, 30)] * 3, book.add_format({"num_format": "hh:mm"}))

    with open_snapshot(tmp_path / "book.xlsx") as snapshot:
        kinds = [column.kind for column in snapshot.info.columns]
        assert (snapshot.info.name.name, row_count(snapshot)) == ("Paid", 3)
        assert kinds == ["text", "decimal", "float", "date", "time"]
        assert texts(snapshot)["paid"] == ["0.30", "-1200.00", "#DIV/0!"]
        assert texts(snapshot)["rate"] == ["1e-12", "2e-12", "0.5"]


@pytest.mark.parametrize("name", ["t.jsonl", "t.ndjson.gz", "t.json"])
def test_json_objects_are_rows_that_are_typed_as_a_csv_files_are(tmp_path, name):
    rows = ['{"zip": "007", "a/b": 1.5}', '{"a/b": "N/A", "tags": [1]}', '{"a/b": 2, "zip": "7"}']
    content = (f"[{','.join(rows)}]" if name == "t.json" else "\n".join(rows)).encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)

    with open_snapshot(tmp_path / name, "t") as snapshot:
        query = select(snapshot.relation)
        assert texts(snapshot) == {
            "zip": ["007", None, "7"],
            "a/b": ["1.5", "N/A", "2.0"],
            "tags": [None, "[1]", None],
        }
        assert unreadable_cells(snapshot, "a/b", 9) == [({"_row": 2}, "N/A")]
        assert duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)


def test_standard_input_is_read_and_its_copy_removed(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()

    done = subprocess.run(
        [*COMMAND, "profile", "-"],
        input=b'{"a": 1}\n{"a": 2}\n',
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        check=True,
    )

    assert b"2 rows" in done.stdout
    assert not list(scratch.iterdir())


HOLD_A_COPY = """
from tablelaw.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "copy").write_text("CANARY"); print(flush=True); input()
"""


def test_a_killed_processs_copy_is_removed_by_the_next_command_but_a_live_ones_stays(tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def copies_after_a_command():
        subprocess.run([*COMMAND, "--help"], env=env, capture_output=True, check=True)
        return len(list(tmp_path.glob("*/copy")))

    with subprocess.Popen([sys.executable, "-c", HOLD_A_COPY], env=env, **pipes) as holder:
        holder.stdout.readline()
        assert copies_after_a_command() == 1
        holder.send_signal(signal.SIGKILL)

    assert copies_after_a_command() == 0


def test_a_file_that_was_kept_open_is_free_for_writers_afterwards(duckdb_database):
    duckdb_database.load("first", a=[1])
    duckdb_database.load("second", b=[1, 2])
    source = open_source(SourceSettings(url=duckdb_database.url))
    write = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])"]

    def read(name):
        with source.snapshot(name, TableSettings(name="*"), RUN_DATE, Budget()) as snapshot:
            return snapshot.info.columns[0].name, row_count(snapshot)

    with kept_open(source):
        assert [read(name) for name in source.tables()] == [("a", 1), ("b", 2)]

    assert subprocess.run([*write, duckdb_database.url], check=False).returncode == 0
